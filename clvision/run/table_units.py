"""`--units`: a table's lengths and areas in its image's unit, and its place on the axes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from clvision.core.calibration import calibrated_among, pixel_size, square_side, voxel_size
from clvision.core.image import Spec
from clvision.core.lazy import NDArray, np

_ACROSS = ("x", "left", "width", "x0", "x1", "from_x")
_DOWN = ("y", "top", "height", "y0", "y1", "from_y")
_DEEP = ("z", "front", "depth")
_LENGTHS_OF_SHAPES = (
    *("perimeter", "axis_major_length", "axis_minor_length", "feret_diameter_max"),
    *("radius", "length"),
)
_ANGLES_AND_RATIOS = ("eccentricity", "orientation", "angle")


def in_units(table: NDArray, images: Sequence[Spec]) -> NDArray:
    """`images` are what was measured. Of several, the last has the intensities."""
    image, names = images[0], table.dtype.names or ()
    calibrated = calibrated_among(images)
    across, down, unit = pixel_size(calibrated, "--units")
    factors = {
        "area": across * down,
        **dict.fromkeys(_ACROSS, across),
        **dict.fromkeys(_DOWN, down),
    }
    if image.slice_height:
        deep = voxel_size(calibrated, "--units")[2]
        factors |= {"volume": across * down * deep, **dict.fromkeys(_DEEP, deep)}
    # The axes of a volume's objects depend on all three sides, and so were measured in the unit.
    for name in () if image.slice_height else names:
        if name in (*_LENGTHS_OF_SHAPES, *_ANGLES_AND_RATIOS):
            side = square_side(calibrated, f"--units, for the column {name},")
            factors |= {name: side} if name in _LENGTHS_OF_SHAPES else {}
    columns: dict[str, Any] = {
        name: table[name].astype("float64") * factors[name] if name in factors else table[name]
        for name in names
    }
    columns["unit"] = unit
    if (channel := _channel_name(table, images[-1])) is not None:
        columns["channel_name"] = channel
    for column, axis in (("slice", "z"), ("time", "t")):
        if stack := next((each.stack for each in images if each.length(axis) > 1), None):
            columns[column] = stack.axis(axis).position
    result = np.empty(len(table), [(name, np.asarray(c).dtype) for name, c in columns.items()])
    for name, column in columns.items():
        result[name] = column
    return result


def _channel_name(table: NDArray, image: Spec) -> Any:
    """A channel that has no name goes by its number."""
    names = image.channel_names
    if image.stack and image.length("c") > 1:
        position = image.stack.axis("c").position
        return names[position] if names and image.channels == 1 else str(position)
    if len(names) > 1:
        return np.array(names)[table["channel"]] if "channel" in (table.dtype.names or ()) else None
    return names[0] if names else None
