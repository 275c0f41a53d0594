"""Splits a line at `then`, and has Click parse each piece.

Click's own chaining would force options before arguments, and could not share run options.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import click

from clvision import ops
from clvision.core.chain import INPUT, From, Link, Name, Outside, Reference, Save, Step
from clvision.core.errors import UsageError
from clvision.core.paths import check_no_password, join
from clvision.syntax.commands import StepCommand, options_of, step_command
from clvision.syntax.options import make_op, take_operands
from clvision.syntax.run_options import RUN

KEYWORDS = {"as": "NAME", "from": "X", "save": "PATH"}
TOOLS = ("devices", "doctor", "info", "cache", "worker", "completion", "help")
"""The commands that are no steps, and so cannot be part of a chain."""
HELP = ("--help", "-h")


class Piece(NamedTuple):
    """A step, or one of the keywords, and its words."""

    name: str
    command: StepCommand | None
    options: list[str]
    arguments: list[str]

    @property
    def wants_argument(self) -> bool:
        wanted = (
            sum(isinstance(p, click.Argument) for p in self.command.params) if self.command else 1
        )
        return len(self.arguments) < wanted


class Splitter:
    """Takes a line's words one by one. Completion asks it what may come next."""

    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.run_options: list[str] = []
        self.paths: list[str] = []
        self.wants_step = True
        self.wants_value: tuple[click.Option, list[str]] | None = None
        self.wants_help = False
        self.options_ended = False
        self.is_copy_implied = False
        """Whether the line began with a path."""

    @classmethod
    def of(cls, words: Iterable[str]) -> Splitter:
        splitter = cls()
        for word in words:
            splitter.take(word)
            if splitter.wants_help:
                break
        return splitter

    @property
    def has_recipe(self) -> bool:
        return any(word.startswith("--recipe=") for word in self.run_options)

    def take(self, word: str) -> None:
        if self.wants_value:
            (option, words), self.wants_value = self.wants_value, None
            words += _with_value(option, word)
        elif self.options_ended:
            self._take_bare(word)
        elif word == "--":
            self.options_ended = True
        elif word in HELP:
            self.wants_help = True
        elif word == "then":
            self._take_then()
        elif self._is_option(word):
            self._take_option(word)
        else:
            self._take_bare(word)

    def _is_option(self, word: str) -> bool:
        if word.startswith("--") or word == "-o":
            return True
        is_formula = bool(self.pieces) and self.pieces[-1].wants_argument
        return word.startswith("-") and word[1:2].isalpha() and not is_formula

    def _take_then(self) -> None:
        if self.has_recipe:
            raise UsageError("--recipe stands for all the steps, so there is no `then` after it")
        if self.paths:
            self.check_missing_then()
            name = self.pieces[-1].name
            raise UsageError(
                f"{self.paths[0]!r} after {name} is neither an option nor a step; paths go after "
                f"the last step, and `clvision {name} --help` lists its options"
            )
        if self.wants_step:
            raise UsageError("`then` needs a step before it")
        self.wants_step = True

    def _take_option(self, word: str) -> None:
        spelling, has_value, value = word.partition("=")
        piece = self.pieces[-1] if self.pieces and not self.wants_step else None
        own = options_of(piece.command) if piece and piece.command else {}
        option = options_of(RUN).get(spelling) or own.get(spelling)
        if option is None:
            from clvision.syntax import suggestions

            self.check_missing_then()
            command = f"clvision {piece.name}" if piece else "clvision"
            known = [*own, *options_of(RUN)]
            advice = suggestions.for_option(spelling, known, f"see `{command} --help`")
            raise UsageError(
                f"{piece.name if piece else command} has no option {spelling}; {advice}"
            )
        words = piece.options if piece and spelling in own else self.run_options
        if words is not self.run_options and self.paths and len(self.pieces) > 1:
            raise UsageError(f"in a chain, {spelling} goes with its step, before the paths")
        if not option.multiple and any(w.partition("=")[0] == spelling for w in words):
            raise UsageError(f"{spelling} is given twice")
        if option.is_flag and has_value:
            raise UsageError(f"{spelling} takes no value")
        if option.is_flag or has_value:
            words += [spelling] if option.is_flag else _with_value(option, value)
        else:
            self.wants_value = option, words

    def _take_bare(self, word: str) -> None:
        if self.wants_step and not self.has_recipe:
            command = step_command(word)
            if not command and word not in KEYWORDS:
                self._check_is_input(word)
                self.is_copy_implied = True
                self.paths.append(word)
                word, command = "copy", step_command("copy")
            self.pieces.append(Piece(word, command, [], []))
            self.wants_step = False
        elif self.pieces and self.pieces[-1].wants_argument:
            self.pieces[-1].arguments.append(word)
        elif self.is_copy_implied and word.isalpha() and _is_step(word):
            raise UsageError(f"{word} comes after a path; steps go first, and paths last")
        else:
            self.paths.append(word)

    def _check_is_input(self, word: str) -> None:
        """Where a step is due, and `word` is none: only `clvision IN OUT` may do without."""
        from clvision.syntax import suggestions, vocabulary

        if word in TOOLS:
            raise UsageError(
                f"{word} is a command of its own, and comes first: `clvision {word} ...`"
            )
        if vocabulary.is_known(word):
            raise UsageError(f"there is no step {word!r}; {vocabulary.advice(word)}")
        if self.pieces or not (word == "-" or "." in word or "/" in word or os.path.exists(word)):
            names = [*ops.families(), *ops.ALIASES, *KEYWORDS, *(() if self.pieces else TOOLS)]
            advice = suggestions.for_typo(word, names, "`clvision --help` lists them")
            raise UsageError(f"there is no step {word!r}; {advice}")

    def imply_copy_of_list(self) -> None:
        """`--files-from` stands where the paths would, and like them it needs no step."""
        is_listed = any(word.startswith("--files-from=") for word in self.run_options)
        if is_listed and not (self.pieces or self.has_recipe or self.wants_value):
            self.take("copy")

    def check_missing_then(self) -> None:
        """`gray dilate a.png b.png`: a step's name where the first path would be."""
        if self.pieces and self.paths and not self.options_ended:
            before, word = self.pieces[-1].name, self.paths[0]
            if (word in KEYWORDS or step_command(word)) and not os.path.exists(word):
                raise UsageError(
                    f"{word} is not a file; put `then` between steps: {before} then {word}"
                )

    def check_complete(self) -> None:
        if self.wants_value:
            option = self.wants_value[0]
            is_colour = "COLOR" in (option.metavar or "")
            advice = "; in a shell script, quote one that begins with #" if is_colour else ""
            raise UsageError(f"{option.opts[0]} needs a value: {option.metavar}{advice}")
        if self.has_recipe and self.pieces:
            raise UsageError("--recipe stands for all the steps; give it or steps, not both")
        if self.wants_step and not self.has_recipe:
            raise UsageError(
                "`then` needs a step after it" if self.pieces else "there is no step to run"
            )


