"""Where one rectangle goes in another: `--gravity` and `--offset`."""

from __future__ import annotations

from typing import Any

from clvision.core.image import MAX_SIDE
from clvision.core.lengths import Length, lengths, pixels
from clvision.core.op import Op
from clvision.core.params import Choice, Param
from clvision.core.region import Rect

_START, _MIDDLE, _END = 0, 1, 2
_GRAVITIES = {
    "center": (_MIDDLE, _MIDDLE),
    "north": (_MIDDLE, _START),
    "northeast": (_END, _START),
    "east": (_END, _MIDDLE),
    "southeast": (_END, _END),
    "south": (_MIDDLE, _END),
    "southwest": (_START, _END),
    "west": (_START, _MIDDLE),
    "northwest": (_START, _START),
}


def gravity_option(help: str, default: str = "center") -> Choice[str]:
    option = Choice(default, tuple(_GRAVITIES), help=help)
    option.metavar = "center|north|northeast|..."
    return option


def placed(
    width: int, height: int, outer: Rect, gravity: str, offset: tuple[Length, ...] = (0, 0)
) -> Rect:
    """A rectangle of this size in `outer`, which it may overhang."""
    anchors = _GRAVITIES[gravity]
    if len(offset) == 1:
        # Along an edge there is no inwards, so `south` stays in the middle.
        offset = tuple(0 if a == _MIDDLE and gravity != "center" else offset[0] for a in anchors)
    left, top = (
        (extent - own) * anchor // 2 + pixels(shift, extent) * (-1 if anchor == _END else 1)
        for own, extent, anchor, shift in zip(
            (width, height), (outer.width, outer.height), anchors, offset, strict=True
        )
    )
    return Rect(outer.left + left, outer.top + top, width, height)


class Offset(Param[tuple[Length, ...]]):
    metavar = "N|X,Y"
    annotation = "int | str | tuple[int | str, int | str]"
    is_length = True

    def convert(self, value: Any) -> tuple[Length, ...]:
        if len(offset := lengths(value, -MAX_SIDE)) not in (1, 2):
            raise ValueError(f"{value!r} is not an offset such as 10, 10,20 or 2%")
        return offset

    def show(self, value: Any) -> str:
        return ",".join(map(str, value))


class Placing(Op):
    gravity = gravity_option("The side or corner to go to.")
    offset = Offset((0,), help="How far inwards from there, in pixels or P%.")

    def place(self, width: int, height: int, outer: Rect) -> Rect:
        return placed(width, height, outer, self.gravity, self.offset)
