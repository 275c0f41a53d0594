"""Rewrites a program so that one launch of any of its kernels serves many files.

The launch's third axis goes through the files. Each file has a record: how many work-groups it
needs across and down, and then its arguments, with pointers as offsets into one buffer. A kernel
first loads its parameters from there, and its body stays as it was.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterable
from typing import Any

RECORD_ALIGNMENT = 64
_KERNEL = re.compile(r"^(__kernel void \w+)\(([^{;]*)\)\s*\{", re.MULTILINE)
_COMMA = re.compile(r",(?![^()]*\))")
_MACRO = re.compile(r"(\w+)(\(.*\))?")
_DECLARATION = re.compile(r"(.*?)([\w#]+)")
_POINTER_TYPE = re.compile(r"^typedef [^;{]*\*\s*(\w+);|^#define (\w+) .*\*$", re.MULTILINE)
_PARAMETERS = (
    "__global uchar *merged_arena, __global const uchar *merged_record, "
    "int merged_first, int merged_step"
)
# All these offsets are constants to the compiler. `record_layout` aligns as MERGED_TAKE does.
_MACROS = """
#define MERGED_ALIGNMENT(type) min(sizeof(type) & -sizeof(type), (size_t)64)
#define MERGED_PLACE(type) ((merged_at + MERGED_ALIGNMENT(type) - 1) & -MERGED_ALIGNMENT(type))
#define MERGED_TAKE(type) \\
    ((__global const type *)(merged_record + (merged_at = MERGED_PLACE(type) + sizeof(type))))[-1]
#define MERGED_POINTER(type, name) type name = (type)(merged_arena + MERGED_TAKE(long));
#define MERGED_VALUE(type, name) type name = MERGED_TAKE(type);
#define MERGED_START \\
    merged_record += merged_first + merged_step * get_group_id(2); \\
    size_t merged_at = 0; \\
    const uint2 merged_size = MERGED_TAKE(uint2); \\
    if (MERGED_TRIMS && (get_group_id(0) >= merged_size.x || get_group_id(1) >= merged_size.y)) \\
        return;
"""


def trims(program: str, on_pocl: bool) -> bool:
    """Whether files may need different numbers of groups, of which those left over end at once."""
    asks_size = "get_num_groups" in program or "get_global_size" in program
    # PoCL 3, which runs this schedule only for tests, miscompiles a return before a barrier.
    return not asks_size and not (on_pocl and "barrier(" in program)


def uses_third_axis(program: str) -> bool:
    return re.search(r"get_\w+\(2\)", program) is not None


def merged(program: str, on_pocl: bool) -> str:
    macros: list[str] = []
    pointer_types = {typedef or define for typedef, define in _POINTER_TYPE.findall(program)}

    def loads(parameters: str) -> str:
        words = []
        for parameter in (" ".join(each.split()) for each in _COMMA.split(parameters)):
            if macro := _MACRO.fullmatch(parameter):
                macros.append(macro[1])
                words.append(f"{macro[1]}_LOADED{macro[2] or ''}")
            elif declared := _DECLARATION.fullmatch(parameter):
                is_pointer = "*" in parameter or not pointer_types.isdisjoint(parameter.split())
                kind = "POINTER" if is_pointer else "VALUE"
                words.append(f"MERGED_{kind}({declared[1]}, {declared[2]})")
        return " ".join(words)

    program = program.replace("\\\n", " ")
    program = _KERNEL.sub(lambda k: f"{k[1]}({_PARAMETERS}) {{ MERGED_START {loads(k[2])}", program)
    # A macro that stands for parameters gets a twin that loads them, under the same conditions.
    done = set[str]()
    while macros:
        if (name := macros.pop()) not in done:
            done.add(name)
            program = re.sub(
                rf"(?m)^#define {name}(\(\w+\))? (.*)$",
                lambda d, name=name: f"{d[0]}\n#define {name}_LOADED{d[1] or ''} {loads(d[2])}",  # type: ignore[misc]
                program,
            )
    return f"#define MERGED_TRIMS {int(trims(program, on_pocl))}{_MACROS}{program}"


def record_layout(arguments: Iterable[Any]) -> struct.Struct:
    """Packs the two counts of groups, and arguments of these lengths."""
    layout, size = "=2I", 8
    for length in map(len, arguments):
        padding = -size % min(length & -length, RECORD_ALIGNMENT)
        layout, size = f"{layout}{padding}x{length}s", size + padding + length
    return struct.Struct(f"{layout}{-size % RECORD_ALIGNMENT}x")
