from __future__ import annotations

import math
from collections.abc import Iterator

from clvision.core.errors import ImageError
from clvision.core.image import FILTER_TYPES, Spec
from clvision.core.kinds import Columns, SequenceOp, Tabled, TableOp
from clvision.core.launch import Run
from clvision.core.lazy import np
from clvision.core.lengths import OneLength, pixels
from clvision.core.op import Alpha
from clvision.core.params import REQUIRED, Size
from clvision.core.region import Rect
from clvision.core.table import table_of
from clvision.core.text import counted
from clvision.core.view import View
from clvision.ops.alignment import _grid
from clvision.ops.alignment._grid import Layout, Link
from clvision.ops.alignment._mosaic import Spool, mosaic
from clvision.ops.alignment._overlaps import Strip, offset, shrink_factor, strip_of
from clvision.ops.alignment._scene import grey_of
from clvision.ops.common.nodata import check_one_mark

_MAX_NAMED = 50
# The most that a tile is looked for from its expected place: in pixels, as a share of the overlap
# and as a share of the tile.
_SLACK = 12, 0.5, 0.05


class _Grid(Size[tuple[int, int]]):
    metavar = "CxR"


class Stitch(SequenceOp, TableOp):
    """Join a grid of overlapping tiles into one picture.

    The frames, or the files of a `--sequence`, come row by row from the top left. Each is matched
    with its neighbours near where `--overlap` puts it: within half the overlap, 5% of a tile or 12
    pixels, whichever is most. The places are fitted to all the matches at once, and rounded to
    whole pixels. Overlaps are blended, and what no tile covers is 0, or nodata.

    A tile that matches no neighbour is placed by `--overlap`, and the run names it. Tiles that have
    channels or slices get one place for them all. The tiles wait in a temporary file, so memory is
    needed for only a few; write a large result to a TIFF. `--table` or `--json` gives the places.
    """

    example = "tile --size 256 --overlap 64 then stitch --grid 3x3 --overlap 25% cells.png out.png"
    types = FILTER_TYPES
    alpha = Alpha.CHANNEL
    averages = True
    folds = True
    holds_every_frame = True
    shows_file_names = True
    grid = _Grid(REQUIRED, high=1000, help="The number of columns and of rows.")
    overlap = OneLength(REQUIRED, help="How much neighbours share, in pixels or P% of a tile.")

    def columns(self) -> Columns:
        box = ((name, "int32") for name in ("tile", "left", "top", "width", "height"))
        return (*box, ("matched", "bool"))

    def _overlaps(self, tile: Spec) -> tuple[int, ...]:
        sides = tile.width, tile.height
        overlaps = tuple(pixels(self.overlap, side) for side in sides)
        for overlap, side, count in zip(overlaps, sides, self.grid, strict=True):
            if count > 1 and overlap >= side:
                raise ImageError(
                    f"stitch --overlap {self.overlap} must be less than a tile's {side}"
                )
        return overlaps

    def across(self, run: Run, frames: Iterator[View]) -> Iterator[Tabled]:
        spool = self._spooled(run, frames)
        tiles = self._tiles(spool.specs)
        specs = [spool.specs[planes[0]] for planes in tiles]
        links = list(self._links(run, spool, tiles))
        layout = _grid.fitted(links, *self.grid)
        is_matched = np.bincount(layout.groups)[layout.groups] > (len(tiles) > 1)
        _report(run, specs, layout, is_matched.tolist())
        boxes = [
            spec.rect.moved(*place)
            for place, spec in zip(layout.places.tolist(), specs, strict=True)
        ]
        values = range(len(boxes)), *zip(*boxes, strict=True), is_matched
        rows = table_of(
            {
                name: np.array(column, dtype)
                for (name, dtype), column in zip(self.columns(), values, strict=True)
            }
        )
        whole = Rect.around(boxes).moved(-boxes[0].left, -boxes[0].top)
        for plane, numbers in enumerate(zip(*tiles, strict=True)):
            spec = _described(spool.specs[numbers[0]], whole, len(tiles[0]))
            picture = mosaic(run, spool, list(zip(numbers, boxes, strict=True)), spec)
            yield Tabled(picture, rows[:0]) if plane else Tabled(picture, rows, numbers)

    def _spooled(self, run: Run, frames: Iterator[View]) -> Spool:
        spool = Spool()
        for number, frame in enumerate(frames):
            spec = frame.spec
            first = spool.specs[0] if number else spec
            if (spec.channels, spec.alpha, spec.type) != (first.channels, first.alpha, first.type):
                raise ImageError(
                    f"stitch needs tiles of one type, but frame {number} is {spec} and the first "
                    f"is {first}; put `gray` or `depth` first"
                )
            check_one_mark(self.name, first, spec, number)
            run.check_room("stitch works on a few tiles at once, which", self._need(first, spec))
            spool.add(run.read_image(frame), spec)
        return spool

    def _need(self, first: Spec, tile: Spec) -> int:
        """For a few tiles or bands, a strip of each tile in a row, and the matching of two."""
        across, down = (2 * overlap + _SLACK[0] for overlap in self._overlaps(first))
        strip = max(across * tile.height, down * tile.width)
        small = strip // shrink_factor(min(self._overlaps(first))) ** 2
        planes = tile.length("c") * tile.length("z")
        return (planes + 5) * tile.bytes + 4 * strip * (self.grid[0] + 4) + 200 * small

    def _tiles(self, frames: list[Spec]) -> list[list[int]]:
        """The numbers of each tile's frames."""
        wanted = math.prod(self.grid)
        if len(frames) == wanted and frames[0].length("c") == 1:
            return [[number] for number in range(wanted)]
        tiles: list[list[int]] = []
        filling: dict[object, list[int]] = {}
        count = frames[0].length("c") * frames[0].length("z") if frames else 1
        for number, spec in enumerate(frames):
            key = spec.stack and spec.stack.key("cz"), spec.rect
            if key not in filling or len(filling[key]) == count:
                filling[key] = []
                tiles.append(filling[key])
            filling[key].append(number)
        if len(tiles) != wanted:
            raise ImageError(
                f"stitch --grid {self.grid[0]}x{self.grid[1]} needs {counted(wanted, 'tile')}, but "
                f"got {len(tiles)}{'; for files, add --sequence' if len(tiles) == 1 else ''}"
            )
        # Files may have their planes in different orders.
        by_place = [{_place(frames[number]): number for number in planes} for planes in tiles]
        if any(len(each) != count or each.keys() != by_place[0].keys() for each in by_place):
            raise ImageError("stitch needs tiles that all have the same channels and slices")
        return [[each[place] for place in by_place[0]] for each in by_place]

    def _links(self, run: Run, spool: Spool, tiles: list[list[int]]) -> Iterator[Link]:
        first, (columns, rows) = spool.specs[0], self.grid
        overlaps = np.array(self._overlaps(first))
        slack = np.maximum(_SLACK[1] * overlaps, _SLACK[2] * np.array([first.width, first.height]))
        slack = np.maximum(slack, _SLACK[0]).astype(int)
        wide, high = (overlaps + slack).tolist()
        factors = [shrink_factor(overlap) for overlap in overlaps]
        waiting: dict[tuple[int, int], tuple[int, Strip]] = {}
        """By the tile that is to match it and the axis: an earlier tile, and its strip."""
        for number, planes in enumerate(tiles):
            specs = (spool.specs[plane] for plane in planes)
            views = [
                run.pack(run.upload_image(spool.read(plane, spec.rect), spec))
                for plane, spec in zip(planes, specs, strict=True)
            ]
            grey, (row, column) = grey_of(run, views), divmod(number, columns)
            starts = Rect(0, 0, wide, grey.height), Rect(0, 0, grey.width, high)
            ends = starts[0].moved(grey.width - wide, 0), starts[1].moved(0, grey.height - high)
            for axis, (step, has_next) in enumerate(
                ((1, column + 1 < columns), (columns, row + 1 < rows))
            ):
                if (number, axis) in waiting:
                    other, strip = waiting.pop((number, axis))
                    expected = np.zeros(2)
                    expected[axis] = (strip.box.right, strip.box.bottom)[axis] - overlaps[axis]
                    own = strip_of(run, grey, starts[axis], factors[axis])
                    yield Link(other, number, expected, offset(strip, own, expected, slack))
                if has_next:
                    waiting[number + step, axis] = (
                        number,
                        strip_of(run, grey, ends[axis], factors[axis]),
                    )
            del views, grey


