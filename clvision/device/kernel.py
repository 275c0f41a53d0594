"""A kernel on one thread's queue. Sharing one between threads gives silently wrong results."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from clvision.core.errors import DeviceError
from clvision.core.launch import Argument
from clvision.core.sizes import ceil_div, round_up
from clvision.device import pocl_launch
from clvision.device.arguments import encode
from clvision.device.context import POCL, Context, Defines
from clvision.device.loader import cl

GPU_GROUP = 128
Sizes = tuple[int, ...]
# PyOpenCL writes Python for each kernel, and prints a warning if two threads write the same.
_making = threading.Lock()


class BaseKernel:
    """Its subclasses implement `clvision.core.launch.Kernel`."""

    def __init__(self, options: Defines, is_cpu: bool) -> None:
        self.lanes, self._rows = (int(str(dict(options)[name])) for name in ("LANES", "ROWS"))
        self._is_cpu = is_cpu

    def over_vectors(self, samples: int, height: int, *args: Argument) -> None:
        self.over_pixels(ceil_div(samples, self.lanes), height, *args)

    def over_pixels(self, width: int, height: int, *args: Argument) -> None:
        across = min(width, 1) if self._is_cpu else width
        self.launch((across, ceil_div(height, self._rows)), None, *args)

    def launch(self, items: Sequence[int], group: Sequence[int] | None, *args: Argument) -> None:
        raise NotImplementedError


class Kernel(BaseKernel):
    def __init__(
        self,
        context: Context,
        queue: cl.CommandQueue,
        program: cl.Program,
        name: str,
        options: Defines,
    ) -> None:
        super().__init__(options, context.is_cpu)
        self._name = name
        self._queue = queue
        self._enqueue: Callable[[cl.CommandQueue, cl.Kernel, Sizes, Sizes], object]
        # The embedded runtime is built without assertions.
        if context.info.platform == POCL and not context.info.embedded:
            self._enqueue = partial(pocl_launch.enqueue, program, name)
        else:
            self._enqueue = cl.enqueue_nd_range_kernel
        with _making:
            self._kernel = cl.Kernel(program, name)
        self._values: dict[int, bytes] = {}
        # `set_arg` tries other types first, at the cost of a C++ exception each.
        self._set_bytes = getattr(self._kernel, "_set_arg_buf", self._kernel.set_arg)
        most = self._kernel.get_work_group_info(
            cl.kernel_work_group_info.WORK_GROUP_SIZE, context.device
        )
        self._group_size = 1 if self._is_cpu else min(GPU_GROUP, 1 << most.bit_length() - 1)

    def launch(self, items: Sequence[int], group: Sequence[int] | None, *args: Argument) -> None:
        if min(items) <= 0:
            return
        shape = launch_shape(tuple(items), tuple(group or ()), self._group_size)
        try:
            for index, value in enumerate(encode(args)):
                if not isinstance(value, bytes):
                    self._kernel.set_arg(index, value)
                elif self._values.get(index) != value:
                    self._set_bytes(index, value)
                    self._values[index] = value
            self._enqueue(self._queue, self._kernel, *shape)
        except cl.Error as error:
            raise DeviceError(f"the device failed to run {self._name}: {error}") from error


@lru_cache(maxsize=1024)
def launch_shape(items: Sizes, group: Sizes, room: int) -> tuple[Sizes, Sizes]:
    """The work-items in whole groups, and the group: unless given, one of at most `room`."""
    for count in items[len(group) :]:
        group += (min(room // math.prod(group), 1 << (count - 1).bit_length()),)
    return tuple(round_up(count, size) for count, size in zip(items, group, strict=True)), group
