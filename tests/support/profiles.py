"""Small ICC profiles, written from the specification, and Little CMS as Pillow has it."""

import io
import itertools
import struct

import numpy as np
from PIL import Image, ImageCms

D50 = (0.9642, 1, 0.8249)
# Red, green and blue in XYZ under D50.
SRGB_INKS = ((0.4361, 0.2225, 0.0139), (0.3851, 0.7169, 0.0971), (0.1430, 0.0606, 0.7139))
P3_INKS = ((0.5151, 0.2412, -0.001), (0.292, 0.6922, 0.0419), (0.1571, 0.0666, 0.784))
PROPHOTO_INKS = ((0.7977, 0.288, 0), (0.1352, 0.7119, 0), (0.0313, 0.0001, 0.8249))


def numbers(values):
    return np.round(np.ravel(values) * 65536).astype(">i4").tobytes()


def profile(name, space, entries, connection="XYZ ", device="mntr"):
    title = b"desc\0\0\0\0" + (len(name) + 1).to_bytes(4) + name.encode() + bytes(79)
    entries = {"desc": title, "wtpt": b"XYZ \0\0\0\0" + numbers(D50), **entries}
    bodies = [body.ljust(-(-len(body) // 4) * 4, b"\0") for body in entries.values()]
    places = list(itertools.accumulate(map(len, bodies), initial=132 + 12 * len(bodies)))
    header = bytearray(128)
    header[:24] = struct.pack(
        ">I4x4B12s", places[-1], 2, 64, 0, 0, (device + space + connection).encode()
    )
    header[36:40], header[68:80] = b"acsp", numbers(D50)
    index = [
        struct.pack(">4sII", tag.encode(), place, len(body))
        for (tag, body), place in zip(entries.items(), places, strict=False)
    ]
    return b"".join([header, len(index).to_bytes(4), *index, *bodies])


def power(gamma):
    return b"curv\0\0\0\0\0\0\0\1" + round(gamma * 256).to_bytes(2)


def rgb(name, inks, gammas):
    entries = {}
    for letter, ink, gamma in zip("rgb", inks, gammas, strict=True):
        entries |= {f"{letter}XYZ": b"XYZ \0\0\0\0" + numbers(ink), f"{letter}TRC": power(gamma)}
    return profile(name, "RGB ", entries)


def grey(gamma):
    return profile(f"Grey {gamma}", "GRAY", {"kTRC": power(gamma)})


def table(function, inputs, side=5):
    """A lut8 tag that samples `function`, whose arguments and results run from 0 to 1."""
    nodes = np.array(list(itertools.product(np.linspace(0, 1, side), repeat=inputs)))
    values = np.round(np.clip(np.transpose(function(*nodes.T)), 0, 1) * 255).astype("uint8")
    outputs, ramp = values.shape[1], bytes(range(256))
    head = b"mft1\0\0\0\0" + bytes([inputs, outputs, side, 0]) + numbers(np.eye(3))
    return head + ramp * inputs + values.tobytes() + ramp * outputs


def _lab(r, g, b):
    return 0.3 * r + 0.6 * g + 0.1 * b, 0.502 + 0.25 * (r - g), 0.502 + 0.12 * (r + g - 2 * b)


def _from_lab(lightness, a, b):
    return lightness + 2 * (a - 0.502), lightness - (a - 0.502), lightness - 2 * (b - 0.502)


def tabulated_rgb():
    tables = {"A2B0": table(_lab, 3), "B2A0": table(_from_lab, 3)}
    return profile("Scanner", "RGB ", tables, "Lab ", "spac")


def press():
    def shown(c, m, y, k):
        return _lab(*((1 - 0.8 * ink) * (1 - 0.85 * k) for ink in (c, m, y)))

    def inks(*lab):
        return [*(1 - value for value in _from_lab(*lab)), (1 - lab[0]) ** 3]

    return profile(
        "Press", "CMYK", {"A2B0": table(shown, 4), "B2A0": table(inks, 3)}, "Lab ", "prtr"
    )


DISPLAY_P3 = rgb("P3", P3_INKS, [2.2] * 3)


def by_little_cms(pixels, source, target=None):
    """8-bit `pixels` from one profile to another, in signed numbers. None is sRGB."""
    ends = [io.BytesIO(p) if p else ImageCms.createProfile("sRGB") for p in (source, target)]
    modes = [
        {b"GRAY": "L", b"CMYK": "CMYK"}.get((p or b"")[16:20], "RGB") for p in (source, target)
    ]
    image = Image.frombytes(modes[0], pixels.shape[1::-1], pixels.tobytes())
    intent = ImageCms.Intent.RELATIVE_COLORIMETRIC
    return np.asarray(ImageCms.profileToProfile(image, *ends, intent, modes[1])).astype(int)


def as_shown(path):
    """A file's 8-bit pixels in sRGB, as a viewer that knows profiles has them."""
    with Image.open(path) as image:
        own = image.info.get("icc_profile")
        keeps_mode = own and own[16:20] != b"RGB "
        return by_little_cms(np.asarray(image if keeps_mode else image.convert("RGB")), own)


def srgb_coded(light):
    light = np.clip(light, 0, 1)
    return np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
