"""The files that `--with`, `from` and `--on` name: loaded once, or paired from a folder."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from clvision.core.errors import DifferenceError, FileError
from clvision.core.frame import Frame, Picture
from clvision.io import ReadOptions, open_image
from clvision.io.formats import is_folder_of_images, is_image_name
from clvision.run import fingerprint, pairing
from clvision.run.fingerprint import Fingerprint
from clvision.run.job import Job, Task

if TYPE_CHECKING:
    from clvision.run.engine import BaseEngine
    from clvision.run.table_files import TableFile

# A larger file is read again for each input, a band or a frame at a time.
_MAX_KEPT = 256 << 20


class OperandFiles:
    """Shared by a job's threads."""

    def __init__(self, job: Job, reading: ReadOptions) -> None:
        self.job = job
        self.reading = reading._replace(
            raw=None, least_size=None, series=None, level=0, nodata=None
        )
        self.paths = job.operand_paths()
        self._lock = threading.RLock()
        self._is_folder = cache(is_folder_of_images)
        self._folders: dict[str, pairing.Partners] = {}
        self._frames: dict[str, list[Frame]] = {}
        self._uploads: dict[tuple[str, BaseEngine], list[Picture]] = {}
        self._fingerprints: dict[str, Fingerprint | None] = {}
        self._tables: dict[str, TableFile] = {}

    def for_task(self, task: Task) -> dict[str, str]:
        """The file that each path stands for."""
        return {
            path: self._partner(path, task) if self._is_folder(path) else path
            for path in self.paths
        }

    def _partner(self, folder: str, task: Task) -> str:
        with self._lock:
            if folder not in self._folders:
                self._folders[folder] = pairing.Partners(folder)
        partners = self._folders[folder].of(task.relative)
        if len(partners) == 1:
            return partners[0]
        if partners:
            raise FileError(f"{task.label}: it could pair with {' or '.join(partners)}; keep one")
        wanted = os.path.join(folder, os.path.splitext(task.relative)[0])
        fault = DifferenceError if folder in self.job.compared_paths() else FileError
        raise fault(f"{task.label}: it has no partner {wanted}.* to pair with")

    def fingerprint(self, path: str) -> Fingerprint | None:
        if path not in self.paths:
            return fingerprint.of_path(path)
        with self._lock:
            if path not in self._fingerprints:
                self._fingerprints[path] = fingerprint.of_path(path)
            return self._fingerprints[path]

    def table(self, path: str, columns: Sequence[str]) -> TableFile:
        from clvision.run.table_files import TableFile

        with self._lock:
            if path not in self._tables:
                self._tables[path] = TableFile(path, columns)
            return self._tables[path]

    def pictures(
        self, path: str, engine: BaseEngine, files: contextlib.ExitStack
    ) -> Sequence[Picture]:
        """`files` keeps open whatever serves this task alone."""
        if path in self.paths:
            with self._lock:
                if (path, engine) in self._uploads or self._load(path, engine):
                    return self._uploads[path, engine]
        file = files.enter_context(open_image(path, self.reading))
        return list(file.frames)

    def decode_ahead(self) -> None:
        """The images that are kept, but for those in pipes, which could not be read again."""
        for path in self.paths:
            if is_image_name(path) and os.path.isfile(path):
                with self._lock:
                    self._decode(path)

    def _decode(self, path: str) -> bool:
        """Whether the file is small enough to be kept."""
        if path not in self._frames:
            with open_image(path, self.reading) as file:
                frames = list(file.frames)
                room = _MAX_KEPT if self.job.budget is None else self.job.budget // 4
                if sum(frame.spec.bytes for frame in frames) > room and not file.is_pipe:
                    return False
                self._frames[path] = [frame.loaded() for frame in frames]
        return True

    def _load(self, path: str, engine: BaseEngine) -> bool:
        if not self._decode(path):
            return False
        self._uploads[path, engine] = [
            engine.upload_image(f.pixels(), f.spec) if self.job.budget is None else f
            for f in self._frames[path]
        ]
        return True
