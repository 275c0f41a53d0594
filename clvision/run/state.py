"""The journal behind `--resume`, in DIR/.clvision/. docs/pipelines.md gives the format.

Each process appends to a journal of its own, so shards and a cluster's workers need no locks.
An entry is written just before its files are put in place, and counts only while they match it.
"""

from __future__ import annotations

import contextlib
import io
import json
import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from clvision.core.errors import FileError
from clvision.core.paths import is_url, join, split_path
from clvision.io.storage.location import located
from clvision.io.tables import Table
from clvision.io.writing import blaming
from clvision.run import signature
from clvision.run.fingerprint import Fingerprint, matches
from clvision.run.job import Job, Outcome, Task

VERSION = 2
FOLDER = ".clvision"
_MAX_JOURNALS = 16
_MAX_LINES_AN_OBJECT = 100
_HEADING = json.dumps({"version": VERSION}).encode() + b"\n"
_compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

Entry = Mapping[str, Any]


def key(path: str, job: Job) -> str:
    """How entries name a file: from the output folder, so that the folder can be moved."""
    place, name = split_path(path)
    return _folder_key(place, job.locate(job.state_folder or ""), job.run or os.getcwd()) + name


@lru_cache(maxsize=256)
def _folder_key(place: str, state_folder: str, run: str) -> str:
    """It depends on the working folder too, which stays the same during a `run`."""
    folder, path = os.path.dirname(state_folder), os.path.join(place, "?")
    inside = os.path.join(folder, "")
    if path.startswith(inside):
        relative = path.removeprefix(inside)
    elif is_url(path) or is_url(folder):
        relative = join(os.getcwd(), path)
    else:
        relative = os.path.relpath(path, folder)
    return relative.replace(os.sep, "/").removesuffix("?")


def _journals(folder: str) -> list[Path]:
    return sorted(Path(folder).glob("*.jsonl"))


def _entries(journals: Sequence[Path | str]) -> Iterator[Entry]:
    """A string is a URL."""
    for journal in journals:
        fetched = io.BytesIO(located(journal).read()) if isinstance(journal, str) else None
        with contextlib.suppress(OSError), fetched or open(journal, "rb") as lines:
            for line in lines:
                try:
                    entry = json.loads(line)
                except (ValueError, RecursionError):
                    continue  # the end of a journal whose writer was killed
                if not isinstance(entry, dict):
                    continue
                if isinstance(entry.get("version"), int) and entry["version"] > VERSION:
                    raise FileError(
                        f"{journal}: it is from a later clvision; upgrade, or drop --resume"
                    )
                if _is_sound(entry):
                    yield entry


def _is_sound(entry: Entry) -> bool:
    """A damaged entry counts as none, so that its task is done again."""
    try:
        files = {**entry["outputs"], **entry.get("others", {})}
        texts = entry["key"], entry["job"], *entry.get("files", ())
        for _, columns, rows in entry.get("tables", ()):
            are_named = columns and all(isinstance(name, str) and name for name in columns)
            if not are_named or any(len(row) != len(set(columns)) for row in (columns, *rows)):
                return False
        return (
            all(isinstance(text, str) for text in texts)
            and len(entry["inputs"]) > 0
            and all(map(_is_fingerprint, (*entry["inputs"], *files.values())))
        )
    except (KeyError, TypeError, ValueError):
        return False


def _is_fingerprint(known: object) -> bool:
    return known is None or (isinstance(known, list) and len(known) == len(Fingerprint._fields))


def entries(job: Job) -> Iterator[Entry]:
    """Of every job that has written into this one's folder, oldest first."""
    folder = job.state_folder
    if folder and is_url(folder):
        names = (entry.name for entry in located(folder).files() if entry.name.endswith(".jsonl"))
        return _entries([join(folder, name) for name in sorted(names)])
    return _entries(_journals(folder) if folder else ())


def with_history(tasks: Sequence[Task], job: Job) -> list[Task]:
    """Each task with this job's latest entry for its output."""
    current, earlier = signature.signature(job), set(signature.version_1_signatures(job))
    latest = {e["key"]: e for e in entries(job) if e["job"] == current or e["job"] in earlier}
    is_certain = signature.version_1_tells_apart(job)

    def previous(task: Task) -> Entry | None:
        entry = latest.get(key(task.output or os.curdir, job))
        # When in doubt an output is made again, unless its input is gone.
        trusted = entry and (entry["job"] == current or is_certain or task.replaces_input)
        return entry if trusted else None

    return [task._replace(previous=previous(task)) for task in tasks]


def made_since(start: int, tasks: Sequence[Task], job: Job) -> dict[str, Outcome]:
    """By label: the tasks that are done, by journals begun after `start`, in nanoseconds."""
    journals = _journals(job.locate(job.state_folder)) if job.state_folder else []
    recent, current = [j for j in journals if j.name >= f"{start:020d}"], signature.signature(job)
    latest = {entry["key"]: entry for entry in _entries(recent) if entry["job"] == current}
    folder, made = os.path.dirname(job.locate(job.state_folder or "")), {}
    for task in tasks:
        entry = latest.get(key(job.locate(task.output or os.curdir), job))
        if entry and _all_match(entry["outputs"], folder):
            made[task.label] = recalled(task, entry, job)._replace(status="ok")
    return made


