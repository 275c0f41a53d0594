"""The peers' arrays: where they lie, what they hold, and CuPy's kernels over them."""

import importlib
from functools import cache
from typing import Any

import numpy as np

from benchmarks.rows import Array, Peer

GREYS = ("grey u8", "grey u16")


def cupy() -> Any:
    return importlib.import_module("cupy")


@cache
def on_gpu(length: int, dtype: str) -> Any:
    """Memory that is allocated before the clock starts."""
    return cupy().zeros(length, dtype)


def on_host(values: Any) -> Array:
    return np.asarray(values.get() if hasattr(values, "get") else values)


class Form:
    """The benchmark's current image, since OpenCV's UMat does not tell its type."""

    channels, levels = 1, 256

    @classmethod
    def noted(cls, photograph: Array) -> list[Array]:
        cls.channels, cls.levels = np.atleast_3d(photograph).shape[2], 1 << 8 * photograph.itemsize
        return [photograph]


@cache
def elementwise(inputs: str, code: str) -> Any:
    return cupy().ElementwiseKernel(inputs, "T out", f"out = {code}")


def formula_with_cupy(code: str, inputs: str = "T a, T b", **how: Any) -> dict[str, Peer]:
    """One fused kernel, as CuPy's own operators neither saturate nor round."""
    return {"cupy": Peer(lambda *images: elementwise(inputs, code)(*images), **how)}
