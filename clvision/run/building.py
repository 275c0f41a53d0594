"""Compiles the programs of a chain's first run side by side, in several processes.

Threads would not do: PoCL compiles one program at a time.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from clvision.core.errors import Error
from clvision.core.frame import Frame
from clvision.core.launch import Source
from clvision.core.lazy import np
from clvision.core.table import Findings, as_table
from clvision.core.target import Target
from clvision.device import cache
from clvision.device.context import BuildListener, Context, Defines
from clvision.device.queue import Queue
from clvision.plan.dry_run import DryRun
from clvision.plan.planner import Plan
from clvision.run.executor import execute
from clvision.run.observer import Observer

if TYPE_CHECKING:
    from subprocess import Popen

Program = tuple[str | Source, Defines]
# A process takes about as long to start its compiler as to compile two programs.
_PROGRAMS_A_PROCESS = 2


def programs_of(plan: Plan, target: Target) -> list[Program]:
    """Those that it would use on blank images, in order."""
    run = DryRun(target)
    blanks = (np.broadcast_to(np.uint8(0), (s.height, s.width, 1)) for s in plan.sources.specs)
    sources: list[Frame | Findings] = list(map(Frame.of, blanks, plan.sources.specs))
    for _, source in plan.graph.tables:
        sources[source] = Findings(as_table([]))
    with contextlib.suppress(Error), np.errstate(all="ignore"):  # a step may refuse a blank
        for _, value in execute(plan, run, Observer(), sources):
            if isinstance(value, Frame):
                value.rows(0, 1)
    return list(run.programs)


class Builder:
    """Shares the compiling with up to `helpers` new processes, and with any that do the same."""

    def __init__(self, helpers: int) -> None:
        self._helpers = helpers
        self._seen: set[object] = set()
        self._started: list[Popen[bytes]] = []

    def build(self, context: Context, plan: Plan, listener: BuildListener) -> None:
        """Returns when every program is built, or being built."""
        if plan.stages in self._seen:
            return
        self._seen.add(plan.stages)
        missing = [
            each
            for each in programs_of(plan, context.target)
            if not cache.has(context.cache_key(*each))
        ]
        if len(missing) < 2:
            return
        for _ in range(min(self._helpers, (len(missing) - 1) // _PROGRAMS_A_PROCESS)):
            self._start_helper(context, missing)
        _build(context, missing, listener)

    def _start_helper(self, context: Context, programs: Sequence[Program]) -> None:
        import subprocess

        from clvision.run.children import python_running

        quiet = subprocess.DEVNULL
        with contextlib.suppress(OSError):
            helper = subprocess.Popen(
                python_running(__name__, "help_build"),
                stdin=subprocess.PIPE,
                stdout=quiet,
                stderr=quiet,
            )
            self._started.append(helper)
            assert helper.stdin
            pickle.dump((context.info.number, programs), helper.stdin)
            helper.stdin.flush()

    def close(self) -> None:
        for helper in self._started:
            helper.communicate()
        self._started.clear()


def _build(context: Context, programs: Sequence[Program], listener: BuildListener) -> None:
    for program in programs:
        with contextlib.suppress(Error):  # it is raised again when the program is needed
            context.build_ahead(*program, listener)


def help_build() -> None:
    """A helper's whole life. It ends early if its standard input does."""
    from clvision.device.choice import choose
    from clvision.run.children import end_with

    device, programs = pickle.load(sys.stdin.buffer)
    end_with(sys.stdin.fileno())
    context = choose(str(device))
    _build(context, programs, Queue(context))
    os._exit(0)
