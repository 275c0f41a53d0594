"""Shell completion. Click has the shells' scripts; the line's own splitter says what comes next."""

from __future__ import annotations

import os
from typing import Any

import click
from click import shell_completion
from click.shell_completion import CompletionItem

from clvision import ops
from clvision.core.chain import INPUT
from clvision.core.errors import UsageError
from clvision.syntax.commands import options_of
from clvision.syntax.grammar import KEYWORDS, Splitter
from clvision.syntax.run_options import RUN

_VARIABLE = "_CLVISION_COMPLETE"


def _completer(root: click.Command, shell: str) -> Any:
    kind = shell_completion.get_completion_class(shell)
    return kind(root, {}, "clvision", _VARIABLE) if kind else None


def script(root: click.Command, shell: str) -> str:
    return str(_completer(root, shell).source())


def candidates(root: click.Group, words: list[str], start: str) -> list[CompletionItem]:
    def matching(described: dict[str, str | None]) -> list[CompletionItem]:
        return [
            CompletionItem(word, help=help)
            for word, help in described.items()
            if word.startswith(start)
        ]

    files = [CompletionItem(start, type="file")]
    try:
        line = Splitter.of(words)
    except UsageError:
        return files
    piece = line.pieces[-1] if line.pieces and not line.wants_step else None
    names = matching(
        dict.fromkeys([INPUT, *(a for p in line.pieces if p.name == "as" for a in p.arguments)])
    )
    if line.wants_value:
        option = line.wants_value[0]
        if choices := getattr(option.type, "choices", ()):
            return matching(dict.fromkeys(choices))
        return (names if start and option.name in ("operands", "on") else []) or files
    if start.startswith("-") and not line.options_ended:
        options = (options_of(piece.command) if piece and piece.command else {}) | options_of(RUN)
        return matching({word: option.help for word, option in options.items()} | {"--help": None})
    if line.wants_step and not line.has_recipe:
        steps = {name: ops.summary(name) for name in ops.families()}
        others = {name: c.get_short_help_str() for name, c in root.commands.items() if not words}
        return matching({**steps, **dict.fromkeys(KEYWORDS), **others})
    if piece and piece.name == "from" and piece.wants_argument:
        return names or files
    # Shells offer either words or files, so `then` comes only when no file begins like it.
    is_then = (
        len(start) > 0 and not line.paths and not any(n.startswith(start) for n in os.listdir())
    )
    return (matching({"then": "Add a step."}) if is_then else []) or files


def complete(root: click.Group) -> int:
    shell, _, instruction = os.environ[_VARIABLE].partition("_")
    completer = _completer(root, shell)
    if completer is None or instruction not in ("source", "complete"):
        return 1
    if instruction == "source":
        print(completer.source())
        return 0
    words, start = completer.get_completion_args()
    is_tool = bool(words) and words[0] in root.commands and words[0] != "info"
    items = completer.get_completions(words, start) if is_tool else candidates(root, words, start)
    print("\n".join(map(completer.format_completion, items)))
    return 0
