"""Parses the formulas of `expr` and `keep` into trees, by precedence climbing."""

from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

from clvision.core.params import Param

MAX_CHARACTERS = 2000
MAX_DEPTH = 40
MAX_OPERATIONS = 200

# Each function's least and most arguments.
FUNCTIONS = {
    **dict.fromkeys(("abs", "floor", "ceil", "round", "trunc", "sqrt", "isnan"), (1, 1)),
    **dict.fromkeys(("exp", "log", "log2", "log10", "sin", "cos"), (1, 1)),
    **dict.fromkeys(("pow", "atan2", "hypot"), (2, 2)),
    **dict.fromkeys(("min", "max"), (2, 8)),
    "clamp": (3, 3),
}
VARIABLES = ("x", "y", "c", "width", "height", "white")
CHANNELS = {"r": 0, "g": 1, "b": 2}
ALPHA = -1

_CONDITIONAL, _NEGATION, _COMPARISON, _SIGN, _POWER = 1, 4, 5, 8, 9
_PRECEDENCE = {
    "?": _CONDITIONAL,
    "or": 2,
    "and": 3,
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), _COMPARISON),
    **dict.fromkeys("+-", 6),
    **dict.fromkeys("*/%", 7),
    "^": _POWER,
}
_SPELLINGS = {"||": "or", "&&": "and", "**": "^", "\N{MINUS SIGN}": "-"}
_TOKEN = re.compile(
    r"(?P<number>([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)|(?P<name>[^\W\d]\w*)"
    r"|(?P<symbol>\|\||&&|\*\*|[<>=!]=|\S)"
)
_HINTS = {"=": "; to compare, write ==", "&": "; write && or `and`", "|": "; write || or `or`"}


class Number(NamedTuple):
    value: float


class Variable(NamedTuple):
    name: str


class Sample(NamedTuple):
    image: str
    channel: int | None
    """None for the channel that is being computed; or ALPHA."""


class Operation(NamedTuple):
    name: str
    """An operator's, a function's, `negative` or `not`."""
    operands: tuple[Tree, ...]


Tree = Number | Variable | Sample | Operation


class Formula(NamedTuple):
    text: str
    trees: tuple[Tree, ...]
    """One for all channels, or one for each."""
    samples: tuple[Sample, ...]
    variables: tuple[str, ...]


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