def _with_value(option: click.Option, value: str) -> list[str]:
    spelling = option.opts[0]
    return [f"{spelling}={value}"] if spelling.startswith("--") else [spelling, value]


def _is_step(word: str) -> bool:
    """Whether it is a step's name, here or in another tool, and not also a file's."""
    from clvision.syntax import vocabulary

    return (word in ops.families() or vocabulary.is_known(word)) and not os.path.exists(word)


def parsed(command: click.Command, words: Sequence[str]) -> dict[str, Any]:
    try:
        return command.make_context(command.name, list(words)).params
    except click.BadParameter as error:
        raise UsageError(f"{error.param.opts[0] if error.param else ''}: {error.message}") from None
    except click.UsageError as error:
        raise UsageError(f"{command.name}: {error.message}") from None


def links_of(
    pieces: Sequence[Piece], folder: str = "", names: set[str] | None = None
) -> list[Link]:
    """Paths start from `folder`. `names` are those given so far, and gain the new ones."""
    names = {INPUT} if names is None else names

    def located(path: str) -> str:
        check_no_password(path)
        return path if path == "-" else join(folder, path)

    def reference(word: str) -> Reference:
        # An unknown name is left for the chain's own check, which lists the known ones.
        is_name = word in names or (word.isidentifier() and not os.path.exists(located(word)))
        return word if is_name else Outside(located(word))

    links: list[Link] = []
    for name, command, options, arguments in pieces:
        if command is None:
            if not arguments:
                raise UsageError(f"`{name}` needs {KEYWORDS[name]} after it")
            word = arguments[0]
            if name == "as":
                names.add(word)
                links.append(Name(word))
            else:
                links.append(From(reference(word)) if name == "from" else Save(located(word)))
            continue
        values = parsed(command, [*options, "--", *arguments])
        operands, roi = values.pop("operands", ()), values.pop("roi", None)
        operands = (*operands, *take_operands(command.step, values))
        draw, on = values.pop("draw", False), values.pop("on", None)
        if on is not None and not draw:
            raise UsageError(f"{name} --on has no use without --draw")
        for key, value in values.items():
            param = command.step.params[key]
            if isinstance(value, tuple):
                values[key] = [located(v) if param.names_file(v) else v for v in value] or None
            elif isinstance(value, str) and param.names_file(value):
                values[key] = located(value)
        canvas = reference(on or INPUT) if draw else None
        links.append(
            Step(make_op(command.step, values), tuple(map(reference, operands)), roi, canvas)
        )
    return links
