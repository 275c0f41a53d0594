"""What `--resume` needs, kept in DIR/.clvision/. docs/pipelines.md gives the format.

Each process appends to a journal of its own, so shards and a cluster's workers need no locks.
An entry is written just before its files are put in place, and counts only while they match it.
So whenever a run is killed, a finished file is never done twice, even `--in-place`.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from zlib_ng import zlib_ng

from clvision.core.errors import FileError
from clvision.io.atomic import is_among
from clvision.io.tables import Table
from clvision.io.writing import blaming
from clvision.run.job import Job, Outcome, Task
from clvision.run.steps import From, Link, Name, Outside, Reference, Step

VERSION = 1
FOLDER = ".clvision"
_MOST_JOURNALS = 16

Entry = Mapping[str, Any]
Mark = Sequence[int]
"""A file's size, CRC-32, and times of modification and change in nanoseconds (0 if not known)."""


def _checksum(file: IO[bytes]) -> int:
    file.seek(0)
    checksum = 0
    # Large blocks, as each one means waiting twice for the interpreter's lock.
    while block := file.read(1 << 23):
        checksum = zlib_ng.crc32(block, checksum)
    return checksum


def mark_of_new(file: IO[bytes]) -> Mark:
    """Of a file that is about to be put in place, which will alter its time of change."""
    status = os.fstat(file.fileno())
    return status.st_size, _checksum(file), status.st_mtime_ns, 0


def mark_of(path: str) -> Mark | None:
    """None for a pipe or a missing file, which nothing matches."""
    with contextlib.suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                status = os.fstat(file.fileno())
                return status.st_size, _checksum(file), status.st_mtime_ns, status.st_ctime_ns
    return None


def matches(path: str, mark: Mark | None) -> bool:
    """By its times if they are as they were, else by its content: a copied folder still counts."""
    try:
        status = os.stat(path)
    except OSError:
        return False
    if not mark or status.st_size != mark[0]:
        return False
    if status.st_mtime_ns == mark[2] and mark[3] in (0, status.st_ctime_ns):
        return True
    return (mark_of(path) or (0, None))[1] == mark[1]


def _plain(value: Any) -> Any:
    if hasattr(value, "tobytes"):
        return [value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).hexdigest()]
    return str(value)


def _described(link: Link) -> Any:
    def reference(item: Reference | None) -> str | None:
        # Files count by their content, which each entry records.
        return "(file)" if isinstance(item, Outside) else item

    if isinstance(link, Step):
        further = list(map(reference, link.further))
        return [link.op.name, link.op.given, further, link.roi, reference(link.canvas)]
    if isinstance(link, From):
        return ["from", reference(link.reference)]
    return ["as", link.name] if isinstance(link, Name) else ["save"]


def signature(job: Job) -> str:
    """Of everything but the input files that decides what is written."""
    reading, writing = job.reading, job.writing
    settings = {
        "no-orient": not reading.orient or None,
        "indexed": reading.indexed or None,
        "raw": reading.raw,
        "format": writing.format,
        "quality": writing.quality,
        "compression": writing.compression,
        "strip": writing.strip or None,
        "split": job.split or None,
    }
    given = {name: value for name, value in settings.items() if value is not None}
    text = json.dumps(
        [list(map(_described, job.chain.links)), given], sort_keys=True, default=_plain
    )
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def key(path: str, job: Job) -> str:
    """How entries name an output: from the output folder, so that the folder can be moved."""
    folder = os.path.dirname(job.locate(job.state_folder or ""))
    inside = os.path.join(folder, "")
    relative = (
        path.removeprefix(inside) if path.startswith(inside) else os.path.relpath(path, folder)
    )
    return relative.replace(os.sep, "/")


def _journals(folder: str) -> list[Path]:
    return sorted(Path(folder).glob("*.jsonl"))


def _entries(journal: Path) -> Iterator[Entry]:
    with contextlib.suppress(OSError), journal.open("rb") as lines:
        for line in lines:
            try:
                entry = json.loads(line)
            except ValueError:
                continue  # the end of a journal whose writer was killed
            if not isinstance(entry, dict):
                continue
            if isinstance(entry.get("version"), int) and entry["version"] > VERSION:
                raise FileError(
                    f"{journal}: it is from a later clvision; upgrade, or drop --resume"
                )
            if {"key", "job", "inputs", "outputs"} <= entry.keys():
                yield entry


def load(folder: str) -> dict[str, Entry]:
    """The latest entry for each output."""
    return {entry["key"]: entry for journal in _journals(folder) for entry in _entries(journal)}


class Journal:
    """Opened by its first entry, so that a run that writes nothing leaves nothing."""

    def __init__(self, job: Job) -> None:
        assert job.state_folder
        self.job, self.folder, self.signature = job, job.locate(job.state_folder), signature(job)
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def recall(self, task: Task, sources: Sequence[str]) -> Outcome | None:
        """The task's earlier outcome, if this job made its outputs from these `sources`."""
        if not (entry := task.previous):
            return None
        folder = os.path.dirname(self.folder)
        outputs = {os.path.join(folder, name): mark for name, mark in entry["outputs"].items()}
        if not (
            entry["job"] == self.signature
            and len(entry["inputs"]) == len(sources)
            and all(key(path, self.job) in entry["outputs"] for path in self.job.first_files(task))
            and all(matches(path, mark) for path, mark in outputs.items())
            and all(
                matches(path, mark) or is_among(path, outputs)
                for path, mark in zip(sources, entry["inputs"], strict=True)
            )
        ):
            return None
        tables = tuple(Table(*table) for table in entry.get("tables", ()))
        return Outcome(task.label, task.output, "skipped", None, tables, bool(entry.get("differs")))

    def record(
        self, outcome: Outcome, inputs: Sequence[Mark | None], outputs: Mapping[str, Mark | None]
    ) -> None:
        entry: dict[str, Any] = {
            "key": key(self.job.locate(outcome.output or ""), self.job),
            "job": self.signature,
            "inputs": inputs,
            "outputs": {key(path, self.job): mark for path, mark in outputs.items()},
        }
        if outcome.tables:
            entry |= {"tables": outcome.tables, "differs": outcome.differs}
        line = json.dumps(entry, separators=(",", ":")).encode() + b"\n"
        with self._lock, blaming(self.folder):
            if self._file is None:
                os.makedirs(self.folder, exist_ok=True)
                name = f"{time.time_ns():020d}-{os.urandom(4).hex()}.jsonl"
                self._file = open(os.path.join(self.folder, name), "ab")  # noqa: SIM115
                self._file.write(json.dumps({"version": VERSION}).encode() + b"\n")
            self._file.write(line)
            self._file.flush()

    def close(self) -> None:
        if self._file:
            with contextlib.suppress(OSError):
                self._file.close()


def compact(folder: str) -> None:
    """Merge the journals of many earlier runs. Those still being written are left as they are."""
    with contextlib.suppress(OSError, FileError):
        settled = time.time() - 24 * 3600
        journals = _journals(folder)
        old = [journal for journal in journals if journal.stat().st_mtime < settled]
        if len(old) > _MOST_JOURNALS and old == journals[: len(old)]:
            entries = {entry["key"]: entry for journal in old for entry in _entries(journal)}
            lines = (
                json.dumps(entry) + "\n" for entry in ({"version": VERSION}, *entries.values())
            )
            merged = old[-1].with_suffix(f".{os.getpid()}.merging")
            merged.write_text("".join(lines), encoding="ascii")
            merged.replace(old[-1])
            for journal in old[:-1]:
                journal.unlink()
