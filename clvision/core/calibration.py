"""From a calibrated image's unit to its pixels."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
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
        in_degrees = (
            "; its map is sheared or is not in metres or feet" if image.grid.georeference else ""
        )
        raise ImageError(
            f"{wanted_by} needs a calibrated image, and this has no pixel size{in_degrees}"
        )
    return abs(scales[0].spacing), abs(scales[1].spacing), units.symbol(scales[0].unit)


def calibrated_among(images: Sequence[Spec]) -> Spec:
    """The first image, or if that has no pixel size, another of its size that has."""
    first = images[0]
    return next((each for each in images if each.grid.scales and each.rect == first.rect), first)


def voxel_size(image: Spec, wanted_by: str) -> tuple[float, float, float]:
    """Along x, y and z, in the unit of `pixel_size`."""
    across, down, unit = pixel_size(image, wanted_by)
    scale = image.z_scale
    if not scale or not scale.spacing or (factor := units.factor(scale.unit or unit, unit)) is None:
        raise ImageError(f"{wanted_by} needs the spacing of the slices, and this image has none")
    return across, down, abs(scale.spacing) * factor


def voxel_shape(image: Spec) -> tuple[float, float, float]:
    """A voxel's sides, in its own widths. One of unknown size is a cube."""
    try:
        across, down, deep = voxel_size(image, "")
    except ImageError:
        return 1, 1, 1
    return 1, down / across, deep / across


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
            values = {}
            for name, text in op.measured.items():
                param = op.params[name]
                convert = param.for_volumes if image.slice_height else param.convert
                values[name] = convert(_text(op, param, text, image, rounded))
            (result := op.replace(**values)).check()
        except ImageError:
            raise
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
    is_single = "x" not in text.lower()
    if param.listed_axes and "," not in text:
        text = ",".join([text] * 2 * len(image.sides))
    elif is_single and param.per_axis and image.slice_height:
        text = f"{text}x{text}x{text}"
    elif is_single and "N|WxH" in param.metavar:
        text = f"{text}x{text}"
    has_depth = text.lower().count("x") == 2
    axes = len(image.sides)
    sides = voxel_size(image, wanted_by) if axes == 3 else (across, down)

    def side(index: int) -> float:
        if param.listed_axes:
            return sides[param.listed_axes[index]]
        if has_depth:
            return sides[index % 3]
        if has_sides:
            return down if index % 2 or text.startswith("x") else across
        if axes == 3 and not math.isclose(across, sides[-1], rel_tol=1e-3):
            raise ImageError(f"{wanted_by} needs voxels that are cubes; give it in voxels")
        return square_side(image, wanted_by)

    def pixels(index: int, number: float, unit: str, power: int) -> float:
        if (factor := units.factor(unit, own_unit)) is None:
            raise ImageError(f"{wanted_by}: the image's unit, {own_unit!r}, is no known length")
        if power != (wanted := axes if param.name.endswith("area") else 1):
            kinds = "a length", f"an area, as in 20{unit}2", f"a volume, as in 20{unit}3"
            raise ValueError(f"it must be {kinds[wanted - 1]}")
        if power > 1:
            return math.ceil(round(number * factor**power / math.prod(sides), 6))
        count = number * factor / side(index)
        return round(count, 9) if isinstance(param, Number) else rounded(count)

    return units.with_pixels(text, pixels)


def lie_apart(image: Spec, other: Spec) -> bool:
    """Whether two maps of one size are a twentieth of a pixel or more from covering each other."""
    own, place = image.grid.georeference, other.grid.georeference
    if not (own and place):
        return False
    if own.epsg and place.epsg and own.epsg != place.epsg:
        return True
    limit = math.dist(own.on_map(0, 0), own.on_map(1, 0)) / 20
    corners = (0, 0), (image.width, 0), (0, image.height)
    return any(math.dist(own.on_map(*at), place.on_map(*at)) > limit for at in corners)
