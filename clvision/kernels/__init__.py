"""OpenCL C sources, and their assembly into one text.

Includes are expanded here: drivers disagree on `-I` paths with spaces, and a program's cache
key has to cover its headers.
"""

import re
from functools import cache
from pathlib import Path

from clvision.core.image import PixelType
from clvision.core.launch import Define, Source

_ROOT = Path(__file__).parent
_INCLUDE = re.compile(r'\s*#\s*include\s+"(\w[\w/-]*\.(?:h|inc))"')


@cache
def load(path: str) -> Source:
    return Source(path, (_ROOT / path).read_text(encoding="utf-8"))


def is_library_file(path: str) -> bool:
    return bool(_INCLUDE.match(f'#include "{path}"')) and (_ROOT / path).is_file()


def resolve(source: str | Source) -> Source:
    return load(source) if isinstance(source, str) else source


def printable(name: str) -> str:
    """A file's name as compile errors give it: nothing in it can end a string or a line."""
    return re.sub(r"[^\w ./+-]", "_", name, flags=re.ASCII)


def line_marker(name: str, line: int = 1) -> str:
    return f'#line {line} "{printable(name)}"'


def define(name: str, value: Define) -> str:
    # The word True would silently be 0 in an #if.
    return f"#define {name} {value if isinstance(value, str | PixelType) else int(value)}\n"


def _expand(source: Source, headers: bool) -> str:
    """A template (.inc) counts every time; a header (.h) once, or without `headers` not yet."""
    lines = [line_marker(source.name)]
    for number, line in enumerate(source.text.splitlines(), 1):
        match = _INCLUDE.match(line)
        path = match[1] if match and (_ROOT / match[1]).is_file() else ""
        if not path:
            lines.append(line)
            continue
        if path.endswith(".inc"):
            lines.append(_expand(load(path), headers))
        else:
            lines.append(_guarded(path) if headers else line)
        lines.append(line_marker(source.name, number + 1))
    return "\n".join(lines)


@cache
def _guarded(path: str) -> str:
    """Only the compiler knows whether an earlier mention was in a branch that it took."""
    guard = "INCLUDED_" + re.sub(r"\W", "_", path)
    return f"#ifndef {guard}\n#define {guard}\n{_expand(load(path), headers=True)}\n#endif"


def with_templates(source: Source) -> str:
    """`source` with its templates in place, and its headers left for `assemble`."""
    return _expand(source, headers=False)


def assemble(source: Source) -> str:
    """`source`, whole, after the kernel library."""
    return f"{_guarded('lib/prelude.h')}\n{_expand(source, headers=True)}\n"


def located(log: str, text: str) -> str:
    """NVIDIA's compiler ignores `#line`; this gives its places in `text` their files and lines."""
    lines = text.splitlines()

    def place(found: re.Match[str]) -> str:
        number = min(int(found[1]), len(lines))
        for above in range(number - 1, 0, -1):
            if marker := re.fullmatch(r'#line (\d+) "(.*)"', lines[above - 1]):
                return f"{marker[2]}:{int(marker[1]) + number - above - 1}"
        return found[0]

    return re.sub(r"<kernel>:(\d+)", place, log)
