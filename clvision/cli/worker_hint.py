"""Tells a user who runs many short commands in a row, once, that the worker would speed them up."""

from __future__ import annotations

import contextlib
import os
import time

from clvision.cli import client
from clvision.cli.console import Console
from clvision.device import cache

_COMMANDS, _SHORT_SECONDS, _PAUSE_SECONDS = 8, 2, 60


def count_cold_command(console: Console) -> None:
    """The file's length is the count, and its time of change that of the last command."""
    is_short = time.perf_counter() - console.started < _SHORT_SECONDS
    if not (is_short and client.is_supported()) or "CLVISION_WORKER" in os.environ:
        return
    count, told = cache.folder() / "cold-commands", cache.folder() / "told-of-worker"
    with contextlib.suppress(OSError):
        if told.exists():
            return
        is_in_a_row = count.exists() and time.time() - count.stat().st_mtime < _PAUSE_SECONDS
        with count.open("ab" if is_in_a_row else "wb") as file:
            file.write(b".")
        if count.stat().st_size >= _COMMANDS:
            told.touch(exist_ok=False)
            console.notice(
                "most of a short command's time is start-up, which `clvision worker start` "
                "spares the commands after it; this is said only once"
            )
