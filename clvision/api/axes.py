"""Arrays with named axes, to frames and back."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from clvision.api.arrays import joined
from clvision.core import axes as stacks
from clvision.core.axes import Stack, StackAxis
from clvision.core.description import Scale
from clvision.core.errors import ImageError, UsageError
from clvision.core.image import MAX_CHANNELS, Spec
from clvision.core.lazy import NDArray
from clvision.core.params import reals

_NAMES = "tzcyx"
# Frames lie along the first three. `s` stands for channels that are interleaved.
_STORED = "tzcyxs"

Spacing = float | Sequence[float] | Mapping[str, float]


def checked(axes: Any, count: int | None = None) -> str:
    names = axes.lower() if isinstance(axes, str) else "?"
    if len(set(names)) < len(names) or not set("yx") <= set(names) <= set(_NAMES):
        raise UsageError(f"axes={axes!r}: give y, x and any of t, z and c, once each, as in 'zyx'")
    if count is not None and count != len(names):
        raise UsageError(f"axes={axes!r} names {len(names)} axes, and the array has {count}")
    return names


def as_frames(array: NDArray, axes: str) -> tuple[NDArray, dict[str, int]]:
    """As (N, H, W, C), and the lengths of t, z and c. Only a few channels that come last mix."""
    if axes.endswith("c") and array.shape[-1] <= MAX_CHANNELS:
        axes = axes[:-1] + "s"
    array = _arranged(array, axes, _STORED)
    lengths = dict(zip("tzc", array.shape, strict=False))
    return array.reshape(math.prod(lengths.values()), *array.shape[3:]), lengths


def _arranged(array: NDArray, axes: str, wanted: str) -> NDArray:
    """Axes that it lacks have a length of 1, and those that are not wanted must have."""
    axes += "".join(name for name in wanted if name not in axes)
    array = array.reshape(array.shape + (1,) * (len(axes) - array.ndim))
    order = [*map(axes.index, wanted), *(n for n, name in enumerate(axes) if name not in wanted)]
    return array.transpose(order).reshape([array.shape[n] for n in order[: len(wanted)]])


def _spacings(spacing: Spacing | None, axes: str) -> dict[str, float]:
    if spacing is None:
        return {}
    space = [name for name in axes if name in "zyx"]
    try:
        values = reals(list(spacing.values()) if isinstance(spacing, Mapping) else spacing)
    except ValueError as error:
        raise UsageError(f"spacing: {error}") from None
    values *= len(space) if len(values) == 1 and not isinstance(spacing, Mapping) else 1
    choices = [spacing] if isinstance(spacing, Mapping) else [space, axes.replace("c", ""), axes]
    names = next((each for each in choices if len(each) == len(values)), "?")
    if not set(names) <= set(axes) or ("x" in names) != ("y" in names):
        raise UsageError(
            f"spacing takes a number for each of {', '.join(space)}, or a dict by axis"
        )
    if not all(0 < value < math.inf for value in values):
        raise UsageError("spacing takes numbers above 0")
    return dict(zip(names, map(float, values), strict=True))


def described(
    spec: Spec,
    axes: str,
    lengths: Mapping[str, int],
    spacing: Spacing | None,
    unit: str,
    channel_names: Sequence[str],
) -> Spec:
    """Of the first frame."""
    if not isinstance(unit, str):
        raise UsageError(f"unit= takes text such as 'um', not {type(unit).__name__}")
    scales = {n: Scale(s, "s" if n == "t" else unit) for n, s in _spacings(spacing, axes).items()}
    if "x" in scales:
        spec = spec._replace(grid=spec.grid._replace(scales=(scales["x"], scales["y"])))
    count, names = lengths["c"] * spec.channels, tuple(channel_names)
    if names and (len(names) != count or not all(isinstance(name, str) for name in names)):
        raise UsageError(f"channel_names takes {count} strings, one for each channel")
    if not (names or math.prod(lengths.values()) > 1 or scales.keys() & set("zt")):
        return spec
    earlier = spec.stack or Stack.of("ome")
    others = (StackAxis(n, lengths[n], scales.get(n, earlier.axis(n).scale)) for n in "zt")
    return spec._replace(
        stack=Stack.of(earlier.style, StackAxis("c", lengths["c"], None, names), *others)
    )


def stack_of(frames: Sequence[Spec]) -> Stack:
    if len({frame.stack.series for frame in frames if frame.stack}) > 1:
        raise ImageError("the image has several series; read one, with series=N")
    return stacks.joined([frame.stack or Stack.of("ome") for frame in frames])


def names_of(frames: Sequence[Spec], preferred: str = "") -> str:
    """Those of its axes that are longer than 1, with y and x, as `preferred` orders them."""
    own = stack_of(frames).long_axes + "yx"
    if frames[0].channels > 1:
        own += "s" if "c" in own else "c"
    return "".join(n for n in preferred if n in own) if set(own) <= set(preferred) else own


def _layout(frames: Sequence[Spec]) -> dict[str, int]:
    """The lengths of all the axes, in the order in which the frames have them."""
    stack, first = stack_of(frames), frames[0]
    outer = {axis.name: axis.length for axis in reversed(stack.axes) if axis.length > 1}
    return outer | {
        "y": first.height,
        "x": first.width,
        "s" if "c" in outer else "c": first.channels,
    }


def shape_of(frames: Sequence[Spec], axes: str) -> tuple[int, ...]:
    return tuple(_layout(frames).get(name, 1) for name in axes)


def as_array(frames: Sequence[Spec], pixels: Sequence[NDArray], axes: str) -> NDArray:
    layout = _layout(frames)
    if missing := [name for name, length in layout.items() if length > 1 and name not in axes]:
        raise UsageError(f"axes={axes!r} leaves out {missing[0]}, which the image has")
    return _arranged(joined(pixels, 4).reshape(tuple(layout.values())), "".join(layout), axes)
