"""Finds, before anything is written, the outputs of a batch that would land on another file."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from clvision.core.errors import UsageError
from clvision.core.paths import is_url, join
from clvision.core.text import counted
from clvision.io import formats
from clvision.io.storage.identity import Identities
from clvision.io.storage.location import located
from clvision.run import state
from clvision.run.fingerprint import matches
from clvision.run.job import Job, Task, unsplit_name
from clvision.run.listing import walk
from clvision.run.template import NumberedNames, Template

_GIVING_WAY = {
    name.rpartition(".")[2] for name, format in formats.BY_EXTENSION.items() if format.gives_way
}


class Clashes:
    def __init__(self, job: Job, tasks: Sequence[Task], template: Template | None) -> None:
        self.job, self.identities, self.template = job, Identities(), template
        self._numbered: NumberedNames | None = None
        self._of_target = self.identities.of
        """The identity of one of a task's targets."""
        self._learn_numbered_names(tasks)

    def _learn_numbered_names(self, tasks: Sequence[Task]) -> None:
        if self.template and self.template.has_numbers:
            paths = (self.identities.of(path) for task in tasks for path in task.targets())
            self._numbered = numbered = NumberedNames(paths)
            self._of_target = lambda path: numbered.key(self.identities.of(path))

    def _as_target(self, path: str) -> str | None:
        """The identity of the output that would be written to `path`, if any could be."""
        if self._numbered or not self.job.split:
            return self._of_target(path)
        # With --split, a name stands for all its numbered files.
        unnumbered = unsplit_name(path)
        return self.identities.of(unnumbered) if unnumbered else None

    def settled(
        self,
        tasks: list[Task],
        renamed: Callable[[Task], Task],
        in_place: bool,
        notice: Callable[[str], None],
    ) -> list[Task]:
        """The tasks without an earlier run's outputs, and with some clashes resolved.

        Those are the clashes of a format that `gives_way`: its output is `renamed`.
        """
        yielding = {t.label for t in tasks if t.label.rpartition(".")[2].lower() in _GIVING_WAY}
        if not yielding:
            return self.without_earlier_outputs(tasks)
        changed: set[str] = set()

        def keys(task: Task, with_own_input: bool = False) -> set[str | None]:
            found: set[str | None] = set(map(self._of_target, task.targets()))
            return found if with_own_input else found - {self._as_target(task.label)}

        def apart(tasks: list[Task], taken: set[str | None], spare_own: bool) -> list[Task]:
            result = []
            for task in tasks:
                if task.label in yielding:
                    if task.label not in changed and taken & keys(task, spare_own):
                        task = renamed(task)
                        changed.add(task.label)
                    taken |= keys(task)
                result.append(task)
            self._learn_numbered_names(result)
            return self.without_earlier_outputs(result)

        # Where all give way, a line that would replace its inputs is the usual mistake.
        spare_own = not in_place and len(yielding) < len(tasks)
        outputs = {key for task in tasks if task.label not in yielding for key in keys(task)}
        tasks = apart(tasks, outputs, spare_own=False)
        # Inputs count only now that it is known which of them an earlier run wrote.
        read = [*(task.label for task in tasks), *self._operand_files()]
        tasks = apart(tasks, set(map(self._as_target, read)), spare_own)
        if examples := [task for task in tasks if task.label in changed]:
            notice(
                f"to avoid a clash, the extension of {counted(len(examples), 'input')} stays in "
                f"the output's name, as in {examples[0].targets()[0]}"
            )
        return tasks

    def _operand_files(self) -> list[str]:
        read = self.job.operand_paths()
        read += [
            item.path for path in read if formats.is_folder_of_images(path) for item in walk(path)
        ]
        return read + self.job.chain.option_files()

    def without_earlier_outputs(self, tasks: list[Task]) -> list[Task]:
        """Leaves out each input that an earlier run wrote, and that this one would write again."""
        job, identity = self.job, self.identities.of
        if not (job.state_folder and located(job.state_folder).is_folder()):
            return tasks
        targeted = [(task.label, self._as_target(task.label)) for task in tasks]
        makers = {
            key: label
            for task, (label, own) in zip(tasks, targeted, strict=True)
            for key in map(self._of_target, task.targets())
            if key != own
        }
        suspects = {identity(path): makers[target] for path, target in targeted if target in makers}
        if not suspects:
            return tasks
        folder, earlier = os.path.dirname(job.state_folder), set()
        for entry in state.entries(job):
            for name, known in entry["outputs"].items():
                path = join(folder, name)
                if (maker := suspects.get(identity(path))) and matches(path, known):
                    is_named = entry.get("input") == state.key(maker, job)
                    if is_named or matches(maker, entry["inputs"][0]):
                        earlier.add(identity(path))
        return [task for task in tasks if identity(task.label) not in earlier]

    def checked(self, tasks: Sequence[Task], in_place: bool) -> list[Task]:
        """The tasks, each knowing whether it replaces its input."""
        if not (self.job.state_folder or self.job.chain.saves()):
            return list(tasks)
        inputs = {self._as_target(task.label): task.label for task in tasks}
        protected = {self._as_target(path): path for path in self._operand_files()}
        owners: dict[str, str] = {}
        checked = []
        for task in tasks:
            for target in task.targets():
                key = self._of_target(target)
                if key in owners:
                    self._check_shared(target, owners[key], task.label)
                owners[key] = task.label
                if key in protected:
                    raise UsageError(
                        f"{target} would replace {protected[key]}, which the steps read"
                    )
                if key not in inputs:
                    continue
                if self._numbered:
                    raise UsageError(
                        f"{target} could replace the input {inputs[key]}; change --name or -o"
                    )
                if not in_place:
                    raise UsageError(
                        f"{target} would replace an input; add --in-place or --suffix, or change -o"
                    )
                if self.identities.of(inputs[key]) != self.identities.of(task.label):
                    raise UsageError(
                        f"the output of {task.label} would replace another input, {inputs[key]}"
                    )
                if is_url(target) or formats.claiming(target):
                    raise UsageError(
                        f"{target}: --in-place is for local files, not objects or folders; "
                        "add --suffix, or change -o"
                    )
                task = task._replace(replaces_input=target)
            checked.append(task)
        return checked

    def _check_shared(self, target: str, first: str, second: str) -> None:
        if first == second:
            if self.template and self.template.has_size:
                return  # the sizes will tell, and `Outputs` looks again then
            raise UsageError(
                f"two images of {first} would both be written to {target}; "
                "give each `save` its own folder, or put {width} in --name"
            )
        way_out = "run them apart with different --suffix"
        if self.template and "stem" not in self.template.fields:
            way_out = "put {stem} in --name"
        elif self.template:
            way_out = "tell them apart in --name"
        raise UsageError(
            f"{first} and {second} {'could' if self._numbered else 'would'} both be written to "
            f"{target}; rename one, or {way_out}"
        )
