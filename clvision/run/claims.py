"""Makes `--in-place` apply a job to a file at most once, whatever is killed, overlaps or resumes.

Before a result replaces its input, a claim is on the disk beside it: a file whose name stands for
the job, the file's name and the result's content. Whoever has opened an input then looks for a
claim on its content. So anyone who can see a result can see its claim. Two runs that both opened
the original both write the same result, which does no harm.

Nothing is locked, so nothing goes stale, and a shared file system need only keep to close-to-open
consistency. A claim lists the runs that made it or came upon it. Once one of those has finished,
the same line without `--resume` is a request to apply the steps again.
"""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterable, Sequence
from typing import IO, Any

from clvision.core.errors import FileError
from clvision.io.storage.atomic import AtomicFile
from clvision.io.writing import blaming
from clvision.run import fingerprint, signature, state
from clvision.run.fingerprint import Fingerprint
from clvision.run.job import Job, Outcome, Task
from clvision.run.observer import Observer

_CLAIMS, _FINISHED = "claims", "finished"


def _state_folder(path: str) -> str:
    """Beside the file itself, so that it is the same whatever folder a run is given."""
    return os.path.join(os.path.dirname(os.path.realpath(path)), state.FOLDER)


def _folders(tasks: Iterable[Task]) -> dict[str, str]:
    return {t.replaces_input: _state_folder(t.replaces_input) for t in tasks if t.replaces_input}


def with_finished_runs(tasks: Sequence[Task]) -> list[Task]:
    folders = _folders(tasks)
    finished = dict.fromkeys(folders.values(), frozenset[str]())
    for folder in finished:
        with contextlib.suppress(OSError):
            finished[folder] = frozenset(os.listdir(os.path.join(folder, _FINISHED)))
    return [
        t._replace(finished_runs=finished[folders[t.replaces_input]]) if t.replaces_input else t
        for t in tasks
    ]


def mark_finished(run: str, tasks: Iterable[Task]) -> None:
    for folder in set(_folders(tasks).values()):
        with blaming(folder):
            os.makedirs(os.path.join(folder, _FINISHED), exist_ok=True)
            open(os.path.join(folder, _FINISHED, run), "wb").close()


class Original:
    """An input that is to be replaced, held open so that it stays the file that was looked at."""

    def __init__(
        self,
        file: IO[bytes],
        job: Job,
        task: Task,
        steps: str,
        operands: Sequence[Fingerprint | None],
    ) -> None:
        """`steps` is the job's signature without its saves, which do not change the result."""
        assert task.replaces_input
        self._file, self._job, self._task = file, job, task
        self.path = job.locate(task.replaces_input)
        self._folder = os.path.join(_state_folder(self.path), _CLAIMS)
        self._operands = [known and known.content for known in operands]
        # A disk may ignore case, and then a later run may spell the name another way.
        self._subject = (
            steps,
            self._operands,
            os.path.basename(os.path.realpath(self.path)).casefold(),
        )
        previous = task.previous["outputs"] if task.previous else {}
        self._recorded = previous.get(state.key(self.path, job))
        self.fingerprint = fingerprint.of_file(file, self._recorded)

    def earlier_outcome(self, observer: Observer) -> Outcome | None:
        """What became of the file, if this job has made it and must not be applied to it."""
        job, task = self._job, self._task
        if (claim := self._read_claim()) is None:
            return self._from_journal()
        outcome = state.recalled(task, claim, job)
        if job.run in claim["runs"]:  # a worker of this run was lost after it had done the file
            return outcome._replace(status="ok", claimed=True)
        if task.finished_runs.isdisjoint(claim["runs"]):
            self._write_claim(self.fingerprint, claim | {"runs": [*claim["runs"], job.run]})
            if not job.resume:
                observer.notice(
                    "files are skipped that another run of these steps, interrupted or still "
                    "going, has already replaced"
                )
            return outcome._replace(claimed=True)
        if job.resume:
            return outcome
        observer.notice(
            "these steps are applied again to files that they have replaced before; "
            "--resume would skip those"
        )
        return None

    def is_in_place(self) -> bool:
        """Whether the path still leads to the file that was opened, as it was then."""
        with open(self.path, "rb") as now:
            then, status = os.fstat(self._file.fileno()), os.fstat(now.fileno())
        return os.path.samestat(then, status) and status.st_mtime_ns == self.fingerprint.modified

    def claim(self, result: Fingerprint, outcome: Outcome) -> None:
        self._write_claim(result, {"runs": [self._job.run]} | state.findings(outcome))

    def _from_journal(self) -> Outcome | None:
        """Version 1 kept only a journal."""
        entry = self._task.previous
        if not (entry and self._recorded and self.fingerprint.content == tuple(self._recorded[:2])):
            return None
        operands = [known and tuple(known[:2]) for known in entry["inputs"][1:]]
        return state.recalled(self._task, entry, self._job) if operands == self._operands else None

    def _claim_path(self, content: Fingerprint) -> str:
        return os.path.join(self._folder, signature.digest(*self._subject, content.content))

    def _read_claim(self) -> dict[str, Any] | None:
        path = self._claim_path(self.fingerprint)
        try:
            # Making a folder and opening one both get past what an NFS client has cached.
            os.makedirs(self._folder, exist_ok=True)
            os.scandir(self._folder).close()
            with open(path, "rb") as file:
                claim: dict[str, Any] = json.load(file)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise FileError(f"{error.filename}: {str(error.strerror).lower()}") from None
        except ValueError:
            return {"runs": []}  # that it is there is what matters
        return claim

    def _write_claim(self, content: Fingerprint, claim: dict[str, Any]) -> None:
        with blaming(self._folder):
            file = AtomicFile(self._claim_path(content), durable=True)
            file.file.write(json.dumps(claim).encode())
            file.commit()
