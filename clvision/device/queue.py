"""One thread's queue: its kernels, its memory, and transfers to and from the host."""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import Iterator
from typing import cast

from clvision.core.errors import DeviceError
from clvision.core.image import Spec
from clvision.core.launch import Source
from clvision.core.lazy import NDArray, np
from clvision.core.view import Array, Strides, View
from clvision.device.base_queue import GARBAGE, ROW_ALIGNMENT, BaseQueue
from clvision.device.context import Context, Defines
from clvision.device.forking import check_not_forked
from clvision.device.kernel import Kernel
from clvision.device.loader import cl
from clvision.device.memory import Block, Memory, Pool

# Below this, pinned memory is not worth an extra copy.
_PINNED_FROM = 1 << 18
_STAGED_BYTES, _MAX_STAGED = 4 << 20, 4
_MAX_WRITES = 256
_FLAGS = cl.mem_flags


class Queue(BaseQueue):
    def __init__(self, context: Context) -> None:
        super().__init__(context.target, context.guard)
        self.context = context
        self._queue = queue = cl.CommandQueue(context.cl)
        self._pool = Pool(self._allocate, queue.finish)
        self._pinned = Pool(self._allocate_pinned, queue.finish)
        # Blocks of no pool that have been dropped, and that queued kernels may still use.
        self._dropped: deque[Block] = deque()
        self._writing: list[cl.Event] = []  # each keeps the host's array alive

    def __del__(self) -> None:
        with contextlib.suppress(Exception):
            check_not_forked()
            self._queue.finish()

    def _kernel(self, source: str | Source, options: Defines, name: str) -> Kernel:
        return self.kernel_of(self.context.program(source, options, self), options, name)

    def kernel_of(self, program: cl.Program, options: Defines, name: str) -> Kernel:
        with self._reporting(f"find the kernel {name}"):
            return Kernel(self.context, self._queue, program, name, options)

    def finish(self) -> None:
        try:
            self._queue.finish()
        except cl.Error as error:
            raise DeviceError(f"{self.context.info.name} failed: {error}") from error
        self._dropped.clear()
        self._writing.clear()

    def keep_idle(self, limit: int) -> None:
        for pool in (self._pool, self._pinned):
            pool.idle_limit = limit
            pool.trim(limit)

    def release_idle(self) -> None:
        self.finish()
        for pool in (self._pool, self._pinned):
            pool.trim(0)

    @contextlib.contextmanager
    def _reporting(self, action: str) -> Iterator[None]:
        try:
            yield
        except (cl.Error, MemoryError) as error:
            name = self.context.info.name
            raise DeviceError(f"{name} could not {action} ({error})") from error

    # Memory

    def _fill(self, buffer: cl.Buffer, byte: int, size: int) -> None:
        # PoCL fills a pattern at a time, so the longer the faster.
        pattern = np.frombuffer(bytes([byte]) * min(size & -size, 128), "uint8")
        with self._reporting("fill memory"):
            cl.enqueue_fill_buffer(self._queue, buffer, pattern, 0, size)

    def _memory(self, size: int) -> Memory:
        size = max(size, 1)
        if not self.context.guard:
            return self._pool.take(size)
        block = self._allocate(size)
        self._fill(block.buffer, GARBAGE, size)
        return Memory(block, self._dropped)

    def _allocate(self, size: int) -> Block:
        with self._reporting(f"allocate {size >> 20} MB; try --max-memory"):
            if not self.context.shares_memory:
                return Block(cl.Buffer(self.context.cl, _FLAGS.READ_WRITE, size), size)
            host = np.empty(size + ROW_ALIGNMENT, "uint8")
            host = host[-host.ctypes.data % ROW_ALIGNMENT :][:size]
            flags = _FLAGS.READ_WRITE | _FLAGS.USE_HOST_PTR
            return Block(cl.Buffer(self.context.cl, flags, hostbuf=host), size, host)

    def _allocate_pinned(self, size: int) -> Block:
        buffer = cl.Buffer(self.context.cl, _FLAGS.READ_WRITE | _FLAGS.ALLOC_HOST_PTR, size)
        access = cast(cl.map_flags, cl.map_flags.READ | cl.map_flags.WRITE)
        host, _ = cl.enqueue_map_buffer(self._queue, buffer, access, 0, (size,), np.dtype("uint8"))
        return Block(buffer, size, host)

    def _staging(self, spec: Spec) -> NDArray:
        """Host memory that the device copies to and from at full speed."""
        shape = spec.height, spec.width, spec.channels
        if spec.bytes < _PINNED_FROM:
            return np.empty(shape, spec.type.dtype)
        return np.ndarray(shape, spec.type.dtype, np.asarray(self._pinned.take(spec.bytes)))

    # Transfers

    def borrow(self, pixels: NDArray, spec: Spec) -> View:
        """A view of the host's own array, on a device that shares memory."""
        stride_y, stride_x, stride_channel = pixels.strides
        offset, flat = 0, pixels
        if not pixels.flags.c_contiguous:
            spans = [(n - 1) * step for n, step in zip(pixels.shape, pixels.strides, strict=True)]
            offset = -sum(span for span in spans if span < 0)
            lowest = pixels[tuple(slice(-1, None) if span < 0 else slice(1) for span in spans)]
            length = sum(map(abs, spans)) // pixels.itemsize + 1
            flat = np.lib.stride_tricks.as_strided(lowest, (length,), (pixels.itemsize,))
        memory = self._wrap(flat)
        return View(memory, offset, Strides(stride_x, stride_y, stride_channel), spec)

    def _wrap(self, values: NDArray) -> Memory:
        access = _FLAGS.READ_WRITE if values.flags.writeable else _FLAGS.READ_ONLY
        try:
            buffer = cl.Buffer(self.context.cl, access | _FLAGS.USE_HOST_PTR, hostbuf=values)
        except cl.Error as error:
            raise DeviceError(f"{self.context.info.name} refused the image ({error})") from error
        block = Block(buffer, values.nbytes, values)
        return Memory(block, self._dropped, borrowed=True)

    def upload(self, values: NDArray) -> Array:
        if values.nbytes >= _PINNED_FROM and not self.context.shares_memory:
            array = self.array(values.dtype.str, values.size)
            self.write(array, np.ascontiguousarray(values))
            return array
        flat = np.array(values, order="C").reshape(-1)
        if not flat.size:
            return self.array(flat.dtype.str, 0)
        if self.context.shares_memory:
            return Array(self._wrap(flat), flat.dtype.str, flat.size)
        # A buffer of its own would have to be freed, for which a driver may hold up every thread.
        array = self.array(flat.dtype.str, flat.size)
        with self._reporting("take a table"):
            buffer = array.memory.block.buffer
            self._writing.append(cl.enqueue_copy(self._queue, buffer, flat, is_blocking=False))
        if len(self._writing) > _MAX_WRITES:
            self.finish()
        return array

    def upload_image(self, pixels: NDArray, spec: Spec) -> View:
        if self.context.shares_memory:
            return self.borrow(pixels if pixels.flags.aligned else pixels.copy(), spec)
        view = self.image(spec)
        with self._reporting("take the image"):
            staging = self._staging(spec)
            np.copyto(staging, pixels)
            self._transfer(view.memory.block.buffer, staging, view)
        return view

    def read(self, array: Array, length: int | None = None) -> NDArray:
        length = array.length if length is None else length
        if self.context.shares_memory:
            self.finish()
            return np.ndarray(length, array.dtype, np.asarray(array.memory))
        values = np.empty(length, array.dtype)
        self.read_into(values, array)
        return values

    def write(self, array: Array, values: NDArray) -> None:
        """Fill the start of `array`."""
        data, buffer = values.reshape(-1).view("uint8"), array.memory.block.buffer
        with self._reporting("take its input"):
            for offset in range(0, len(data), _STAGED_BYTES):
                if offset:
                    self.finish()
                part = data[offset : offset + _STAGED_BYTES]
                staged = self._staged(len(part))
                staged[:] = part
                self._writing.append(
                    cl.enqueue_copy(
                        self._queue, buffer, staged, dst_offset=offset, is_blocking=False
                    )
                )
        if len(self._writing) > _MAX_STAGED:
            self.finish()

    def read_into(self, values: NDArray, array: Array) -> None:
        """Waits for the queue."""
        data, buffer = values.reshape(-1).view("uint8"), array.memory.block.buffer
        with self._reporting("give back its results"):
            for offset in range(0, max(len(data), 1), _STAGED_BYTES):
                part = data[offset : offset + _STAGED_BYTES]
                staged = self._staged(len(part))
                # A copy that waits by itself holds up NVIDIA's other queues meanwhile.
                if len(part):
                    self._writing.append(
                        cl.enqueue_copy(
                            self._queue, staged, buffer, src_offset=offset, is_blocking=False
                        )
                    )
                self.finish()
                part[:] = staged
                del staged

    def _staged(self, size: int) -> NDArray:
        """Pinned memory is slow to get, so two sizes of block serve for all."""
        return np.asarray(
            self._pinned.take(_STAGED_BYTES if size > _PINNED_FROM else _PINNED_FROM)
        )[:size]

    def read_image(self, view: View) -> NDArray:
        view = self.pack(view)
        spec, strides = view.spec, view.strides
        if self.context.shares_memory:
            self.finish()
            shape = spec.height, spec.width, spec.channels
            steps = strides.y, spec.channels * spec.type.size, spec.type.size
            return np.ndarray(shape, spec.type.dtype, np.asarray(view.memory), view.offset, steps)
        # NVIDIA wants every row inside the buffer for its whole pitch, the last one too.
        overhangs = view.offset + spec.height * strides.y > view.memory.block.size
        if overhangs or strides.y < spec.row_bytes or view.offset % strides.y:
            source, view = view, self.image(spec)
            self.copy(view, source)
        with self._reporting("give back the image"):
            pixels = self._staging(spec)
            self._transfer(pixels, view.memory.block.buffer, view)
        self._dropped.clear()
        return pixels

    def _transfer(self, to: cl.Buffer | NDArray, source: cl.Buffer | NDArray, view: View) -> None:
        row, pitch = view.spec.row_bytes, view.strides.y
        cl.enqueue_copy(  # type: ignore[call-overload]
            self._queue,
            to,
            source,
            buffer_origin=(view.offset % pitch, view.offset // pitch),
            host_origin=(0, 0),
            region=(row, view.height),
            buffer_pitches=(pitch,),
            host_pitches=(row,),
        )
