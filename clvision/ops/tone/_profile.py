"""Conversion between colour profiles. Little CMS works out the tables, and kernels apply them."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import Any, NamedTuple

from clvision.core import colour_spaces, icc
from clvision.core.description import Cicp, Colour
from clvision.core.errors import ImageError
from clvision.core.image import U8, U16, Spec
from clvision.core.kinds import PixelFunction, PixelOp, WindowOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Node, Op
from clvision.core.params import Given, Param
from clvision.core.region import BorderSize
from clvision.core.view import Array, View
from clvision.ops.common.tables import on_device
from clvision.ops.tone.lut import Lut

# As in profile_fixed.cl and profile_float.cl.
_ONE, _SEGMENTS = 1 << 14, 4096
_LATTICE = 65
_MAX_PROFILE_BYTES = 1 << 26
_WIDE_GAMUT = Colour(cicp=Cicp(9, colour_spaces.SRGB_CURVE))


class Profile(Param[bytes | None]):
    """An ICC profile, from its file; in Python, also its bytes."""

    metavar = "FILE"
    annotation = "str | PathLike[str] | bytes"

    def names_file(self, text: str) -> bool:
        return True

    def convert(self, value: Any) -> bytes:
        name = "it"
        if not isinstance(value, bytes):
            name = os.fspath(value)
            try:
                with open(name, "rb") as file:
                    value = file.read(_MAX_PROFILE_BYTES)
            except OSError as error:
                raise ValueError(f"{name}: {error.strerror}") from None
        if value[36:40] != b"acsp":
            raise ValueError(f"{name} is not an ICC profile")
        if icc.space(value) not in (icc.GREY, icc.RGB, icc.CMYK):
            raise ValueError(f"{name} is not a profile for grey, RGB or CMYK")
        return bytes(value)

    def show(self, value: Any) -> str:
        return f"({icc.description(value)})"


class _Conversion(Op):
    """From the profile `source` to `target`. The result is tagged with `colour`."""

    source: Given[bytes] = Given()
    target: Given[bytes] = Given()
    colour: Given[Colour] = Given()

    def __init_subclass__(cls) -> None:
        cls.name = "color"  # in plans and messages
        super().__init_subclass__()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image._replace(channels=icc.CHANNELS[icc.space(self.target)], colour=self.colour)


class Tagged(_Conversion, PixelOp):
    """For values that are right as they are."""

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("tone/profile_same.cl")


class ByFixedMatrix(_Conversion, PixelOp):
    """Curves, a matrix and curves for bytes, with the 14 fractional bits that Little CMS uses."""

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        tables = _fixed_tables(self.source, self.target)
        assert tables
        args = tables.decoding, tables.encoding, *tables.matrix.ravel().tolist()
        curves = {"DECODINGS": len(tables.decoding), "ENCODINGS": len(tables.encoding)}
        return PixelFunction("tone/profile_fixed.cl", args, curves, all_channels=True)


class ByMatrix(_Conversion, PixelOp):
    """Curves, a matrix and curves in floats, with HDR's light compressed on the way."""

    hdr: Given[Cicp | None] = Given(None)
    compresses: Given[bool] = Given(False)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        tables = _float_tables(self.source, self.target, self.hdr)
        is_hlg = bool(self.hdr and self.hdr.transfer == colour_spaces.HLG)
        by_value = None
        if image.type is U16 and not is_hlg:
            by_value = _light_by_value(self.source, self.target, self.hdr, image.white)
        decoding = tables.decoding if by_value is None else by_value
        return PixelFunction(
            "tone/profile_float.cl",
            (decoding, tables.encoding, float(image.white), *tables.matrix.ravel().tolist()),
            {
                "BY_VALUE": by_value is not None,
                "HLG": is_hlg,
                "COMPRESSES": self.compresses,
                "KNEE": f"{colour_spaces.KNEE}f",
                "TO_SRGB": not self.colour.icc,
            },
            all_channels=True,
        )


class ByTable(_Conversion, WindowOp):
    """Any conversion from RGB. Not a PixelOp, so that its large table stays on the device."""

    takes_volumes = True

    def border_size(self) -> BorderSize:
        return BorderSize()

    def border_mode(self) -> str:
        return "replicate"

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        is_complete = src.type is U8 and src.spec.white == U8.white
        table = on_device(run, _upload_table, self.source, self.target, is_complete)
        kernel = run.kernel(
            "tone/profile_table.cl",
            "look_up",
            LANES=run.target.wide_lanes,
            SIDE=256 if is_complete else _LATTICE,
            T=src.type,
            CHANNELS=src.channels,
            OUT_CHANNELS=dst.channels,
        )
        kernel.over_vectors(dst.width, dst.height, dst, src, table, float(src.spec.white))


