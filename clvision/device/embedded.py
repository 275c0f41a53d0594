"""The two faults of the embedded runtime, `pocl-binary-distribution` 3.0, and their cures.

It picks its library of built-in functions by the CPU's features, but compiles kernels for the CPU
name that its LLVM 14 guesses. Where the two disagree, every build fails (Zen 5 is "generic"),
kernels crash (Zen 4), or built-ins run 150 times slower (Zen 3). It has no switch for the name.

It also links each kernel with the system's linker, and aborts the process if that fails.
"""

from __future__ import annotations

import ctypes
import glob
import importlib
import os
import shutil
import struct

_VERSION_MARKS = ("PoCL 3.0-rc2", "LLVM 14.0.6")

# In this build's `struct _cl_device_id`: two neighbouring `char *`.
_TRIPLE_OFFSET = 632
_CPU_NAME_OFFSET = 640
_TRIPLE = b"x86_64-unknown-linux-gnu\0"

# The name that each of its libraries was built for, best first.
_CPU_NAMES = (
    ("skylake-avx512", ("AVX512F",)),
    ("haswell", ("AVX2", "FMA3")),
    ("bdver1", ("XOP", "FMA4")),
    ("ivybridge", ("AVX", "F16C")),
    ("sandybridge", ("AVX",)),
    ("penryn", ("SSE41",)),
)

_LIBRARY_FOLDERS = ("/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib", "/lib64", "/lib")


def is_embedded(platform_version: str) -> bool:
    return all(mark in platform_version for mark in _VERSION_MARKS)


def cpu_name() -> str:
    # NumPy asks the CPU itself; under an emulator, /proc/cpuinfo describes the host.
    features = importlib.import_module("numpy._core._multiarray_umath").__cpu_features__
    fitting = (name for name, needs in _CPU_NAMES if all(map(features.get, needs)))
    return next(fitting, "x86-64")


def set_cpu_name(device_address: int) -> bool:
    """Replace the guess, before any context exists. False if the structure is not as known."""
    try:
        # Through the file, a wrong address is an error and not a crash.
        with open("/proc/self/mem", "rb", buffering=0) as memory:
            field = os.pread(memory.fileno(), 8, device_address + _TRIPLE_OFFSET)
            triple = os.pread(memory.fileno(), len(_TRIPLE), struct.unpack("q", field)[0])
    except (OSError, struct.error):
        return False
    if triple != _TRIPLE:
        return False
    strdup = ctypes.CDLL(None).strdup
    strdup.restype = ctypes.c_void_p
    name = ctypes.c_void_p.from_address(device_address + _CPU_NAME_OFFSET)
    name.value = strdup(cpu_name().encode())
    return True


def missing_link_tools() -> list[str]:
    """What the runtime needs to link a kernel, and this system lacks."""
    found = {
        "a linker (ld)": shutil.which("ld"),
        "libgcc": glob.glob("/usr/lib*/gcc/x86_64-*/*/libgcc.a"),
        "the C library's development files": any(
            os.path.exists(f"{folder}/libm.so") for folder in _LIBRARY_FOLDERS
        ),
    }
    return [tool for tool, present in found.items() if not present]
