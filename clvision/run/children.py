"""The processes that a batch starts. None outlives its parent, however that ends."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

from clvision.io.storage import atomic

Serve = Callable[[Connection, int], None]
"""What a child does, given its connection and the descriptor of a file that it shares."""

_SET_PARENT_DEATH_SIGNAL = 1
# What a child costs, here and in itself, and what Python and a driver need besides.
_FILES_A_CHILD, _OTHER_FILES = 5, 64
_THREADS_A_CHILD, _OTHER_THREADS = 6, 16
_lock = threading.Lock()
_living: set[Child] = set()


def most_allowed() -> int:
    """How many children `ulimit -n` and `ulimit -u` leave room for."""
    import resource

    def room(kind: int, each: int, others: int) -> int:
        limit = resource.getrlimit(kind)[0]
        return sys.maxsize if limit == resource.RLIM_INFINITY else (limit - others) // each

    return min(
        room(resource.RLIMIT_NOFILE, _FILES_A_CHILD, _OTHER_FILES),
        room(resource.RLIMIT_NPROC, _THREADS_A_CHILD, _OTHER_THREADS),
    )


def python_running(module: str, function: str, *words: object) -> list[str]:
    """The command for a new process of this very installation. Ctrl-C is its parent's business."""
    home = str(Path(__file__).resolve().parents[2])
    program = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); "
        f"sys.path.insert(0, {home!r}); import {module} as module; module.{function}(*{words!r})"
    )
    return [sys.executable, "-P", "-c", program]


def end_with(lifeline: int) -> None:
    """End this process when the pipe does, as it must when the parent dies, even by kill -9."""

    def watch() -> None:
        os.read(lifeline, 1)
        atomic.abandon_all()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    if sys.platform == "linux":
        # A long kernel or codec may keep that thread from running.
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


class Child:
    """A forked one inherits all that is loaded; but only a process new to OpenCL may fork."""

    def __init__(self, serve: Serve, forks: bool) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        with _lock, contextlib.ExitStack() as afterwards, contextlib.ExitStack() as on_failure:
            self.connection, theirs = Pipe()
            on_failure.callback(self.connection.close)
            afterwards.callback(theirs.close)
            watched, self._lifeline = os.pipe()
            on_failure.callback(os.close, self._lifeline)
            afterwards.callback(os.close, watched)
            self.shared_file = _unnamed_file()
            on_failure.callback(os.close, self.shared_file)
            # The child inherits this, so Ctrl-C cannot reach it before it has come to ignore that.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            afterwards.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            files = theirs.fileno(), self.shared_file, watched
            self.pid = self._fork(serve, files) if forks else self._spawn(serve, files)
            on_failure.pop_all()
            _living.add(self)

    def _fork(self, serve: Serve, files: tuple[int, int, int]) -> int:
        # The only other thread is the main one, which just waits for Ctrl-C.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            pid = os.fork()
        if pid == 0:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            own = files[0], os.dup(files[1]), files[2]
            for child in (self, *_living):
                child._close_files()
            _run_child(serve, *own)
        return pid

    def _spawn(self, serve: Serve, files: tuple[int, int, int]) -> int:
        command = python_running(__name__, "run_spawned", serve.__module__, serve.__name__, *files)
        quiet = subprocess.DEVNULL
        self._process = subprocess.Popen(command, stdin=quiet, stdout=quiet, pass_fds=files)
        return self._process.pid

    def _close_files(self) -> None:
        self.connection.close()
        os.close(self._lifeline)
        os.close(self.shared_file)

    def dismiss(self) -> None:
        with _lock:
            if self in _living:
                _living.remove(self)
                self._close_files()

    def wait(self) -> str:
        """Once it is dismissed. Says how it ended."""
        try:
            if self._process:
                status = self._process.wait()
            else:
                status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        except ChildProcessError:  # the caller has the system reap its children
            return "for an unknown reason"
        if status < 0:
            return signal.strsignal(-status) or f"signal {-status}"
        return f"status {status}"


def end_all() -> None:
    """Let no child commit anything more, and none be started: this process is ending."""
    _lock.acquire(timeout=1)
    for child in _living:
        os.close(child._lifeline)
    deadline = time.monotonic() + 1
    for child in _living:
        with contextlib.suppress(OSError):
            while not os.waitpid(child.pid, os.WNOHANG)[0] and time.monotonic() < deadline:
                time.sleep(0.002)


def _unnamed_file() -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("clvision")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


def run_spawned(module: str, function: str, *files: int) -> None:
    _run_child(getattr(importlib.import_module(module), function), *files)


def _run_child(serve: Serve, connection: int, shared_file: int, lifeline: int) -> None:
    try:
        end_with(lifeline)
        with contextlib.suppress(EOFError, ConnectionError):  # the parent has finished
            serve(Connection(connection), shared_file)
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
