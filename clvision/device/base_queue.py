"""What every queue does alike, whether it runs its launches or records them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from clvision.core.image import U8, U16, U32, U64, Spec
from clvision.core.launch import Define, Source
from clvision.core.lazy import NDArray, np
from clvision.core.sizes import round_up
from clvision.core.target import Target
from clvision.core.view import Array, Strides, View
from clvision.device.context import Defines
from clvision.device.kernel import BaseKernel
from clvision.device.memory import Memory

# Rows start on such a boundary in the GPU schedule, so that any vector of a row is aligned.
ROW_ALIGNMENT = 128
GARBAGE = 0xA5


class BaseQueue:
    """Its subclasses implement `clvision.core.launch.Device`."""

    def __init__(self, target: Target, guard: bool) -> None:
        self.target, self.guard = target, guard
        self.is_cpu = target.schedule == "cpu"
        self._kernels: dict[object, BaseKernel] = {}

    def _kernel(self, source: str | Source, options: Defines, name: str) -> BaseKernel:
        raise NotImplementedError

    def _memory(self, size: int) -> Memory:
        raise NotImplementedError

    def _fill(self, buffer: Any, byte: int, size: int) -> None:
        raise NotImplementedError

    def upload(self, values: NDArray) -> Array:
        raise NotImplementedError

    def upload_image(self, pixels: NDArray, spec: Spec) -> View:
        raise NotImplementedError

    def read(self, array: Array, length: int | None = None) -> NDArray:
        raise NotImplementedError

    def read_image(self, view: View) -> NDArray:
        raise NotImplementedError

    def finish(self) -> None:
        raise NotImplementedError

    def keep_idle(self, limit: int) -> None:
        """Hold on to no more than `limit` bytes that nothing uses."""

    def before_build(self) -> None:
        pass

    def on_long_build(self) -> None:
        pass

    def notice(self, text: str) -> None:
        pass

    def kernel(self, source: str | Source, name: str, **defines: Define) -> BaseKernel:
        key = (source, name, *defines.items())
        kernel = self._kernels.get(key)
        if kernel is None:
            kernel = self._kernels[key] = self._kernel(source, self.build_options(defines), name)
        return kernel

    def build_options(self, defines: Mapping[str, Define]) -> Defines:
        return tuple(self.target.build_options(defines).items())

    def image(self, spec: Spec, frames: int = 1) -> View:
        size, pitch = spec.type.size, spec.row_bytes
        if not self.is_cpu:
            pitch = round_up(pitch, ROW_ALIGNMENT)
        elif self.guard:
            pitch += 3 * size
        strides = Strides(size * spec.channels, pitch, size, pitch * spec.height)
        return View(self._memory(strides.frame * frames), 0, strides, spec, frames)

    def array(self, dtype: str, length: int, *, zeroed: bool = False) -> Array:
        size = length * _item_bytes(dtype)
        memory = self._memory(size)
        if zeroed and size:
            self._fill(memory.block.buffer, 0, size)
        return Array(memory, dtype, length)

    def upload_computed(self, compute: Callable[[], NDArray], size: int) -> Array:
        return self.upload(compute())

    def fits_vectors(self, view: View) -> bool:
        if self.is_cpu:
            return view.packed
        aligned = not (view.offset | view.strides.y | view.strides.frame) % ROW_ALIGNMENT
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


@cache
def _item_bytes(dtype: str) -> int:
    return np.dtype(dtype).itemsize
