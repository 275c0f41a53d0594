"""From a calibrated image's unit to its pixels."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeVar

from clvision.core import units
from clvision.core.errors import ImageError, UsageError
from clvision.core.image import Spec
from clvision.core.op import Op
from clvision.core.params import Number, Param
from clvision.core.text import printable

AnyOp = TypeVar("AnyOp", bound=Op)


def pixel_size(image: Spec, wanted_by: str) -> tuple[float, float, str]:
    """The width and the height of a pixel, and their unit."""
    scales = image.grid.scales
    if not scales or scales[0].unit.lower() in ("pixel", "pixels", "px"):
        in_degrees = "; its map is not in metres or feet" if image.grid.georeference else ""
        raise ImageError(
            f"{wanted_by} needs a calibrated image, and this has no pixel size{in_degrees}"
        )
    return abs(scales[0].spacing), abs(scales[1].spacing), units.symbol(scales[0].unit)


def square_side(image: Spec, wanted_by: str) -> float:
    """For a length that has no direction."""
    across, down, unit = pixel_size(image, wanted_by)
    # Resizing rounds each side to whole pixels, which leaves them a little unequal.
    if not math.isclose(across, down, rel_tol=max(1e-3, 1 / min(image.width, image.height))):
        raise ImageError(
            f"{wanted_by} needs square pixels, and these are {across:g} × {down:g} "
            f"{printable(unit)}; `resize` to make them so"
        )
    return math.sqrt(across * down)


def in_pixels(op: AnyOp, image: Spec) -> AnyOp:
    """With the lengths that were given in a unit as numbers of this image's pixels."""
    if not op.measured:
        return op
    refusal = None
    # A window may have to be odd, which only the step itself can tell.
    for rounded in (_nearest, _nearest_odd):
        try:
            values = {
                name: op.params[name].convert(_text(op, op.params[name], text, image, rounded))
                for name, text in op.measured.items()
            }
            (result := op.replace(**values)).check()
        except (ValueError, UsageError) as error:
            refusal = refusal or error
        else:
            return result
    raise ImageError(f"{op}: in this image's pixels, {refusal}")


def _nearest(pixels: float) -> int:
    return math.floor(round(pixels, 6) + 0.5)


def _nearest_odd(pixels: float) -> int:
    return 2 * math.floor(round(pixels, 6) / 2) + 1


def _text(
    op: Op, param: Param[Any], text: str, image: Spec, rounded: Callable[[float], int]
) -> str:
    wanted_by = f"{op.name} {param.option} {text}"
    across, down, own_unit = pixel_size(image, wanted_by)
    has_sides = "WxH" in param.metavar or "X,Y" in param.metavar
    if "N|WxH" in param.metavar and "x" not in text.lower():
        text = f"{text}x{text}"

    def pixels(index: int, number: float, unit: str, is_area: bool) -> float:
        if (factor := units.factor(unit, own_unit)) is None:
            raise ImageError(f"{wanted_by}: the image's unit, {own_unit!r}, is no known length")
        if is_area != param.name.endswith("area"):
            raise ValueError(f"it must be {'a length' if is_area else f'an area, as in 20{unit}2'}")
        if is_area:
            count = number * factor**2 / (across * down)
            return math.ceil(round(count, 6))
        is_down = index % 2 or text.startswith("x")
        side = (down if is_down else across) if has_sides else square_side(image, wanted_by)
        count = number * factor / side
        return round(count, 9) if isinstance(param, Number) else rounded(count)

    return units.with_pixels(text, pixels)
