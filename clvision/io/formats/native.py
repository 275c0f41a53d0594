"""Calls into C libraries that a package ships, for what its own functions do not pass on."""

from __future__ import annotations

import ctypes
import importlib
from collections.abc import Mapping
from typing import Any

# The letters of a signature: a pointer, an int, a size, 64 bits, a float, text, and nothing.
_TYPES: dict[str, Any] = {
    "p": ctypes.c_void_p,
    "i": ctypes.c_int,
    "z": ctypes.c_size_t,
    "q": ctypes.c_uint64,
    "f": ctypes.c_float,
    "s": ctypes.c_char_p,
    "v": None,
}


def library(extension: str, signatures: Mapping[str, str]) -> Any:
    """The functions that an extension module is linked to. A signature has the result first."""
    try:
        loaded = ctypes.CDLL(importlib.import_module(extension).__file__)
        for name, letters in signatures.items():
            function = getattr(loaded, name)
            function.restype, *function.argtypes = (_TYPES[letter] for letter in letters)
    except (ImportError, OSError, AttributeError):
        package = extension.partition(".")[0]
        raise ValueError(f"this build of {package} does not offer the codec's library") from None
    return loaded


def structure(**types: Any) -> Any:
    return type("Structure", (ctypes.Structure,), {"_fields_": list(types.items())})


def integers(names: str) -> dict[str, Any]:
    """Fields of 32 bits, as enumerations and flags are too."""
    return dict.fromkeys(names.split(), ctypes.c_int32)
