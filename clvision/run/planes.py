"""Brings together the frames that are one picture's channels."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from clvision.core.errors import ImageError
from clvision.core.frame import Frame, Picture
from clvision.core.image import Spec
from clvision.core.launch import Run
from clvision.core.view import View

Item = TypeVar("Item")


class Channels(NamedTuple):
    """A value for each plane: pictures, tables or decisions."""

    planes: tuple[Any, ...]

    @property
    def spec(self) -> Spec:
        spec: Spec = self.planes[0].spec
        return spec


def planes_of(value: Any) -> tuple[Any, ...]:
    return value.planes if type(value) is Channels else (value,)


def gathered(
    items: Iterable[Item], picture: Callable[[Item], Any], run: Run
) -> Iterator[tuple[Item, Picture | Channels]]:
    """For each slice and time: the item of its first channel, and all of its planes."""
    waiting: dict[Hashable, list[Item]] = {}
    held = 0
    for item in items:
        spec = picture(item).spec
        if not spec.stack or (axis := spec.stack.axis("c")).length == 1:
            yield item, picture(item)
            continue
        # Tiles have a place in common, and differ in their origin or their order.
        copy = 0
        while len(waiting.get((key := (spec.stack.key("c"), copy)), ())) > axis.position:
            copy += 1
        group = waiting.setdefault(key, [])
        if len(group) < axis.position:
            break
        group.append(item)
        held += _bytes_held(picture(item))
        run.check_room("the channels that are read together", held)
        if len(group) == axis.length:
            planes = [picture(each) for each in waiting.pop(key)]
            held -= sum(map(_bytes_held, planes))
            yield group[0], Channels(tuple(map(_channels_first, planes)))
    if waiting:
        raise ImageError(
            "a step needs all of a picture's channels, and some have been left out; "
            "use `slice --z` or `slice --t`, which keep them together"
        )


def _bytes_held(picture: Picture) -> int:
    return picture.spec.bytes if isinstance(picture, View) else 0


def _channels_first(picture: Picture) -> Picture:
    """They go on side by side, however the file had ordered them."""
    stack = picture.spec.stack
    assert stack
    if stack.axes[0].name == "c":
        return picture
    return redescribed(picture, picture.spec._replace(stack=stack.with_fastest("c")))


def redescribed(picture: Picture, spec: Spec) -> Picture:
    if isinstance(picture, View):
        return picture._replace(spec=spec)
    return picture.changed(spec) if picture.array is None else Frame.of(picture.array, spec)
