"""Starts the warm worker's supervisor."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

DEFAULT_IDLE_SECONDS = 600
_SUPERVISOR = "clvision.cli.supervisor"


def spawn(idle: float | None) -> subprocess.Popen[bytes]:
    """Start a supervisor. If another has won the race, it ends at once."""
    package_home = str(Path(__file__).resolve().parents[2])
    program = f"import sys; sys.path.append({package_home!r}); import {_SUPERVISOR} as s; s.main()"
    quiet = subprocess.DEVNULL
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program, str(idle or DEFAULT_IDLE_SECONDS)],
        stdin=quiet,
        stdout=quiet,
        stderr=quiet,
        start_new_session=True,
    )
