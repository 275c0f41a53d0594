"""Runs a plan's stages on a queue: whole, or for a band of rows."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence

from clvision.core.graph import Node
from clvision.core.kinds import KernelOp, PixelOp, ViewOp, WindowOp
from clvision.core.launch import Run, Scalar
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.plan import fuse, tile
from clvision.plan.fuse import Stage
from clvision.plan.pixel_kernel import pixel_kernel
from clvision.plan.tile import Rows
from clvision.run.observer import Observer


def _cut(view: View, rows: Rows) -> View:
    top, bottom = rows
    if (view.top, view.height) == (top, bottom - top):
        return view
    return view.part(Rect(0, top, view.width, bottom - top))


class StageRunner:
    def __init__(self, run: Run, observer: Observer) -> None:
        self.run = run
        self.observer = observer

    def untiled(self, stages: list[Stage], into: View | None = None) -> None:
        """Compute every stage's node, the last `into` that view if it can.

        `stages` is emptied, so that each image is freed after its last use.
        """
        queue = deque(stages)
        stages.clear()
        while queue:
            stage = queue.popleft()
            inputs = [self.view(node) for node in stage.inputs]
            rows = tile.all_rows(stage.result)
            stage.result.computed(self._launch(stage, inputs, rows, None if queue else into))

    def repeatable(self, stages: Sequence[Stage], sink: Node, views: dict[Node, View]) -> View:
        """All of `sink`, from the sources in `views`. The plan can then run again."""
        for stage in stages:
            inputs = [views[node] for node in stage.inputs]
            views[stage.result] = self._launch(stage, inputs, tile.all_rows(stage.result))
        return views[sink]

    def view(self, node: Node) -> View:
        """A source's or a computed node's pixels on the device."""
        if node.view is None:
            node.computed(self._upload(node, tile.all_rows(node)))
        assert node.view is not None
        return node.view if node.view.spec is node.spec else node.view._replace(spec=node.spec)

    def band(self, stages: Sequence[Stage], wanted: Mapping[Node, Rows]) -> list[View]:
        """The wanted rows of each node. Nothing is kept for the next band."""
        needed = tile.rows_needed(stages, wanted)
        last_use = tile.last_uses(stages)
        views = {
            node: self._upload(node, rows) if node.view is None else self.view(node)
            for node, rows in needed.items()
            if node.op is None
        }
        for index, stage in enumerate(stages):
            rows = needed[stage.result]
            spans = zip(stage.inputs, tile.input_rows(stage, rows), strict=True)
            inputs = [self._wrapped(node, views[node], span) for node, span in spans]
            views[stage.result] = self._launch(stage, inputs, rows)
            for node in stage.inputs:
                if last_use[node] == index and node not in wanted:
                    views.pop(node, None)
        return [_cut(views[node], rows) for node, rows in wanted.items()]

    def _wrapped(self, node: Node, at_hand: View, rows: Rows) -> View:
        """`rows` of `node`, of which those outside the image come from its other end."""
        (top, bottom), height = rows, node.spec.height
        if top >= 0 and bottom <= height:
            return _cut(at_hand, rows)
        band = self.run.image(node.spec._replace(height=bottom - top))
        band = band._replace(top=top, full_image=node.spec)
        inside = max(top, 0), min(bottom, height)
        self.run.copy(_cut(band, inside), _cut(at_hand, inside))
        outside, shift = ((top, 0), height) if top < 0 else ((height, bottom), -height)
        [other_end] = self.band(
            fuse.stages([node]), {node: (outside[0] + shift, outside[1] + shift)}
        )
        self.run.copy(_cut(band, outside), other_end)
        return band

    def _upload(self, node: Node, rows: Rows) -> View:
        assert node.frame is not None
        with self.observer.timing("decode"):
            pixels = node.frame.pixels() if rows == tile.all_rows(node) else node.frame.rows(*rows)
        with self.observer.timing("upload"):
            if rows == tile.all_rows(node):
                return self.run.upload_image(pixels, node.spec)
            view = self.run.upload_image(pixels, node.spec._replace(height=len(pixels)))
            return view._replace(top=rows[0], full_image=node.spec)

    def _launch(
        self, stage: Stage, inputs: list[View], rows: Rows, dst: View | None = None
    ) -> View:
        run, op, spec = self.run, stage.result.op, stage.result.spec
        if isinstance(op, ViewOp):
            view = op.view(inputs[0], *rows)
            full_image = None if rows == (0, spec.height) else spec
            band = spec._replace(height=rows[1] - rows[0])
            return view._replace(spec=band, left=0, top=rows[0], full_image=full_image)
        if not self.observer.profiling:
            return _cut(self._compute(stage, inputs, rows, dst), rows)
        with self.observer.timing(stage.label()):
            dst = self._compute(stage, inputs, rows, dst)
            run.finish()
        return _cut(dst, rows)

    def _compute(self, stage: Stage, inputs: list[View], rows: Rows, dst: View | None) -> View:
        run, op, spec = self.run, stage.result.op, stage.result.spec
        inputs = [run.pack(view) for view in inputs]
        top, bottom = rows
        if isinstance(op, WindowOp):
            top, bottom = inputs[0].top, inputs[0].top + inputs[0].height
        if (top, bottom) != (0, spec.height):
            dst = run.image(spec._replace(height=bottom - top))._replace(top=top, full_image=spec)
        elif dst is None:
            dst = run.image(spec)
        if isinstance(op, PixelOp):
            self._launch_pixels(stage, dst, inputs)
        else:
            assert isinstance(op, KernelOp), f"{op} has no kernel, and composed nothing"
            op.apply(run, dst, *inputs)
        return dst

    def _launch_pixels(self, stage: Stage, dst: View, inputs: list[View]) -> None:
        run = self.run
        source, narrowest, flat, args = pixel_kernel(stage)
        # A GPU is slow if a work-item writes more than one vector of a row.
        lanes, rows = (run.lanes(narrowest), 4) if run.is_cpu else (run.lanes(dst.type), 2)
        kernel = run.kernel(source, "pixels", LANES=lanes, ROWS=rows)
        values = (a if isinstance(a, Scalar | int | float) else run.upload(a) for a in args)
        kernel.over_vectors(
            dst.samples if flat else dst.width, dst.height, dst, *inputs, dst.top, *values
        )
