"""An image that stays on the device between calls."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from clvision.api import axes as named_axes
from clvision.api.arrays import WARNER, as_array, frames_of, joined
from clvision.core.errors import UsageError
from clvision.core.frame import Frame, Picture
from clvision.core.image import BY_NAME, Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, metadata_of
from clvision.core.params import real
from clvision.core.units import factor, symbol
from clvision.core.view import View
from clvision.run import volumes

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

    from clvision.device.context import Context
    from clvision.run.engine import Engine


class Held:
    """One frame: on the host, on a device, or both."""

    def __init__(self, image: Frame | View, context: Context | None = None) -> None:
        self.spec: Spec = image.spec
        self._frame = image if isinstance(image, Frame) else None
        self._views = {context: image} if context and isinstance(image, View) else {}

    def frame(self) -> Frame:
        if self._frame is None:
            from clvision.run.engine import engine_for

            context, view = next(iter(self._views.items()))
            pixels = engine_for(context, WARNER).read_image(view)
            # Anything else is pinned memory, of which there is little.
            self._frame = Frame.of(pixels if context.shares_memory else pixels.copy(), self.spec)
        return self._frame

    def picture(self, engine: Engine) -> Picture:
        if engine.context not in self._views:
            if self.spec.bytes > engine.limits.buffer:
                return self.frame()
            self._views[engine.context] = engine.upload_image(self.frame().pixels(), self.spec)
        return self._views[engine.context]


class HeldSlice(Held):
    """A slice of a volume that is held whole."""

    def __init__(self, volume: Held, z: int) -> None:
        self.spec = volumes.slice_spec(volume.spec, z)
        self._volume, self._rows = volume, volume.spec.slices(z, z + 1)

    def frame(self) -> Frame:
        return Frame.of(self._volume.frame().pixels()[self._rows.slices], self.spec)

    def picture(self, engine: Engine) -> Picture:
        whole = self._volume.picture(engine)
        if isinstance(whole, Frame):
            return self.frame()
        return whole.crop(self._rows)._replace(spec=self.spec)


class Image:
    """Pixels and their metadata. A step given an Image gives one, which stays on the device.

    `array` is (H, W), (H, W, C) or (N, H, W, C), and is copied. With `alpha`, the last channel is
    alpha; with `labels`, values name classes, which geometry must not mix.
    `numpy.asarray(image)` gives the pixels, read-only; `numpy.array(image)` gives a copy.

    With `axes`, such as "zyx" or "tczyx", the array has those, and so have the arrays of results.
    `spacing` is then the size of a step along each axis of space, in `unit`, or a dict by axis, in
    which t is in seconds. `nodata` is the value that marks a pixel as missing.
    """

    _order = ""
    """The axes that it was made with, if they were named."""

    def __init__(
        self,
        array: ArrayLike,
        *,
        alpha: bool = False,
        labels: bool = False,
        metadata: Metadata | None = None,
        axes: str | None = None,
        spacing: float | Sequence[float] | Mapping[str, float] | None = None,
        unit: str = "µm",
        channel_names: Sequence[str] = (),
        nodata: float | None = None,
    ) -> None:
        _check_metadata(metadata)
        pixels, kind = as_array(array), Kind.LABELS if labels else Kind.PICTURE
        if axes is None and (spacing is not None or channel_names):
            axes = {2: "yx", 3: "yxc"}.get(pixels.ndim, "zyxc")
        if axes is not None:
            self._order = named_axes.checked(axes, pixels.ndim)
            pixels, lengths = named_axes.as_frames(pixels, self._order)
        frames = frames_of(pixels.copy(order="C"), metadata, alpha, kind)
        spec = frames[0].spec
        if self._order:
            spec = named_axes.described(spec, self._order, lengths, spacing, unit, channel_names)
        if nodata is not None:
            spec = _with_nodata(spec, nodata, "nodata")
        elif spec.nodata is not None:
            spec = _with_nodata(spec, spec.nodata, "metadata's nodata")
        for number, frame in enumerate(frames):
            frame.spec = spec._replace(stack=spec.stack.at(number)) if spec.stack else spec
        self._held = list(map(Held, frames))

    @classmethod
    def _of(cls, held: Sequence[Held], order: str = "") -> Image:
        image = cls.__new__(cls)
        image._held, image._order = list(held), order
        return image

    @classmethod
    def _of_volumes(cls, held: Sequence[Held]) -> Image:
        image = cls.__new__(cls)
        image._volumes = list(held)
        return image

    # An image is made with its frames or with its volumes, and works out the other when needed.
    @cached_property
    def _held(self) -> list[Held]:
        order, frames = volumes.Interleaver[Held](), list[Held]()
        for each in self._volumes:
            frames += order.add(each.spec, [HeldSlice(each, z) for z in range(each.spec.depth)])
        return [*frames, *order.rest()]

    @cached_property
    def _volumes(self) -> list[Held]:
        groups = volumes.grouped((held.frame() for held in self._held), attrgetter("spec"))
        frames = (volumes.of_frames(g, volumes.described([f.spec for f in g])) for g in groups)
        return [Held(frame.loaded()) for frame in frames]

    @property
    def _specs(self) -> list[Spec]:
        return [held.spec for held in self._held]

    @property
    def axes(self) -> str:
        """Those of `array()`: y, x, and each of t, z and c that is longer than 1."""
        return named_axes.names_of(self._specs, self._order)

    @property
    def spacing(self) -> tuple[float, ...] | None:
        """Along each of `axes` that is one of space, in `unit`."""
        spec = self._held[0].spec
        if not spec.grid.scales:
            return None
        x, y = spec.grid.scales
        z = (spec.stack and spec.stack.axis("z").scale) or x._replace(spacing=math.nan)
        along = {"x": x.spacing, "y": y.spacing, "z": z.spacing * (factor(z.unit, x.unit) or 1)}
        return tuple(abs(along[name]) for name in self.axes if name in along)

    @property
    def unit(self) -> str | None:
        scales = self._held[0].spec.grid.scales
        return symbol(scales[0].unit) if scales else None

    @property
    def channel_names(self) -> tuple[str, ...]:
        return self._held[0].spec.channel_names

    def array(self, axes: str | None = None) -> NDArray:
        """The pixels, read-only, with `self.axes` or with these."""
        names = self.axes if axes is None else named_axes.checked(axes)
        pixels = [held.frame().pixels() for held in self._held]
        array = named_axes.as_array(self._specs, pixels, names).view()
        array.flags.writeable = False
        return array

    @property
    def width(self) -> int:
        return self._held[0].spec.width

    @property
    def height(self) -> int:
        return self._held[0].spec.height

    @property
    def channels(self) -> int:
        return self._held[0].spec.channels

    @property
    def alpha(self) -> bool:
        return self._held[0].spec.alpha

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._held[0].spec.type.dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        """As `numpy.asarray` gives it."""
        if self._order:
            return named_axes.shape_of(self._specs, self.axes)
        shape = len(self._held), self.height, self.width, self.channels
        return shape if len(self._held) > 1 else shape[1:] if self.channels > 1 else shape[1:3]

    @property
    def metadata(self) -> Metadata:
        """Of the first frame."""
        return metadata_of(self._held[0].spec)

    @property
    def frames(self) -> list[Image]:
        return [Image._of([held]) for held in self._held]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray:
        if self._order:
            return np.array(self.array(), dtype, copy=copy)
        pixels = joined([held.frame().pixels() for held in self._held]).view()
        pixels.flags.writeable = False
        return np.array(pixels, dtype, copy=copy)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled and copied by its pixels, since a device's memory cannot be."""
        return _restored, ([(h.frame().pixels(), h.spec) for h in self._held], self._order)

    def __repr__(self) -> str:
        frames = f", {len(self._held)} frames" if len(self._held) > 1 else ""
        return f"<clvision.Image {self._held[0].spec}{frames}>"


