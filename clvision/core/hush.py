"""Holds back what a C library prints to standard error, where no option stops it."""

from __future__ import annotations

import contextlib
import os
import re
import threading
from collections.abc import Iterator

_lock = threading.Lock()


@contextlib.contextmanager
def without_lines(pattern: bytes) -> Iterator[None]:
    """Whatever else is written meanwhile, by any thread, comes out at the end."""
    import tempfile

    with _lock, contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # standard error is closed, or there is no room
            real = stack.enter_context(open(os.dup(2), "wb", buffering=0))
            held = stack.enter_context(tempfile.TemporaryFile())

            def restore() -> None:
                os.dup2(real.fileno(), 2)
                held.seek(0)
                with contextlib.suppress(OSError):
                    real.write(re.sub(rb"(?m)^(?:%b)\n" % pattern, b"", held.read()))

            stack.callback(restore)
            os.dup2(held.fileno(), 2)
        yield
