"""A command's work as data: one job, and a task for each input. Both can be sent to a cluster."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from clvision.core import paths
from clvision.core.chain import Chain, Outside
from clvision.core.errors import Error
from clvision.io import formats
from clvision.io.options import STANDARD_STREAM, ReadOptions, WriteOptions
from clvision.io.storage.location import located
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
        return paths.join(self.base, path) if self.base and path != STANDARD_STREAM else path

    def with_threads(self, count: int) -> Job:
        """For each file's decoding and encoding."""
        return self._replace(
            reading=self.reading._replace(threads=count),
            writing=self.writing._replace(threads=count),
        )

    def operand_paths(self) -> list[str]:
        """The files and folders that the steps name, each once."""
        return list(dict.fromkeys(self.locate(file.source) for file in self.chain.outside()))

    def compared_paths(self) -> list[str]:
        """The files and folders that `compare` holds the inputs to."""
        operands = self.chain.compared
        return [self.locate(file.source) for file in operands if isinstance(file, Outside)]

    def uses_object_storage(self, tasks: Sequence[Task]) -> bool:
        shared = (self.state_folder or "", *self.chain.saves(), *self.operand_paths())
        return any(map(paths.is_url, shared)) or any(paths.is_url(task.label) for task in tasks)

    def first_files(self, task: Task) -> list[str]:
        """Where each of the task's outputs begins, but for those that are named by their size."""
        if task.files:
            return list(map(self.locate, task.known_names() or ()))
        return [self.locate(split_name(p, 0) if self.split else p) for p in task.targets()]

    def is_left_alone(self, task: Task) -> bool:
        """By `--no-clobber`. Of several formats or sizes, those that are missing are made."""
        there = list(map(is_there, self.first_files(task)))
        return sum(there) == len(task.targets()) if task.files else any(there)


class FileName(NamedTuple):
    """A file that is named by `--name`, or that is one of several formats."""

    path: str
    """With {width}, {height} or {frame} where a number is not known yet."""
    pattern: str | None = None
    """If there are any such: the path as `str.format` takes it."""
    has_size: bool = False
    has_frame: bool = False

    def name(self, width: int = 0, height: int = 0, frame: int = 0) -> str:
        return (
            self.pattern.format(width=width, height=height, frame=frame)
            if self.pattern
            else self.path
        )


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
    files: Mapping[str, tuple[FileName, ...]] | None = None
    """With `--name` or several formats: what `output` and each of `saves` stands for."""

    def failed(self, message: str) -> Outcome:
        return Outcome(self.label, self.output, "failed", message)

    def targets(self) -> list[str]:
        if self.files:
            return [target.path for targets in self.files.values() for target in targets]
        return [self.output, *self.saves.values()] if self.output else [*self.saves.values()]

    def shown(self, path: str) -> str:
        """The files that `output`, or one of `saves`, stands for."""
        return ", ".join(target.path for target in self.files[path]) if self.files else path

    def known_names(self) -> tuple[str, ...] | None:
        """Of its `files`, the first frame's, unless they wait for its size."""
        if not self.files:
            return None
        return tuple(t.name() for targets in self.files.values() for t in targets if not t.has_size)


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
    files: tuple[str, ...] | None = None
    """For a task with `files`: their final names, the result's first."""


def is_there(path: str) -> bool:
    """Whether there is a file, or a whole image that is a folder."""
    location, format = located(path), formats.claiming(path)
    return (
        any(location.child(m).is_file() for m in format.markers) if format else location.is_file()
    )


def split_name(path: str, number: int) -> str:
    stem, extension = os.path.splitext(path)
    return f"{stem}-{number:04d}{extension}"


def unsplit_name(path: str) -> str | None:
    """The output of which `--split` could write a frame to the file at `path`, if there is one."""
    real = os.path.realpath(path) if os.path.islink(path) else path
    unnumbered, count = re.subn(r"-[0-9]{4,}(\.[^.]*)$", r"\1", real)
    return unnumbered if count else None