@lru_cache(maxsize=64)
def parse(text: str) -> Formula:
    """Raises ValueError, with the place and the cause."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the formula is longer than {MAX_CHARACTERS} characters; split it up")
    return _Parser(text).formula()


def possible_values(tree: Tree) -> set[float] | None:
    """All that a formula can give, if it only chooses among constants."""
    if isinstance(tree, Number):
        return {tree.value}
    if not isinstance(tree, Operation):
        return None
    if tree.name in ("and", "or", "not", "isnan") or _PRECEDENCE.get(tree.name) == _COMPARISON:
        return {0, 1}
    if tree.name not in ("?", "*"):
        return None
    first, second = map(possible_values, tree.operands[-2:])
    if first is None or second is None or len(first) * len(second) > 4:
        return None
    return first | second if tree.name == "?" else {a * b for a in first for b in second}


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [
            _Token(str(match.lastgroup), _SPELLINGS.get(match[0], match[0]), match.start())
            for match in _TOKEN.finditer(text)
        ]
        self.tokens.append(_Token("end", "", len(text)))
        self.tokens.reverse()
        self.samples: list[Sample] = []
        self.variables: list[str] = []
        self.operations = 0

    @property
    def next(self) -> _Token:
        return self.tokens[-1]

    def fail(self, token: _Token, cause: str) -> NoReturn:
        if token.kind == "end":
            raise ValueError(f"at the end of the formula: {cause}")
        shown = self.text[token.start : token.start + 12]
        raise ValueError(f"at character {token.start + 1} ({shown!r}): {cause}")

    def takes(self, text: str) -> bool:
        found = self.next.text == text
        if found:
            self.tokens.pop()
        return found

    def expect(self, text: str, what: str) -> None:
        if not self.takes(text):
            self.fail(self.next, f"expected {what}{_HINTS.get(self.next.text, '')}")

    def formula(self) -> Formula:
        trees = self.listed(0)
        self.expect("", "an operator")
        if len(trees) > 4:
            raise ValueError(f"{len(trees)} formulas are given, but an image has up to 4 channels")
        return Formula(self.text, trees, tuple(self.samples), tuple(self.variables))

    def listed(self, depth: int) -> tuple[Tree, ...]:
        trees = [self.expression(0, depth)]
        while self.takes(","):
            trees.append(self.expression(0, depth))
        return tuple(trees)

    def operation(self, token: _Token, name: str, *operands: Tree) -> Operation:
        self.operations += 1
        if self.operations > MAX_OPERATIONS:
            self.fail(token, f"there are more than {MAX_OPERATIONS} operations; split it up")
        return Operation(name, operands)

    def expression(self, least: int, depth: int) -> Tree:
        """As far as operators have a precedence of `least` or more."""
        if depth > MAX_DEPTH:
            self.fail(self.next, f"it is nested more than {MAX_DEPTH} deep")
        left = self.operand(depth + 1)
        while (precedence := _PRECEDENCE.get(self.next.text, -1)) >= least:
            token = self.tokens.pop()
            if precedence == _CONDITIONAL:
                chosen = self.expression(0, depth + 1)
                self.expect(":", "the : that goes with ?")
                operands = [chosen, self.expression(_CONDITIONAL, depth + 1)]
            else:
                operands = [self.expression(min(precedence + 1, _POWER), depth + 1)]
            if precedence == _COMPARISON == _PRECEDENCE.get(self.next.text):
                self.fail(self.next, "comparisons cannot be chained; join them with `and`")
            left = self.operation(token, token.text, left, *operands)
        return left

    def operand(self, depth: int) -> Tree:
        token = self.tokens.pop()
        if token.kind == "number":
            if float(token.text) > 3.4028235e38:
                self.fail(token, "the number is too large for f32")
            return Number(float(token.text))
        if token.text in ("-", "+"):
            tree = self.expression(_SIGN, depth)
            if token.text == "-" and isinstance(tree, Number):
                return Number(-tree.value)
            return self.operation(token, "negative", tree) if token.text == "-" else tree
        if token.text in ("not", "!"):
            least = _NEGATION if token.text == "not" else _SIGN
            return self.operation(token, "not", self.expression(least, depth))
        if token.text == "(":
            tree = self.expression(0, depth)
            self.expect(")", f"the ) for the ( at character {token.start + 1}")
            return tree
        if token.kind != "name" or token.text in _PRECEDENCE:
            self.fail(token, "expected a number, a name or (")
        return self.call(token, depth) if self.takes("(") else self.name(token)

    def call(self, token: _Token, depth: int) -> Tree:
        if token.text not in FUNCTIONS:
            self.fail(token, f"{token.text} is not one of the functions {', '.join(FUNCTIONS)}")
        arguments = self.listed(depth)
        self.expect(")", f"the ) that closes {token.text}(")
        least, most = FUNCTIONS[token.text]
        if not least <= len(arguments) <= most:
            wanted = f"{least} to {most}" if least < most else str(least)
            self.fail(token, f"{token.text} takes {wanted}, not {len(arguments)}, arguments")
        if least == most:
            return self.operation(token, token.text, *arguments)
        tree = arguments[0]
        for argument in arguments[1:]:
            tree = self.operation(token, token.text, tree, argument)
        return tree

    def name(self, token: _Token) -> Tree:
        if token.text == "pi":
            return Number(math.pi)
        if token.text in VARIABLES:
            self.variables.append(token.text)
            return Variable(token.text)
        channel = None
        if self.takes("."):
            if self.next.text not in (*CHANNELS, "a"):
                self.fail(self.next, "expected the channel r, g, b or a")
            channel = CHANNELS.get(self.tokens.pop().text, ALPHA)
        elif self.takes("["):
            if not re.fullmatch("[0-9]{1,6}", self.next.text):
                self.fail(self.next, "expected a channel's number, from 0")
            channel = int(self.tokens.pop().text)
            self.expect("]", "]")
        self.samples.append(Sample(token.text, channel))
        return self.samples[-1]


class FormulaText(Param[Formula]):
    metavar = "FORMULA"
    positional = True
    option = "formula"

    def convert(self, value: Any) -> Formula:
        if not isinstance(value, str):
            raise ValueError('it must be text, such as "v * 2"')
        return parse(value)

    def canonical(self, value: Any) -> Any:
        return value.trees

    def show(self, value: Any) -> str:
        return "'" + " ".join(value.text.split()) + "'"
