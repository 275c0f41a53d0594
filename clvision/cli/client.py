"""Hands a command to the warm worker, if one is running.

This is all that such a call loads, so it uses only modules that Python has built in. The worker
gets the caller's open files, folder, umask and environment, and so acts as the caller would.

On the socket, a message is its length in four bytes and then fields with NUL between them.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import os
import sys

from clvision.cli import status
from clvision.core.version import __version__

# These chose a worker's device, drivers and cache, so it serves only callers with the same.
_SETTINGS = ("CLVISION_CACHE_DIR", "XDG_CACHE_HOME", "HOME", "LD_LIBRARY_PATH")
_SETTING_PREFIXES = ("OCL_ICD_", "POCL_", "CUDA_", "OCLGRIND_")
_RUN_HERE = ("worker", "doctor", "cache", "completion", "devices")
_ASKS_FOR_HELP = ("help", "--help", "-h", "--version")
ACCEPTED, REFUSED = b"accepted", b"refused"


def is_supported() -> bool:
    return hasattr(_socket, "AF_UNIX") and hasattr(_socket, "SO_PEERCRED") and hasattr(os, "fork")


def folder() -> str:
    parent = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("TMPDIR") or "/tmp"
    return os.path.join(parent, f"clvision-worker-{os.getuid()}")


def socket_path() -> str:
    return os.path.join(folder(), "socket")


def identity() -> bytes:
    """What caller and worker must agree on: the installation, and what the drivers have read."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    names = sorted(n for n in os.environ if n in _SETTINGS or n.startswith(_SETTING_PREFIXES))
    facts = [
        __version__,
        package,
        os.stat(__file__).st_mtime_ns,
        os.getgid(),
        sorted(os.getgroups()),
    ]
    return ascii([*facts, *((name, os.environ[name]) for name in names)]).encode()


def peer_user(connection: _socket.socket) -> int:
    credentials = connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    return int.from_bytes(credentials[4:8], sys.byteorder)


def send(connection: _socket.socket, fields: list[bytes], files: list[int] | None = None) -> None:
    data = b"\0".join(fields)
    packed = b"".join(file.to_bytes(4, sys.byteorder) for file in files or ())
    rights = [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, packed)] if files else []
    connection.sendmsg([len(data).to_bytes(4, "big")], rights)
    connection.sendall(data)


def receive(connection: _socket.socket, length: bytes | None = None) -> list[bytes]:
    """Empty if the other side has gone."""
    data, wanted = b"", 4 if length is None else int.from_bytes(length, "big")
    while len(data) < wanted:
        if not (more := connection.recv(min(wanted - len(data), 1 << 20))):
            return []
        data += more
    return receive(connection, data) if length is None else data.split(b"\0")


def connect() -> _socket.socket | None:
    """To a worker of this user's, in a folder that nobody else can enter."""
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        place = os.lstat(folder())
        if place.st_uid == os.getuid() and place.st_mode & 0o170077 == 0o040000:
            connection.settimeout(10)
            connection.connect(socket_path())
            if peer_user(connection) == os.getuid():
                return connection
    except OSError:
        pass
    connection.close()
    return None


def try_worker(words: list[str]) -> int | None:
    """The command's exit status, or None if it is to run in this process."""
    setting = os.environ.get("CLVISION_WORKER", "")
    if not words or words[0] in (*_RUN_HERE, *_ASKS_FOR_HELP):
        return None
    if setting == "off" or "_CLVISION_COMPLETE" in os.environ:
        return None
    if not is_supported():
        if setting == "auto" and "--quiet" not in words:
            sys.stderr.write(
                "clvision: the worker needs Linux's Unix sockets; running without it\n"
            )
        return None
    # Such a path means something only in this process.
    if any(mark in word for word in words for mark in ("/dev/fd/", "/proc/self/", "/dev/tty")):
        return None
    connection = connect()
    if connection is None:
        if setting == "auto":
            from clvision.cli.spawn import spawn

            spawn(None)
        return None
    try:
        return _call(connection, words)
    finally:
        connection.close()


def _call(connection: _socket.socket, words: list[str]) -> int | None:
    umask = os.umask(0)
    os.umask(umask)
    fields = [b"run", identity(), b"%d" % umask, b"%d" % len(words), *map(os.fsencode, words)]
    fields += [name + b"=" + value for name, value in os.environb.items()]
    try:
        here = os.open(".", os.O_PATH)
        send(connection, fields)
        if receive(connection) != [ACCEPTED]:
            return None
        # The worker begins, and gets our files, only now. So a command that gave up waiting is
        # never run twice, and leaves no pipe open in the queue of a worker that is suspended.
        connection.settimeout(None)
        for number in (_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP):
            if _signal.getsignal(number) != _signal.SIG_IGN:
                _signal.signal(number, lambda caught, _: _interrupt(connection, caught))
        send(connection, [b"go"], [0, 1, 2, here])
    except OSError:
        return None
    try:
        return int(receive(connection)[0])
    except (OSError, IndexError, ValueError):
        sys.stderr.write(
            "clvision: the worker died during this command; no output is damaged, so run it again\n"
        )
        return status.FAILED


def _interrupt(connection: _socket.socket, number: int) -> None:
    """Closing our side tells the worker to stop, as it would if this process were killed."""
    connection.shutdown(_socket.SHUT_WR)
    if number != _signal.SIGINT:
        _signal.signal(number, _signal.SIG_DFL)
        os.kill(os.getpid(), number)


def leave(result: int) -> None:
    sys.stderr.flush()
    os._exit(result)
