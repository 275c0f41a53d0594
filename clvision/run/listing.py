"""Finds the images in folders."""

from __future__ import annotations

import contextlib
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from clvision.core.errors import Error, FileError, UsageError
from clvision.core.extras import install_command
from clvision.core.paths import is_url, join
from clvision.core.text import counted
from clvision.io import formats
from clvision.io.options import STANDARD_STREAM
from clvision.io.storage.identity import Identities
from clvision.io.storage.location import located, object_path
from clvision.run.job import Job

_NUMBER = re.compile(r"([0-9]+)")
# These are passed over unless their extra is installed.
_OPTIONAL = {
    e for e, format in formats.BY_EXTENSION.items() if format.extra and not format.on_request
}
_MAX_EXTENSIONS = 12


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
    """Windows's shells leave `*.png` to the program. Others put a slash after an image that is
    a folder."""
    paths = [p.rstrip("/") if p.endswith("/") and formats.claiming(p) else p for p in paths]
    if has_shell_globs:
        return paths
    import glob

    # Brackets are common in names there, and are no pattern.
    matches = (sorted(glob.glob(path.replace("[", "[[]"))) for path in paths)
    return [name for path, names in zip(paths, matches, strict=True) for name in names or [path]]


def walk(
    folder: str,
    avoid: Sequence[str] = (),
    any_name: bool = False,
    include: Collection[str] = (),
    others: Counter[str] | None = None,
) -> Iterator[Found]:
    """The images under `folder`, in natural order, leaving out the folders in `avoid`.

    `include` names the formats that are taken on request. `others` counts the rest by extension.
    """
    wanted = {
        extension
        for extension, format in formats.BY_EXTENSION.items()
        if not format.on_request or format.name in include
    }
    identities = Identities()
    avoided = set(map(identities.of_folder, avoid))

    def visit(relative: str, above: frozenset[str]) -> Iterator[Found]:
        place = os.path.join(folder, relative) if relative else folder
        identity = identities.of_folder(place)
        if identity in above or (relative and identity in avoided):
            return  # a link that leads back up, or where the outputs go
        try:
            with _listed(place) as listing:
                entries = [entry for entry in listing if not entry.name.startswith(".")]
        except OSError as error:
            yield Found(place, relative, FileError(f"{place}: cannot be listed: {error.strerror}"))
            return
        within = os.path.join(relative, "")
        for entry in sorted(entries, key=lambda entry: natural(entry.name)):
            inner, path = within + entry.name, entry.path
            is_link = entry.is_symlink()  # which may lead nowhere, or round in a circle
            is_folder = os.path.isdir(path) if is_link else entry.is_dir()
            if is_folder and formats.is_one_image(path):
                format = formats.claiming(path) or formats.DICOM
                if format.is_installed():
                    yield Found(path, inner)
                elif others is not None:
                    others[format.extensions[0]] += 1
            elif is_folder:
                yield from visit(inner, above | {identity})
            elif any_name or (
                (extension := formats.extension_of(entry.name)) in wanted
                and (extension != "hdr" or not _is_other_header(entry))
                and (extension not in _OPTIONAL or formats.BY_EXTENSION[extension].is_installed())
            ):
                # Opening a pipe would wait for a writer.
                is_file = os.path.isfile(path) if is_link else entry.is_file()
                is_special = not is_file and os.path.exists(path)
                problem = FileError(f"{path}: it is a pipe or a device") if is_special else None
                yield Found(path, inner, problem)
            elif others is not None:
                others[extension] += 1

    return visit("", frozenset())


class _Object(NamedTuple):
    """An object, or a folder of them, as `os.scandir` would give it."""

    name: str
    path: str
    is_folder: bool

    def is_symlink(self) -> bool:
        return False

    def is_dir(self) -> bool:
        return self.is_folder

    def is_file(self) -> bool:
        return not self.is_folder


def _listed(folder: str) -> AbstractContextManager[Iterable[os.DirEntry[str] | _Object]]:
    if not is_url(folder):
        return os.scandir(folder)
    folders, files = object_path(folder).names()
    entries = [_Object(name, join(folder, name), True) for name in folders]
    return contextlib.nullcontext(entries + [_Object(n, join(folder, n), False) for n in files])


def _is_other_header(entry: os.DirEntry[str] | _Object) -> bool:
    """ENVI and Analyze call their headers .hdr, as Radiance does its pictures."""
    with contextlib.suppress(OSError):
        if entry.is_file():
            return formats.sniff(located(entry.path).read(0, formats.MAGIC_LENGTH)) is None
    return False


def passed_over(others: Counter[str]) -> str:
    """The files that `walk` has counted, in words."""
    if not others:
        return ""
    ranked = sorted(others, key=lambda extension: (-others[extension], extension))
    offered = [
        e for e in ranked if e in formats.BY_EXTENSION and formats.BY_EXTENSION[e].on_request
    ]
    named = [e for place, e in enumerate(ranked) if place < _MAX_EXTENSIONS or e in offered]
    parts = [f"{others[e]} .{e}" if e else f"{others[e]} with no extension" for e in named]
    if rest := others.total() - sum(others[extension] for extension in named):
        parts.append(f"{rest} more")
    advice = f"; --include {','.join(offered)} takes those" if offered else ""
    if lacking := [extension for extension in ranked if extension in _OPTIONAL]:
        extra = formats.BY_EXTENSION[lacking[0]].extra
        advice += f"; .{lacking[0]} needs: {install_command(extra)}"
    return f"passed over {counted(others.total(), 'file')}: {', '.join(parts)}{advice}"


def find_inputs(
    paths: Sequence[str], job: Job, folder: str | None, others: Counter[str]
) -> list[Found]:
    avoid = [path for path in (folder, *job.chain.saves()) if path]
    found: list[Found] = []
    for path in paths:
        if formats.is_folder_of_images(path):
            found += walk(path, avoid, job.reading.raw is not None, job.reading.include, others)
        else:
            found.append(Found(path, _own_name(path)))
    if not found:
        more = f"; {passed_over(others)}" if others else ""
        raise FileError(f"{', '.join(paths)}: there is no image in it{more}")
    return found


def _own_name(path: str) -> str:
    """Also of an image that is a folder, which may be typed with a slash or as a dot."""
    name = os.path.basename(path)
    return name if name.strip(".") else os.path.basename(os.path.abspath(path))


def is_in_name_order(paths: list[str]) -> bool:
    """Also as a shell's glob gives them, with 10 before 2: that order is nobody's choice."""
    return paths in (sorted(paths, key=natural), sorted(paths))


def frames_of_sequence(
    paths: Sequence[str], job: Job, targets: Sequence[str], in_place: bool, others: Counter[str]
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
    found, named = find_inputs(paths, job, None, others), set(paths)
    for item in found:
        if item.problem:
            raise item.problem
    frames = [i.path for i in found if i.path in named or identities.of(i.path) not in written]
    return sorted(frames or [item.path for item in found], key=natural)
