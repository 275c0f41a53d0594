"""Traces the outlines of objects; see kernels/regions/contours.cl."""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.border import Border
from clvision.core.image import U8, Spec
from clvision.core.launch import Kernel, Run
from clvision.core.lazy import NDArray, np
from clvision.core.view import Strides, View
from clvision.ops.common.compact import list_on_device, marking_lanes, new_marks

_NORTH, _EAST, _SOUTH, _WEST = range(4)
_BYTES_PER_VERTEX = 120


class Rings(NamedTuple):
    """In the raster order of their first vertices."""

    vertices: NDArray
    """x and y of pixels' top left corners, ring after ring."""
    lengths: NDArray
    values: NDArray
    """The object that each bounds."""
    outer: NDArray
    """For a hole, the ring around it; for any other, itself."""


def _kernel(run: Run, image: View, name: str) -> Kernel:
    rows = run.target.marking_rows
    return run.kernel(
        "regions/contours.cl", name, T=image.type, LANES=marking_lanes(run), ROWS=rows
    )


def traced(run: Run, image: View, mask: int, connectivity: int) -> Rings:
    """`mask` is 1 for a mask, −1 for one in which zero is object, and 0 for labels."""
    x, y, arriving, leaving = _turns(run, image, mask, connectivity)
    if not (count := len(x)):
        return Rings(np.empty((0, 2), "int32"), *np.empty((3, 0), int))
    # Edges that head one way do not overlap, so along a line the nth to leave is the nth to arrive.
    following = np.empty(count, "int32")
    for heading in (_EAST, _WEST, _SOUTH, _NORTH):
        ends = [np.flatnonzero(each == heading) for each in (leaving, arriving)]
        if heading in (_SOUTH, _NORTH):
            columns = x.astype("uint16") if image.width < 2**16 else x  # which sorts by radix
            ends = [each[np.argsort(columns[each], kind="stable")] for each in ends]
        following[ends[0]] = ends[1]
    tops_of_left_edges = ends[1]

    listed, begun = run.array("int32", count), run.array("int32", count // 4 + 1)
    seen = run.array("uint8", count, zeroed=True)
    _kernel(run, image, "follow_rings").launch(
        (1,), None, listed, begun, seen, run.upload(following), count
    )
    order, starts = run.read(listed), run.read(begun)
    starts = starts[1 : 1 + starts[0]]
    firsts, lengths = order[starts], np.diff(starts, append=count)

    is_hole = leaving[firsts] == _SOUTH
    pixels = np.column_stack([x[firsts] - is_hole, y[firsts], is_hole]).astype("int32")
    found = run.array("int64", 2 * len(firsts))
    _kernel(run, image, "identify_rings").launch(
        (len(firsts),), (64,), found, run.upload(pixels), len(firsts), image, mask
    )
    values, run_starts = run.read(found).reshape(-1, 2).T

    # The edge at which a hole's run of pixels begins is of the outer ring, or of an earlier hole.
    outer, ring_of = np.arange(len(firsts)), np.empty(count, "int32")
    ring_of[order] = outer.repeat(lengths)
    places = x[tops_of_left_edges].astype("int64") << 32 | y[tops_of_left_edges]
    edges = np.searchsorted(places, run_starts[is_hole] << 32 | pixels[is_hole, 1], "right") - 1
    outer[is_hole] = ring_of[tops_of_left_edges[edges]]
    while is_hole[outer].any():
        outer = outer[outer]
    return Rings(np.column_stack([x[order], y[order]]), lengths, values.copy(), outer)


def _turns(run: Run, image: View, mask: int, connectivity: int) -> tuple[NDArray, ...]:
    """Each vertex in raster order: x, y, and the headings in which the outline comes and goes."""
    # The list wants a plane to take values from, and any will do.
    size = Spec(image.width + 1, image.height + 1, 1, U8)
    corners = View(image.memory, image.offset, Strides(0, 0, 0), size)
    marks, outside = new_marks(run, corners), Border("constant", (int(mask < 0),), image.type)
    _kernel(run, image, "mark_turns").over_vectors(size.width, size.height, marks, image, outside)
    points, count = list_on_device(run, marks, corners)
    if not count:
        return tuple(np.empty((4, 0), "int32"))
    run.check_table(f"the outlines, with {count} corners,", count * _BYTES_PER_VERTEX)
    turns = run.array("uint8", 4 * count)
    _kernel(run, image, "find_turns").launch(
        (count,), (64,), turns, points, count, image, mask, int(connectivity == 8)
    )
    leaving, (x, y) = run.read(turns), run.read(points, 2 * count).reshape(2, -1)
    at = np.flatnonzero(leaving != 0)
    return x[at >> 2], y[at >> 2], at.astype("uint8") & 3, leaving[at] - 1


def simplified(run: Run, image: View, rings: Rings, tolerance: float) -> Rings:
    if not (count := len(rings.lengths)):
        return rings
    starts = np.r_[0, rings.lengths.cumsum()].astype("int32")
    ends = run.array("int32", len(rings.vertices), zeroed=True)
    _kernel(run, image, "simplify_rings").launch(
        (count,),
        (8,),
        ends,
        run.upload(rings.vertices),
        run.upload(starts),
        count,
        float(tolerance**2),
    )
    is_kept = run.read(ends) != 0
    lengths = np.add.reduceat(is_kept, starts[:-1], dtype=int)
    return rings._replace(vertices=rings.vertices[is_kept], lengths=lengths)
