"""Tables that stay on the device, since the frames and files of a run tend to share one size."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from clvision.core.launch import Run

Tables = TypeVar("Tables")
_MOST = 64
_kept: WeakKeyDictionary[Run, dict[Hashable, Any]] = WeakKeyDictionary()


def on_device(run: Run, upload: Callable[..., Tables], *args: Hashable) -> Tables:
    """What `upload(run, *args)` gives, from an earlier call if there was one."""
    kept, key = _kept.setdefault(run, {}), (upload, *args)
    tables: Tables = kept.pop(key) if key in kept else upload(run, *args)
    kept[key] = tables
    if len(kept) > _MOST:
        del kept[next(iter(kept))]
    return tables
