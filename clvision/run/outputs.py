"""The image files that one task writes: its result, and those of `save`."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import partial

from clvision.core.errors import Error, FileError
from clvision.core.frame import Frame
from clvision.core.paths import is_url
from clvision.io import Output, WriteOptions, formats, open_image
from clvision.io.options import STANDARD_STREAM
from clvision.io.storage import atomic
from clvision.run import fingerprint
from clvision.run.job import Job, Target, Task, is_there, split_name


class Outputs:
    """`commit` puts them in place; with `--split`, each goes as soon as it is complete."""

    def __init__(self, job: Job, task: Task, inputs: Sequence[str]) -> None:
        self.job, self.task, self.inputs = job, task, inputs
        self.fingerprints: dict[str, fingerprint.Fingerprint | None] = {}
        """Of a batch's finished files."""
        self.has_left_any = False
        """Whether `--no-clobber` has kept one of the task's `files` from being written."""
        self._open: dict[Hashable, Output] = {}
        self._names: dict[str, list[str]] = {}
        self._frames: Counter[str] = Counter()
        self._bands: dict[str, tuple[list[Frame], WriteOptions]] = {}
        self._told: set[str] = set()
        self.fingerprinted_later: list[str] = []
        """Objects and folders, which are known by a listing, and so only once they are in place."""

    def add(self, path: str, frame: Frame, options: WriteOptions) -> None:
        if not self.job.split:
            self._add(path, [frame], options)
            return
        # A raster's bands are one picture, and so one file.
        frames, _ = self._bands.pop(path, ([], options))
        if frame.spec.bands_to_come and _is_tiff(path, options):
            self._bands[path] = [*frames, frame], options
        else:
            self._add(path, [*frames, frame], options)

    def _add(self, path: str, frames: list[Frame], options: WriteOptions) -> None:
        if self.task.files:
            self._frames[path] += 1
            for target in self.task.files[path]:
                self._add_to(target, path, frames, options)
            return
        path = self.job.locate(path)
        if self.job.split:
            self._frames[path] += 1
            self._write_alone(split_name(path, self._frames[path] - 1), frames, options)
            return
        if path not in self._open:
            self._open[path] = self._output(path, options)
        self._open[path].add(frames[0])

    def _add_to(
        self, target: Target, path: str, frames: list[Frame], options: WriteOptions
    ) -> None:
        number, is_split = self._frames[path] - 1, self.job.split
        key = path, target, number if is_split else 0
        if is_split or number == 0:
            name = target.name(frames[0].spec.width, frames[0].spec.height, number)
            self._names.setdefault(path, []).append(name)
            self._begin(key, self.job.locate(name), options)
        if key in self._open:
            for frame in frames:
                self._open[key].add(frame)
            if is_split:
                self._finish_open(key)
        # Without its number in its name, a frame waits, since the next may turn out to clash.
        if target.has_frame and key in self._open:
            self._open.pop(key).commit()

    def _begin(self, key: Hashable, path: str, options: WriteOptions) -> None:
        if self.job.no_clobber and path not in self.fingerprints and is_there(path):
            self.has_left_any = True
            return
        self._open[key] = output = self._output(path, options)
        if output.is_durable and not self.task.replaces_input:
            raise FileError(f"{path} would replace the input; change --name or -o")

    def names(self) -> tuple[str, ...] | None:
        """Those of the task's `files`, the result's first."""
        if not self.task.files:
            return None
        every = (name for path in self.task.files for name in self._names.get(path, ()))
        return tuple(dict.fromkeys(every))

    def finish(self) -> None:
        for path, (frames, options) in self._bands.items():
            self._add(path, frames, options)
        if not self.job.split:
            for key in list(self._open):
                self._finish_open(key)

    def _finish_open(self, key: Hashable) -> None:
        """Two sizes may give one name, as for a picture too small to shrink. One file serves."""
        output = self._open[key]
        earlier = self.fingerprints.get(output.path)
        self._finish(output)
        if earlier and (now := self.fingerprints[output.path]):
            if now.content != earlier.content:
                way_out = (
                    "put {frame} in --name" if self.job.split else "give `save` another folder"
                )
                raise FileError(
                    f"two different images would be written to {output.path}; {way_out}"
                )
            self.fingerprints[output.path] = earlier
            self._open.pop(key).discard()

    def commit(self) -> None:
        # What replaces an input goes last: after that, the others could not be made again.
        for output in sorted(self._open.values(), key=lambda output: output.is_durable):
            output.commit()
        for path in self.fingerprinted_later:
            self.fingerprints[path] = fingerprint.of_path(path)

    def close(self) -> None:
        for output in self._open.values():
            output.discard()

    def _write_alone(self, path: str, frames: list[Frame], options: WriteOptions) -> None:
        if self.job.no_clobber and is_there(path):
            options.notice(f"{path} exists, and --no-clobber leaves it")
            return
        with self._output(path, options) as output:
            for frame in frames:
                output.add(frame)
            self._finish(output)

    def _output(self, path: str, options: WriteOptions) -> Output:
        if len(self.inputs) > 1:
            options = options._replace(is_sequence=True)
        if self.job.split:
            options = options._replace(notice=partial(self._tell_of_first, options.notice, path))
        return Output(path, options._replace(durable=atomic.is_among(path, self.inputs)))

    def _tell_of_first(self, notice: Callable[[str], None], path: str, text: str) -> None:
        """What is true of a video's first frame would be told again of each of the rest."""
        if (cause := text.removeprefix(path)) not in self._told:
            self._told.add(cause)
            notice(text)

    def _finish(self, output: Output) -> None:
        file = output.finish()
        if file and (format := output.lossless_by_default):
            self._tell_if_grown(format.name, os.fstat(file.fileno()).st_size, output.notice_once)
        if self.job.run:
            self.fingerprints[output.path] = fingerprint.of_new_file(file) if file else None
            if not file or is_url(output.path):
                self.fingerprinted_later.append(output.path)

    def _tell_if_grown(self, format: str, size: int, notice: Callable[[str], None]) -> None:
        path = self.inputs[0]
        if path == STANDARD_STREAM or not os.path.isfile(path):
            return  # a pipe cannot be read again
        with contextlib.suppress(OSError, Error), open_image(path) as original:
            if original.lossy and size > sum(map(os.path.getsize, self.inputs)):
                notice(
                    f"a lossy picture has grown, since {format} is written losslessly; "
                    "add --quality 80 for a small file"
                )


def _is_tiff(path: str, options: WriteOptions) -> bool:
    return formats.BY_EXTENSION.get(options.format or formats.extension_of(path)) is formats.TIFF
