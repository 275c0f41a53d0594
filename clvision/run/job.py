"""A command's work as data: one job, and a task for each input. Both can be sent to a cluster."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from clvision.core.chain import Chain, Outside
from clvision.core.errors import Error
from clvision.io.options import STANDARD_STREAM, ReadOptions, WriteOptions
from clvision.io.tables import Table


class Job(NamedTuple):
    chain: Chain
    reading: ReadOptions
    writing: WriteOptions
    device: str | None = None
    budget: int | None = None
    split: bool = False
    no_clobber: bool = False
    state_folder: str | None = None
    """Where a batch records what `--resume` needs."""
    base: str = ""
    """The folder that paths start from, if not this process's own."""
    resume: bool = False
    run: str = ""
    """A batch's own name, by which its claims on files are known."""

    def locate(self, path: str) -> str:
        return path if path == STANDARD_STREAM else os.path.join(self.base, path)

    def operand_paths(self) -> list[str]:
        """The files and folders that the steps name, each once."""
        return list(dict.fromkeys(self.locate(file.source) for file in self.chain.outside()))

    def compared_paths(self) -> list[str]:
        """The files and folders that `compare` holds the inputs to."""
        operands = self.chain.last.operands if self.chain.gives_verdict else ()
        return [self.locate(file.source) for file in operands if isinstance(file, Outside)]

    def first_files(self, task: Task) -> list[str]:
        """Where each of the task's outputs begins."""
        return [self.locate(split_name(p, 0) if self.split else p) for p in task.targets()]


class Task(NamedTuple):
    label: str
    """The input as typed, or as found under a typed folder."""
    inputs: tuple[str, ...]
    """More than one with `--sequence`."""
    relative: str
    """Its path under its folder, by which it is mirrored and paired."""
    output: str | None
    saves: Mapping[str, str]
    """The file for each `save`."""
    previous: Mapping[str, Any] | None = None
    """What the state says of an earlier run, with `--resume`."""
    replaces_input: str | None = None
    """The output that takes the input's place, with `--in-place`."""
    finished_runs: frozenset[str] = frozenset()
    """Those that had ended, in that output's folder, when this one began."""
    problem: Error | None = None
    """Why it cannot be done, if the listing already knows."""

    def targets(self) -> list[str]:
        return [path for path in (self.output, *self.saves.values()) if path]


class Outcome(NamedTuple):
    label: str
    output: str | None
    status: str
    """ok, skipped or failed."""
    error: str | None = None
    tables: tuple[Table, ...] = ()
    differs: bool = False
    notices: tuple[str, ...] = ()
    """From another machine; those from this one are told at once."""
    claimed: bool = False
    """Whether this run now has a claim on the file."""


def split_name(path: str, number: int) -> str:
    stem, extension = os.path.splitext(path)
    return f"{stem}-{number:04d}{extension}"
