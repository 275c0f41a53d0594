import numpy as np

from tests.support.cases import Case


def with_logo(rng, image):
    return [image, rng.integers(0, 256, (11, 13, 4), np.uint8)]


CASES = {
    "overlay": [
        Case(make=with_logo, scale=0.5, gravity="southeast", offset=2, dtype="uint8", channels=3),
        Case(mode="multiply", opacity=0.5, dtype="uint8", channels=3),
        Case(make=with_logo, mode="mask", dtype="uint16", channels=1),
    ],
    "draw": [Case(make=lambda rng, image: [image, np.uint8([[2, 1], [30, 40]])])],
    "flatten": [Case(background="teal", dtype="uint8", channels=4)],
    "text": [Case("Aj", size=30, color="red", background="#0008", dtype="uint8", channels=3)],
    "transparent": [
        Case(tolerance="60%", dtype="uint8", channels=3),
        Case(color="black", tolerance=120, from_edges=True, dtype="uint8", channels=1),
    ],
    "append": [Case(make=with_logo, axis="y", gap=3, dtype="uint8", channels=3)],
    "montage": [Case(frames=3, gap=2, labels=True, dtype="uint8", channels=3)],
    "scalebar": [Case(length=1, no_label=True, size=3, offset=0, dtype="uint8", channels=3)],
    "tile": [Case(size="60%", overlap="25%", dtype="uint8", channels=3)],
    "round-corners": [Case(radius="30%", dtype="uint8", channels=3)],
}
