"""The inputs that `--files-from` names."""

from __future__ import annotations

import codecs
import os

from clvision.core.errors import FileError, UsageError
from clvision.core.paths import check_no_password, is_url
from clvision.io import formats, reading
from clvision.io.options import STANDARD_STREAM
from clvision.io.storage.location import located
from clvision.run.listing import Found

_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Spaces that a line was left with, and the quotes of Explorer's "Copy as path" and of CSV.
_EDGES = ' \t\N{NO-BREAK SPACE}"'


def _names(path: str) -> list[str]:
    is_piped = path == STANDARD_STREAM
    if is_piped and os.isatty(0):
        raise UsageError("--files-from -: standard input is a terminal; pipe the names in")
    if formats.is_image_name(path):
        raise UsageError(f"--files-from {path}: that is an image's name, and a list is needed")
    with reading.blaming(reading.shown(path)):
        with located(path).open().file as file:
            data = file.read()
        is_wide = data.startswith(_UTF_16)  # as PowerShell writes it
        text = data.decode("utf-16") if is_wide else os.fsdecode(data.removeprefix(codecs.BOM_UTF8))
    if "\0" in text:
        return [name for name in text.split("\0") if name.strip("\r\n")]
    lines = text.replace("\r", "\n").split("\n")
    bare = ((line, line.strip(_EDGES)) for line in lines)
    return [line if name == line or os.path.lexists(line) else name for line, name in bare if name]


def listed(path: str) -> tuple[list[Found], int]:
    """The files, each once, and how many folders were passed over.

    `find` lists a folder beside its files, so going into it would take more than was asked for.
    """
    found: dict[str, Found] = {}
    folders = 0
    for name in _names(path):
        if not formats.is_image_name(name) and os.path.isdir(name):
            folders += 1
            continue
        check_no_password(name)
        if is_url(name):
            found.setdefault(name, Found(name, os.path.basename(name.rstrip("/"))))
            continue
        normal = os.path.normpath(name)
        is_outside = os.path.isabs(normal) or normal.startswith(os.pardir + os.sep)
        relative = os.path.basename(normal) if is_outside else normal
        # Through a link, a/../b is not b.
        found.setdefault(
            name if os.pardir in name else normal,
            Found(f"./{name}" if name == STANDARD_STREAM else name, relative),
        )
    if not found:
        only = ", only folders" if folders else ""
        raise FileError(f"{reading.shown(path)}: it names no file{only}")
    return list(found.values()), folders
