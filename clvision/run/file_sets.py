"""The files that are read with the one that was named, as those of an OME-TIFF set are."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from clvision.core.errors import Error, FileError
from clvision.core.text import counted
from clvision.io import open_image
from clvision.io.options import ReadOptions
from clvision.io.storage import atomic
from clvision.run import fingerprint
from clvision.run.fingerprint import Fingerprint
from clvision.run.listing import Found

_OME_TIFF = (".ome.tif", ".ome.tiff")


class FileSets:
    """Shared by a job's threads, since one task may load a `--with` image for all."""

    def __init__(self, takes_fingerprints: bool) -> None:
        self._others: dict[str, dict[str, Fingerprint | None]] = {}
        self._fingerprint = cache(fingerprint.of_path) if takes_fingerprints else lambda path: None

    def note(self, path: str, others: Sequence[str]) -> None:
        """Called before their pixels are read, so that any later change shows."""
        self._others[path] = {other: self._fingerprint(other) for other in others}

    def others(self, paths: Iterable[str]) -> dict[str, Fingerprint | None]:
        """The files that have been read with any of these."""
        return {name: known for p in paths for name, known in self._others.get(p, {}).items()}

    def check_spared(self, read: Iterable[str], targets: Iterable[str]) -> None:
        """Refuses to replace a file of a set that has been read."""
        named = [path for path in read if path in self._others]
        for target in targets if named else ():
            if atomic.is_among(target, [*named, *self.others(named)]):
                raise FileError(
                    f"{target} is one of a set of files that are read together, and replacing it "
                    "would break the set; write the result elsewhere"
                )


def first_of_each(found: Sequence[Found], notice: Callable[[str], None]) -> list[Found]:
    """Without the files that are read with an earlier one.

    Only local files are looked into: objects in a store would be slow to open one by one.
    """
    kept, taken = list[Found](), set[str]()

    def take(path: str, others: Sequence[str]) -> None:
        taken.update(map(os.path.abspath, others))

    for item in found:
        if item.path.lower().endswith(_OME_TIFF) and os.path.isfile(item.path):
            if os.path.abspath(item.path) in taken:
                continue
            # A fault is named when the file's turn comes.
            with contextlib.suppress(Error), open_image(item.path, ReadOptions(on_set=take)):
                pass
        kept.append(item)
    if left_out := len(found) - len(kept):
        notice(
            "a set of OME-TIFF files is done once, under the name of its first; "
            f"that covers {counted(left_out, 'other file')}"
        )
    return kept
