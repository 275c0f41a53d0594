"""ICC profiles: their tags, new ones, and conversions between them by Little CMS."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from functools import cache

from clvision.core.lazy import NDArray, np

GREY, RGB, CMYK, LAB, XYZ = b"GRAY", b"RGB ", b"CMYK", b"Lab ", b"XYZ "
CHANNELS = {GREY: 1, RGB: 3, CMYK: 4, LAB: 3, XYZ: 3}
CURVES, COLORANTS = (b"rTRC", b"gTRC", b"bTRC"), (b"rXYZ", b"gXYZ", b"bXYZ")
_HEADER, _ENTRY, _MAX_TAGS = 128, 12, 100
_PERCEPTUAL, _RELATIVE_COLORIMETRIC = 0, 1


def space(profile: bytes) -> bytes:
    return profile[16:20]


def tags(profile: bytes) -> dict[bytes, memoryview]:
    count = min(int.from_bytes(profile[_HEADER : _HEADER + 4]), _MAX_TAGS)
    table = profile[_HEADER + 4 :][: _ENTRY * count]
    entries = struct.iter_unpack(">4sII", table[: len(table) // _ENTRY * _ENTRY])
    return {name: memoryview(profile)[at : at + size] for name, at, size in entries}


def description(profile: bytes) -> str:
    """Its name, in the first language that it has one in."""
    tag = bytes(tags(profile).get(b"desc", b""))
    if tag.startswith(b"mluc"):
        size, at = int.from_bytes(tag[20:24]), int.from_bytes(tag[24:28])
        return tag[at : at + size].decode("utf-16-be", "replace").strip("\0 ")
    return tag[12:].partition(b"\0")[0].decode("latin-1").strip()


def colorants(profile: bytes) -> NDArray | None:
    """The matrix from linear RGB to XYZ, if the profile is nothing but that and three curves."""
    own = tags(profile)
    has_tables = any(name[:3] in (b"A2B", b"B2A", b"D2B", b"B2D") for name in own)
    if has_tables or space(profile) != RGB or any(len(own.get(n, b"")) < 20 for n in COLORANTS):
        return None
    matrix = np.array([np.frombuffer(own[name][8:20], ">i4") for name in COLORANTS]).T / 65536
    return matrix if abs(np.linalg.det(matrix)) > 1e-6 else None


def _intent(source: bytes, target: bytes) -> int:
    """Relative colorimetric, unless a profile has only a table for the perceptual one."""
    ends = (tags(source), b"A2B"), (tags(target), b"B2A")
    lacks = any(way + b"0" in own and way + b"1" not in own for own, way in ends)
    return _PERCEPTUAL if lacks else _RELATIVE_COLORIMETRIC


def converted(pixels: NDArray, source: bytes, target: bytes, dtype: str | None = None) -> NDArray:
    """(..., channels) `pixels` in the `target` profile. Floats run from 0 to 1; inks, to 100."""
    import imagecodecs

    names = [space(profile).decode("latin-1").strip().lower() for profile in (source, target)]
    try:
        result = imagecodecs.cms_transform(
            np.ascontiguousarray(pixels).reshape(1, -1, pixels.shape[-1]),
            source,
            target,
            colorspace=names[0],
            outcolorspace=names[1],
            outdtype=dtype or pixels.dtype,
            intent=_intent(source, target),
        )
    except (imagecodecs.CmsError, ValueError):
        raise ValueError("a colour profile is damaged, or lacks a table that is needed") from None
    return np.asarray(result).reshape(*pixels.shape[:-1], -1)


@cache
def built_in(name: str) -> bytes:
    """Little CMS's srgb, gray, xyz or lab4."""
    import imagecodecs

    return bytes(imagecodecs.cms_profile(name))


def parametric_curve(*parameters: float) -> bytes:
    """A power, or with five parameters (a × v + b) ^ g from d upwards and c × v below."""
    fixed = [round(value * 65536) for value in parameters]
    return b"para" + struct.pack(f">4xH2x{len(fixed)}i", {1: 0, 5: 3}[len(fixed)], *fixed)


def sampled_curve(light: NDArray) -> bytes:
    samples = np.floor(light.clip(0, 1) * 65535 + 0.5).astype(">u2")
    return b"curv" + struct.pack(">4xI", len(samples)) + bytes(samples)


def made(
    name: str, curve: bytes, chromaticities: Sequence[float] | None, more: Mapping[bytes, bytes]
) -> bytes:
    """A display profile. `chromaticities` are x and y of white, red, green and blue; None: grey."""
    import imagecodecs

    if chromaticities is None:
        base, curves = built_in("gray"), {b"kTRC": curve}
    else:
        white, primaries = list(chromaticities[:2]), list(chromaticities[2:])
        try:
            base = imagecodecs.cms_profile("rgb", whitepoint=white, primaries=primaries, gamma=1)
        except imagecodecs.CmsError:
            raise ValueError("the primaries span no colours") from None
        curves = dict.fromkeys(CURVES, curve)
    text = name.encode("utf-16-be")
    title = b"mluc" + struct.pack(">4xII4sII", 1, 12, b"enUS", len(text), 28) + text
    own = {tag: bytes(body) for tag, body in tags(base).items()}
    return _assembled(base, {**own, **curves, b"desc": title, **more})


def _assembled(header: bytes, bodies: Mapping[bytes, bytes]) -> bytes:
    start, table, data = _HEADER + 4 + _ENTRY * len(bodies), b"", b""
    places: dict[bytes, int] = {}
    for name, body in bodies.items():
        if body not in places:
            places[body] = start + len(data)
            data += body + bytes(-len(body) % 4)
        table += struct.pack(">4sII", name, places[body], len(body))
    # With a fixed date, the same picture gives the same file.
    date = struct.pack(">6H", 2000, 1, 1, 0, 0, 0)
    head = (start + len(data)).to_bytes(4) + header[4:24] + date + header[36:_HEADER]
    return head + len(bodies).to_bytes(4) + table + data
