"""The process that takes the warm worker's calls.

A command has its own folder, umask and standard files, which threads would share; and a process
cannot fork once it has used OpenCL. So a supervisor that never opens a device forks a process for
each concurrent caller, and those stay, warm, for the next.
"""

from __future__ import annotations

import contextlib
import os
import selectors
import socket
import sys
import time

from clvision.cli import client
from clvision.cli.worker import STOP, TURNED_AWAY, private_home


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

    lock = os.open(private_home() / "lock", os.O_RDWR | os.O_CREAT, 0o600)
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
