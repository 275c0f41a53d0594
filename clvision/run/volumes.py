"""Under `--3d`: the slices of a stack as one image, and that image as slices again."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import Generic, TypeVar

from clvision.core.errors import ImageError
from clvision.core.frame import Frame, Picture
from clvision.core.image import MAX_SIDE, Spec
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.core.view import View

Item = TypeVar("Item")


def grouped(
    items: Iterable[Item], spec_of: Callable[[Item], Spec], were_volumes: bool = False
) -> Iterator[list[Item]]:
    """Each volume's slices: those along z, or all the frames of a file that names no axes.

    Pictures with no z or t, each from its own file, are slices too, unless they `were_volumes`.
    """
    waiting: dict[Hashable, list[Item]] = {}
    for item in items:
        stack = (spec := spec_of(item)).stack
        if spec.slice_height:
            yield [item]
        elif not stack or (stack.long_axes in ("", "c") and not were_volumes):
            waiting.setdefault(stack and (stack.series, stack.axis("c").position), []).append(item)
        else:
            waiting.setdefault(key := stack.key("z"), []).append(item)
            if stack.axis("z").position == stack.axis("z").length - 1:
                yield waiting.pop(key)
    yield from waiting.values()


def described(slices: Sequence[Spec]) -> Spec:
    """The volume. It has no z among the axes of its stack, but keeps the spacing there."""
    first = slices[0]
    for number, other in enumerate(slices):
        if (other.rect, other.form) != (first.rect, first.form):
            difference = f"is {other} and the first is {first}"
            raise ImageError(
                f"--3d needs slices that are alike, but number {number} "
                + (
                    difference
                    if str(other) != str(first)
                    else "has another white, palette or nodata"
                )
            )
    if first.height * len(slices) > MAX_SIDE:
        raise ImageError(f"--3d takes at most {MAX_SIDE} rows in all the slices together")
    if first.stack:
        z = first.stack.axis("z")
        first = first._replace(stack=first.stack.with_axis(z.picked([z.position])))
    return first.stacked(len(slices))


def joined(slices: Sequence[Picture], run: Run) -> Picture:
    """Slices that are still in their file stay there until they are asked for."""
    if slices[0].spec.slice_height:
        return slices[0]
    spec = described([each.spec for each in slices])
    frames = [each for each in slices if isinstance(each, Frame)]
    if len(frames) == len(slices):
        return of_frames(frames, spec)
    run.check_room("the slices of the volume", 2 * spec.bytes)
    volume = run.image(spec)
    for z, each in enumerate(slices):
        view = each if isinstance(each, View) else run.upload_image(each.pixels(), each.spec)
        run.copy(volume.crop(spec.slices(z, z + 1)), view)
    return volume


def of_frames(frames: Sequence[Frame], spec: Spec) -> Frame:
    if (array := _one_array(frames)) is not None:
        return Frame.of(array, spec)
    height = spec.slice_height

    def read(box: Rect) -> NDArray:
        pixels = np.empty((box.height, box.width, spec.channels), spec.type.dtype)
        for z in range(box.top // height, ceil_div(box.bottom, height)):
            part = box.intersection(spec.slices(z, z + 1))
            rows = pixels[part.top - box.top : part.bottom - box.top]
            rows[:] = frames[z].read(part.moved(0, -z * height))
            frames[z].forget()
        return pixels

    return Frame(spec, read, band_height=height, reads_boxes=frames[0].reads_boxes)


def _one_array(frames: Sequence[Frame]) -> NDArray | None:
    """If the slices follow each other in one array's memory."""
    arrays = [frame.array for frame in frames if frame.array is not None]
    if len(arrays) < len(frames) or (first := arrays[0]).base is None:
        return None
    start, step = first.ctypes.data, len(first) * first.strides[0]
    for z, each in enumerate(arrays):
        is_next = each.strides == first.strides and each.ctypes.data == start + z * step
        if each.base is not first.base or not is_next:
            return None
    shape = len(arrays) * len(first), *first.shape[1:]
    return np.lib.stride_tricks.as_strided(first, shape, first.strides, writeable=False)


def slice_spec(volume: Spec, z: int) -> Spec:
    stack = volume.stack and volume.stack.changed("z", length=volume.depth, position=z)
    return volume.one_slice()._replace(stack=stack)


def slices_of(volume: Picture) -> Iterator[Picture]:
    spec = volume.spec
    read = _Bands(volume).read if isinstance(volume, Frame) else None
    for z in range(spec.depth):
        rows, own = spec.slices(z, z + 1), slice_spec(spec, z)
        if isinstance(volume, View):
            yield volume.crop(rows)._replace(spec=own)
        elif volume.array is not None:
            yield Frame.of(volume.array[rows.slices], own)
        else:
            assert read
            yield Frame(own, partial(read, rows.top))


def part_of(volume: Picture, front: int, depth: int, run: Run) -> Picture:
    if depth == volume.spec.depth:
        return volume
    return joined(list(itertools.islice(slices_of(volume), front, front + depth)), run)


class _Bands:
    """Makes a band once for all of its slices, if they are asked for in order."""

    def __init__(self, volume: Frame) -> None:
        self._volume = volume
        self._top, self._pixels = 0, np.empty(0)

    def read(self, first_row: int, box: Rect) -> NDArray:
        volume = self._volume
        if not self._top <= first_row < self._top + len(self._pixels):
            self._top, self._pixels = first_row - first_row % volume.band_height, np.empty(0)
            bottom = min(self._top + volume.band_height, volume.spec.height)
            self._pixels = volume.rows(self._top, bottom)
        return self._pixels[box.moved(0, first_row - self._top).slices]


class Interleaver(Generic[Item]):
    """Puts slices back in their file's order, in which those of several volumes may take turns."""

    def __init__(self) -> None:
        self._waiting: list[Iterable[Item]] = []

    def add(self, volume: Spec, slices: Iterable[Item]) -> Iterator[Item]:
        self._waiting.append(slices)
        return self.rest() if len(self._waiting) >= volume.interleaved_volumes else iter(())

    def rest(self) -> Iterator[Item]:
        waiting, self._waiting = self._waiting, []
        turns = itertools.chain.from_iterable(itertools.zip_longest(*waiting))
        return (each for each in turns if each is not None)
