"""The warm worker: starting and stopping it, and the process that takes its calls.

A command has its own folder, umask and standard files, which threads would share; and a process
cannot fork once it has used OpenCL. So a supervisor that never opens a device forks a process for
each concurrent caller, and those stay, warm, for the next.
"""

from __future__ import annotations

import contextlib
import os
import selectors
import socket
import subprocess
import sys
import time
from pathlib import Path

from clvision.cli import client, status
from clvision.core.errors import Error, NoDeviceError
from clvision.core.folders import private_folder

DEFAULT_IDLE_SECONDS = 600
SERVED, TURNED_AWAY, STOP = b"s", b"t", b"x"
_START_SECONDS = 60


def _folder() -> Path:
    return private_folder(Path(client.folder()).parent, "clvision-worker")


def spawn(idle: float | None) -> subprocess.Popen[bytes]:
    """Start a supervisor. If another has won the race, it ends at once."""
    package_home = str(Path(__file__).resolve().parents[2])
    program = f"import sys; sys.path.append({package_home!r}); import {__name__} as w; w.main()"
    quiet = subprocess.DEVNULL
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program, str(idle or DEFAULT_IDLE_SECONDS)],
        stdin=quiet,
        stdout=quiet,
        stderr=quiet,
        start_new_session=True,
    )


def _ask(request: bytes) -> list[str]:
    """The running worker's answer; empty if there is none."""
    connection = client.connect()
    if connection is None:
        return []
    with contextlib.closing(connection), contextlib.suppress(OSError):
        connection.settimeout(_START_SECONDS)
        client.send(connection, [request])
        return [field.decode(errors="replace") for field in client.receive(connection)]
    return []


def _stop() -> bool:
    was_running = bool(_ask(b"stop"))
    deadline = time.monotonic() + 5
    while was_running and os.path.exists(client.socket_path()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return was_running


def _start(idle: float | None) -> list[str]:
    _folder()
    process, deadline = spawn(idle), time.monotonic() + _START_SECONDS
    while not (answer := _ask(b"status")):
        if process.poll() or time.monotonic() > deadline:
            raise Error(
                f"the worker did not start; is {client.socket_path()} too long for a socket?"
            )
        if process.poll() == 0:  # one that was stopping still had the lock
            process = spawn(idle)
        time.sleep(0.02)
    return answer


def control(action: str, idle: float | None) -> int:
    if not client.is_supported():
        print("The worker needs Linux's Unix sockets. Commands run without it.")
        return status.DONE if action == "stop" else status.FAILED
    if action == "stop":
        print("The worker has stopped." if _stop() else "The worker is not running.")
        return status.DONE
    answer = _ask(b"status")
    if action == "start" and answer and answer[1] != client.identity().decode():
        answer = [] if _stop() else answer
    if action == "start" and not answer:
        answer = _start(idle)
    if not answer:
        print("The worker is not running.")
        return status.FAILED
    pid, identity, device, fault = (*answer, "", "", "")[:4]
    if fault:
        _stop()
        raise NoDeviceError(fault)
    print(f"The worker is running on {device}, with pid {pid}.")
    if identity != client.identity().decode():
        print("It has another version or other driver settings, so commands here do not use it.")
    return status.DONE


class Supervisor:
    def __init__(self, listener: socket.socket, lock: int) -> None:
        from clvision.cli import serving

        self.listener, self.lock = listener, lock
        self.identity = client.identity()
        self.selector = selectors.DefaultSelector()
        self.idle: list[socket.socket] = []
        self.busy: set[socket.socket] = set()
        self.most = 2 * (os.cpu_count() or 1) + 4
        self.serve = serving.serve
        serving.preload()

    def _fork(self, *inherited: socket.socket) -> socket.socket:
        ours, theirs = socket.socketpair()
        if os.fork() == 0:
            try:
                self.selector.close()
                for other in (ours, self.listener, *inherited, *self.idle, *self.busy):
                    other.close()
                os.close(self.lock)
                self.serve(theirs, self.identity)
            finally:
                os._exit(0)
        theirs.close()
        self.selector.register(ours, selectors.EVENT_READ)
        return ours

    def _hand_over(self) -> None:
        """A caller that is turned away, by closing, runs its command by itself."""
        with self.listener.accept()[0] as caller, contextlib.suppress(OSError):
            if client.peer_user(caller) == os.getuid() and len(self.busy) < self.most:
                child = self.idle.pop() if self.idle else self._fork(caller)
                self.busy.add(child)
                socket.send_fds(child, [b"."], [caller.fileno()])

    def _hear(self, child: socket.socket) -> bytes:
        try:
            news = child.recv(1)
        except OSError:
            news = b""
        self.busy.discard(child)
        if news:
            self.idle.append(child)
        else:
            self.idle = [other for other in self.idle if other is not child]
            self.selector.unregister(child)
            child.close()
        return news

    def run(self, idle_seconds: float) -> None:
        self.selector.register(self.listener, selectors.EVENT_READ)
        self.idle.append(self._fork())
        deadline, news = time.monotonic() + idle_seconds, b""
        while news != STOP and (self.busy or time.monotonic() < deadline):
            ready = self.selector.select(None if self.busy else deadline - time.monotonic())
            # Children first, so that a caller in a loop gets the one that is warm.
            for child in (key.fileobj for key, _ in ready if key.fileobj is not self.listener):
                assert isinstance(child, socket.socket)
                if (heard := self._hear(child)) != TURNED_AWAY:
                    deadline, news = time.monotonic() + idle_seconds, max(news, heard)
            if any(key.fileobj is self.listener for key, _ in ready):
                self._hand_over()
        os.unlink(client.socket_path())
        self.listener.close()
        os.close(self.lock)
        for child in list(self.busy):
            self._hear(child)


def main() -> None:
    import fcntl
    import signal

    lock = os.open(_folder() / "lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener = socket.socket(socket.AF_UNIX)
    supervisor = Supervisor(listener, lock)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(client.socket_path())
    listener.bind(client.socket_path())
    listener.listen(128)
    supervisor.run(float(sys.argv[1]))