def _place(plane: Spec) -> tuple[int, ...]:
    return tuple(plane.stack.axis(name).position if plane.stack else 0 for name in "cz")


def _described(tile: Spec, whole: Rect, planes: int) -> Spec:
    """The mosaic, from its first tile. `whole` is in that tile's coordinates."""
    stack = tile.stack
    if stack:
        stack = stack.alone() if planes == 1 else stack.with_axis(stack.axis("t").picked([0]))
    tags = tile.tags._replace(duration=None, loops=None)
    return tile.cropped(whole)._replace(stack=stack, tags=tags, file_name="")


def _report(run: Run, tiles: list[Spec], layout: Layout, is_matched: list[bool]) -> None:
    has_names = len({tile.file_name for tile in tiles}) > 1

    def name(number: int) -> str:
        return f"{number} ({tiles[number].file_name})" if has_names else str(number)

    def listed(names: list[str]) -> str:
        more = len(names) - _MAX_NAMED
        return ", ".join(names[:_MAX_NAMED]) + (f" and {more} more" if more > 0 else "")

    if alone := [name(number) for number, matched in enumerate(is_matched) if not matched]:
        run.notice(
            f"stitch could not match {counted(len(alone), 'tile')} with any neighbour, and went by "
            f"--overlap for {listed(alone)}"
        )
    firsts = [name(number) for number in np.unique(layout.groups) if is_matched[number]]
    if len(firsts) > 1:
        run.notice(
            "stitch could not match some groups of tiles with each other, and went by --overlap "
            f"between those that begin with {listed(firsts)}"
        )
    if pairs := [f"{name(link.first)} with {name(link.second)}" for link in layout.contradicted]:
        run.notice(f"stitch left out matches that the others contradict: tile {listed(pairs)}")
