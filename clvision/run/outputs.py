"""The image files that one task writes: its result, and those of `save`."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Callable, Sequence

from clvision.core.errors import Error
from clvision.core.frame import Frame
from clvision.io import Output, WriteOptions, open_image
from clvision.io.options import STANDARD_STREAM
from clvision.io.storage import atomic
from clvision.run import fingerprint
from clvision.run.job import Job, split_name


class Outputs:
    """`commit` puts them in place; with `--split`, each goes as soon as it is complete."""

    def __init__(self, job: Job, inputs: Sequence[str]) -> None:
        self.job, self.inputs = job, inputs
        self.fingerprints: dict[str, fingerprint.Fingerprint | None] = {}
        """Of a batch's finished files."""
        self._open: dict[str, Output] = {}
        self._frames: Counter[str] = Counter()

    def add(self, path: str, frame: Frame, options: WriteOptions) -> None:
        path = self.job.locate(path)
        if self.job.split:
            self._frames[path] += 1
            self._write_alone(split_name(path, self._frames[path] - 1), frame, options)
            return
        if path not in self._open:
            self._open[path] = self._output(path, options)
        self._open[path].add(frame)

    def finish(self) -> None:
        for output in self._open.values():
            self._finish(output)

    def commit(self) -> None:
        # What replaces an input goes last: after that, the others could not be made again.
        for output in sorted(self._open.values(), key=lambda output: output.is_durable):
            output.commit()

    def close(self) -> None:
        for output in self._open.values():
            output.discard()

    def _write_alone(self, path: str, frame: Frame, options: WriteOptions) -> None:
        if self.job.no_clobber and os.path.isfile(path):
            options.notice(f"{path} exists, and --no-clobber leaves it")
            return
        with self._output(path, options) as output:
            output.add(frame)
            self._finish(output)

    def _output(self, path: str, options: WriteOptions) -> Output:
        return Output(path, options._replace(durable=atomic.is_among(path, self.inputs)))

    def _finish(self, output: Output) -> None:
        file = output.finish()
        if file and output.is_lossless_webp:
            self._tell_if_grown(os.fstat(file.fileno()).st_size, output.notice_once)
        if self.job.run:
            self.fingerprints[output.path] = fingerprint.of_new_file(file) if file else None

    def _tell_if_grown(self, size: int, notice: Callable[[str], None]) -> None:
        path = self.inputs[0]
        if path == STANDARD_STREAM or not os.path.isfile(path):
            return  # a pipe cannot be read again
        with contextlib.suppress(OSError, Error), open_image(path) as original:
            if original.lossy and size > sum(map(os.path.getsize, self.inputs)):
                notice(
                    "a lossy picture has grown, since WebP is written losslessly; "
                    "add --quality 80 for a small file"
                )
