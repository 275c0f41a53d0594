"""Launches the stages that make images, whole or a box at a time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from clvision.core.frame import Frame
from clvision.core.image import Spec
from clvision.core.kinds import KernelOp, ViewOp, WindowOp
from clvision.core.launch import Run
from clvision.core.lazy import np
from clvision.core.region import Rect
from clvision.core.strips import StripMaker
from clvision.core.view import View
from clvision.plan import tile
from clvision.plan.fuse import Stage
from clvision.plan.graph import Graph, Read, Role
from clvision.plan.pixel_kernel import pixel_kernel
from clvision.plan.tile import Work
from clvision.run.observer import Observer

Destination = Callable[[Spec], View | None]
"""Gives the caller's own memory for an image to be written to, if it suits."""


class Values:
    """What a plan has made so far, and the means to make more."""

    def __init__(
        self, run: Run, observer: Observer, graph: Graph, sources: list[Frame | View | None]
    ) -> None:
        self.run, self.observer, self.graph, self.sources = run, observer, graph, sources
        self.images: dict[int, list[View]] = {}
        """The boxes of each image that are on the device."""
        self.data: dict[int, Any] = {}
        """Tables and decisions."""

    def copy(self) -> Values:
        """For a band, whose images are not to outlive it."""
        other = Values(self.run, self.observer, self.graph, self.sources)
        other.images, other.data = dict(self.images), self.data
        return other

    def box(self, number: int, box: Rect) -> View:
        """A box of an image. What lies outside comes from its other side."""
        for view in self.images[number]:
            if view.box.contains(box):
                return view.part(box)
        spec = self.graph.specs[number]
        joined = self._allocated(spec, box)
        for source, place in tile.wrapped(box, spec):
            self.run.copy(joined.part(place), self.box(number, source))
        return joined

    def inputs(self, item: Work) -> list[View]:
        """Of a stage that has a single tile."""
        if item.tiles is None:
            return [self.images[number][0] for number in item.stage.images]
        return list(map(self.box, item.stage.images, item.tiles[0].inputs))

    def make(self, item: Work, destination: Destination | None = None) -> None:
        stage, tiles, _ = item
        if tiles is None:
            made = [
                self._make_box(stage, None, [self.images[n][0] for n in stage.images], destination)
            ]
        else:
            made = [
                self._make_box(stage, box, list(map(self.box, stage.images, boxes)), destination)
                for box, boxes in tiles
            ]
        self.images[stage.result] = made

    def free(self, item: Work) -> None:
        for number in item.frees:
            del self.images[number]

    def _make_box(
        self, stage: Stage, box: Rect | None, inputs: list[View], destination: Destination | None
    ) -> View:
        """`box` of the result, or with None all of it."""
        op, spec = self.graph.operations[stage.result].op, self.graph.specs[stage.result]
        if box and box == spec.rect:
            box = None
        if isinstance(op, Read):
            return self._read(op.source, spec, box)
        if isinstance(op, ViewOp):
            [part] = op.source_boxes(box or spec.rect, inputs[0].image)
            return inputs[0].part(part).placed(spec, box or spec.rect)
        if box:
            dst = self._allocated(spec, inputs[0].box if isinstance(op, WindowOp) else box)
        else:
            dst = (destination and destination(spec)) or self.run.image(spec)
        if self.observer.profiling:
            with self.observer.timing(label(self.graph, stage)):
                self._launch(stage, dst, inputs)
                self.run.finish()
        else:
            self._launch(stage, dst, inputs)
        return dst.part(box) if box else dst

    def _allocated(self, image: Spec, box: Rect) -> View:
        return self.run.image(image.sized(box.width, box.height)).placed(image, box)

    def _read(self, number: int, spec: Spec, box: Rect | None) -> View:
        source = self.sources[number]
        assert source is not None
        if isinstance(source, View):
            return source.part(box) if box else source
        if not box and source.array is not None and not self.observer.profiling:
            return self.run.upload_image(source.array, spec)
        with self.observer.timing("decode"):
            decodes_here = not box and source.decode_on and self.run.codes_files(spec)
            if decodes_here and source.decode_on and (view := source.decode_on(self.run)):
                return view.placed(spec, spec.rect)
            pixels = source.read(box) if box else source.pixels()
        with self.observer.timing("upload"):
            if not box:
                return self.run.upload_image(pixels, spec)
            # A few columns of a large array would otherwise make a buffer that spans all of it.
            pixels = np.ascontiguousarray(pixels) if box.width < spec.width else pixels
            view = self.run.upload_image(pixels, spec.sized(box.width, box.height))
            return view.placed(spec, box)

    def _launch(self, stage: Stage, dst: View, inputs: list[View]) -> None:
        run, op = self.run, self.graph.operations[stage.result].op
        inputs = [run.pack(view) for view in inputs]
        if isinstance(op, StripMaker):
            op = self.data[self.graph.operations[stage.result].data[0]]
        if stage.role is not Role.PIXEL:
            assert isinstance(op, KernelOp), f"{op} has no kernel, and composed nothing"
            op.apply(run, dst, *inputs)
            return
        source, narrowest, flat, args = pixel_kernel(self.graph, stage, self.data)
        target = run.target
        lanes = target.lanes(dst.type if target.stores_one_vector else narrowest)
        kernel = run.kernel(source, "pixels", LANES=lanes, ROWS=target.copy_rows)
        values: list[Any] = [run.upload(arg) if type(arg) is np.ndarray else arg for arg in args]
        width = dst.samples if flat else dst.width
        kernel.over_vectors(width, dst.height, dst, *inputs, dst.left, dst.top, *values)


def label(graph: Graph, stage: Stage) -> str:
    return " + ".join(graph.operations[number].op.name for number in stage.members)
