"""Names a batch's outputs."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from clvision.core.chain import Link, Save
from clvision.core.errors import Error
from clvision.core.image import Kind
from clvision.core.paths import is_url, split_extension
from clvision.io import formats, open_image
from clvision.run.clashes import Clashes
from clvision.run.job import FileName, Job, Task
from clvision.run.listing import Found
from clvision.run.template import Template, default_template


class Naming(NamedTuple):
    folder: str | None
    suffix: str = ""
    in_place: bool = False
    template: Template | None = None
    formats: tuple[str, ...] = ()
    """Extensions, if there are several."""


def with_distinct_saves(links: Sequence[Link], folder: str | None) -> list[Link]:
    """A `save` is known by its path, so a folder that is named again is spelt another way."""
    taken, distinct = {os.path.join(folder, "")} if folder else set(), []
    for link in links:
        if isinstance(link, Save):
            while os.path.join(link.path, "") in taken:
                link = Save(os.path.join(link.path, os.curdir))
            taken.add(os.path.join(link.path, ""))
        distinct.append(link)
    return distinct


def tasks_for(
    found: Sequence[Found], job: Job, naming: Naming, notice: Callable[[str], None]
) -> list[Task]:
    kind, saved_kinds = job.chain.kinds()
    prefix = cache(lambda folder: str(os.path.join(folder, "")))

    def output(item: Found, folder: str, kind: Kind) -> str:
        stem, extension = split_extension(item.relative)
        if not (extension[1:].lower() in formats.BY_EXTENSION or job.reading.raw):
            stem = item.relative
        return prefix(folder) + stem + naming.suffix + _extension(item.path, extension, kind, job)

    def task(item: Found) -> Task:
        if item.problem:
            return Task(item.path, (item.path,), item.relative, None, {}, problem=item.problem)
        result = None if naming.folder is None else output(item, naming.folder, kind)
        saves = {folder: output(item, folder, saved) for folder, saved in saved_kinds.items()}
        return Task(item.path, (item.path,), item.relative, result, saves)

    def targets(item: Found, folder: str, kind: Kind) -> tuple[FileName, ...]:
        assert template
        stem, extension = os.path.splitext(output(item, "", kind))
        folder = re.sub(r"(?<=.)(/\.)+$", "", folder)  # as the user spelt it
        extensions = naming.formats or [extension[1:]]
        return tuple(template.target(folder, stem, each) for each in extensions)

    def named_task(item: Found) -> Task:
        plain = task(item)
        if item.problem or not plain.targets():
            return plain
        result = targets(item, naming.folder, kind) if naming.folder else ()
        files = {result[0].path: result} if result else {}
        files |= {folder: targets(item, folder, saved) for folder, saved in saved_kinds.items()}
        saves = {folder: folder for folder in saved_kinds}
        return plain._replace(output=result[0].path if result else None, saves=saves, files=files)

    def renamed(old: Task) -> Task:
        """With the input's extension in the names of its outputs: a.heic gives a.heic.jpg."""
        longer = old.relative + split_extension(old.relative)[1]
        return make_task(Found(old.label, longer))._replace(relative=old.relative)

    template = naming.template or (default_template(job.split) if naming.formats else None)
    make_task = named_task if template else task
    tasks = list(map(make_task, found))
    clashes = Clashes(job, tasks, template)
    return clashes.checked(
        clashes.settled(tasks, renamed, naming.in_place, notice), naming.in_place
    )


def _extension(path: str, extension: str, kind: Kind, job: Job) -> str:
    if job.writing.format:
        return "." + job.writing.format.partition(":")[0].removeprefix(".")
    if job.reading.raw:
        return ".tif"
    format, exact = formats.BY_EXTENSION.get(extension[1:].lower()), kind is not Kind.PICTURE
    if job.writing.preset and not exact and not (format and format.on_request):
        # WebP holds whatever the others may have, such as alpha or frames.
        return extension if format and format.name in ("JPEG", "WebP", "AVIF") else ".webp"
    if format and format.written_as:
        return "." + format.written_as
    lossy = bool(format and format.lossy)
    is_written = bool(format and format.writer)
    if not is_written or (exact and format is formats.WEBP):
        try:
            if not (os.path.isfile(path) or os.path.isdir(path) or is_url(path)):
                return extension if is_written else ".png"
            with open_image(path) as file:
                format, lossy = file.format, file.lossy
                if format.written_as:
                    return "." + format.written_as
                if not (is_written or format.writer):
                    extension = ".jpg" if lossy and not next(file.frames).spec.alpha else ".png"
                elif not is_written:
                    extension = "." + format.extensions[0]
        except Error:
            return extension if is_written else ".png"  # it will be named when its turn comes
    # The masks of a video are still a video.
    return ".png" if exact and lossy and not (format and format.on_request) else extension
