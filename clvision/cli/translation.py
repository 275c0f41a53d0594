"""A line in another tool's words, answered with the line that does the same here.

It is looked at only once the line has been refused, and an answer is given only if it parses.
"""

from __future__ import annotations

import os
import re
import shlex
from collections import deque
from collections.abc import Sequence

from clvision.cli import magick, near_miss
from clvision.core.errors import UsageError
from clvision.core.kinds import MeasureOp
from clvision.io import formats
from clvision.syntax import vocabulary
from clvision.syntax.commands import options_of, step_command
from clvision.syntax.grammar import KEYWORDS, Splitter, links_of, parsed
from clvision.syntax.run_options import RUN

_OPTION = r"--?[a-zA-Z]|\+[a-z]"
_PROGRAMS = ("convert", "magick", "gm", "vips", "mogrify")
_MEASURES = {"--width": "w", "-w": "w", "--height": "h", "-h": "h", "--size": "size", "-s": "size"}
_MEASURES |= {"--x": "x", "-x": "x", "--left": "x", "--y": "y", "-y": "y", "--top": "y"}
# Steps that ImageMagick has too, and gives more paths.
_SEVERAL_INPUTS = {"compare": "compare --with {with}", "montage": "montage --sequence"}
_DIRECTIONS = {"horizontal": "x", "vertical": "y"}


def answer(words: Sequence[str], refusal: UsageError) -> UsageError:
    """A better message than `refusal`, if there is one."""
    try:
        guess = _Guess(words)
        line = guess.line()
    except (ValueError, IndexError, UsageError):
        return refusal
    if not guess.is_foreign or "\n" in str(refusal):
        return refusal
    cause = str(refusal).partition("; ")[0]
    lacking = f"without {' and '.join(guess.left_out)}, " if guess.left_out else ""
    return UsageError(f"{cause}; {lacking}in clvision that is:\n  clvision {shlex.join(line)}")


class _Step:
    """A step as it was guessed. `pattern` is clvision's words for it, as `vocabulary` has them."""

    def __init__(self, pattern: str, is_filled_in: bool = False) -> None:
        self.words = shlex.split(pattern)
        self.is_filled_in = is_filled_in
        """Whether the pattern holds users' text already, in which braces mean nothing."""
        self._last_value: str | None = None
        self.options: list[str] = []
        self.values: list[str] = []
        self.measures: dict[str, str] = {}
        """--width, --height and the like, which clvision takes as one value."""

    @property
    def name(self) -> str:
        return self.words[0]

    def finished(self, paths: list[str]) -> list[str]:
        """Takes its extra images out of `paths`."""
        self._join_measures()
        words = list(self.words)
        if not self.is_filled_in:
            words = [re.sub(r"\{(?!with)(.*?)\}", self._next_value, word) for word in words]
        options = self._bare_values() + self.options
        # An option that the user gave comes before the pattern's own.
        for option in set(options) & {word for word in words if word.startswith("--")}:
            at = words.index(option)
            has_value = at + 1 < len(words) and not words[at + 1].startswith("--")
            del words[at : at + (2 if has_value else 1)]
        if "{with}" in words:
            is_given = len(paths) > (1 if self.name == "compare" else 2)
            words[words.index("{with}")] = paths.pop(1) if is_given else "FILE"
        return words + options

    @property
    def wants_argument(self) -> bool:
        command = step_command(self.name)
        params = command.step.params.values() if command else ()
        return not (self.values or self.is_filled_in) and any(p.positional for p in params)

    def _next_value(self, field: re.Match[str]) -> str:
        # The last value serves again: `smartcrop 200` is a square.
        self._last_value = self.values.pop(0) if self.values else self._last_value
        return re.sub(r"^d(?=\d+$)", "", self._last_value or field[1])  # vips turns by d90

    def _join_measures(self) -> None:
        if self.name == "crop" and len(self.values) == 4:
            self.measures |= dict(zip("xywh", self.values, strict=True))
            self.values = []
        measures = self.measures
        if "h" in measures and "w" not in measures and self.values:
            measures["w"] = self.values.pop(0)  # vips's `thumbnail IN OUT 200 --height 100`
        if not measures:
            return
        size = measures.get("size") or f"{measures.get('w', '')}x{measures.get('h', '')}"
        if "x" in measures or "y" in measures:
            self.options += "--region", f"{size}+{measures.get('x', 0)}+{measures.get('y', 0)}"
        elif len(self.words) > 1:
            self.values.insert(0, size)
        else:
            self.options += "--size", size

    def _bare_values(self) -> list[str]:
        command = step_command(self.name)
        if not self.values or not command:
            return []
        [value] = self.values
        if value in _DIRECTIONS:
            return ["--axis", _DIRECTIONS[value]]
        if any(param.positional for param in command.step.params.values()):
            return [value]
        if option := near_miss.option_for(command.step, value):
            return [option, value]
        raise ValueError(value)


