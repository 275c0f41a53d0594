"""Lists of pixels in raster order, made on the device.

A kernel fills `new_marks` with the macros of kernels/lib/compact.h, as that of `mark_equal` does.
`compact` then lists what it marked.
"""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.image import S64, U8, U32, Spec
from clvision.core.launch import Run, Scalar
from clvision.core.lazy import NDArray
from clvision.core.sizes import ceil_div
from clvision.core.view import Array, Strides, View

_SOURCE = "common/compact.cl"


class Found(NamedTuple):
    """Pixels, in the whole image's coordinates."""

    x: NDArray
    y: NDArray
    values: NDArray
    total: int
    """How many were marked. A step may keep only some of them."""


class Listed(NamedTuple):
    """On the device: `length` x's, then as many y's, then as many values."""

    array: Array
    length: int


def marking_lanes(run: Run) -> int:
    """The LANES with which to build a kernel that marks, whatever its type."""
    return run.target.lanes(U8)


def new_marks(run: Run, plane: View) -> View:
    return run.image(Spec(ceil_div(plane.width, 32), plane.height, 1, U32))


def blank_marks(run: Run, plane: View) -> View:
    words = ceil_div(plane.width, 32)
    memory = run.array("uint32", words * plane.height, zeroed=True).memory
    return View(memory, 0, Strides(4, 4 * words, 4), Spec(words, plane.height, 1, U32))


def list_on_device(run: Run, marks: View, plane: View) -> Listed:
    scanners, team, rows = run.target.listing_shape
    defines = {"ROWS": rows, "SCANNERS": scanners, "TEAM": team}
    shape = (team, ceil_div(plane.height, rows)), (team, 1)
    starts, count = run.array("int64", plane.height), run.array("int64", 1)
    run.kernel(_SOURCE, "count_marks", **defines).launch(*shape, starts, marks, plane.width)
    run.kernel(_SOURCE, "scan_counts", **defines).launch(
        (scanners,), (scanners,), count, starts, plane.height
    )
    length = int(run.read(count)[0])
    words = 2 * length + ceil_div(length * plane.type.size, 4)
    # Whoever asks for the list goes on to sort it, and to make columns of it.
    run.check_table(f"a list of {length} points", 3 * 4 * words)
    array = run.array("int32", words)
    if length:
        place = plane.type.size, plane.left, plane.top
        run.kernel(_SOURCE, "list_marks", **defines).launch(
            *shape, array, Scalar(S64, length), starts, marks, plane, *place
        )
    return Listed(array, length)


def compact(run: Run, marks: View, plane: View) -> Found:
    """The marked pixels, with their values in `plane`."""
    array, length = list_on_device(run, marks, plane)
    words = run.read(array)
    values = words[2 * length :].view(plane.type.dtype)[:length]
    return Found(words[:length], words[length : 2 * length], values, length)


def mark_equal(run: Run, plane: View, value: float, *, invert: bool = False) -> View:
    """The pixels of a packed one-channel view that equal `value`, or with `invert` do not."""
    marks = new_marks(run, plane)
    run.kernel(
        "common/mark_equal.cl", "mark_equal", T=plane.type, LANES=marking_lanes(run), ROWS=4
    ).over_vectors(plane.width, plane.height, marks, plane, Scalar(plane.type, value), int(invert))
    return marks
