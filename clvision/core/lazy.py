"""NumPy, loaded on first use, so that declaring an op does not slow `--help` down."""

import importlib
from typing import TYPE_CHECKING, Any

__all__ = ["NDArray", "np"]

if TYPE_CHECKING:
    import numpy as np

    NDArray = np.ndarray[Any, np.dtype[Any]]
else:

    class _LazyNumPy:
        def __getattr__(self, name: str) -> Any:
            value = getattr(importlib.import_module("numpy"), name)
            setattr(self, name, value)
            return value

    np = _LazyNumPy()
    NDArray = Any
