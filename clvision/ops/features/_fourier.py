"""Exact matching of large u8 templates on a CPU; see kernels/features/match_fourier.cl."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from clvision.core.image import S64, Spec
from clvision.core.launch import Run, Scalar
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.core.view import View

_LONGEST = 1024
_TILES = 8
"""In a group, which is transformed at once."""
_MIN_AREA = 400
# A place in a group of tiles takes as long as this many products of the direct kernel.
_PLACE_COST = 2000
# And a piece's launch as long as this many places.
_PIECE_PLACES = 10_000
_MAX_TABLE_BYTES = 1 << 28


class _Axis(NamedTuple):
    piece: int
    """A long template is cut into pieces of this length, whose sums are added."""
    pieces: int
    tile: int
    step: int
    """The results that a tile gives."""
    tiles: int


def _axes(image: int, template: int) -> Iterator[_Axis]:
    """The ways to cover one side, with pieces of up to a half or three quarters of a tile."""
    for tile in (_LONGEST >> n for n in range(7)):
        for pieces in {ceil_div(4 * template, quarters * tile) for quarters in (2, 3)}:
            piece = ceil_div(template, pieces)
            step = tile - piece + 1
            yield _Axis(piece, pieces, tile, step, ceil_div(image - template + 1, step))


class Tiling(NamedTuple):
    x: _Axis
    y: _Axis

    @property
    def groups(self) -> int:
        return ceil_div(self.x.tiles * self.y.tiles, _TILES)

    @property
    def places(self) -> int:
        """In a group's table, whose rows have one to spare."""
        return (self.x.tile + 1) * self.y.tile

    @property
    def cost(self) -> int:
        """Each piece's own spectrum counts as a group, and the largest tables miss the cache."""
        slowed = self.places + self.places**2 // _LONGEST**2
        each = (self.groups + 1) * slowed + _PIECE_PLACES
        return self.x.pieces * self.y.pieces * each * _PLACE_COST

    def most_workers(self, image: Spec) -> int:
        """As many as have room for a group each, beside two spectra."""
        return (_table_bytes(image) // (8 * self.places) - 4) // _TILES


def _table_bytes(image: Spec) -> int:
    return min(32 * image.width * image.height, _MAX_TABLE_BYTES)


def best_tiling(image: Spec, size: tuple[int, int]) -> Tiling | None:
    """The fastest whose tables fit, if it is faster than adding every product."""
    width, height = size
    if width * height < _MIN_AREA:
        return None
    products = (image.width - width + 1) * (image.height - height + 1) * width * height
    every = map(Tiling._make, product(_axes(image.width, width), _axes(image.height, height)))
    useful = (one for one in every if one.most_workers(image) > 0 and one.cost < products)
    return min(useful, key=lambda one: one.cost, default=None)


def _bit_reversed(length: int) -> NDArray:
    return np.arange(length).reshape((2,) * (length.bit_length() - 1)).T.ravel()


def _spectrum(piece: NDArray, width: int, height: int) -> NDArray:
    spectrum = np.fft.ifft2(piece.T, (width, height))
    return spectrum[_bit_reversed(width)].take(_bit_reversed(height), axis=1).view("float64")


def match(
    run: Run, dst: View, src: View, template: NDArray, tiling: Tiling, method: int, *sums: Scalar
) -> None:
    """`sums` are those of the template's samples and of their squares."""
    correlate, score_totals = (
        run.kernel(
            "features/match_fourier.cl", name, LANES=8, LONGEST=_LONGEST, EXACT=True, METHOD=method
        )
        for name in ("correlate", "score_totals")
    )
    (height, width), (x, y) = template.shape, tiling
    workers = min(tiling.most_workers(src.spec), tiling.groups, run.target.cores)
    tables = run.array("float64", workers * _TILES * tiling.places)
    totals = run.image(dst.spec.retyped(S64))
    roots = run.upload(np.exp(-2j * np.pi * np.arange(_LONGEST // 2) / _LONGEST).view("float64"))
    for top, left in product(range(0, height, y.piece), range(0, width, x.piece)):
        piece = template[top : top + y.piece, left : left + x.piece]
        under = src.crop(Rect.between(left, top, src.width, src.height))
        spectrum = run.upload_computed(
            partial(_spectrum, piece, x.tile, y.tile), 16 * tiling.places
        )
        args = totals, under, tables, roots, spectrum
        correlate.launch((workers,), None, *args, x.tile, y.tile, x.step, y.step, top + left > 0)
        if top or left:
            run.finish()  # or every piece's spectrum would wait in memory

    rows = max(ceil_div(dst.height, 2 * run.target.cores), 16)
    bands = ceil_div(dst.height, rows)
    lines = run.image(totals.spec.sized(dst.width, 2 * bands))
    score_totals.launch((bands,), None, dst, totals, src, lines, rows, width, height, *sums)
