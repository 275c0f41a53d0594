"""Names a batch's outputs. Clashes are found before anything is written."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from clvision.core.errors import Error, UsageError
from clvision.core.image import Kind
from clvision.io import formats, open_image
from clvision.io.storage.identity import Identities
from clvision.run import state
from clvision.run.fingerprint import matches
from clvision.run.job import Job, Task
from clvision.run.listing import Found, walk


class Naming(NamedTuple):
    folder: str | None
    suffix: str = ""
    in_place: bool = False


def tasks_for(found: Sequence[Found], job: Job, naming: Naming) -> list[Task]:
    kind, saved_kinds = job.chain.kinds()

    def output(item: Found, folder: str, kind: Kind) -> str:
        stem, extension = os.path.splitext(item.relative)
        if not (formats.is_image_name(item.relative) or job.reading.raw):
            stem = item.relative
        return os.path.join(
            folder, stem + naming.suffix + _extension(item.path, extension, kind, job)
        )

    def task(item: Found) -> Task:
        if item.problem:
            return Task(item.path, (item.path,), item.relative, None, {}, problem=item.problem)
        result = None if naming.folder is None else output(item, naming.folder, kind)
        saves = {folder: output(item, folder, saved) for folder, saved in saved_kinds.items()}
        return Task(item.path, (item.path,), item.relative, result, saves)

    clashes = _Clashes(job)
    return clashes.checked(clashes.without_earlier_outputs(list(map(task, found))), naming.in_place)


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


class _Clashes:
    def __init__(self, job: Job) -> None:
        self.job, self.identities = job, Identities()

    def _as_target(self, path: str) -> str | None:
        """The identity of the output that would be written to `path`, if any could be."""
        if not self.job.split:
            return self.identities.of(path)
        # With --split, a name stands for all its numbered files.
        real = os.path.realpath(path) if os.path.islink(path) else path
        unnumbered, count = re.subn(r"-[0-9]{4,}(\.[^.]*)$", r"\1", real)
        return self.identities.of(unnumbered) if count else None

    def without_earlier_outputs(self, tasks: list[Task]) -> list[Task]:
        """Less what an earlier run wrote beside the inputs, of the very input that would now."""
        job, identity = self.job, self.identities.of
        makers = {
            identity(target): task.label
            for task in tasks
            for target in task.targets()
            if identity(target) != self._as_target(task.label)
        }
        targeted = ((task.label, self._as_target(task.label)) for task in tasks)
        suspects = {identity(path): makers[target] for path, target in targeted if target in makers}
        if not suspects or not job.state_folder:
            return tasks
        folder, earlier = os.path.dirname(job.state_folder), set()
        for entry in state.entries(job):
            for name, known in entry["outputs"].items():
                path = os.path.join(folder, name)
                if (maker := suspects.get(identity(path))) and matches(path, known):
                    is_named = entry.get("input") == state.key(maker, job)
                    if is_named or matches(maker, entry["inputs"][0]):
                        earlier.add(identity(path))
        return [task for task in tasks if identity(task.label) not in earlier]

    def checked(self, tasks: Sequence[Task], in_place: bool) -> list[Task]:
        """The tasks, each knowing whether it replaces its input."""
        inputs = {self._as_target(task.label): task.label for task in tasks}
        read = self.job.operand_paths()
        read += [item.path for path in read if os.path.isdir(path) for item in walk(path)]
        protected = {self._as_target(path): path for path in read}
        owners: dict[str, str] = {}
        checked = []
        for task in tasks:
            for target in task.targets():
                key = self.identities.of(target)
                if key in owners:
                    raise UsageError(
                        f"{owners[key]} and {task.label} would both be written to {target}; "
                        "rename one, or run them apart with different --suffix"
                    )
                owners[key] = task.label
                if key in protected:
                    raise UsageError(
                        f"{target} would replace {protected[key]}, which the steps read"
                    )
                if key not in inputs:
                    continue
                if not in_place:
                    raise UsageError(
                        f"{target} would replace an input; add --in-place or --suffix, or change -o"
                    )
                if self.identities.of(inputs[key]) != self.identities.of(task.label):
                    raise UsageError(
                        f"the output of {task.label} would replace another input, {inputs[key]}"
                    )
                task = task._replace(replaces_input=target)
            checked.append(task)
        return checked
