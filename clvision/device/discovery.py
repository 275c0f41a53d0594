"""Which devices there are, and which of them a `--device` value means."""

from __future__ import annotations

import os
import threading
from typing import NamedTuple

from clvision.core.errors import NoDeviceError
from clvision.device import advice, embedded, forking
from clvision.device.loader import cl


class DeviceInfo(NamedTuple):
    """A device, as `clvision devices` lists it."""

    number: int
    name: str
    type: str
    """gpu, cpu, or other (an accelerator or a simulator)."""
    platform: str
    driver: str
    embedded: bool
    compute_units: int
    memory: int
    largest_buffer: int
    problem: str | None
    """Why it cannot be used, and how to mend that."""


class Found(NamedTuple):
    info: DeviceInfo
    handle: cl.Device
    address: tuple[int, int]
    """Its platform and its place there, as PYOPENCL_CTX counts them."""


_lock = threading.Lock()
_found: list[Found] | None = None


def devices() -> list[Found]:
    """Every device, best first."""
    global _found
    with _lock:
        if _found is None:
            ranked = sorted(_search(), key=_rank)
            _found = [f._replace(info=f.info._replace(number=n)) for n, f in enumerate(ranked)]
        return _found


def _search() -> list[Found]:
    forking.note_use()
    try:
        platforms = cl.get_platforms()
    except cl.Error:
        return []
    finally:
        # The loader cuts this list up where it lies, and other loaders and children would see that.
        if listed := os.environ.get("OCL_ICD_FILENAMES"):
            os.environ["OCL_ICD_FILENAMES"] = listed
    found: dict[int, Found] = {}
    for platform_index, platform in enumerate(platforms):
        try:
            for index, device in enumerate(platform.get_devices()):
                # A driver that is registered twice is listed twice.
                if device.int_ptr not in found:
                    info = _describe(platform, device)
                    found[device.int_ptr] = Found(info, device, (platform_index, index))
        except cl.Error:
            continue  # a driver without its hardware
    return list(found.values())


def _describe(platform: cl.Platform, device: cl.Device) -> DeviceInfo:
    kinds = device.type & (cl.device_type.CPU | cl.device_type.GPU)
    is_embedded = embedded.is_embedded(platform.version)
    return DeviceInfo(
        number=0,
        name=device.name.strip(),
        type={int(cl.device_type.CPU): "cpu", int(cl.device_type.GPU): "gpu"}.get(kinds, "other"),
        platform=platform.name.strip(),
        driver=device.driver_version.strip(),
        embedded=is_embedded,
        compute_units=device.max_compute_units,
        memory=device.global_mem_size,
        largest_buffer=device.max_mem_alloc_size,
        problem=_problem(device, is_embedded),
    )


def _problem(device: cl.Device, is_embedded: bool) -> str | None:
    if not device.available or not device.compiler_available:
        return "its driver says that it is unavailable or has no compiler; reinstall the driver"
    if not is_embedded:
        return None
    if missing := embedded.missing_link_tools():
        return f"the embedded runtime needs {' and '.join(missing)}; {advice.install_linker()}"
    if not embedded.set_cpu_name(device.int_ptr):
        return f"the embedded runtime cannot be set up for this CPU; {advice.install_runtime()}"
    return None


def _rank(found: Found) -> tuple[object, ...]:
    info = found.info
    integrated = info.type == "gpu" and bool(found.handle.host_unified_memory)
    kind = ("gpu", "cpu", "other").index(info.type)
    return kind, info.embedded, integrated, -info.compute_units, found.address


def requested(choice: str | None) -> str | None:
    """The choice in force: the option, else the environment's."""
    return choice or os.environ.get("CLVISION_DEVICE") or None


def is_automatic(choice: str | None) -> bool:
    return (requested(choice) or os.environ.get("PYOPENCL_CTX") or "auto").lower() == "auto"


def candidates(choice: str | None) -> list[Found]:
    """The devices that `choice` allows, best first; never none."""
    everything = devices()
    if not everything:
        raise NoDeviceError(f"no OpenCL device was found; {advice.install_runtime()}")
    choice = requested(choice)
    if choice is None and (address := os.environ.get("PYOPENCL_CTX")):
        choice = f"PYOPENCL_CTX={address}"
        matches = [found for found in everything if _has_address(found, address)]
    else:
        matches = [found for found in everything if _is_named(found.info, choice or "auto")]
    if not matches:
        listing = ", ".join(f"{f.info.number} ({f.info.name})" for f in everything)
        raise NoDeviceError(f"no device matches {choice!r}; there is {listing}")
    return matches


def _is_named(info: DeviceInfo, choice: str) -> bool:
    choice = choice.lower()
    if choice in ("auto", "all"):
        return True
    if choice in ("cpu", "gpu"):
        return info.type == choice
    if choice.isdecimal():
        return info.number == int(choice)
    origin = "embedded" if info.embedded else "system"
    return choice in f"{info.name}\n{info.platform}\n{origin}".lower()


def _has_address(found: Found, address: str) -> bool:
    def fits(wanted: str, index: int, name: str) -> bool:
        return wanted == str(index) if wanted.isdecimal() else wanted.lower() in name.lower()

    platform, _, wanted_devices = address.partition(":")
    return fits(platform, found.address[0], found.info.platform) and any(
        fits(wanted, found.address[1], found.info.name) for wanted in wanted_devices.split(",")
    )
