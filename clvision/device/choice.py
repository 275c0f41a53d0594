"""Opens the device that the user means: the best of those allowed that works."""

from __future__ import annotations

import hashlib
import os
import threading

from clvision.core.errors import DeviceError, NoDeviceError, UsageError
from clvision.core.image import U8, Spec
from clvision.core.lazy import np
from clvision.device import cache, discovery, forking
from clvision.device.context import Context
from clvision.device.discovery import DeviceInfo, Found
from clvision.device.loader import cl, leave_out_nvidia
from clvision.device.queue import Queue

_lock = threading.RLock()
_contexts: dict[tuple[int, str | None, bool], Context] = {}
_chosen: dict[tuple[str | None, ...], Context] = {}
_SETTINGS = ("CLVISION_DEVICE", "PYOPENCL_CTX", "CLVISION_SCHEDULE", "CLVISION_GUARD")


def open_context(found: Found) -> Context:
    """The one context of this device. Raises DeviceError with the way to mend it."""
    if found.info.problem:
        raise DeviceError(found.info.problem)
    schedule = os.environ.get("CLVISION_SCHEDULE") or None
    if schedule not in (None, "cpu", "gpu"):
        raise UsageError(f"CLVISION_SCHEDULE is {schedule!r}; set it to cpu or gpu, or unset it")
    key = found.info.number, schedule, os.environ.get("CLVISION_GUARD") == "1"
    with _lock:
        if key not in _contexts:
            try:
                _contexts[key] = Context(found, *key[1:])
            except cl.Error as error:
                raise DeviceError(f"{found.info.name} cannot be opened ({error})") from error
        return _contexts[key]


def self_test(context: Context) -> None:
    """Build and run a kernel. Raises DeviceError unless the pixels come back right."""
    queue = Queue(context)
    pixels = (np.arange(67 * 5) % 251).astype("uint8").reshape(5, 67, 1)
    spec = Spec(67, 5, 1, U8)
    result = queue.image(spec)
    queue.copy(result, queue.upload_image(pixels, spec))
    if not np.array_equal(queue.read_image(result), pixels):
        raise DeviceError(f"{context.info.name} gave wrong pixels; update its driver")


def _open_working(found: Found) -> Context:
    context = open_context(found)
    if found.info.type != "cpu":
        # GPU drivers are often listed and broken. One pass is remembered until the driver changes.
        key = "works-" + hashlib.sha256(repr(found.info[1:5]).encode()).hexdigest()
        if not cache.load(key):
            self_test(context)
            cache.store(key, b"yes")
    return context


def _working(candidates: list[Found], everything: bool) -> list[Context]:
    contexts: list[Context] = []
    faults = []
    for found in candidates:
        # Two runtimes for one CPU are one device, and a simulator is none.
        if contexts and found.info.type != "gpu" and contexts[-1].info.type != "gpu":
            break
        try:
            contexts.append(_open_working(found))
        except DeviceError as error:
            faults.append(str(error))
        if contexts and not everything:
            break
    if not contexts:
        raise NoDeviceError(f"no usable OpenCL device: {faults[0]}")
    return contexts


def choose(choice: str | None = None, prefers_cpu: bool = False) -> Context:
    """`prefers_cpu` says that the work would not repay opening a GPU. Only `auto` heeds it."""
    forking.check_not_forked()
    key = (choice, *map(os.environ.get, _SETTINGS))
    if key in _chosen:
        return _chosen[key]
    with _lock:
        candidates = discovery.candidates(choice)
        if prefers_cpu and discovery.is_automatic(choice) and candidates[0].info.type == "gpu":
            return _working(
                sorted(candidates, key=lambda f: f.info.type != "cpu"), everything=False
            )[0]
        _chosen[key] = _working(candidates, everything=False)[0]
    return _chosen[key]


def choose_for_batch(choice: str | None, prefers_cpu: bool = False) -> list[Context]:
    forking.check_not_forked()
    if (discovery.requested(choice) or "").lower() == "all":
        return _working(discovery.candidates(choice), everything=True)
    return [choose(choice, prefers_cpu)]


def choose_in_worker(device: DeviceInfo, threads: int) -> Context:
    """The CPU that another process has chosen, for one of several that share the cores."""
    for name in ("POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"):  # before and since PoCL 4
        os.environ[name] = str(threads)
    if threads == 1:
        # This driver runs kernels on the calling thread, which spares two switches for each wait.
        os.environ.setdefault("POCL_DEVICES", "basic pthread")
    leave_out_nvidia()
    same = [
        f
        for f in discovery.candidates("cpu")
        if (f.info.platform, f.info.driver) == (device.platform, device.driver)
    ]
    same.sort(key=lambda found: not found.info.name.startswith(("basic", "cpu-minimal")))
    return _working(same or discovery.candidates("cpu"), everything=False)[0]
