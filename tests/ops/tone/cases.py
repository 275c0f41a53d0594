import numpy as np

from tests.support.cases import Case
from tests.support.images import ROOT
from tests.support.profiles import DISPLAY_P3, tabulated_rgb

RGB = {"dtype": "uint8", "channels": 3}
CASES = {
    "colorize": [
        Case(range=(5, 50000), dtype="uint16", channels=2),
        Case(colormap="labels", dtype="uint32", channels=1),
    ],
    "gray": [Case(channels=3)],
    "color": [
        Case(to="yuv", range="limited", **RGB),
        Case(to="hsv", **RGB),
        Case(from_="hsv", **RGB),
        Case(to="lab", dtype="float32", channels=3),
        Case(from_="lab", **RGB),
        Case(to="rgba", dtype="uint16", channels=1),
        Case(to_profile=DISPLAY_P3, **RGB),
        Case(to_profile=DISPLAY_P3, tone_map=True, dtype="uint16", channels=3),
        Case(to_profile=tabulated_rgb(), dtype="float32", channels=3, own_kernel=True),
    ],
    "channel": [Case(pick="bgr", **RGB)],
    "merge": [Case(make=lambda rng, a: (a, a[::-1], a[:, ::-1]), dtype="uint8", channels=1)],
    "depth": [Case(to="u8", scale="1/4", dtype="uint16", make=lambda rng, image: [image >> 7])],
    "gamma": [Case(dtype="float32", channels=1)],
    "adjust": [Case(contrast=1.3, saturation=0.5, **RGB), Case(white_balance="auto", **RGB)],
    "quantize": [Case(colors=5, **RGB), Case(colors=5, dither=True, **RGB)],
    "lut": [
        Case(cube=ROOT / "examples/warm.cube", **RGB),
        Case(entries=np.arange(256) * 7 % 256, dtype="uint8", channels=3),
        Case(entries="10,20,30.5,40", dtype="int32", channels=1),
    ],
    "equalize": [Case(dtype="uint8", channels=3)],
    "normalize": [Case(dtype="uint8", channels=1), Case(dtype="float32", channels=1, to="u8")],
    "clahe": [Case(dtype="uint8", channels=3, grid=(3, 2))],
}
