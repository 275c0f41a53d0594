"""What the steps that work on the objects of a mask share."""

from __future__ import annotations

from typing import Any

from clvision.core.op import Op
from clvision.core.params import Flag, Param, integer


class Connectivity(Param[int]):
    metavar = "4|8"
    annotation = "Literal[4, 8]"
    choices = ("4", "8")

    def __init__(
        self, default: int = 8, *, help: str = "With 8, pixels that meet at a corner are joined."
    ) -> None:
        super().__init__(default, help=help)

    def convert(self, value: Any) -> int:
        if (number := integer(value)) not in (4, 8):
            raise ValueError(f"{value} is neither 4 nor 8")
        return number


class ObjectOp(Op):
    """Takes non-zero pixels for object, or with `--invert` zeros."""

    one_channel = True
    invert = Flag(help="Zero is object, as for ink on paper.")
