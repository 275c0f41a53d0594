"""The frames that are one picture's channels, together; and frames paired by their places."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from clvision.core.errors import ImageError
from clvision.core.frame import Frame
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
) -> Iterator[tuple[Item, Frame | View | Channels]]:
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


def _bytes_held(picture: Frame | View) -> int:
    return picture.spec.bytes if isinstance(picture, View) else 0


def _channels_first(picture: Frame | View) -> Frame | View:
    """They go on side by side, however the file had ordered them."""
    stack = picture.spec.stack
    assert stack
    if stack.axes[0].name == "c":
        return picture
    return redescribed(picture, picture.spec._replace(stack=stack.with_fastest("c")))


def redescribed(picture: Frame | View, spec: Spec) -> Frame | View:
    if isinstance(picture, View):
        return picture._replace(spec=spec)
    return picture.changed(spec) if picture.array is None else Frame.of(picture.array, spec)


class Partners:
    """An extra image's frames, by their places. One without an axis serves all along that axis."""

    def __init__(self, pictures: Sequence[Any]) -> None:
        stack = pictures[0].spec.stack
        names = stack.long_axes if stack else ""
        # Channels that come together are paired in the plan.
        names = names.replace("c", "") if type(pictures[0]) is Channels else names
        self._lengths = {name: pictures[0].spec.length(name) for name in names}
        self._pictures = {self._place(each.spec): each for each in pictures}
        if len(self._pictures) < len(pictures) or None in self._pictures:
            self._pictures = {}

    def _place(self, spec: Spec) -> tuple[int, ...] | None:
        if not spec.stack or any(spec.length(name) != n for name, n in self._lengths.items()):
            return None
        return tuple(spec.stack.axis(name).position for name in self._lengths)

    def of(self, image: Spec) -> Any:
        """None if the axes do not agree."""
        return self._pictures.get(self._place(image))
