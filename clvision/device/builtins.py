"""Spares the embedded runtime the built-in functions that a program does not call.

It reads 16,000 declarations of them, twice, before every program: a third of a usual build. With
SKIP_ALL it reads none, and the program brings those that it needs, from the runtime's own header.
"""

from __future__ import annotations

import importlib.util
import re
from functools import cache
from pathlib import Path

SKIP_ALL = "-D_OPENCL_H_"
_HEADERS = ".libs/share/pocl/include"
_DECLARATION = re.compile(r"\w[\w *]* __ovld(?: \w+)* \*?(\w+) ?\(.*\);")
# Macros put these names together, so they are not found in a program's text.
_PASTED = re.compile(r"(?:vload|vstore|convert_[a-z]+)\d*")


@cache
def _header() -> list[tuple[str | None, str]]:
    """Each line, after the name of the function that it declares, if it can be left out."""
    package = importlib.util.find_spec("pocl_binary_distribution")
    if not (package and package.submodule_search_locations):
        return []
    folder = Path(package.submodule_search_locations[0], _HEADERS)
    try:
        text = "".join((folder / f"opencl-c{part}.h").read_text("utf-8") for part in ("-base", ""))
    except OSError:
        return []
    text = re.sub(r'(?s)/\*.*?\*/|//[^\n]*|#include "opencl-c-base.h"', "", text)
    return [(_optional_name(line), line) for line in text.splitlines() if line.strip()]


def _optional_name(line: str) -> str | None:
    found = _DECLARATION.fullmatch(line)
    return found[1] if found and not _PASTED.fullmatch(found[1]) else None


def declarations_for(program: str) -> str:
    """What must come before `program` under SKIP_ALL; empty if the header is not where it was."""
    words = {None, *re.findall(r"\w+", program)}
    lines = [line for name, line in _header() if name in words]
    return "\n".join(["#undef _OPENCL_H_", *lines, ""]) if lines else ""
