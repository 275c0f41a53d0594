"""Loads PyOpenCL, after setting what it and the drivers read from the environment as they load."""

from __future__ import annotations

import contextlib
import ctypes
import os
import sys
from pathlib import Path

from clvision.device import cache, embedded

__all__ = ["cl", "leave_out_nvidia"]

_NVIDIA_DRIVER = "libnvidia-opencl.so.1"


def _registered_drivers() -> str:
    text = os.environ.get("OCL_ICD_FILENAMES", "")
    for entry in Path(os.environ.get("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors")).glob("*.icd"):
        with contextlib.suppress(OSError):
            text += entry.read_text(errors="replace")
    return text


def _add_unregistered_nvidia() -> None:
    """Containers often have NVIDIA's library and no .icd file that names it."""
    if sys.platform != "linux" or "OCL_ICD_VENDORS" in os.environ:
        return
    if "nvidia-opencl" in _registered_drivers():
        return
    for folder in ("", "/usr/local/nvidia/lib64/", "/usr/local/nvidia/lib/"):
        try:
            ctypes.CDLL(folder + _NVIDIA_DRIVER)
        except OSError:
            continue
        named = [os.environ.get("OCL_ICD_FILENAMES", ""), folder + _NVIDIA_DRIVER]
        os.environ["OCL_ICD_FILENAMES"] = ":".join(filter(None, named))
        return


def leave_out_nvidia() -> None:
    """Call it before devices are listed. The driver is slow to start, one process at a time."""
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    named = os.environ.pop("OCL_ICD_FILENAMES", "").split(":")
    if others := [name for name in named if name and "nvidia-opencl" not in name]:
        os.environ["OCL_ICD_FILENAMES"] = ":".join(others)


def _configure() -> None:
    # PyOpenCL's own caches take locks that go stale, and raise in a read-only home.
    os.environ.setdefault("PYOPENCL_NO_CACHE", "1")
    # PoCL lists no device if it cannot write here, and its keys do not cover the CPU's name.
    os.environ["POCL_CACHE_DIR"] = str(cache.folder() / "pocl" / embedded.cpu_name())
    # Otherwise PoCL compiles once more for each work-group size.
    os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")
    _add_unregistered_nvidia()


_configure()

import pyopencl as cl  # noqa: E402
