"""One thread's queue: its kernels, its memory, and transfers to and from the host."""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import cast

from clvision.core.errors import DeviceError
from clvision.core.image import U8, U16, U32, U64, Spec
from clvision.core.launch import Define, Source
from clvision.core.lazy import NDArray, np
from clvision.core.sizes import round_up
from clvision.core.view import Array, Strides, View
from clvision.device.context import Context, Defines
from clvision.device.forking import check_not_forked
from clvision.device.kernel import Kernel
from clvision.device.loader import cl
from clvision.device.memory import Block, Memory, Pool

# Rows start on such a boundary in the GPU schedule, so that any vector of a row is aligned.
_ROW_ALIGNMENT = 128
# Below this, pinned memory is not worth an extra copy.
_PINNED_FROM = 1 << 18
_GARBAGE = 0xA5
_MOST_WRITES = 256
_FLAGS = cl.mem_flags


class Queue:
    """Implements `clvision.core.launch.Device`."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.is_cpu = context.is_cpu
        self.target = context.target
        self._queue = queue = cl.CommandQueue(context.cl)
        self._kernels: dict[object, Kernel] = {}
        self._pool = Pool(self._allocate, queue.finish)
        self._pinned = Pool(self._allocate_pinned, queue.finish)
        # Blocks of no pool that have been dropped, and that queued kernels may still use.
        self._dropped: deque[Block] = deque()
        self._writing: list[cl.Event] = []  # each keeps the host's array alive

    def __del__(self) -> None:
        with contextlib.suppress(Exception):
            check_not_forked()
            self._queue.finish()

    def on_long_build(self) -> None:
        pass

    def notice(self, text: str) -> None:
        pass

    def kernel(self, source: str | Source, name: str, **defines: Define) -> Kernel:
        key = (source, name, *defines.items())
        kernel = self._kernels.get(key)
        if kernel is None:
            options = self.build_options(defines)
            program = self.context.program(source, options, self)
            shape = (int(str(dict(options)[name])) for name in ("LANES", "ROWS"))
            with self._reporting(f"find the kernel {name}"):
                kernel = Kernel(self.context, self._queue, program, name, *shape)
            self._kernels[key] = kernel
        return kernel

    def build_options(self, defines: Mapping[str, Define]) -> Defines:
        return tuple(self.target.build_options(defines).items())

    def finish(self) -> None:
        try:
            self._queue.finish()
        except cl.Error as error:
            raise DeviceError(f"{self.context.info.name} failed: {error}") from error
        self._dropped.clear()
        self._writing.clear()

    def keep_idle(self, limit: int) -> None:
        """Hold on to no more than `limit` bytes that nothing uses."""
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

    def image(self, spec: Spec, frames: int = 1) -> View:
        size, pitch = spec.type.size, spec.row_bytes
        if not self.is_cpu:
            pitch = round_up(pitch, _ROW_ALIGNMENT)
        elif self.context.guard:
            pitch += 3 * size
        strides = Strides(size * spec.channels, pitch, size, pitch * spec.height)
        return View(self._memory(strides.frame * frames), 0, strides, spec, frames)

    def array(self, dtype: str, length: int, *, zeroed: bool = False) -> Array:
        size = length * np.dtype(dtype).itemsize
        memory = self._memory(size)
        if zeroed and size:
            self._fill(memory.block.buffer, 0, size)
        return Array(memory, dtype, length)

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
        self._fill(block.buffer, _GARBAGE, size)
        return Memory(block, self._dropped)

    def _allocate(self, size: int) -> Block:
        with self._reporting(f"allocate {size >> 20} MB; try --max-memory"):
            if not self.context.shares_memory:
                return Block(cl.Buffer(self.context.cl, _FLAGS.READ_WRITE, size), size)
            host = np.empty(size + _ROW_ALIGNMENT, "uint8")
            host = host[-host.ctypes.data % _ROW_ALIGNMENT :][:size]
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
        flat = np.array(values, order="C").reshape(-1)
        if not flat.size:
            return self.array(flat.dtype.name, 0)
        if self.context.shares_memory:
            return Array(self._wrap(flat), flat.dtype.name, flat.size)
        # A buffer of its own would have to be freed, for which a driver may hold up every thread.
        array = self.array(flat.dtype.name, flat.size)
        with self._reporting("take a table"):
            buffer = array.memory.block.buffer
            self._writing.append(cl.enqueue_copy(self._queue, buffer, flat, is_blocking=False))
        if len(self._writing) > _MOST_WRITES:
            self.finish()
        return array

    def upload_computed(self, compute: Callable[[], NDArray], size: int) -> Array:
        return self.upload(compute())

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
        if length:
            with self._reporting("give back its results"):
                cl.enqueue_copy(self._queue, values, array.memory.block.buffer)
        return values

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

    # Copies on the device

    def fits_vectors(self, view: View) -> bool:
        if self.is_cpu:
            return view.packed
        aligned = not (view.offset | view.strides.y | view.strides.frame) % _ROW_ALIGNMENT
        return view.packed and aligned and view.strides.y > 0

    def pack(self, view: View) -> View:
        if self.fits_vectors(view):
            return view
        packed = self.image(view.spec, view.frames)
        self.copy(packed, view)
        return packed._replace(left=view.left, top=view.top, full_image=view.full_image)

    def copy(self, dst: View, src: View) -> None:
        if dst.frames == 1 and self.fits_vectors(dst) and self.fits_vectors(src):
            row = dst.spec.row_bytes
            kernel = self.kernel("common/copy.cl", "copy_rows", T=U8, ROWS=4)
            kernel.over_vectors(row, dst.height, dst, src, row)
        else:
            bits = {1: U8, 2: U16, 4: U32, 8: U64}[dst.type.size]
            kernel = self.kernel("common/copy.cl", "copy_strided", T=bits, ROWS=4)
            kernel.over_pixels(dst.width, dst.height, dst, src)
