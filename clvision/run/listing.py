"""Finds the images in folders."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clvision.core.errors import DifferenceError, Error, FileError, UsageError
from clvision.io import formats
from clvision.io.options import STANDARD_STREAM
from clvision.io.storage.identity import Identities
from clvision.run.job import Job

_NUMBER = re.compile(r"([0-9]+)")


class Found(NamedTuple):
    path: str
    relative: str
    problem: Error | None = None
    """Why it cannot be read; it may then be a folder."""


def natural(text: str) -> tuple[list[str | int], str]:
    """A key by which frame2 comes before frame10."""
    parts: list[str | int] = _NUMBER.split(text.casefold())
    parts[1::2] = map(int, parts[1::2])
    return parts, text


def expanded(paths: list[str], has_shell_globs: bool = os.name != "nt") -> list[str]:
    """Windows's shells leave `*.png` to the program."""
    if has_shell_globs:
        return paths
    import glob

    # Brackets are common in names there, and are no pattern.
    matches = (sorted(glob.glob(path.replace("[", "[[]"))) for path in paths)
    return [name for path, names in zip(paths, matches, strict=True) for name in names or [path]]


def walk(folder: str, avoid: Sequence[str] = (), any_name: bool = False) -> Iterator[Found]:
    """The images under `folder`, in natural order, leaving out the folders in `avoid`."""
    identities = Identities()
    avoided = set(map(identities.of_folder, avoid))

    def visit(relative: str, above: frozenset[str]) -> Iterator[Found]:
        place = os.path.join(folder, relative) if relative else folder
        identity = identities.of_folder(place)
        if identity in above or (relative and identity in avoided):
            return  # a link that leads back up, or where the outputs go
        try:
            with os.scandir(place) as listing:
                entries = [entry for entry in listing if not entry.name.startswith(".")]
        except OSError as error:
            yield Found(place, relative, FileError(f"{place}: cannot be listed: {error.strerror}"))
            return
        within = os.path.join(relative, "")
        for entry in sorted(entries, key=lambda entry: natural(entry.name)):
            inner, path = within + entry.name, entry.path
            is_link = entry.is_symlink()  # which may lead nowhere, or round in a circle
            is_folder = os.path.isdir(entry) if is_link else entry.is_dir()
            if is_folder and formats.claiming(entry.name):
                yield Found(path, inner)
            elif is_folder:
                yield from visit(inner, above | {identity})
            elif any_name or formats.is_image_name(entry.name):
                # Opening a pipe would wait for a writer.
                is_file = os.path.isfile(entry) if is_link else entry.is_file()
                is_special = not is_file and os.path.exists(entry)
                problem = FileError(f"{path}: it is a pipe or a device") if is_special else None
                yield Found(path, inner, problem)

    return visit("", frozenset())


def find_inputs(paths: Sequence[str], job: Job, folder: str | None) -> list[Found]:
    avoid = [path for path in (folder, *job.chain.saves()) if path]
    found: list[Found] = []
    for path in paths:
        if formats.is_folder_of_images(path):
            found += walk(path, avoid, any_name=job.reading.raw is not None)
        else:
            found.append(Found(path, os.path.basename(path)))
    if not found:
        raise FileError(f"{', '.join(paths)}: there is no image in it")
    return found


class Partners:
    """The files of a folder that a step names, to be paired with the inputs."""

    def __init__(self, folder: str) -> None:
        self.folder, self.found = folder, list(walk(folder))
        self._by_stem: dict[str, list[str]] = {}
        for path, relative, problem in self.found:
            if not problem:
                self._by_stem.setdefault(os.path.splitext(relative)[0], []).append(path)

    def of(self, relative: str) -> list[str]:
        """The file with that very path; failing that, those with its stem."""
        alike = self._by_stem.get(os.path.splitext(relative)[0], [])
        same = os.path.join(self.folder, relative)
        return [same] if same in alike else alike


def without_input(paths: Sequence[str], found: Sequence[Found], job: Job) -> Iterator[Found]:
    """When folders are compared, each file that only the other side has is a difference."""
    if not any(map(formats.is_folder_of_images, paths)):
        return
    for partners in map(Partners, filter(formats.is_folder_of_images, job.compared_paths())):
        paired = {path for item in found for path in partners.of(item.relative)}
        for item in partners.found:
            if item.path not in paired:
                missing = DifferenceError(f"{item.path}: it has no partner in {', '.join(paths)}")
                yield item._replace(problem=item.problem or missing)


def frames_of_sequence(
    paths: Sequence[str], job: Job, targets: Sequence[str], in_place: bool
) -> list[str]:
    """In natural order. A file named twice is two frames; a folder's old result is none."""
    identities = Identities()
    written = {identities.of(path) for path in targets if path != STANDARD_STREAM}
    for path in paths:
        # A glob that is run again matches its own result, so neither reading is safe to assume.
        if identities.of(path) in written and len(paths) > 1 and not in_place:
            raise UsageError(
                f"{path} is both a frame and an output; leave it out, or add --in-place"
            )
    found, named = find_inputs(paths, job, None), set(paths)
    for item in found:
        if item.problem:
            raise item.problem
    frames = [i.path for i in found if i.path in named or identities.of(i.path) not in written]
    return sorted(frames or [item.path for item in found], key=natural)
