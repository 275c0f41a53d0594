"""Runs a chain on arrays and Images."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from clvision.api.arrays import (
    WARNER,
    as_array,
    check_out,
    frames_of,
    joined,
    joined_slices,
    volume_of,
)
from clvision.api.files import read
from clvision.api.image import Held, Image
from clvision.core.chain import Chain, Reference
from clvision.core.errors import ImageError, UsageError
from clvision.core.frame import Frame, Picture
from clvision.core.image import Spec
from clvision.core.lazy import NDArray, np
from clvision.core.sizes import parse_bytes, show_bytes
from clvision.core.table import as_table
from clvision.core.view import View
from clvision.device.choice import choose
from clvision.io import machine
from clvision.run.engine import Engine, engine_for
from clvision.run.frame_state import State
from clvision.run.table_files import TableFile
from clvision.run.walk import Walk


class Argument(NamedTuple):
    """In a chain that is kept from call to call: the place of one of the call's extra images."""

    position: int


class Drawn(NamedTuple):
    """An image and a table: what `draw=True` gives, and `table=True`."""

    image: Any
    table: NDArray


class Call:
    """One call's images, and the files that it saves. It is the chain's `Environment`."""

    def __init__(
        self, engine: Engine, named: Mapping[Any, Any], out: NDArray | None, volumes: bool
    ) -> None:
        self.engine, self.named, self.out, self.volumes = engine, named, out, volumes
        self.arrays: list[NDArray] = []
        self._pictures: dict[int, Sequence[Picture]] = {}
        self._image_memory: list[object] = []
        self._outputs: dict[str, Any] = {}
        self.has_waited = False
        """Whether a result has been read back, after all that uses the caller's arrays."""

    def pictures_of(self, image: Any) -> Sequence[Picture]:
        if isinstance(image, Image):
            held = image._volumes if self.volumes else image._held
            pictures = [each.picture(self.engine) for each in held]
            self._image_memory += [view.memory for view in pictures if isinstance(view, View)]
            return pictures
        self.arrays.append(as_array(image))
        return [volume_of(self.arrays[-1])] if self.volumes else frames_of(self.arrays[-1])

    def pictures(self, reference: Reference) -> Sequence[Picture]:
        source = self._source(reference)
        if id(source) not in self._pictures:
            image = read(source) if isinstance(source, str | os.PathLike) else source
            self._pictures[id(source)] = self.pictures_of(image)
        return self._pictures[id(source)]

    def table(self, reference: Reference, columns: Sequence[str]) -> NDArray:
        source = self._source(reference)
        if isinstance(source, str | os.PathLike):
            return TableFile(os.fspath(source), columns).rows_of_one_file()
        try:
            return as_table(source)
        except (ValueError, TypeError) as error:
            raise UsageError(f"that is not a table: {error}") from None

    def _source(self, reference: Reference) -> Any:
        source = self.named[reference] if isinstance(reference, str) else reference.source
        return self.named[source] if isinstance(source, Argument) else source

    def save(self, path: str, image: Picture) -> None:
        from clvision import io

        if path not in self._outputs:
            self._outputs[path] = io.Output(path, io.WriteOptions(notice=WARNER.notice))
        self._outputs[path].add(self.engine.frame(image))

    def commit(self) -> None:
        for output in self._outputs.values():
            output.commit()
            output.discard()

    def discard(self) -> None:
        for output in self._outputs.values():
            output.discard()

    def destination(self, result: Spec) -> View | None:
        """`out`, for the first result, if kernels can write to it as it is."""
        out, self.out = self.out, None
        shape = result.height, result.width, result.channels
        if self.volumes and isinstance(out, np.ndarray):
            fits = out.flags.c_contiguous and out.shape[2::-1] == result.sides
            out = out.reshape(result.height, *out.shape[2:]) if fits else None
        shapes = (shape,) if result.channels > 1 else (shape, shape[:2])
        if not isinstance(out, np.ndarray) or out.shape not in shapes:
            return None
        check_out(out, out.shape, result.type.dtype)
        if not out.flags.aligned or any(np.may_share_memory(out, a) for a in self.arrays):
            return None
        view = self.engine.borrow(out.reshape(shape), result)
        return view if view.packed else None

    def pixels(self, image: Picture, is_copied: bool) -> NDArray:
        """In memory that is the caller's alone, unless it `is_copied` afterwards anyway."""
        self.has_waited = isinstance(image, View)
        if isinstance(image, Frame):
            _check_room(image.spec)
            pixels, is_own = image.pixels(), image.band_height < image.spec.height
        else:
            pixels = self.engine.read_image(image)
            # A crop is only a view of its input, and a GPU's pixels come in pinned memory.
            is_own = self.engine.context.shares_memory and pixels.flags.c_contiguous
            is_own = is_own and not image.memory.borrowed and image.memory not in self._image_memory
        return pixels if is_own or is_copied else pixels.copy()

    def held(self, image: Picture) -> Held:
        """For an Image: on the device, unless it had to be made in bands."""
        engine = self.engine
        if isinstance(image, Frame):
            return Held(Frame.of(self.pixels(image, is_copied=False), image.spec))
        if image.memory.borrowed and self.arrays:  # it may be the caller's, who may change it
            source, image = image, engine.image(image.spec)
            engine.copy(image, source)
        return Held(image, engine.context)


