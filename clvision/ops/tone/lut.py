"""Other steps make a `Lut` from an array of (N,) or (N, channels): `Lut(entries=table)`."""

from __future__ import annotations

import os
import zlib
from typing import Any

from clvision.core.errors import ImageError, UsageError
from clvision.core.image import F32, S64, Kind, PixelType, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.launch import Scalar
from clvision.core.lazy import NDArray, np
from clvision.core.op import Node
from clvision.core.params import Integer, Matrix, Param
from clvision.core.text import counted
from clvision.ops.common.colours import Recast, form_of
from clvision.ops.common.retyping import Retyping
from clvision.ops.tone._cube import CubeFile, LookUpColours

_TEXT = Matrix(None, help="")


class Entries(Param[NDArray]):
    """A table as (entries, columns). Text that has a single row is a single column."""

    metavar = "FILE|A,B,..."
    annotation = "str | PathLike[str] | ArrayLike"

    def names_file(self, text: str) -> bool:
        return _TEXT.names_file(text)

    def convert(self, value: Any) -> NDArray:
        if isinstance(value, str | os.PathLike):
            rows = _TEXT.convert(value)
            value = np.array(rows[0] if len(rows) == 1 else rows, "float64")
        table = np.array(value)
        if table.ndim not in (1, 2) or not table.size or table.dtype.kind not in "uif":
            raise ValueError("it is not a table of numbers, (entries,) or (entries, channels)")
        if table.ndim == 2 and table.shape[1] > 4:
            raise ValueError(
                f"it has {table.shape[1]} columns; give an entry a row, and a column a channel"
            )
        return table.reshape(len(table), -1)

    def show(self, value: Any) -> str:
        return f"({len(value)}x{value.shape[1]} table {zlib.crc32(value.tobytes()):08x})"


class Lut(Retyping, PixelOp):
    """Replace each value by its entry in a table, or apply a .cube look.

    With `--entries`, the integer v becomes entry v + offset, counting from 0; a value without an
    entry stays as it is. A file has an entry a line, with one column or one for each channel. Three
    columns turn a grey image or labels into colour. Entries are rounded to nearest, and must fit
    the result's type.

    `--cube` takes a table of colours in one dimension or three, or Resolve's pair of both. Its 1 is
    the image's white, and the result is RGB. Three dimensions are interpolated in tetrahedra, as by
    ffmpeg's lut3d. A value outside the table's domain counts as its nearest end.
    """

    example = (
        "divide --value 64 --rounding truncate "
        "then lut --entries 20,10,60/150,30,110/240,120,40/250,250,170 cells.png out.png"
    )
    entries = Entries(None, help="The table: a text file, or the numbers themselves.")
    cube = CubeFile(None, help="A table of colours in the .cube format.")
    offset = Integer(
        None,
        low=-(2**31),
        help="The entry for the value 0. By default the first, or for signed types the middle one.",
    )

    def check(self) -> None:
        super().check()
        self.exclusive("entries", "cube")
        if self.cube:
            self.refuse("offset", reason="with --cube")
        elif "entries" not in self.given:
            raise UsageError("lut needs --entries FILE|A,B,... or --cube FILE")

    @property
    def averages(self) -> bool:
        return bool(self.cube)

    @property
    def uses_white(self) -> bool:
        return bool(self.cube)

    def compose(self, image: Node, *operands: Node) -> Node | None:
        if not self.cube:
            return None
        if image.spec.channels not in (1, 3):
            raise ImageError(f"lut --cube takes grey or RGB, not {image.spec.channels} channels")
        image = image.then(Recast.into(image.spec._replace(channels=3)))
        spec, (*shapers, last) = image.spec, self.cube
        for table in shapers:
            image = image.then(LookUpColours(table=table, to=form_of(spec.with_own_white(F32))))
        to = spec.with_own_white(self.to) if self.to else spec
        return image.then(LookUpColours(table=last, to=form_of(to)))

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        if image.type.is_float:
            raise ImageError(
                "lut --entries takes integers, not f32; put `depth --to u16` before it"
            )
        result, columns = super().infer(image), self.entries.shape[1]
        if columns not in (1, image.channels) and (image.channels, columns) != (1, 3):
            raise ImageError(
                f"lut --entries has {columns} columns but the image has "
                f"{counted(image.channels, 'channel')}; give one column, or one a channel"
            )
        highest = self._typed(result.type).max()
        if result.type is image.type and highest <= (image.maximum or -1):
            result = result._replace(maximum=image.maximum)
        if columns > image.channels:
            result = result._replace(channels=columns, kind=Kind.PICTURE, colour=None)
        return result

    def _typed(self, type: PixelType) -> NDArray:
        table = self.entries
        if table.dtype == type.dtype:
            return table
        if not type.is_float:
            table = np.floor(table.astype("float64") + 0.5)
            outside = ~((table >= type.lowest) & (table <= type.highest))
            if outside.any():
                raise ImageError(
                    f"lut --entries has {table[outside][0]:.12g}, which is not a {type} value; "
                    "name a type that holds it with --to"
                )
        with np.errstate(over="ignore"):
            return table.astype(type.dtype)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        table, type = self._typed(result.type), image.type
        default_offset = len(table) // 2 if type.is_signed else 0
        first = -(default_offset if self.offset is None else self.offset)
        if type.size <= 2:
            table = _completed(table, first, type, result.type)
        columns = table.shape[1]
        return PixelFunction(
            "tone/lut.cl",
            (table.T, Scalar(S64, first), len(table)),
            {"COLUMNS": columns, "COMPLETE": type.size <= 2},
            all_channels=columns > 1,
        )


def _completed(table: NDArray, first: int, source: PixelType, target: PixelType) -> NDArray:
    """With an entry for each value of `source`, so that the kernel tests no range."""
    lowest, count = int(source.lowest), 1 << 8 * source.size
    if (first, len(table)) == (lowest, count):
        return table
    own = np.arange(lowest, lowest + count, dtype="int64")
    complete = np.empty((count, table.shape[1]), table.dtype)
    complete[:] = own.clip(target.lowest, target.highest)[:, None]
    begin, end = max(first, lowest), min(first + len(table), lowest + count)
    if begin < end:
        complete[begin - lowest : end - lowest] = table[begin - first : end - first]
    return complete
