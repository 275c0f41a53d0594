"""Options that under `--3d` reach along z too, such as a size of 5x5x3."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from clvision.core.lengths import Length, OpenSize, length, side
from clvision.core.params import Choice, Default, Integer, Number, Param, Size, parts_of


def along_axes(value: Any) -> tuple[Any, Any, Any]:
    """One number serves all three."""
    return value if isinstance(value, tuple) else (value,) * 3


class _OneOrThree(Param[Any]):
    per_axis = True

    def convert(self, value: Any) -> Any:
        one = super().convert
        return tuple(map(one, parts)) if len(parts := parts_of(value)) == 3 else one(value)

    def show(self, value: Any) -> str:
        return "x".join(map(str, value)) if isinstance(value, tuple) else str(value)


class NumberPerAxis(_OneOrThree, Number[Default]):
    annotation = "float | tuple[float, float, float]"


class IntegerPerAxis(_OneOrThree, Integer[Default]):
    annotation = "int | tuple[int, int, int]"


class WindowSize(Size[Default]):
    annotation = "int | tuple[int, int] | tuple[int, int, int]"
    per_axis = True

    def convert(self, value: Any) -> Any:
        flat = super().convert
        if len(parts := parts_of(value)) == 3 and "" not in parts:
            return tuple(flat(part)[0] for part in parts)
        return flat(value)

    def for_volumes(self, value: Any) -> Any:
        if len(parts := parts_of(value)) == 2:
            raise ValueError(f"give one number, or WxHxD; {parts[0]}x{parts[1]}x1 keeps to a slice")
        return self.convert(parts * (3 // len(parts)))

    def show(self, value: Any) -> str:
        return "x".join(map(str, value)) if len(value) == 3 else super().show(value)


class VolumeSize(OpenSize):
    """Under `--3d`, two sides leave the depth as it is."""

    annotation = "int | str | tuple[int | str | None, ...]"
    per_axis = True

    def convert(self, value: Any) -> Any:
        if len(parts := parts_of(value)) == 3 and not {"", None} & {*parts}:
            return tuple(length(part, 1) for part in parts)
        return super().convert(value)

    def for_volumes(self, value: Any) -> Any:
        parts = parts_of(value)
        return self.convert(parts * 3 if len(parts) == 1 else parts)


def depth_in(size: Sequence[Length | None], depth: int) -> int:
    """What a `VolumeSize` makes of a volume's depth."""
    return side(size[2] or depth, depth) if len(size) == 3 else depth


class AxisChoice(Choice[Default]):
    def has_depth(self, value: Any) -> bool:
        return bool(value == "z")