def _restored(frames: Sequence[tuple[NDArray, Spec]], order: str = "") -> Image:
    return Image._of(
        [Held(Frame.of(p, spec._replace(type=BY_NAME[spec.type.name]))) for p, spec in frames],
        order,
    )


def _with_nodata(spec: Spec, value: Any, given_as: str) -> Spec:
    try:
        return spec.with_nodata(real(value))
    except ValueError as error:
        raise UsageError(f"{given_as}: {error}") from None


def _check_metadata(metadata: Metadata | None) -> None:
    def is_size(values: Any, length: int) -> bool:
        return (
            isinstance(values, tuple)
            and len(values) == length
            and all(isinstance(n, numbers.Real) and 0 < float(n) < math.inf for n in values[:2])
        )

    def is_tuple_of(values: Any, kind: type) -> bool:
        return isinstance(values, tuple) and all(isinstance(value, kind) for value in values)

    if metadata is None:
        return
    if not isinstance(metadata, Metadata):
        raise UsageError(f"metadata= takes a clvision.Metadata, not {type(metadata).__name__}")
    for name in ("icc", "exif", "xmp", "extended_xmp", "iptc"):
        if not isinstance(getattr(metadata, name), bytes | None):
            raise UsageError(f"metadata's {name} must be bytes")
    if not is_tuple_of(metadata.comments, bytes):
        raise UsageError("metadata's comments are a tuple of bytes")
    if not is_tuple_of(metadata.text, tuple) or not all(
        2 <= len(entry) <= 4 and is_tuple_of(entry, str) for entry in metadata.text
    ):
        raise UsageError("metadata's text is a tuple of (keyword, text)")
    if (points := metadata.cicp) is not None and not (
        is_tuple_of(points, int) and len(points) in (2, 3) and 0 <= min(points) <= max(points) < 256
    ):
        raise UsageError("metadata's cicp is (primaries, transfer), each from 0 to 255")
    if metadata.dpi is not None and not is_size(metadata.dpi, 2):
        raise UsageError("metadata's dpi is (across, down), both above 0")
    if metadata.pixel_size is not None and not is_size(metadata.pixel_size, 3):
        raise UsageError("metadata's pixel_size is (width, height, unit), above 0")
