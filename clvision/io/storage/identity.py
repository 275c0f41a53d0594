"""Whether two paths name one file, also one that is yet to be written.

Links, bind mounts and disks that ignore case all give a file several names.
"""

from __future__ import annotations

import os
import tempfile
import unicodedata


class Identities:
    """`of` gives one spelling for all the names of a file. It looks at each folder only once."""

    def __init__(self) -> None:
        self._files: dict[str, str] = {}
        self._folders: dict[str, str] = {}
        self._by_inode: dict[tuple[int, int], str] = {}
        self._spellings: dict[tuple[str, str], list[str]] = {}

    def of(self, path: str) -> str:
        if path not in self._files:
            folder, name = os.path.split(os.path.realpath(path) if os.path.islink(path) else path)
            self._files[path] = self._child(self.of_folder(folder), name)
        return self._files[path]

    def of_folder(self, path: str) -> str:
        if path not in self._folders:
            real = os.path.realpath(path)
            parent, name = os.path.split(real)
            known = self._child(self.of_folder(parent), name) if name else real
            try:
                status = os.stat(real)
                if status.st_ino:  # some file systems have none
                    known = self._by_inode.setdefault((status.st_dev, status.st_ino), known)
            except OSError:
                pass  # it is yet to be made
            self._folders[path] = known
        return self._folders[path]

    def _child(self, folder: str, name: str) -> str:
        folded = unicodedata.normalize("NFC", name).casefold()
        alike = self._spellings.setdefault((folder, folded), [])
        if name not in alike:
            name = next((other for other in alike if are_one_name(folder, name, other)), name)
        if name not in alike:
            alike.append(name)
        return os.path.join(folder, name)


def are_one_name(folder: str, name: str, other: str) -> bool:
    """Only the disk knows. It is asked where `folder` is, or will be."""
    exists = [os.path.lexists(os.path.join(folder, each)) for each in (name, other)]
    if any(exists):
        return all(exists) and not {name, other} <= set(os.listdir(folder))
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    try:
        with tempfile.TemporaryDirectory(prefix=".clvision-", dir=folder) as trial:
            open(os.path.join(trial, name), "xb").close()
            return os.path.lexists(os.path.join(trial, other))
    except OSError:
        return False  # nothing can be written there under either name