def _check_room(result: Spec) -> None:
    if result.bytes > machine.memory():
        raise ImageError(
            f"the {result} result needs {show_bytes(result.bytes)} of memory, and this machine has "
            f"{show_bytes(machine.memory())}; the command can write it to a TIFF in bands"
        )


def call(
    chain: Chain,
    image: Any,
    named: Mapping[Any, Any],
    out: NDArray | None,
    device: str | int | None,
    max_memory: str | int | None,
) -> Any:
    if out is not None and not chain.gives_image:
        raise UsageError(f"{chain.last.op.name} gives a table, so out= has no use")
    try:
        budget = None if max_memory is None else parse_bytes(str(max_memory))
    except ValueError as error:
        raise UsageError(f"max_memory: {error}") from None
    engine = engine_for(choose(None if device is None else str(device)), WARNER, budget)
    this = Call(engine, named, out, chain.volumes)
    try:
        pictures = this.pictures_of(image)
        as_image = isinstance(image, Image)
        if as_image and image._order and out is not None:
            raise UsageError("out= takes no named axes; use numpy.asarray on the result")
        axes = _axes_of(image if as_image else this.arrays[0], len(pictures), chain.volumes)
        writes_out = out is not None and (axes < 4 or chain.volumes)
        destination = this.destination if writes_out and engine.context.shares_memory else None
        walk = Walk(chain, engine, this, destination, gives_volumes=True)
        result = _collect(chain, this, walk.results(pictures), axes, out, as_image and out is None)
        if as_image and image._order:
            _with_axes_of(image, result)
        this.commit()
    except BaseException:
        this.discard()
        engine.finish()
        raise
    if not this.has_waited:
        engine.finish()
    return result


def _axes_of(image: Image | NDArray, count: int, volumes: bool) -> int:
    """The fewest axes that a result's array may have. The image has `count` frames, or volumes."""
    if isinstance(image, Image) and (image._order or volumes):
        return 4 if count > 1 else 2
    shape = image.shape
    # One channel loses its axis, unless it came with one.
    return 2 if len(shape) == 3 and shape[2] > 1 and not volumes else len(shape)


def _with_axes_of(image: Image, result: Any) -> None:
    for each in result if isinstance(result, tuple) else [result]:
        if isinstance(each, Image):
            each._order = image._order


def _collect(
    chain: Chain,
    this: Call,
    results: Iterator[State],
    axes: int,
    out: NDArray | None,
    as_image: bool,
) -> Any:
    images: list[Any] = []
    tables: list[tuple[int, NDArray]] = []
    for result in results:
        if result.table is not None:
            tables.append((result.number, result.table))
        if result.image is not None and as_image:
            images.append(this.held(result.image))
        elif result.image is not None:
            pixels = this.pixels(result.image, is_copied=out is not None)
            if chain.volumes:
                pixels = joined_slices(pixels, result.image.spec, getattr(out, "ndim", axes))
            images.append(pixels)

    image = _joined_image(images, axes, out, as_image, chain.volumes) if chain.gives_image else None
    if not chain.measures:
        return image
    if joiner := chain.measures.row_joiner():
        tables = [(number, joiner(number, rows)) for number, rows in tables]
    has_frames = len(tables) != 1 or (axes == 4 and not chain.volumes)
    table = _with_frames(tables) if has_frames else tables[0][1]
    return Drawn(image, table) if chain.gives_image else table


def _joined_image(
    images: list[Any], axes: int, out: NDArray | None, as_image: bool, volumes: bool
) -> Any:
    if as_image:
        return Image._of_volumes(images) if volumes else Image._of(images)
    if volumes and len(images) > 1:
        raise UsageError("the result has several volumes; pass an Image, and no out=")
    pixels = images[0] if volumes else joined(images, getattr(out, "ndim", axes))
    if out is None:
        return pixels
    check_out(out, pixels.shape, pixels.dtype.name)
    if pixels.__array_interface__ != out.__array_interface__:
        np.copyto(out, pixels)
    return out


def _with_frames(tables: list[tuple[int, NDArray]]) -> NDArray:
    rows = np.concatenate([table for _, table in tables])
    names = rows.dtype.names or ()
    numbered = np.empty(len(rows), [("frame", "int32"), *((n, rows.dtype[n]) for n in names)])
    numbered["frame"] = np.repeat([n for n, _ in tables], [len(table) for _, table in tables])
    for name in names:
        numbered[name] = rows[name]
    return numbered