def _all_match(files: Mapping[str, Sequence[int] | None], folder: str) -> bool:
    return all(matches(join(folder, name), known) for name, known in files.items())


def findings(outcome: Outcome) -> dict[str, Any]:
    """The part of an entry that keeps the rows."""
    tables = [table.plain() for table in outcome.tables]
    return {"tables": tables, "differs": outcome.differs} if tables else {}


def recalled(task: Task, entry: Entry, job: Job) -> Outcome:
    tables = tuple(Table.of(*table) for table in entry.get("tables", ()))
    files, folder = task.known_names(), os.path.dirname(job.state_folder or "")
    if task.files and "files" in entry:
        named = (join(folder, name) for name in entry["files"])
        files = tuple(os.path.normpath(p) if os.pardir in p and not is_url(p) else p for p in named)
    differs = bool(entry.get("differs"))
    return Outcome(task.label, task.output, "skipped", tables=tables, differs=differs, files=files)


def _patterns(task: Task, job: Job) -> list[str]:
    """What its `files` are to be called, whatever their sizes and however many frames."""
    named = (target for targets in (task.files or {}).values() for target in targets)
    return [key(job.locate(target.name(1, 2, 3)), job) for target in named]


def is_up_to_date(task: Task, job: Job, sources: Sequence[str]) -> bool:
    """Whether the task's earlier entry still holds, with these files as its inputs."""
    if not (entry := task.previous) or len(entry["inputs"]) != len(sources):
        return False
    folder = os.path.dirname(job.locate(job.state_folder or ""))
    if task.files:
        has_same_names = entry.get("patterns") == _patterns(task, job)
    else:
        # Outputs stand in the order of the steps that wrote them, which tells the saves apart.
        firsts = [key(path, job) for path in job.first_files(task)]
        firsts = [*firsts[1:], firsts[0]]
        has_same_names = [name for name in entry["outputs"] if name in firsts] == firsts
    return (
        has_same_names
        and _all_match(entry["outputs"], folder)
        and all(map(matches, sources, entry["inputs"]))
        and _all_match(entry.get("others", {}), folder)
    )


class Journal:
    """Opened by its first entry, so that a run that writes nothing leaves nothing."""

    def __init__(self, job: Job) -> None:
        assert job.state_folder
        self.job, self.folder = job, job.locate(job.state_folder)
        self.signature = signature.signature(job)
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()
        self._own = threading.local()

    def record(
        self,
        task: Task,
        outcome: Outcome,
        inputs: Sequence[Fingerprint | None],
        others: Mapping[str, Fingerprint | None],
        outputs: Mapping[str, Fingerprint | None],
    ) -> None:
        """`others` are the files that were read with the inputs."""
        job = self.job
        entry = {
            "key": key(job.locate(outcome.output or ""), job),
            "job": self.signature,
            "input": key(job.locate(outcome.label), job),
            "inputs": inputs,
            "outputs": {key(path, job): known for path, known in outputs.items()},
        }
        if others:
            entry["others"] = {key(path, job): known for path, known in others.items()}
        if outcome.files:
            entry["patterns"] = _patterns(task, job)
            entry["files"] = [key(job.locate(path), job) for path in outcome.files]
        line = _compact_json(entry | findings(outcome)).encode() + b"\n"
        with blaming(self.folder):
            (self._upload if is_url(self.folder) else self._append)(line)

    def _new_path(self) -> str:
        return join(self.folder, f"{time.time_ns():020d}-{os.urandom(4).hex()}.jsonl")

    def _append(self, line: bytes) -> None:
        with self._lock:
            if self._file is None:
                os.makedirs(self.folder, exist_ok=True)
                self._file = open(self._new_path(), "ab")  # noqa: SIM115
                self._file.write(_HEADING)
            self._file.write(line)
            self._file.flush()

    def _upload(self, line: bytes) -> None:
        """An object cannot grow, so each thread writes a short journal again for each entry."""
        own = self._own
        if not hasattr(own, "lines") or len(own.lines) > _MAX_LINES_AN_OBJECT:
            own.path, own.lines = self._new_path(), [_HEADING]
        own.lines.append(line)
        located(own.path).write(b"".join(own.lines))

    def close(self) -> None:
        if self._file:
            with contextlib.suppress(OSError):
                self._file.close()


def compact(folder: str) -> None:
    """Merge the journals of many earlier runs. Those still being written are left as they are."""
    if is_url(folder):
        return
    with contextlib.suppress(OSError, FileError):
        settled = time.time() - 24 * 3600
        journals = _journals(folder)
        old = [journal for journal in journals if journal.stat().st_mtime < settled]
        if len(old) > _MAX_JOURNALS and old == journals[: len(old)]:
            latest = {(entry["key"], entry["job"]): entry for entry in _entries(old)}
            lines = (json.dumps(entry) + "\n" for entry in ({"version": VERSION}, *latest.values()))
            merged = old[-1].with_suffix(f".{os.getpid()}.merging")
            merged.write_text("".join(lines), encoding="ascii")
            merged.replace(old[-1])
            for journal in old[:-1]:
                journal.unlink()
