"""The image files that one task writes: its result, and those of `save`."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import partial

from clvision.core.errors import Error, FileError
from clvision.core.frame import Frame
from clvision.core.image import Spec
from clvision.core.paths import is_url
from clvision.io import Output, WriteOptions, formats, open_image
from clvision.io.options import STANDARD_STREAM
from clvision.io.storage import atomic
from clvision.run import fingerprint
from clvision.run.job import FileName, Job, Task, is_there, split_name

_OME_TIFF = (".ome.tif", ".ome.tiff", ".ome.btf")


class Outputs:
    """`commit` puts them in place; with `--split`, each goes as soon as it is complete."""

    def __init__(self, job: Job, task: Task, inputs: Sequence[str]) -> None:
        self.job, self.task, self.inputs = job, task, inputs
        self.fingerprints: dict[str, fingerprint.Fingerprint | None] = {}
        """Of a batch's finished files."""
        self.has_left_any = False
        """Whether `--no-clobber` has kept one of the task's `files` from being written."""
        self.inputs_opened = 0
        """How many of the inputs may be replaced without changing what is read from them."""
        self._open: dict[Hashable, Output] = {}
        self._names: dict[str, list[str]] = {}
        self._frames: Counter[str] = Counter()
        self._bands: dict[str, tuple[list[Frame], WriteOptions]] = {}
        self._sets: dict[tuple[str, FileName], Callable[[str, Sequence[Spec]], str]] = {}
        """What describes the files of each OME-TIFF set."""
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
                add = self._add_to_set if _is_ome_set(target) else self._add_to
                add(target, path, frames, options)
            return
        path = self.job.locate(path)
        if self.job.split:
            self._frames[path] += 1
            if self._frames[path] == 2 and path.lower().endswith(_OME_TIFF):
                options.notice(
                    "--split gives files that each stand alone; for one OME-TIFF set, use "
                    "-o DIR --name '{stem}-{frame}.ome.tif'"
                )
            self._write_alone(split_name(path, self._frames[path] - 1), frames, options)
            return
        if path not in self._open:
            self._open[path] = self._output(path, options)
        self._open[path].add(frames[0])

    def _add_to(
        self, target: FileName, path: str, frames: list[Frame], options: WriteOptions
    ) -> None:
        number, is_split = self._frames[path] - 1, self.job.split
        key = path, target, number if is_split else 0
        if is_split or number == 0:
            self._begin(key, self._next_name(target, path, frames[0].spec), options)
        if key in self._open:
            for frame in frames:
                self._open[key].add(frame)
            if is_split:
                self._finish_open(key)
        # Without its number in its name, a frame waits, since the next may turn out to clash.
        if target.has_frame and key in self._open:
            self._open.pop(key).commit()

    def _add_to_set(
        self, target: FileName, path: str, frames: list[Frame], options: WriteOptions
    ) -> None:
        """The first file describes them all, so it stays open until `finish`."""
        from clvision.io.metadata.ome_set import OmeSet

        number, name = self._frames[path] - 1, self._next_name(target, path, frames[0].spec)
        key, first = (path, target, number), (path, target, 0)
        if number == 0:
            self._sets[path, target] = OmeSet(os.path.basename(name)).description
        elif first not in self._open:
            return  # --no-clobber leaves the set that is there
        self._begin(key, name, options._replace(describe_set=self._sets[path, target]))
        if key in self._open:
            for frame in frames:
                self._open[key].add(frame)
        elif number:
            raise FileError(
                f"{name} exists, and --no-clobber leaves it, but a set is written whole"
            )
        if number:
            self._finish_open(key)
            self._open.pop(key).commit()

    def _next_name(self, target: FileName, path: str, spec: Spec) -> str:
        name = target.name(spec.width, spec.height, self._frames[path] - 1)
        self._names.setdefault(path, []).append(name)
        return self.job.locate(name)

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
        firsts_of_sets = {(path, target, 0) for path, target in self._sets}
        for key in list(self._open):
            if not self.job.split or key in firsts_of_sets:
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
        self._open[path] = output = self._output(path, options)
        for frame in frames:
            output.add(frame)
        self._finish(output)
        # One that replaces an input which has yet to be read waits for the end.
        if not (output.is_durable and atomic.is_among(path, self.inputs[self.inputs_opened :])):
            output.commit()
            self._open.pop(path).discard()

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


def _is_ome_set(target: FileName) -> bool:
    """A set's files lie in one folder."""
    if not (target.has_frame and target.path.lower().endswith(_OME_TIFF)):
        return False
    return os.path.dirname(target.name(1, 1, 1)) == os.path.dirname(target.name(2, 2, 2))


def _is_tiff(path: str, options: WriteOptions) -> bool:
    return formats.BY_EXTENSION.get(options.format or formats.extension_of(path)) is formats.TIFF
