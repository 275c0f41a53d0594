"""Turns a failure to read or write into a FileError that names the file."""

from __future__ import annotations

from collections.abc import Callable
from types import TracebackType
from typing import Any

from clvision.core.errors import Error


class Blaming:
    """A class, since a file passes through a dozen, and one made of a generator is slow."""

    __slots__ = ("_about", "_explain")

    def __init__(self, explain: Callable[..., Error | None], *about: Any) -> None:
        """`explain(error, *about)` gives what to raise in its place, if anything."""
        self._explain, self._about = explain, about

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        if error is None or not isinstance(error, Exception) or isinstance(error, Error):
            return
        if explained := self._explain(error, *self._about):
            raise explained from error
