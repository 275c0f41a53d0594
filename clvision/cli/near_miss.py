"""Lines that are almost right, and the line that was meant."""

from __future__ import annotations

import contextlib
import os
import re
import shlex

from clvision.core.chain import Chain
from clvision.core.errors import UsageError
from clvision.core.op import Op
from clvision.core.params import REQUIRED, Flag
from clvision.io import formats
from clvision.io.storage.location import exists
from clvision.syntax.commands import own_first
from clvision.syntax.grammar import Piece, Splitter

# a.gif[0], a.pdf[2-4], a.tif[page=1], out.jpg[Q=90,strip]
BRACKETS = r"(.+\.\w+)\[(?:(?:page=)?(\d+)(?:-(\d+))?|([^][]+))\]"


def _line(pieces: list[Piece], *rest: str) -> str:
    def words(piece: Piece) -> list[str]:
        options = (part for option in piece.options for part in option.split("=", 1))
        return [piece.name, *piece.arguments, *options]

    return (
        f"clvision {' then '.join(shlex.join(words(piece)) for piece in pieces)} {shlex.join(rest)}"
    )


def check_brackets(words: Splitter) -> None:
    extra = [
        option.removeprefix("--with=")
        for piece in words.pieces
        for option in piece.options
        if option.startswith("--with=")
    ]
    for path in words.paths[:2] + words.paths[-1:] + extra:
        found = path.endswith("]") and re.fullmatch(BRACKETS, path)
        if found and formats.is_image_name(found[1]) and not os.path.exists(path):
            hint = "; `slice --frame N` saves one frame as a file" if path in extra else ""
            raise UsageError(f"{path} is not a file, and brackets in a path mean nothing{hint}")


def option_for(step: type[Op], value: str) -> str | None:
    """The option that a bare value is most likely for."""
    if step.name == "resize" and re.fullmatch(r"[\d.]+%?", value):
        # --size would take these too, and would make a square of one number.
        return "--fit" if value.isdigit() and int(value) > 8 else "--scale"
    fitting = []
    for param in own_first(step):
        if not isinstance(param, Flag) and not param.names_file(value) and not param.positional:
            with contextlib.suppress(ValueError):
                if value[-1].isdigit() or not value.isalpha() or value in param.choices:
                    param.convert(value)
                    fitting.append(param)
    return (
        next((p for p in fitting if p.default is REQUIRED), fitting[0]).option if fitting else None
    )


def check_bare_value(words: Splitter) -> None:
    """`rotate 90 a.png b.png`: a value without its option."""
    if not words.paths or not words.pieces or not (command := words.pieces[-1].command):
        return
    value, step = words.paths[0], command.step
    if os.path.exists(value) or not re.fullmatch(r"[-+x.]?\d[\d.,/x%+-]*|[a-z]+", value):
        return
    if option := option_for(step, value):
        raise UsageError(
            f"{value} is not a file, and {step.name} takes no bare value; did you mean:\n"
            f"  {_line(words.pieces, option, *words.paths)}"
        )


def check_output_of_table(words: Splitter, chain: Chain, paths: list[str]) -> None:
    """`fast in.png new.png`: an output for a step that gives only a table."""
    if len(paths) != 2 or exists(paths[1]) or not exists(paths[0]) or not words.pieces:
        return
    assert chain.measures
    if formats.extension_of(paths[1]) in ("csv", "json", "jsonl", "tsv", "txt"):
        meant = _line(words.pieces, paths[0], "--table", paths[1])
    elif chain.measures.draws and formats.is_image_name(paths[1]):
        meant = _line(words.pieces, "--draw", *paths)
    else:
        return
    raise UsageError(
        f"{chain.measures.name} gives a table and takes only inputs, but {paths[1]} does not "
        f"exist; did you mean:\n  {meant}"
    )
