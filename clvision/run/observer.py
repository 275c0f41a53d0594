"""How a run tells its caller what is happening. Nothing below the command line prints."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator
from contextvars import ContextVar

_UNTIMED = contextlib.nullcontext()
# Time inside inner sections, which an outer one does not count again.
_nested = ContextVar("nested", default=0.0)
_notices = ContextVar[tuple[str, ...]]("notices", default=())


class Observer:
    """Each method does nothing unless it is overridden. Any thread may call them."""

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

    def begin_batch(self, files: int) -> None:
        """The batch's processes have all been forked, so it is now safe to start threads."""

    def finished(self, files: int) -> None:
        """Of a batch, in whatever order they end."""

    def traceback(self, error: BaseException) -> None:
        """Only called while `debugging`."""
        import traceback

        self.show_traceback("".join(traceback.format_exception(error)))

    def show_traceback(self, text: str) -> None:
        pass

    def took(self, what: str, seconds: float, calls: int = 1) -> None:
        """Only called while `profiling`."""

    def bottleneck(self, text: str) -> None:
        """What limited a batch's speed. Only called while `profiling`."""

    def timing(self, what: str) -> contextlib.AbstractContextManager[None]:
        return _timing(what, self) if self.profiling else _UNTIMED


def untimed(observer: Observer) -> contextlib.AbstractContextManager[None]:
    """For time that belongs to none of the sections that it lies in."""
    return _timing("", Observer()) if observer.profiling else _UNTIMED


@contextlib.contextmanager
def _timing(what: str, observer: Observer) -> Iterator[None]:
    started, before = time.perf_counter(), _nested.get()
    _nested.set(0.0)
    try:
        yield
    finally:
        elapsed = time.perf_counter() - started
        observer.took(what, elapsed - _nested.get())
        _nested.set(before + elapsed)


class Relay(Observer):
    """Passes on what a file's run tells."""

    def __init__(self, observer: Observer) -> None:
        self.observer = observer
        self.profiling, self.debugging = observer.profiling, observer.debugging

    def notice(self, text: str) -> None:
        self.observer.notice(text)

    def show_traceback(self, text: str) -> None:
        self.observer.show_traceback(text)

    def ready(self) -> None:
        self.observer.ready()

    def compiling(self) -> None:
        self.observer.compiling()

    def advanced(self, done: int, total: int) -> None:
        self.observer.advanced(done, total)

    def took(self, what: str, seconds: float, calls: int = 1) -> None:
        self.observer.took(what, seconds, calls)


class AboutFile(Relay):
    """Puts a file's name before each notice."""

    def __init__(self, observer: Observer, name: str) -> None:
        super().__init__(observer)
        self.name = name

    def notice(self, text: str) -> None:
        self.observer.notice(f"{self.name}: {text}")


class Collector(Observer):
    """Keeps each thread's or coroutine's notices until it takes them."""

    def notice(self, text: str) -> None:
        _notices.set((*_notices.get(), text))

    def take(self) -> tuple[str, ...]:
        if texts := _notices.get():
            _notices.set(())
        return texts
