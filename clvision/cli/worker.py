"""`clvision worker start`, `status` and `stop`."""

from __future__ import annotations

import contextlib
import os
import time
from pathlib import Path

from clvision.cli import client, status
from clvision.cli.spawn import spawn
from clvision.core.errors import Error, NoDeviceError
from clvision.core.folders import private_folder

SERVED, TURNED_AWAY, STOP = b"s", b"t", b"x"
_START_SECONDS = 60


def private_home() -> Path:
    return private_folder(Path(client.folder()).parent, "clvision-worker")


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
    private_home()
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
