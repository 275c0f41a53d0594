"""What someone who waits at a terminal sees, and a log does not."""

import os
import pty
import re
import sys

import numpy as np
import pytest

from clvision.cli import console
from clvision.cli.worker_hint import count_cold_command
from clvision.device import cache
from tests.support.command import save


@pytest.fixture
def terminal(cli, monkeypatch):
    """Gives what a function writes to standard error, if that is a terminal."""
    monkeypatch.setenv("TERM", "xterm")

    def shown(action):
        ours, theirs = pty.openpty()
        with open(theirs, "w") as stream, monkeypatch.context() as patch:
            patch.setattr(sys, "stderr", stream)
            action()
            print("end", file=stream, flush=True)
            text = b""
            while not text.endswith(b"end\r\n"):
                text += os.read(ours, 1 << 16)
        os.close(ours)
        return re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", text.decode()).removesuffix("end\r\n")

    return shown


def test_a_long_image_has_a_bar_of_rows(cli, terminal, monkeypatch):
    monkeypatch.setattr(console, "_QUICK_SECONDS", 0)
    save("in.tif", np.zeros((300, 200), "uint8"))
    line = "invert --max-memory 32K in.tif out.tif"
    assert re.search(r"300/300 .*rows/s", terminal(lambda: cli(line)))
    assert terminal(lambda: cli(f"{line} --quiet")) == ""
    assert cli(line).err == ""


def test_a_long_build_is_told_once(terminal, capfdbinary):
    def two_long_builds(**options):
        observer = console.Console(**options)
        observer.compiling()
        observer.compiling()

    assert terminal(two_long_builds).count("compiling kernels") == 1
    assert terminal(lambda: two_long_builds(quiet=True)) == ""
    two_long_builds()
    assert capfdbinary.readouterr().err == b""


def test_many_short_commands_in_a_row_are_told_of_the_worker_once(terminal, here, monkeypatch):
    monkeypatch.delenv("CLVISION_WORKER")
    monkeypatch.setattr(cache, "folder", lambda: here)

    def told(commands):
        shown = [terminal(lambda: count_cold_command(console.Console())) for _ in range(commands)]
        return [number for number, text in enumerate(shown, 1) if "worker start" in text]

    assert told(7) == []
    os.utime("cold-commands", (0, 0))  # a pause
    assert told(20) == [8]
