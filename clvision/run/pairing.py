"""Pairs the inputs of a batch with the files of a folder that a step names."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from clvision.core.errors import DifferenceError
from clvision.core.paths import split_extension
from clvision.io import formats
from clvision.run.job import Job
from clvision.run.listing import Found, walk

_ALL_FORMATS = frozenset(format.name for format in formats.FORMATS)


class Partners:
    """A folder's files, by their paths under it."""

    def __init__(self, folder: str) -> None:
        self.folder, self.found = folder, list(walk(folder, include=_ALL_FORMATS))
        self._by_stem: dict[str, list[str]] = {}
        for path, relative, problem in self.found:
            if not problem:
                self._by_stem.setdefault(split_extension(relative)[0], []).append(path)

    def of(self, relative: str) -> list[str]:
        """The file with that very path; failing that, those with its stem."""
        alike = self._by_stem.get(split_extension(relative)[0], [])
        same = os.path.join(self.folder, relative)
        if same in alike:
            return [same]
        kinds = {p: formats.BY_EXTENSION.get(formats.extension_of(p), formats.DICOM) for p in alike}
        return [p for p, kind in kinds.items() if not (kind.gives_way or kind.on_request)] or alike


def without_input(paths: Sequence[str], found: Sequence[Found], job: Job) -> Iterator[Found]:
    """When folders are compared, each file that only the other side has is a difference."""
    if not any(map(formats.is_folder_of_images, paths)):
        return
    for partners in map(Partners, filter(formats.is_folder_of_images, job.compared_paths())):
        paired = {path for item in found for path in partners.of(item.relative)}
        for item in partners.found:
            format = formats.BY_EXTENSION.get(formats.extension_of(item.path))
            is_wanted = not (format and format.on_request) or format.name in job.reading.include
            if is_wanted and item.path not in paired:
                missing = DifferenceError(f"{item.path}: it has no partner in {', '.join(paths)}")
                yield item._replace(problem=item.problem or missing)
