"""Finds the scratch memory of an op by running it on a device that only counts.

Kernels do nothing there, and all that is read back is zero. What depends on the pixels, such as
a list of corners, is therefore missed; ops ask for that with `check_table` when they know it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from clvision.core.image import Spec
from clvision.core.kinds import KernelOp
from clvision.core.launch import Define, Source
from clvision.core.lazy import NDArray, np
from clvision.core.op import Op
from clvision.core.region import Rect
from clvision.core.target import Target
from clvision.core.view import Array, Strides, View
from clvision.plan.builder import GraphBuilder
from clvision.plan.graph import Read


class _Memory:
    def __init__(self, run: DryRun, size: int) -> None:
        self.run, self.size = run, size
        run.live += size
        run.peak, run.largest = max(run.peak, run.live), max(run.largest, size)

    def __del__(self) -> None:
        self.run.live -= self.size


class _Kernel:
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes

    def launch(self, *args: Any) -> None:
        pass

    over_vectors = over_pixels = launch


class DryRun:
    """Implements `clvision.core.launch.Run`."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.live = self.peak = self.largest = 0
        self.programs: dict[tuple[str | Source, tuple[tuple[str, Define], ...]], None] = {}
        """Those that were asked for, in order."""

    def scratch(self, work: Callable[[], object]) -> tuple[int, int]:
        """The most that `work` holds at once, and its largest buffer."""
        before = self.peak = self.live
        self.largest = 0
        with np.errstate(all="ignore"):
            work()
        return self.peak - before, self.largest

    def given(self, image: Spec, box: Rect) -> View:
        """A box of an image whose memory is counted elsewhere."""
        whole = self._view(None, image, 1)
        return whole if box == image.rect else whole.part(box)

    def _view(self, memory: _Memory | None, spec: Spec, frames: int) -> View:
        size = spec.type.size
        strides = Strides(size * spec.channels, spec.row_bytes, size, spec.bytes)
        return View(memory, 0, strides, spec, frames)

    def image(self, spec: Spec, frames: int = 1) -> View:
        return self._view(_Memory(self, spec.bytes * frames), spec, frames)

    def array(self, dtype: str, length: int, *, zeroed: bool = False) -> Array:
        size = 0 if length == 1 else length * np.dtype(dtype).itemsize  # a flag is no scratch
        return Array(_Memory(self, size), dtype, length)

    def kernel(self, source: str | Source, name: str, **defines: Define) -> _Kernel:
        options = self.target.build_options(defines)
        self.programs[source, tuple(options.items())] = None
        return _Kernel(int(str(options["LANES"])))

    def apply(self, op: Op, image: View, *operands: View) -> View:
        sources, builder = (image, *operands), GraphBuilder()
        result = builder.add(op, *(builder.read(n, view.spec) for n, view in enumerate(sources)))
        graph, views = builder.graph(), list[View]()
        for operation, spec in zip(graph.operations, graph.specs, strict=True):
            step = operation.op
            views.append(
                sources[step.source].alone() if isinstance(step, Read) else self.image(spec)
            )
            if isinstance(step, KernelOp):
                step.apply(self, views[-1], *(views[number] for number in operation.images))
        return views[result.number]

    def upload(self, values: NDArray) -> Array:
        # The host's copy is still there, too.
        return Array(_Memory(self, 2 * values.nbytes), values.dtype.name, values.size)

    def upload_computed(self, compute: Callable[[], NDArray], size: int) -> Array:
        return Array(_Memory(self, 3 * size), "uint8", size)

    def upload_image(self, pixels: NDArray, spec: Spec) -> View:
        return self.image(spec)

    def read(self, array: Array, length: int | None = None) -> NDArray:
        return np.zeros(array.length if length is None else length, array.dtype)

    def read_image(self, view: View) -> NDArray:
        return np.zeros((view.height, view.width, view.channels), view.type.dtype)

    def pack(self, view: View) -> View:
        return view

    def codes_files(self, image: Spec) -> bool:
        return False

    def _ignore(self, *args: Any, **keywords: Any) -> None:
        pass

    finish = copy = check_room = check_table = notice = _ignore
