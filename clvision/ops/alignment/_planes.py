"""Which frames move together: the channels and slices of one time point."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator

from clvision.core.launch import Run
from clvision.core.view import View


def with_their_planes(
    run: Run, frames: Iterable[View], axes: str
) -> Iterator[tuple[View, list[View]]]:
    """Each frame in order, and the list that it shares with all that differ only along `axes`."""
    waiting: deque[tuple[View, list[View]]] = deque()
    unfinished: dict[tuple[int, ...], list[View]] = {}
    for frame in frames:
        spec = frame.spec
        key = (spec.width, spec.height, *(spec.stack.key(axes) if spec.stack else ()))
        planes = unfinished.setdefault(key, [])
        planes.append(frame)
        waiting.append((frame, planes))
        check_room_for(run, len(waiting), frame)
        if len(planes) == math.prod(map(spec.length, axes)):
            del unfinished[key]
        while waiting and not any(waiting[0][1] is each for each in unfinished.values()):
            yield waiting.popleft()
    yield from waiting


def check_room_for(run: Run, count: int, frame: View) -> None:
    # Beside them are the result and the reference, and the smaller copies that are compared.
    pixels = frame.spec.rect.pixels
    working = 2 * frame.spec.bytes + 12 * pixels + 64 * min(pixels, 1500 * 1000)
    held = "its frame" if count == 1 else f"{count} planes of a time point"
    run.check_room(
        f"align holds {held} and the reference, which", count * frame.spec.bytes + working
    )
