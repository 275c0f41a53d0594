"""Runs a chain on arrays and Images."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from clvision.api.arrays import WARNER, as_array, check_out, frames_of, joined
from clvision.api.image import Held, Image, read
from clvision.core.errors import ImageError, UsageError
from clvision.core.frame import Frame, Metadata
from clvision.core.graph import Node
from clvision.core.image import MAX_PIXELS, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.sizes import parse_bytes, show_bytes
from clvision.core.view import View
from clvision.device.choice import choose
from clvision.io import machine
from clvision.run.engine import Engine, engine_for
from clvision.run.steps import Chain, Reference
from clvision.run.walk import Picture, Result, Walk

_NO_METADATA = Metadata()


class Drawn(NamedTuple):
    """What a measuring step gives with `draw=True`."""

    image: Any
    table: NDArray


class Call:
    """One call's images, and the files that it saves."""

    max_pixels = MAX_PIXELS

    def __init__(self, engine: Engine, named: Mapping[str, Any]) -> None:
        self.engine, self.named = engine, named
        self.arrays: list[NDArray] = []
        self.files = contextlib.ExitStack()
        self._pictures: dict[int, Sequence[Picture]] = {}
        self._image_memory: list[object] = []
        self._outputs: dict[str, Any] = {}

    def pictures_of(self, image: Any) -> Sequence[Picture]:
        if isinstance(image, Image):
            pictures = [held.picture(self.engine) for held in image._held]
            self._image_memory += [view.memory for view, _ in pictures if isinstance(view, View)]
            return pictures
        self.arrays.append(as_array(image))
        return [(frame, _NO_METADATA) for frame in frames_of(self.arrays[-1], _NO_METADATA)]

    def pictures(self, reference: Reference) -> Sequence[Picture]:
        source = self.named[reference] if isinstance(reference, str) else reference.source
        if id(source) not in self._pictures:
            image = read(source) if isinstance(source, str | os.PathLike) else source
            self._pictures[id(source)] = self.pictures_of(image)
        return self._pictures[id(source)]

    def save(self, path: str, frame: Frame) -> None:
        from clvision import io

        if path not in self._outputs:
            output = io.Output(path, io.WriteOptions(notice=WARNER.notice))
            self._outputs[path] = self.files.enter_context(output)
        self._outputs[path].add(frame)

    def pixels(self, node: Node, out: NDArray | None) -> NDArray:
        """The node's pixels, in memory that is the caller's alone: `out`, if possible."""
        engine, spec, into = self.engine, node.spec, None
        if out is None:
            _check_room(spec)
        overlaps = out is not None and any(np.may_share_memory(out, a) for a in self.arrays)
        if out is not None and not overlaps and out.flags.aligned and engine.context.shares_memory:
            into = engine.borrow(out.reshape(spec.height, spec.width, spec.channels), spec)
        frame = engine.frame(node, _NO_METADATA, into if into and into.packed else None)
        pixels = frame.pixels()
        if out is not None or frame.band_height < spec.height:
            return pixels
        # A copy, a crop or a flip is only a view of its input.
        fresh = node.view is not None and self.is_ours(node.view)
        own = engine.context.shares_memory and fresh and pixels.flags.c_contiguous
        return pixels if own else pixels.copy()

    def is_ours(self, view: View) -> bool:
        """Whether `view` is of memory made in this call, and not of an input's."""
        return not view.memory.borrowed and view.memory not in self._image_memory

    def held(self, node: Node, metadata: Metadata) -> Held:
        """The node's pixels for an Image: on the device, unless they have to be made in bands."""
        engine = self.engine
        if not engine.fits_whole(node):
            _check_room(node.spec)
            pixels = engine.frame(node, metadata).pixels()
            return Held(Frame.of(pixels, node.spec, metadata), metadata)
        view = engine.view(node)
        if view.memory.borrowed and self.arrays:  # it may be the caller's, who may change it
            source, view = view, engine.image(view.spec)
            engine.copy(view, source)
        return Held(view, metadata, engine.context)


def _check_room(result: Spec) -> None:
    if result.bytes > machine.memory():
        raise ImageError(
            f"the {result} result needs {show_bytes(result.bytes)} of memory, and this machine has "
            f"{show_bytes(machine.memory())}; the command can write it to a TIFF in bands"
        )


def call(
    chain: Chain,
    image: Any,
    named: Mapping[str, Any],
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
    this = Call(engine, named)
    try:
        with this.files:
            pictures = this.pictures_of(image)
            results = Walk(chain, engine, this).results(pictures)
            as_image = isinstance(image, Image)
            shape = image.shape if as_image else this.arrays[0].shape
            # One channel loses its axis, unless it came with one.
            axes = 2 if len(shape) == 3 and shape[2] > 1 else len(shape)
            return _collect(chain, this, results, axes, out, as_image and out is None)
    finally:
        engine.finish()


def _collect(
    chain: Chain,
    this: Call,
    results: Iterator[Result],
    axes: int,
    out: NDArray | None,
    as_image: bool,
) -> Any:
    images: list[Any] = []
    tables: list[tuple[int, NDArray]] = []
    for result in results:
        if result.table is not None:
            tables.append((result.number, result.table))
        if (node := result.image) is None:
            continue
        if as_image:
            images.append(this.held(node, result.metadata))
            continue
        spec = node.spec
        shape = spec.height, spec.width, spec.channels
        fits = isinstance(out, np.ndarray) and out.shape in (shape, shape[: 2 + (shape[2] > 1)])
        if fits and not images and axes < 4 and out is not None:
            check_out(out, out.shape, spec.type.dtype)
            images.append(this.pixels(node, out))
        else:
            images.append(this.pixels(node, None))

    image = _joined_image(images, axes, out, as_image) if chain.gives_image else None
    if not chain.measures:
        return image
    table = _with_frames(tables) if axes == 4 or len(tables) != 1 else tables[0][1]
    return Drawn(image, table) if chain.gives_image else table


def _joined_image(images: list[Any], axes: int, out: NDArray | None, as_image: bool) -> Any:
    if as_image:
        return Image._of(images)
    if out is None:
        return joined(images, axes)
    pixels = joined(images, getattr(out, "ndim", 2))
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
