"""What the steps that work on the objects of a mask share."""

from __future__ import annotations

from typing import Any

from clvision.core.op import Op
from clvision.core.params import Flag, Param, integer

_IN_VOLUMES = {4: 6, 8: 26}
"""What a default connectivity comes to in a volume."""


class Connectivity(Param[int]):
    metavar = "4|8|6|18|26"
    annotation = "Literal[4, 8, 6, 18, 26]"
    choices = ("4", "8", "6", "18", "26")

    def __init__(
        self, default: int = 8, *, help: str = "With 8, pixels that meet at a corner are joined."
    ) -> None:
        super().__init__(
            default, help=f"{help} With --3d it is {_IN_VOLUMES[default]} unless given."
        )

    def convert(self, value: Any) -> int:
        if str(number := integer(value)) not in self.choices:
            raise ValueError(f"{value} is neither 4 nor 8, nor for --3d 6, 18 or 26")
        return number

    def for_volumes(self, value: Any) -> int:
        if not self.has_depth(number := self.convert(value)):
            raise ValueError("give 6 (faces), 18 (also edges) or 26 (also corners)")
        return number

    def has_depth(self, value: Any) -> bool:
        return value not in _IN_VOLUMES


class ObjectOp(Op):
    """Takes non-zero pixels for object, or with `--invert` zeros."""

    one_channel = True
    invert = Flag(help="Zero is object, as for ink on paper.")


def most_steps(connectivity: int) -> int:
    """Along how many axes at once a neighbour may lie."""
    return {4: 1, 6: 1, 18: 2}.get(connectivity, 3)
