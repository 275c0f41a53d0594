"""A thread's queue on a device, with the limits and the observer of the run that it serves."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from typing import Any

from clvision.core.chain import Outside, Step
from clvision.core.frame import Frame, Picture
from clvision.core.image import MAX_PIXELS, Spec
from clvision.core.lazy import NDArray
from clvision.core.op import Op
from clvision.core.sizes import show_bytes
from clvision.core.view import View
from clvision.device.base_queue import BaseQueue
from clvision.device.context import Context
from clvision.device.discovery import DeviceInfo
from clvision.device.forking import check_not_forked
from clvision.device.queue import Queue
from clvision.io import machine
from clvision.io.formats.reader import decoded_once
from clvision.plan import memory
from clvision.plan.graph import Output
from clvision.plan.memory import Limits
from clvision.plan.phases import Phase
from clvision.plan.planner import Plan, Sources, plan_for
from clvision.run.building import Builder
from clvision.run.executor import Measurers, execute
from clvision.run.observer import Observer
from clvision.run.stages import Destination

_CPU_TILING_THRESHOLD = 1 << 30
_CODEC_ROOM = 12
_IDLE = 512 << 20
_threads = threading.local()


def engine_for(
    context: Context,
    observer: Observer,
    budget: int | None = None,
    max_pixels: int = MAX_PIXELS,
    builder: Builder | None = None,
) -> Engine:
    """This thread's engine on `context`, set up for a new run."""
    check_not_forked()
    engines: dict[Context, Engine] = _threads.__dict__.setdefault("engines", {})
    engine = engines.get(context)
    if engine is None:
        engine = engines[context] = Engine(context)
        observer.ready()
    engine.begin(observer, budget, max_pixels)
    engine.builder = builder
    return engine


def release_idle_memory() -> None:
    """Of this thread's engines."""
    for engine in _threads.__dict__.get("engines", {}).values():
        engine.release_idle()


def limits_for(info: DeviceInfo, budget: int | None, max_pixels: int = MAX_PIXELS) -> Limits:
    # A CPU's memory is also everybody else's; a GPU gains nothing from bands until it is full.
    on_cpu = info.type == "cpu"
    available = (min(info.memory, machine.memory()) if on_cpu else info.memory) * 3 // 4
    threshold = min(_CPU_TILING_THRESHOLD, available) if on_cpu else available
    source = f"the {show_bytes(available)} that {info.name} has"
    if budget is not None and budget <= available:
        source = "--max-memory allows"
    return Limits(budget or available, info.largest_buffer, threshold, source, max_pixels)


class BaseEngine(BaseQueue):
    """Its subclasses implement `clvision.core.launch.Run`."""

    fuses = True
    """Without fusion each op is a kernel of its own, which tests compare the fused ones with."""
    least_coded_pixels = 1 << 19
    """The host codes a smaller image in less time than kernels take to launch and be waited for."""
    info: DeviceInfo
    plan: Plan | None = None
    """The latest."""
    _asked: object = None

    def begin(self, observer: Observer, budget: int | None, max_pixels: int) -> None:
        self.observer = observer
        if (budget, max_pixels) != self._asked:
            self._asked = budget, max_pixels
            self.limits = limits_for(self.info, budget, max_pixels)
            self.keep_idle(_IDLE if budget is None else budget // 4)

    def notice(self, text: str) -> None:
        self.observer.notice(text)

    def codes_files(self, image: Spec) -> bool:
        if image.width * image.height < self.least_coded_pixels:
            return False
        # No plan counts the codec's memory, so it must be too little to matter.
        return _CODEC_ROOM * image.bytes <= min(self.limits.total, self.limits.buffer)

    def check_room(self, subject: str, size: int) -> None:
        memory.check_size(subject, size, self.limits)

    def check_table(self, subject: str, size: int) -> None:
        memory.check_table(subject, size, self.limits)

    def on_long_build(self) -> None:
        self.observer.compiling()

    def run(
        self,
        phase: Phase,
        sources: list[Any],
        measurers: Measurers | None = None,
        destination: Destination | None = None,
        observer: Observer | None = None,
    ) -> Iterator[tuple[Output, Any]]:
        """Plan `phase` for these pictures, and `execute` that."""
        described = Sources(
            tuple([source.spec for source in sources]),
            tuple([type(source) is View or source.reads_boxes for source in sources]),
        )
        plan = plan_for(phase, described, self.target, self.limits, self.fuses)
        self.plan = plan
        return execute(plan, self, observer or self.observer, sources, measurers, destination)

    def apply(self, op: Op, image: Picture, *operands: View) -> View:
        step = Step(op, tuple(Outside(index) for index in range(len(operands))))
        sources = [each.alone() if isinstance(each, View) else each for each in (image, *operands)]
        # The time is that of the op that asks.
        [(_, result)] = self.run(Phase([step], needed_whole_by=op), sources, observer=Observer())
        return self.pack(result)

    def frame(self, image: Picture) -> Frame:
        """For the host."""
        if isinstance(image, Frame):
            return image
        if not (self.target.codes_jpeg and self.codes_files(image.spec)):
            return Frame.of(self._read_back(image), image.spec)
        frame = decoded_once(image.spec, lambda: self._read_back(image))
        frame.resident = self, image
        return frame

    def _read_back(self, image: View) -> NDArray:
        with self.observer.timing("read back"):
            return self.read_image(image)


class Engine(BaseEngine, Queue):
    """With a queue of its own."""

    builder: Builder | None = None
    """Compiles a plan's programs side by side, when one turns out to be missing."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.info = context.info
        self.begin(Observer(), None, MAX_PIXELS)

    def before_build(self) -> None:
        if self.builder and self.plan:
            self.builder.build(self.context, self.plan, self)
