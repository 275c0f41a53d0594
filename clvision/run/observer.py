"""How a run tells its caller what is happening. Nothing below the command line prints."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterator

_UNTIMED = contextlib.nullcontext()


class Observer:
    """Hears nothing; override what matters. Any thread may call."""

    profiling = False
    debugging = False

    def notice(self, text: str) -> None:
        """Something that the user should know, and that is no error."""

    def ready(self) -> None:
        """The device is open, and all that it needs is loaded."""

    def compiling(self) -> None:
        """A first build of a kernel is taking a while."""

    def advanced(self, done: int, total: int) -> None:
        """Rows of an image that is being made in bands."""

    def finished_one(self) -> None:
        """A file of a batch, in whatever order they end."""

    def traceback(self, error: BaseException) -> None:
        """Only called while `debugging`."""

    def took(self, what: str, seconds: float) -> None:
        """Only called while `profiling`."""

    def timing(self, what: str) -> contextlib.AbstractContextManager[None]:
        return self._timing(what) if self.profiling else _UNTIMED

    @contextlib.contextmanager
    def _timing(self, what: str) -> Iterator[None]:
        started, before = time.perf_counter(), getattr(_nested, "seconds", 0.0)
        _nested.seconds = 0.0
        try:
            yield
        finally:
            elapsed = time.perf_counter() - started
            self.took(what, elapsed - _nested.seconds)
            _nested.seconds = before + elapsed


class About(Observer):
    """For an engine: passes on what that tells, with a file's name before each notice."""

    def __init__(self, observer: Observer, name: str) -> None:
        self.observer, self.name = observer, name
        self.profiling = observer.profiling

    def notice(self, text: str) -> None:
        self.observer.notice(f"{self.name}: {text}")

    def ready(self) -> None:
        self.observer.ready()

    def compiling(self) -> None:
        self.observer.compiling()

    def advanced(self, done: int, total: int) -> None:
        self.observer.advanced(done, total)

    def took(self, what: str, seconds: float) -> None:
        self.observer.took(what, seconds)


class Collector(Observer):
    """Keeps each thread's notices until that thread takes them."""

    def __init__(self) -> None:
        self._own = threading.local()

    def notice(self, text: str) -> None:
        self._own.__dict__.setdefault("texts", []).append(text)

    def take(self) -> tuple[str, ...]:
        return tuple(self._own.__dict__.pop("texts", ()))


# Time inside inner sections, which an outer one does not count again.
_nested = threading.local()
