"""An open device and its programs, shared by all threads."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import threading
import time
import warnings
from collections.abc import Callable
from typing import Protocol

from clvision import kernels
from clvision.core.errors import DeviceError, UsageError
from clvision.core.hush import without_lines
from clvision.core.launch import Define, Source
from clvision.core.target import target_for
from clvision.device import builtins, cache, embedded, pocl_cache
from clvision.device.discovery import Found
from clvision.device.loader import cl

Defines = tuple[tuple[str, Define], ...]
Rewrite = Callable[[str], str]
"""Changes a program's text before it is built."""

POCL = "Portable Computing Language"
_NVIDIA = "NVIDIA CUDA"
_LONG_BUILD_SECONDS = 1.5
# PoCL's compiler prints this beside the log that it returns.
_ERROR_COUNT = rb"(\d+ warnings? and )?\d+ errors? generated\."


class BuildListener(Protocol):
    def before_build(self) -> None:
        """Called when the cache lacks a program."""

    def on_long_build(self) -> None:
        """Called, from another thread, when compiling takes a while."""

    def notice(self, text: str) -> None: ...


def _ptx_arch(device: cl.Device) -> int:
    """90 for compute capability 9.0."""
    return int(10 * device.compute_capability_major_nv + device.compute_capability_minor_nv)


