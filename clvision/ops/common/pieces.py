"""Launches the reductions that are written against kernels/statistics/pieces.h."""

from __future__ import annotations

from clvision.core.image import Spec
from clvision.core.launch import Argument, Device, Kernel
from clvision.core.lazy import NDArray
from clvision.core.sizes import ceil_div
from clvision.core.view import View

PIECE_WIDTH = 32768

_PIECE_BYTES = 1 << 18
# A lane's 32-bit sum holds this many products of two bytes.
_MAX_VECTORS = 1 << 15


class Pieces:
    """An image cut into pieces, in raster order: single rows, or as many as are worth a group."""

    def __init__(self, image: Spec, single_rows: bool) -> None:
        self.image = image
        self.across = ceil_div(image.width, PIECE_WIDTH)
        worthwhile = min(ceil_div(_PIECE_BYTES, image.row_bytes), _MAX_VECTORS // 4)
        self.rows = 1 if single_rows or self.across > 1 else worthwhile
        self.down = ceil_div(image.height, self.rows)

    def corner(self, piece: int) -> tuple[int, int]:
        down, across = divmod(piece, self.across)
        return across * PIECE_WIDTH, down * self.rows

    def bytes(self, fields: int) -> int:
        return self.across * self.down * self.image.channels * fields * 8

    def reduce(
        self, device: Device, kernel: Kernel, fields: int, view: View, *args: Argument
    ) -> NDArray:
        """What the kernel finds, as (channel, field, piece)."""
        found = device.array("int64", self.bytes(fields) // 8)
        group = device.target.piece_workers
        kernel.launch((self.down * group, self.across), (group, 1), found, view, self.rows, *args)
        records = device.read(found).reshape(self.across * self.down, self.image.channels, -1)
        return records.transpose(1, 2, 0).copy()
