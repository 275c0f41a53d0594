"""Finds a batch's files and names their outputs. Clashes are found before anything is written."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clvision.core.errors import Error, FileError, UsageError
from clvision.core.image import Kind
from clvision.io import formats, open_image
from clvision.io.options import STANDARD_STREAM
from clvision.run.job import Job, Task


class Found(NamedTuple):
    path: str
    relative: str


class Naming(NamedTuple):
    folder: str | None
    suffix: str = ""
    in_place: bool = False


def natural(text: str) -> tuple[list[str | int], str]:
    """A key by which frame2 comes before frame10."""
    parts = re.split(r"([0-9]+)", text.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], text


def walk(folder: str, avoid: Sequence[str] = (), any_name: bool = False) -> Iterator[Found]:
    """The images under `folder`, in natural order, leaving out the folders in `avoid`."""
    avoided = {os.path.realpath(path) for path in avoid}

    def visit(relative: str, above: frozenset[str]) -> Iterator[Found]:
        place = os.path.join(folder, relative) if relative else folder
        real = os.path.realpath(place)
        if real in above or (relative and real in avoided):
            return  # a link that leads back up, or where the outputs go
        try:
            with os.scandir(place) as listing:
                entries = [(e.name, e.is_dir()) for e in listing if not e.name.startswith(".")]
        except OSError as error:
            raise FileError(f"{place}: cannot be listed: {error.strerror}") from None
        for name, is_folder in sorted(entries, key=lambda entry: natural(entry[0])):
            inner = os.path.join(relative, name)
            if is_folder:
                yield from visit(inner, above | {real})
            elif any_name or formats.is_image_name(name):
                yield Found(os.path.join(folder, inner), inner)

    return visit("", frozenset())


def find_inputs(paths: Sequence[str], job: Job, folder: str | None) -> list[Found]:
    avoid = [path for path in (folder, *job.chain.saves()) if path]
    found: list[Found] = []
    for path in paths:
        if os.path.isdir(path):
            found += walk(path, avoid, any_name=job.reading.raw is not None)
        else:
            found.append(Found(path, os.path.basename(path)))
    if not found:
        raise FileError(f"{', '.join(paths)}: there is no image in it")
    return found


def frames_of_sequence(
    paths: Sequence[str], job: Job, targets: Sequence[str], in_place: bool
) -> list[str]:
    """In natural order. A file named twice is two frames; a folder's old result is none."""
    real = _RealPaths()
    written = {real.of(path) for path in targets if path != STANDARD_STREAM}
    for path in paths:
        # A glob that is run again matches its own result, so neither reading is safe to assume.
        if real.of(path) in written and len(paths) > 1 and not in_place:
            raise UsageError(
                f"{path} is both a frame and an output; leave it out, or add --in-place"
            )
    found = [item.path for item in find_inputs(paths, job, None)]
    named = set(paths)
    frames = [path for path in found if path in named or real.of(path) not in written]
    return sorted(frames or found, key=natural)


def tasks_for(found: Sequence[Found], job: Job, naming: Naming) -> list[Task]:
    kind, saved_kinds = job.chain.kinds()

    def output(item: Found, folder: str, kind: Kind) -> str:
        stem, extension = os.path.splitext(item.relative)
        if not (formats.is_image_name(item.relative) or job.reading.raw):
            stem = item.relative
        return os.path.join(
            folder, stem + naming.suffix + _extension(item.path, extension, kind, job)
        )

    tasks = [
        Task(
            item.path,
            (item.path,),
            item.relative,
            None if naming.folder is None else output(item, naming.folder, kind),
            {folder: output(item, folder, saved) for folder, saved in saved_kinds.items()},
        )
        for item in found
    ]
    _check_clashes(tasks, job, naming.in_place)
    return tasks


def _extension(path: str, extension: str, kind: Kind, job: Job) -> str:
    if job.writing.format:
        return "." + job.writing.format.partition(":")[0].removeprefix(".")
    if job.reading.raw:
        return ".tif"
    format, exact = formats.BY_EXTENSION.get(extension[1:].lower()), kind is not Kind.PICTURE
    lossy = bool(format and format.lossy)
    if format is None or (exact and format is formats.WEBP):
        try:
            if not os.path.isfile(path):
                return extension if format else ".png"
            with open_image(path) as file:
                lossy = file.lossy
                extension = extension if format else "." + file.format.extensions[0]
        except Error:
            return extension if format else ".png"  # it will be named when its turn comes
    return ".png" if exact and lossy else extension


class _RealPaths(dict[str, str]):
    """`os.path.realpath`, which looks at each folder only once."""

    def __missing__(self, folder: str) -> str:
        self[folder] = os.path.realpath(folder)
        return self[folder]

    def of(self, path: str) -> str:
        folder, name = os.path.split(path)
        real = os.path.realpath(path) if os.path.islink(path) else os.path.join(self[folder], name)
        return os.path.normcase(real)


def _check_clashes(tasks: Sequence[Task], job: Job, in_place: bool) -> None:
    real = _RealPaths()

    def as_target(path: str) -> str:
        """With --split, a name stands for all its numbered files."""
        return re.sub(r"-[0-9]{4,}(\.[^.]*)$", r"\1", real.of(path)) if job.split else real.of(path)

    def could_be_written(path: str) -> bool:
        return not job.split or as_target(path) != real.of(path)

    inputs = {as_target(task.label): task.label for task in tasks if could_be_written(task.label)}
    further = [str(outside.source) for outside in job.chain.outside()]
    further += [item.path for path in further if os.path.isdir(path) for item in walk(path)]
    protected = {as_target(path): path for path in further if could_be_written(path)}
    owners: dict[str, str] = {}
    for task in tasks:
        for target in task.targets():
            key = real.of(target)
            if key in owners:
                raise UsageError(
                    f"{owners[key]} and {task.label} would both be written to {target}; "
                    "rename one, or run them apart with different --suffix"
                )
            owners[key] = task.label
            if key in protected:
                raise UsageError(f"{target} would replace {protected[key]}, which the steps read")
            if key in inputs and not in_place:
                raise UsageError(
                    f"{target} would replace an input; add --in-place or --suffix, or change -o"
                )
            if key in inputs and real.of(inputs[key]) != real.of(task.label):
                raise UsageError(
                    f"the output of {task.label} would replace another input, {inputs[key]}"
                )