class Context:
    """`schedule` (cpu or gpu) picks the kernel variants; both run on PoCL and Oclgrind.

    With `guard`, memory is never reused or rounded up, and starts as garbage, padding included.
    """

    def __init__(self, found: Found, schedule: str | None = None, guard: bool = False) -> None:
        self.info = info = found.info
        self.device = found.handle
        # The CPU schedule is written in Clang's vector extensions.
        has_clang = info.platform == POCL or info.platform.startswith("Intel")
        if schedule == "cpu" and info.platform == "rusticl":
            raise UsageError("CLVISION_SCHEDULE=cpu gives wrong pixels on rusticl; unset it")
        self.is_cpu = schedule == "cpu" if schedule else info.type == "cpu" and has_clang
        self.target = target_for("cpu" if self.is_cpu else "gpu", info.compute_units)
        self.shares_memory = self.is_cpu and info.type == "cpu" and info.platform == POCL
        """Whether kernels and the host can use the same memory, with no copy or mapping."""
        self.has_own_memory = info.type == "gpu" and not self.device.host_unified_memory
        self.guard = guard
        self.cl = cl.Context([self.device])
        self._ptx_arch = _ptx_arch(self.device) if info.platform == _NVIDIA else 0
        self._options = ["-w"]
        if self.device.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT:
            self._options.append("-cl-fp32-correctly-rounded-divide-sqrt")
        target = embedded.cpu_name() if info.type == "cpu" else ""
        version = self.device.platform.version
        self._identity = f"// {(info.name, version, info.driver, target, self._options)!a}\n"
        self._programs: dict[object, cl.Program] = {}
        self._building: dict[object, threading.Lock] = {}
        self._compiled_for = 0.0

    def program(
        self,
        source: str | Source,
        defines: Defines,
        listener: BuildListener,
        rewrite: Rewrite = str,
    ) -> cl.Program:
        key = source, defines, rewrite
        if key not in self._programs:
            # PoCL compiles one program at a time, and so its messages can be told apart.
            turn = None if self.info.platform == POCL else key
            with self._building.setdefault(turn, threading.Lock()):
                if key not in self._programs:
                    self._programs[key] = self._load(
                        kernels.resolve(source), defines, listener, rewrite
                    )
        return self._programs[key]

    def cache_key(self, source: str | Source, defines: Defines, rewrite: Rewrite = str) -> str:
        text = rewrite(self.program_text(kernels.resolve(source), defines))
        return hashlib.sha256(text.encode()).hexdigest()

    def program_text(self, source: Source, defines: Defines, portable: bool = False) -> str:
        """With `portable`, it uses no instruction of one processor; see lib/intrinsics.h."""
        target = {"ON_CPU": self.is_cpu, "PTX_ARCH": 0 if portable else self._ptx_arch}
        settings = sorted({**target, "PORTABLE": portable, **dict(defines)}.items())
        header = "".join(kernels.define(name, value) for name, value in settings)
        return self._identity + header + kernels.assemble(source)

    def _load(
        self, source: Source, defines: Defines, listener: BuildListener, rewrite: Rewrite
    ) -> cl.Program:
        key = self.cache_key(source, defines, rewrite)
        if program := self._from_cache(key):
            return program
        # A step may need several programs, each of them short.
        delay = max(_LONG_BUILD_SECONDS - self._compiled_for, 0)
        timer = threading.Timer(delay, listener.on_long_build)
        timer.daemon = True
        timer.start()
        started = time.monotonic()
        try:
            listener.before_build()
            with cache.building(key, wait=True):
                if not (program := self._from_cache(key)):
                    program, binary = self._compile_or_fall_back(source, defines, listener, rewrite)
                    cache.store(key, binary)
        finally:
            timer.cancel()
            self._compiled_for += time.monotonic() - started
        return program

    def build_ahead(self, source: str | Source, defines: Defines, listener: BuildListener) -> None:
        """Put a program into the cache, unless it is there or another process is at it."""
        key = self.cache_key(source, defines)
        with cache.building(key, wait=False) as is_ours:
            if is_ours and not cache.has(key):
                built = self._compile_or_fall_back(kernels.resolve(source), defines, listener, str)
                self._programs[source, defines, str], binary = built
                cache.store(key, binary)

    def _from_cache(self, key: str) -> cl.Program | None:
        if binary := cache.load(key):
            if self.info.platform == POCL:
                pocl_cache.remove_damaged(binary)
            with contextlib.suppress(cl.Error):
                program = cl.Program(self.cl, [self.device], [binary])
                self._build(program)
                return program
        return None

    def _compile_or_fall_back(
        self, source: Source, defines: Defines, listener: BuildListener, rewrite: Rewrite
    ) -> tuple[cl.Program, bytes]:
        def attempt(portable: bool) -> tuple[cl.Program, bytes]:
            text = rewrite(self.program_text(source, defines, portable))
            try:
                program = self._compile(text, is_users=bool(source.users))
                return program, bytes(program.binaries[0])
            except (cl.Error, OSError) as error:
                raise self._build_error(source, kernels.located(str(error), text)) from error

        try:
            return attempt(portable=False)
        except DeviceError:
            built = attempt(portable=True)
        listener.notice(
            f"{self.info.name} could not build the tuned form of a kernel, so the portable one "
            "runs; the result is the same"
        )
        return built

    def _compile(self, text: str, is_users: bool) -> cl.Program:
        # `clvision cache clear` may have run since PoCL made its folder.
        os.makedirs(os.environ["POCL_CACHE_DIR"], exist_ok=True)
        declared = builtins.declarations_for(text) if self.info.embedded and not is_users else ""
        program = cl.Program(self.cl, declared + text)
        options = [builtins.SKIP_ALL] if declared else []
        if self.info.platform == POCL:
            # Processes that build the same thing would share a folder, and now and then one fails.
            options.append(f"-DBUILD_{os.urandom(8).hex()}")
        # A user's mistake is told once, by us; a crash on our own source must be heard.
        hushed = is_users and self.info.platform == POCL
        with without_lines(_ERROR_COUNT) if hushed else contextlib.nullcontext():
            self._build(program, *options)
        return program

    def _build(self, program: cl.Program, *options: str) -> None:
        # Some drivers fill the log of every build, which PyOpenCL would turn into a warning.
        warnings.filterwarnings("ignore", category=cl.CompilerWarning, module="pyopencl")
        program.build([*self._options, *options])

    def _build_error(self, source: Source, log: str) -> Exception:
        faults = [line.strip() for line in log.splitlines() if re.search(r"\berror\b", line)]
        places = [re.escape(kernels.printable(name)) for name in source.users]
        theirs = [
            line for place in places for line in faults if re.search(rf"{place}[:(]\d+", line)
        ]
        if theirs:
            return UsageError("\n  ".join(line.removeprefix("error: ") for line in theirs[:2]))
        cause = "; ".join(faults[:3]) or " ".join(log.split())[:300]
        return DeviceError(
            f"{self.info.name} could not build {source.name}: {cause}\n  "
            "Run `clvision doctor`, or pick another device with --device."
        )