def converted(image: Node, target: bytes | None, tone_map: bool) -> Node:
    """`image` in the profile `target`, or in sRGB, in which grey stays grey."""
    spec = image.spec
    if spec.alpha:
        raise ImageError("color cannot give CMYK with alpha; put `flatten` before it")
    if spec.channels not in (1, 3):
        raise ImageError(
            f"color needs grey or RGB for a profile, and this has {spec.channels} channels that "
            "are not alpha; `channel --pick` chooses among them"
        )
    try:
        return _converted(image, target, tone_map)
    except ImageError:
        raise
    except ValueError as error:
        raise ImageError(f"color cannot convert this image: {error}") from None


def _converted(image: Node, wanted: bytes | None, tone_map: bool) -> Node:
    spec, is_grey = image.spec, image.spec.channels == 1
    hdr, colour = colour_spaces.hdr(spec.colour), Colour(wanted) if wanted else colour_spaces.SRGB
    compresses = bool(hdr) or tone_map
    # A profile that passes for sRGB in 8 bits may differ from it in 16.
    may_pass = spec.type is U8 or not (spec.colour and spec.colour.icc)
    if not wanted and not compresses and may_pass and colour_spaces.is_srgb(spec.colour):
        return image
    target = wanted or colour_spaces.profile(None, is_grey)
    own = colour_spaces.profile(spec.colour, is_grey)
    source = colour_spaces.profile(Colour(cicp=hdr) if hdr else spec.colour)
    ends = {"source": source, "target": target, "colour": colour._replace(is_converted=True)}
    if not compresses:
        if own == target:
            return image.then(Tagged(**ends))
        if spec.type is U8 and spec.white == U8.white:
            curves, kind = _way_for_bytes(own, target)
            return (image if curves is None else image.then(Lut(entries=curves))).then(kind(**ends))
        _way_for_bytes(own, target)  # finds a damaged profile now, and not when the kernel runs
    if icc.colorants(source) is None:
        if compresses:
            raise ValueError("--tone-map needs a profile of curves and a matrix")
        return image.then(ByTable(**ends))
    if icc.space(target) == icc.GREY or icc.colorants(target) is not None:
        return image.then(ByMatrix(**ends, hdr=hdr, compresses=compresses))
    if compresses:
        wide = colour_spaces.profile(_WIDE_GAMUT)
        image = image.then(
            ByMatrix(source=source, target=wide, colour=_WIDE_GAMUT, hdr=hdr, compresses=True)
        )
        ends["source"] = wide
    return image.then(ByTable(**ends))


@lru_cache(maxsize=16)
def _way_for_bytes(source: bytes, target: bytes) -> tuple[NDArray | None, type[_Conversion]]:
    """The cheapest that agrees with Little CMS: a table for each channel, if any, and an op."""
    pixels = colour_spaces.probes(icc.CHANNELS[icc.space(source)])
    expected = icc.converted(pixels, source, target)
    if pixels.shape[1] == 1 and icc.space(target) != icc.CMYK:
        # Its shortcut for grey bytes samples the curve coarsely, and can be 10 levels out.
        exact = icc.converted(pixels / np.float32(255), source, target).clip(0, 1)
        exact = np.floor(exact * 255 + 0.5).astype("uint8")
        expected = expected if _near(exact, expected, 2) else exact
    curves, channels = expected[:256], (pixels.shape[1], expected.shape[1])
    if channels in ((1, 1), (1, 3)) or (
        channels == (3, 3) and _near(_each(curves, pixels), expected, 0)
    ):
        return curves, Tagged
    fixed = _fixed_tables(source, target)
    is_near = fixed and _near(_by_fixed_tables(fixed, pixels), expected, 1)
    return None, ByFixedMatrix if is_near else ByTable


def _near(ours: NDArray, expected: NDArray, levels: int) -> bool:
    return bool(np.abs(ours.astype("int32") - expected).max() <= levels)


def _each(curves: NDArray, pixels: NDArray) -> NDArray:
    return np.asarray(curves[pixels, np.arange(3) % curves.shape[1]])


class _Tables(NamedTuple):
    decoding: NDArray
    """A row for each channel, from values to light."""
    matrix: NDArray
    encoding: NDArray


