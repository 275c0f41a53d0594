"""Whether two paths name one file, also one that is yet to be written.

Links, bind mounts and disks that ignore case all give a file several names.
"""

from __future__ import annotations

import os
import tempfile
import unicodedata

from clvision.core.paths import is_url, split_path

# Listing a folder then costs less than asking about each of its files.
_MANY_FILES = 256


class _Folder:
    """One folder, under whatever name."""

    def __init__(self, path: str) -> None:
        self.path, self._prefix = path, os.path.join(path, "")
        self._spellings: dict[str, tuple[str, ...]] = {}
        self._has_links = True
        self._asked = 0

    def is_link(self, name: str) -> bool:
        self._asked += 1
        if self._asked == _MANY_FILES:
            try:
                with os.scandir(self.path) as entries:
                    self._has_links = any(entry.is_symlink() for entry in entries)
            except OSError as error:
                self._has_links = not isinstance(error, FileNotFoundError)
        return self._has_links and os.path.islink(self._prefix + name)

    def child(self, name: str) -> str:
        folded = name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()
        alike = self._spellings.get(folded, ())
        if alike and name not in alike:
            name = next((other for other in alike if are_one_name(self.path, name, other)), name)
        if name not in alike:
            self._spellings[folded] = (*alike, name)
        return self._prefix + name


class Identities:
    """`of` gives one spelling for all the names of a file. It looks at each folder only once."""

    def __init__(self) -> None:
        self._files: dict[str, str] = {}
        self._folders: dict[str, _Folder] = {}
        self._by_identity: dict[object, _Folder] = {}

    def of(self, path: str) -> str:
        identity = self._files.get(path)
        if identity is None and is_url(path):
            identity = self._files[path] = self.of_folder(path)
        elif identity is None:
            place, name = split_path(path)
            folder = self._folders.get(place) or self._folder(place)
            if folder.is_link(name):
                place, name = os.path.split(os.path.realpath(path))
                folder = self._folder(place)
            identity = self._files[path] = folder.child(name)
        return identity

    def of_folder(self, path: str) -> str:
        if is_url(path):
            scheme, _, rest = path.partition("://")
            return f"{scheme}://" + "/".join(filter(None, rest.split("/")))
        return self._folder(path).path

    def _folder(self, path: str) -> _Folder:
        if path not in self._folders:
            real = os.path.realpath(path)
            parent, name = os.path.split(real)
            known = self._folder(parent).child(name) if name else real
            folder = self._by_identity.setdefault(known, _Folder(known))
            try:
                status = os.stat(real)
                if status.st_ino:  # some file systems have none
                    folder = self._by_identity.setdefault((status.st_dev, status.st_ino), folder)
            except OSError:
                pass  # it is yet to be made
            self._folders[path] = folder
        return self._folders[path]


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