class _Guess:
    def __init__(self, words: Sequence[str]) -> None:
        self.steps: list[_Step] = []
        self.run_options: list[str] = []
        self.paths: list[str] = []
        self.settings: magick.Settings = {}
        self.is_foreign = False
        """Whether it has anything that is not clvision's own way."""
        self.left_out: list[str] = []
        """Options that have no counterpart."""
        self.program = ""
        self._names_top_first = "composite" in words[:2] and "vips" not in words[:1]
        """As ImageMagick's program `composite` does."""
        self._words = deque(words)
        while self._words and self._words[0] in _PROGRAMS:
            self.program = self._words.popleft()
            self.is_foreign |= self.program != "convert"
        while self._words:
            self._take(self._words.popleft())

    def _take(self, word: str) -> None:
        plain = vocabulary.plain(word)
        if word in KEYWORDS or word == "--":
            raise ValueError(word)  # whoever writes these knows clvision
        if word == "then":
            return
        if re.match(_OPTION, word):
            self._take_option(word)
        elif (step_command(plain) or plain in vocabulary.STEPS) and self._may_be_step(word):
            self.is_foreign |= not step_command(word) or bool(self.paths and not self.steps)
            self._add_by_name(plain)
        elif plain == "b-w" and self.steps[-1].name == "color":
            self.steps[-1] = _Step("gray")
        elif not self._take_path(word):
            self.is_foreign |= bool(self.paths)
            self.steps[-1].values.append(word)

    def _may_be_step(self, word: str) -> bool:
        if not self.steps:
            return True
        return not (self.paths or self.steps[-1].wants_argument or os.path.exists(word))

    def _add_by_name(self, name: str) -> None:
        is_own = step_command(name) is not None
        self.steps.append(
            _Step(_SEVERAL_INPUTS.get(name, name) if is_own else vocabulary.STEPS[name])
        )

    def _take_path(self, word: str) -> bool:
        if not os.path.exists(word):
            if found := re.fullmatch(near_miss.BRACKETS, word):
                word = found[1]
                self._take_brackets(*found.groups()[1:])
            elif found := re.fullmatch(r"(\w+):-", word):
                word, self.is_foreign = "-", True
                self.run_options += ["--format", found[1].lower()] if self.paths else []
            elif word != "-" and not self._is_path(word):
                return False
        self.paths.append(word)
        return True

    def _take_brackets(self, first: str | None, last: str | None, settings: str | None) -> None:
        self.is_foreign = True
        if first and self.paths:
            raise ValueError("`slice` is for the first input")
        if first:
            frames = f"{first}:{int(last) + 1}" if last else first
            self.steps.insert(0, _Step(f"slice --frame {frames}"))
        else:
            options = (f"--{each}".split("=") for each in str(settings).split(","))
            self._words.extendleft(reversed([word for option in options for word in option]))

    def _take_option(self, word: str) -> None:
        spelling, has_value, value = word.partition("=")
        if has_value:
            self._words.appendleft(value)
        step = self.steps[-1] if self.steps else None
        is_guessed = step is not None and len(step.words) > 1
        if spelling in ("--help", "-h") and not self._has_number_next():
            return
        if not (spelling == "--size" and is_guessed) and self._take_own_option(spelling):
            return
        was_foreign, self.is_foreign = self.is_foreign, True
        if step and spelling in _MEASURES and self._has_number_next():
            step.measures[_MEASURES[spelling]] = self._words.popleft()
        elif step and spelling in ("--crop", "--smartcrop") and "--fit" in step.words:
            step.words[step.words.index("--fit")] = "--fill"
            self._skip_value()
        elif spelling == "-q" and not self._has_number_next():
            self.run_options.append("--quiet")
        elif spelling == "--draw":
            raise ValueError("an option of other steps, which does not mean the step `draw`")
        elif (own := vocabulary.OPTIONS.get(spelling)) is not None:
            value = self._words.popleft() if "{}" in own else ""
            self._words.extendleft(reversed([w.replace("{}", value) for w in own.split()]))
        elif not self._take_operator("-" + spelling[2:] if spelling.startswith("--") else spelling):
            self.is_foreign = was_foreign
            self.left_out.append(spelling)
            self._skip_value()

    def _skip_value(self) -> None:
        word = self._words[0] if self._words else "-"
        if not (re.match(_OPTION, word) or word in ("-", "then") or self._is_path(word)):
            self._words.popleft()

    @staticmethod
    def _is_path(word: str) -> bool:
        return os.path.exists(word) or formats.is_image_name(word) or word.endswith(os.sep)

    def _has_number_next(self) -> bool:
        return bool(self._words and re.fullmatch(r"[\dx]+", self._words[0]))

    def _take_own_option(self, spelling: str) -> bool:
        command = step_command(self.steps[-1].name) if self.steps else None
        own = options_of(command) if command else {}
        if not (option := own.get(spelling) or options_of(RUN).get(spelling)):
            return False
        words = self.steps[-1].options if spelling in own else self.run_options
        words += [spelling] if option.is_flag else [spelling, self._words.popleft()]
        return True

    def _take_operator(self, name: str) -> bool:
        """Whether it is one of ImageMagick's, or a step or an option that is typed like one."""
        take = self._words.popleft
        if name[1:] in magick.SETTINGS:
            self.settings[name[1:]] = take()
        elif name in magick.WITHOUT_VALUE:
            self._add(magick.WITHOUT_VALUE[name](self.settings))
        elif name in magick.WITH_VALUE:
            self._add(magick.WITH_VALUE[name](take(), self.settings))
        elif name in magick.WITH_TWO_VALUES:
            self._add(magick.WITH_TWO_VALUES[name](take(), take(), self.settings))
        elif self._take_own_option("-" + name):
            return True
        elif step_command(name[1:]) or name[1:] in vocabulary.STEPS:
            self._add_by_name(name[1:])
        else:
            return False
        return True

    def _add(self, text: str) -> None:
        """A step, or options that are yet to find their place."""
        if text.lstrip().startswith("-"):
            self._words.extendleft(reversed(shlex.split(text)))
        elif text:
            step = _Step(text, is_filled_in=True)
            if self.steps and self.steps[-1].words == [step.name] and not self.steps[-1].options:
                self.steps.pop()  # resize -resize 50%
            self.steps.append(step)

    def _apply_settings(self) -> None:
        """For ImageMagick's programs `composite` and `montage`, which have no operator."""
        if not self.steps or self.steps[0].is_filled_in:
            return
        if not self.settings:
            if self._names_top_first and self.steps[0].name == "overlay" and len(self.paths) > 2:
                self.paths[:2] = reversed(self.paths[:2])
            return
        if self.steps[0].name == "overlay":
            self.steps[0] = _Step(magick.composite(self.settings), is_filled_in=True)
            self.paths[:2] = reversed(self.paths[:2])  # it names what goes on top first
        elif self.steps[0].name == "montage":
            self.steps[0] = _Step(magick.montage(self.settings), is_filled_in=True)

    def line(self) -> list[str]:
        """Raises UsageError unless it parses."""
        if self.steps and self.steps[0].name == "info":
            return ["info", *(self.paths or ["IN"])]
        self._apply_settings()
        self.is_foreign |= len(self.paths) > 2 and any(s.name == "montage" for s in self.steps)
        if any(step.name != "copy" for step in self.steps):
            self.steps = [step for step in self.steps if step.words != ["copy"]]
        steps = self.steps or [_Step("copy")]
        words = [word for step in steps for word in ("then", *step.finished(self.paths))][1:]
        line = Splitter.of([*words, *self.run_options])
        line.check_complete()
        parsed(RUN, line.run_options)
        command = line.pieces[-1].command
        assert command
        for piece in line.pieces:
            # The files that a step names may be only examples.
            if not any(option.startswith(("--with", "--cube")) for option in piece.options):
                links_of([piece])
        return [*words, *self._paths(line, issubclass(command.step, MeasureOp)), *self.run_options]

    def _paths(self, line: Splitter, gives_table: bool) -> list[str]:
        paths = self.paths or ["IN"]
        if gives_table:
            draws = line.pieces[-1].name == "compare" and len(paths) == 2
            return ["--draw", *paths] if draws else paths
        if "-o" in line.run_options:
            return paths
        if self.program == "mogrify":
            folder = os.path.dirname(paths[0]) or os.curdir
            in_place = [] if "--format" in self.run_options else ["--in-place"]
            return [*paths, "-o", folder, *in_place]
        if len(paths) == 1:
            return [*paths, "-o", "DIR"] if os.path.isdir(paths[0]) else [*paths, "OUT"]
        is_one_file = formats.is_image_name(paths[-1]) and not os.path.isdir(paths[0])
        if len(paths) == 2 and (is_one_file or paths[1] == "-"):
            return [paths[0], "-o", paths[1]] if "--sequence" in line.run_options else paths
        if "--sequence" in line.run_options or not formats.is_image_name(paths[-1]):
            return [*paths[:-1], "-o", paths[-1]]
        if os.path.exists(paths[-1]):
            return [*paths, "-o", "DIR"]
        return ["--sequence", *paths[:-1], "-o", paths[-1]]
