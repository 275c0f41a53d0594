"""Puts the headers that a user's kernel includes into its text.

The compiler would find them too, but then an edit would not change the program's key in the cache.
"""

from __future__ import annotations

import os
import re
import zlib

from clvision import kernels
from clvision.core.numbers import read_text

_MAX_CHARACTERS = 1 << 24
_QUOTES = '"<>'
# Comments and strings come first, so that a directive inside one is passed over.
_DIRECTIVE = re.compile(
    r'''//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"'''
    r"""|^[ \t]*\#[ \t]*include\b[ \t]*(?P<name>"[^"\n]*"|<[^>\n]*>|\w*)""",
    re.DOTALL | re.MULTILINE,
)
_ONCE = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+once\b", re.MULTILINE)


def with_headers(path: str, text: str, within: tuple[str, ...] = ()) -> str:
    """Headers are looked for beside the file that names them, and then in the working folder."""
    within, size = (*within, os.path.realpath(path)), 0

    def replacement(found: re.Match[str]) -> str:
        nonlocal size
        if found["name"] is None or kernels.is_library_file(found["name"][1:-1]):
            return found[0]
        name = found["name"][1:-1] if found["name"][:1] in ('"', "<") else ""
        places = (os.path.join(os.path.dirname(path), name), name)
        header = next(filter(os.path.isfile, places), None)
        if header is None:
            # Only the compiler knows whether this line is in a branch that it takes.
            return (
                f'#error cannot find the header "{kernels.printable(found["name"].strip(_QUOTES))}"'
            )
        included = "" if os.path.realpath(header) in within else _header(header, within)
        if (size := size + len(included)) > _MAX_CHARACTERS:
            raise ValueError(f"{path} includes more than {_MAX_CHARACTERS} characters")
        line = text.count("\n", 0, found.start()) + 1
        return f"{included}\n{kernels.line_marker(path, line)}\n"

    return _DIRECTIVE.sub(replacement, text)


def _header(path: str, within: tuple[str, ...]) -> str:
    text, once = _ONCE.subn("", read_text(path))
    guard = f"INCLUDED_{zlib.crc32(text.encode()):08x}"
    text = f"{kernels.line_marker(path)}\n{with_headers(path, text, within)}"
    return f"#ifndef {guard}\n#define {guard}\n{text}\n#endif" if once else text
