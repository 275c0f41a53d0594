"""Device memory as ops see it."""

from __future__ import annotations

from typing import Any, NamedTuple

from clvision.core.image import PixelType, Spec
from clvision.core.region import Rect


class Strides(NamedTuple):
    """Bytes from one element to the next along each axis. Any may be 0 or negative."""

    x: int
    y: int
    channel: int
    frame: int = 0


class View(NamedTuple):
    """A strided window of one to four axes on device memory; a kernel's `VIEW_ARG`.

    A crop, a channel, a mirror image or one frame of a stack is another view of the same memory.
    """

    memory: Any
    offset: int
    strides: Strides
    spec: Spec
    frames: int = 1
    left: int = 0
    top: int = 0
    """With `left`, where this part lies in the whole image."""
    full_image: Spec | None = None
    """The whole image's description, if this is only a part of it."""

    @property
    def width(self) -> int:
        return self.spec.width

    @property
    def height(self) -> int:
        return self.spec.height

    @property
    def channels(self) -> int:
        return self.spec.channels

    @property
    def type(self) -> PixelType:
        return self.spec.type

    @property
    def samples(self) -> int:
        """In a row."""
        return self.spec.width * self.spec.channels

    @property
    def image(self) -> Spec:
        """The whole image that this view is, or is a part of."""
        return self.full_image or self.spec

    @property
    def box(self) -> Rect:
        """Where it lies in `image`."""
        return Rect(self.left, self.top, self.spec.width, self.spec.height)

    @property
    def packed(self) -> bool:
        """Whether a row's samples follow each other without gaps."""
        spec, strides = self.spec, self.strides
        return (spec.channels == 1 or strides.channel == spec.type.size) and (
            spec.width == 1 or strides.x == spec.type.size * spec.channels
        )

    def alone(self) -> View:
        """This view as an image in its own right."""
        return self if self.full_image is None else self.crop(self.spec.rect)

    def crop(self, rect: Rect) -> View:
        """`rect` of this view, as an image in its own right."""
        offset = self.offset + rect.left * self.strides.x + rect.top * self.strides.y
        spec = self.spec.sized(rect.width, rect.height)
        return View(self.memory, offset, self.strides, spec, self.frames)

    def part(self, rect: Rect) -> View:
        """`rect` of the whole image, which must lie in this view; it remembers where."""
        if rect == self.box:
            return self
        return self.crop(rect.moved(-self.left, -self.top)).placed(self.image, rect)

    def placed(self, image: Spec, box: Rect) -> View:
        """The same memory, as `box` of `image`."""
        if box == image.rect:
            return View(self.memory, self.offset, self.strides, image, self.frames)
        spec = image.sized(box.width, box.height)
        return View(
            self.memory, self.offset, self.strides, spec, self.frames, box.left, box.top, image
        )

    def transposed(self) -> View:
        strides = self.strides._replace(x=self.strides.y, y=self.strides.x)
        return View(self.memory, self.offset, strides, self.spec.transposed(), self.frames)

    def mirrored(self, across: bool, down: bool) -> View:
        x, y = self.strides.x, self.strides.y
        offset = (
            self.offset
            + (self.width - 1 if across else 0) * x
            + (self.height - 1 if down else 0) * y
        )
        strides = self.strides._replace(x=-x if across else x, y=-y if down else y)
        return View(self.memory, offset, strides, self.spec.mirrored(across, down), self.frames)

    def channel(self, first: int, count: int = 1) -> View:
        return self._replace(
            offset=self.offset + first * self.strides.channel,
            spec=self.spec._replace(channels=count, alpha=False),
        )

    def by_slices(self) -> View:
        """Whole slices of a volume, as the frames of a view."""
        spec = self.spec
        strides = self.strides._replace(frame=self.strides.y * spec.slice_height)
        return View(self.memory, self.offset, strides, spec.one_slice(), spec.depth)

    def rows_as_frames(self) -> View:
        """With y and the frames swapped."""
        strides = self.strides._replace(y=self.strides.frame, frame=self.strides.y)
        spec = self.spec.sized(self.width, self.frames)
        return View(self.memory, self.offset, strides, spec, self.height)

    def frame(self, index: int) -> View:
        return self._replace(offset=self.offset + index * self.strides.frame, frames=1)


class Array(NamedTuple):
    """A flat array on the device; a kernel's plain `__global` pointer."""

    memory: Any
    dtype: str
    length: int