def _tables(source: bytes, target: bytes, values: NDArray, light: NDArray) -> _Tables:
    """The curves at `values` and at `light`, which are what Little CMS makes of greys."""
    xyz, is_grey = icc.built_in("xyz"), icc.space(target) == icc.GREY
    target = colour_spaces.profile(Colour(target))
    to_xyz, from_target = icc.colorants(source), icc.colorants(target)
    assert to_xyz is not None and from_target is not None
    shown = icc.converted(np.repeat(values[:, None], 3, 1).astype("float32"), source, xyz)
    coded = icc.converted(np.outer(light, from_target.sum(1)).astype("float32"), xyz, target)
    matrix = to_xyz[[1, 1, 1]] if is_grey else np.linalg.solve(from_target, to_xyz)
    return _Tables(np.linalg.solve(to_xyz, shown.T), matrix, np.nan_to_num(coded.T).clip(0, 1))


@lru_cache(maxsize=16)
def _fixed_tables(source: bytes, target: bytes) -> _Tables | None:
    if icc.colorants(source) is None or icc.colorants(target) is None:
        return None
    decoding, matrix, encoding = _tables(
        source, target, np.arange(256) / 255, np.arange(_ONE + 1) / _ONE
    )
    if np.abs(matrix).sum(1).max() * np.abs(decoding).max() > 7:  # the sums have 32 bits
        return None
    decoding, matrix = (np.floor(part * _ONE + 0.5).astype("int32") for part in (decoding, matrix))
    encoding = np.floor(encoding * 255 + 0.5).astype("uint8")
    return _Tables(_shared(decoding), matrix, _shared(encoding))


def _shared(curves: NDArray) -> NDArray:
    """One curve for all channels if they are alike, as then the tables fit the fastest cache."""
    is_one = (curves == curves[0]).mean() > 0.99 and _near(curves, curves[0], 1)
    return np.ascontiguousarray(curves[1:2] if is_one else curves)


def _by_fixed_tables(tables: _Tables, pixels: NDArray) -> NDArray:
    light = (_each(tables.decoding.T, pixels) @ tables.matrix.T + _ONE // 2) // _ONE
    return _each(tables.encoding.T, light.clip(0, _ONE))


@lru_cache(maxsize=16)
def _float_tables(source: bytes, target: bytes, hdr: Cicp | None) -> _Tables:
    """Curves that are steep near 0 are sampled by the square root of their argument."""
    steps = np.linspace(0, 1, _SEGMENTS + 1)
    decoding, matrix, encoding = _tables(source, target, steps, steps**2)
    if hdr:
        gains = colour_spaces.HLG_GAIN * steps ** (2 * (colour_spaces.HLG_SYSTEM_GAMMA - 1))
        decoding = np.vstack([*[colour_spaces.light(hdr, steps)] * 3, gains])
    return _Tables(_segments(decoding), matrix, _segments(encoding))


@lru_cache(maxsize=16)
def _light_by_value(source: bytes, target: bytes, hdr: Cicp | None, white: float) -> NDArray | None:
    """For each 16-bit value, if the channels share a curve: three would not stay in the cache."""
    segments = _float_tables(source, target, hdr).decoding[:3].view("float32").reshape(3, -1, 2)
    if not np.allclose(segments[..., 0], segments[1, :, 0], rtol=1e-5, atol=1e-7):
        return None
    place = np.arange(1 << 16) * (_SEGMENTS / white)
    number = place.astype("int64").clip(0, _SEGMENTS - 1)
    start, rise = segments[1, number].T
    return np.asarray((start + rise * (place - number)).astype("float32").view("uint64"))


def _segments(curves: NDArray) -> NDArray:
    """Each one's start and rise as one number, which a kernel fetches at once."""
    pairs = np.stack([curves[:, :-1], np.diff(curves)], -1)
    return np.ascontiguousarray(pairs, "float32").view("uint64")


def _upload_table(run: Run, source: bytes, target: bytes, is_complete: bool) -> Array:
    size = icc.CHANNELS[icc.space(target)] * (256**3 if is_complete else 4 * _LATTICE**3)
    return run.upload_computed(lambda: _table(source, target, is_complete), size)


@lru_cache(maxsize=2)
def _table(source: bytes, target: bytes, is_complete: bool) -> NDArray:
    """The result for every 8-bit colour, or from 0 to 1 for those of a lattice."""
    levels = np.arange(256, dtype="uint8") if is_complete else np.linspace(0, 1, _LATTICE)
    colours = np.empty((*[len(levels)] * 3, 3), "uint8" if is_complete else "float32")
    colours[..., 0], colours[..., 1], colours[..., 2] = np.ix_(levels, levels, levels)
    table = icc.converted(colours, source, target)
    return table if is_complete else (table / (100 if table.shape[3] == 4 else 1)).clip(0, 1)
