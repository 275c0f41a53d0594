"""A frame on the host, on its way from a file or to one."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from clvision.core.image import Spec
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, metadata_of
from clvision.core.region import Rect
from clvision.core.view import View

Reader = Callable[[Rect], NDArray]
"""Gives a box of a frame, as (height, width, channels)."""


def _nothing() -> None:
    pass


class Frame:
    """A description, and pixels that are fetched when they are asked for."""

    __slots__ = (
        "__weakref__",
        "array",
        "band_height",
        "decode_on",
        "forget",
        "jpeg",
        "read",
        "reads_boxes",
        "resident",
        "spec",
    )

    def __init__(
        self, spec: Spec, read: Reader, *, band_height: int | None = None, reads_boxes: bool = True
    ) -> None:
        self.spec = spec
        self.read = read
        self.array: NDArray | None = None
        """All the pixels, if they are at hand already."""
        self.band_height = band_height or spec.height
        """How many rows to ask for at once."""
        self.reads_boxes = reads_boxes
        """If not, a box costs as much as its whole rows, which a plan then counts."""
        self.decode_on: Callable[[Run], View | None] | None = None
        """Has kernels make the pixels from the file's bytes. If it gives None, `read` must."""
        self.forget: Callable[[], None] = _nothing
        """Lets go of pixels that `read` keeps, if it can decode them again."""
        self.resident: tuple[Run, View] | None = None
        """The pixels, if they are on a device whose kernels may encode them."""
        self.jpeg: tuple[bytes, bool] | None = None
        """The file that the pixels are decoded from, and whether they were then turned upright."""

    @classmethod
    def of(cls, pixels: NDArray, spec: Spec) -> Frame:
        frame = cls(spec, lambda box: pixels[box.slices])
        frame.array = pixels
        return frame

    @classmethod
    def by_rows(cls, spec: Spec, rows: Callable[[int, int], NDArray]) -> Frame:
        """For a file that gives nothing less than whole rows."""
        return cls(
            spec, lambda box: rows(box.top, box.bottom)[:, box.left : box.right], reads_boxes=False
        )

    def changed(self, spec: Spec | None = None, read: Reader | None = None) -> Frame:
        """With another description or reader, of the same size."""
        other = Frame(
            spec or self.spec,
            read or self.read,
            band_height=self.band_height,
            reads_boxes=self.reads_boxes,
        )
        other.forget = self.forget
        if read is None:
            other.decode_on, other.resident = self.decode_on, self.resident
            other.jpeg = self.jpeg
        return other

    @property
    def metadata(self) -> Metadata:
        return metadata_of(self.spec)

    def rows(self, top: int, bottom: int) -> NDArray:
        return self.read(self.spec.rows(top, bottom))

    def bands(self) -> Iterator[NDArray]:
        for top in range(0, self.spec.height, self.band_height):
            yield self.rows(top, min(top + self.band_height, self.spec.height))

    def pixels(self) -> NDArray:
        if self.array is not None:
            return self.array
        spec = self.spec
        if self.band_height >= spec.height:
            return self.read(spec.rect)
        pixels = np.empty((spec.height, spec.width, spec.channels), spec.type.dtype)
        for index, band in enumerate(self.bands()):
            pixels[index * self.band_height :][: len(band)] = band
        return pixels

    def loaded(self) -> Frame:
        """With its pixels in memory, so that it outlives its file."""
        frame = Frame.of(self.pixels(), self.spec)
        frame.jpeg = self.jpeg
        return frame


Picture = Frame | View
"""An image on the host, or on the device."""
