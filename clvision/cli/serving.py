"""One process of the warm worker. During a call, it takes on the caller's environment."""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import select
import signal
import socket
import sys
import threading
from collections.abc import Iterator

from clvision import ops
from clvision.cli import client
from clvision.cli.main import Invocation, prepare_process
from clvision.cli.worker import SERVED, STOP, TURNED_AWAY
from clvision.core.errors import Error
from clvision.io import machine

# Set by the device layer for the drivers, which go on reading them.
_OWN_SETTINGS = (b"POCL_", b"OCL_ICD_", b"PYOPENCL_HOME", b"PYOPENCL_NO_CACHE")
_MAX_HELD, _PAUSE_SECONDS = 400 << 20, 2
_PRELOADED = (
    "cli.pipeline",
    "run.process",
    "run.batch",
    *(f"io.formats.{name}" for name in ("png_read", "png_write", "jpeg")),
)


def preload() -> None:
    """Everything but OpenCL, once, for all the processes that will be forked."""
    prepare_process()
    for module in _PRELOADED:
        importlib.import_module(f"clvision.{module}")
    ops.everything()
    gc.freeze()


def serve(supervisor: socket.socket, identity: bytes) -> None:
    # PoCL waits for the linker that it starts.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    from clvision.device.choice import choose
    from clvision.run import engine, walk  # noqa: F401

    try:
        about = [choose().info.name, ""]
    except Error as error:
        about = ["", str(error)]
    os.chdir("/")
    while files := _next_caller(supervisor):
        with socket.socket(fileno=files[0]) as caller:
            news, answer = TURNED_AWAY, [client.REFUSED]
            with contextlib.suppress(OSError, ValueError, IndexError):
                caller.settimeout(10)
                request, *fields = client.receive(caller)
                if request in (b"status", b"stop"):
                    news = STOP if request == b"stop" else TURNED_AWAY
                    answer = [b"%d" % os.getppid(), identity, *map(str.encode, about)]
                elif request == b"run" and fields[0] == identity:
                    client.send(caller, [client.ACCEPTED])
                    length, caller_files, _, _ = socket.recv_fds(caller, 4, 4)
                    with _closing(caller_files):
                        if client.receive(caller, length) == [b"go"] and len(caller_files) == 4:
                            answer = [b"%d" % _run(caller, supervisor, caller_files, fields[1:])]
                            news = SERVED
            # The supervisor hears first, so that the caller's next command finds this process free.
            supervisor.sendall(news)
            with contextlib.suppress(OSError):
                client.send(caller, answer)


def _next_caller(supervisor: socket.socket) -> list[int]:
    """A loop of commands reuses the last one's memory. After a large job, or a pause, it goes."""
    with open("/proc/self/statm", "rb") as pages:
        is_large = int(pages.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") > _MAX_HELD
    if not select.select([supervisor], [], [], 0 if is_large else _PAUSE_SECONDS)[0]:
        from clvision.run.engine import release_idle_memory

        gc.collect()
        release_idle_memory()
        machine.return_freed_memory()
    return socket.recv_fds(supervisor, 1, 1)[1]


@contextlib.contextmanager
def _closing(files: list[int]) -> Iterator[None]:
    try:
        yield
    finally:
        for file in files:
            os.close(file)


def _run(
    caller: socket.socket, supervisor: socket.socket, files: list[int], fields: list[bytes]
) -> int:
    umask, count = int(fields[0]), int(fields[1])
    invocation = Invocation(list(map(os.fsdecode, fields[2 : 2 + count])))
    environment = dict(item.partition(b"=")[::2] for item in fields[2 + count :])
    finished, finish = os.pipe()

    def watch() -> None:
        ready = select.select([finished, caller.fileno(), supervisor.fileno()], [], [])[0]
        if finished not in ready:
            result = invocation.interrupt(announce=supervisor.fileno() not in ready)
            with contextlib.suppress(OSError):
                if supervisor.fileno() not in ready:
                    client.send(caller, [b"%d" % result])
            os._exit(result)

    watcher = threading.Thread(target=watch, daemon=True)
    with _closing([finished, finish]), _as_caller(files, umask, environment):
        watcher.start()
        try:
            result = invocation.run()
        finally:
            os.write(finish, b".")
            watcher.join()
    return result


@contextlib.contextmanager
def _as_caller(files: list[int], umask: int, environment: dict[bytes, bytes]) -> Iterator[None]:
    own = {name: value for name, value in os.environb.items() if name.startswith(_OWN_SETTINGS)}
    if dict(os.environb) != environment | own:
        os.environb.clear()
        os.environb.update(environment | own)
    os.umask(umask)
    os.fchdir(files[3])
    for number in range(3):
        os.dup2(files[number], number)
    streams = sys.stdout, sys.stderr
    with (
        contextlib.suppress(BrokenPipeError),
        open(1, "w", errors="backslashreplace", closefd=False) as sys.stdout,
        open(2, "w", buffering=1, errors="backslashreplace", closefd=False) as sys.stderr,
    ):
        yield
    sys.stdout, sys.stderr = streams
    # The caller's pipes must end when its command does.
    with open(os.devnull, "r+b") as nowhere:
        for number in range(3):
            os.dup2(nowhere.fileno(), number)
    os.chdir("/")
