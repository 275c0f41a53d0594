"""The kinds of op, by how they read their input. The kind tells the planner what it may do."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from clvision.core.frame import Frame
from clvision.core.image import PixelType, Spec
from clvision.core.launch import Define, Run, Scalar, Source
from clvision.core.lazy import NDArray, np
from clvision.core.op import Alpha, Op
from clvision.core.params import Flag
from clvision.core.region import BorderSize, Rect
from clvision.core.view import Array, View

Finding = TypeVar("Finding")
Item = TypeVar("Item")
Columns = tuple[tuple[str, str], ...]
"""Each column's name and NumPy type; "" where the type follows the image's."""
RowJoiner = Callable[[str | int, NDArray], NDArray]
"""Takes each table of a run in order, with its input's name or number, and gives it completed."""


class PerChannel(NamedTuple):
    """A constant for each channel. A sample function gets its channel's, as a vector."""

    type: PixelType
    values: tuple[float, ...]


class PixelFunction(NamedTuple):
    """A per-pixel function, which the planner joins with its neighbours into one kernel.

    The source defines STAGE, and names any helper LOCAL(name). It sees the input types T, T2...
    and OUT, and CHANNELS, CHANNELS2... and OUT_CHANNELS. A sample function is called for each
    channel, and an input of one channel serves them all:

        INLINE VEC(OUT) STAGE(VEC(T) a, VEC(T2) b, args...)

    An `all_channels` function gets a vector for each channel:

        INLINE void STAGE(VEC(OUT) *out, const VEC(T) *a, const VEC(T2) *b, args...)

    With `position`, `VEC(s32) x, s32 y` come before the args. An array arrives as a `__global`
    pointer. Changing `args` costs no build; changing `defines` does.
    """

    source: str | Source
    args: tuple[PerChannel | Scalar | NDArray | Array | int | float, ...] = ()
    defines: Mapping[str, Define] = MappingProxyType({})
    all_channels: bool = False
    position: bool = False


class PixelOp(Op):
    """Reads one pixel: fused with its neighbours, and tiled."""

    effort = 0.2
    takes_volumes = True

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        raise NotImplementedError


class KernelOp(Op):
    """Launches kernels of its own. Deriving from this directly, it needs the whole image."""

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        """Write every sample of `dst`, and nothing of the inputs."""
        raise NotImplementedError


class WindowOp(KernelOp):
    """Reads a window, and keeps the size: tiled with a halo.

    `apply` takes whatever it is handed for the whole image; the planner drops the halo.
    """

    def border_size(self) -> BorderSize:
        raise NotImplementedError

    def border_mode(self) -> str:
        raise NotImplementedError

    def full_rows(self, image: Spec) -> bool:
        """Whether its result depends on where a row begins, so that it needs all of each."""
        return False


class MappedOp(KernelOp):
    """Reads at mapped coordinates: tiled as far as `source_boxes` are small.

    `apply` may be handed boxes. Their `left` and `top` say where they lie and `image` what they
    are a part of; the border applies at the edge of that. Of a volume it makes whole slices.
    """

    @property
    def wraps(self) -> bool:
        """Whether a source box may reach outside its image, to be filled from the other side."""
        return False

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        """The box of each input that `box` of the result reads, border rule included."""
        raise NotImplementedError

    def full_rows(self, image: Spec) -> bool:
        """Whether it makes only whole rows of its result."""
        return True


class ViewOp(MappedOp):
    """Its result is its source box as it lies in memory, and so costs nothing."""

    def full_rows(self, image: Spec) -> bool:
        return False

    def nodata(self, image: Spec) -> float | None:
        return image.nodata


class Reduction(Op, Generic[Finding]):
    """Looks at an area of the image: its valid region, within `--roi`."""

    banded: ClassVar[bool] = True
    """Whether `gather` can take the area a band of rows at a time."""
    only_warns: ClassVar[bool] = False
    """Whether what it finds changes no pixel."""
    skips_nan: ClassVar[bool] = False
    """Whether it passes over NaN, which nodata is then made."""
    counts_values: ClassVar[bool] = False
    """Whether it passes over the nodata of an 8- or 16-bit image by itself."""

    def border_size(self) -> BorderSize:
        """How far `gather` reads beyond the rows that it owns; in a volume, in slices."""
        return BorderSize()

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Finding:
        """What rows `owned` (in the whole image's coordinates) hold.

        The views hold those rows and, as far as the area goes, `border_size` more; their `left`
        and `top` say where they lie. An empty area is not gathered at all.
        """
        raise NotImplementedError

    def start(self) -> Self:
        """The op that is to see one input's frames, in order: a copy, if it remembers them."""
        return self

    def bytes_kept(self, finding: Finding) -> int:
        """For findings that pile up from band to band: the memory that this one will take."""
        return 0

    def merged(self, findings: list[Finding]) -> list[Finding]:
        """The findings so far, after each band: fewer, if they are large and can be added up."""
        return findings


class SurveyOp(Reduction[Finding]):
    """Looks at the image, then becomes another op: Otsu's method becomes a fixed threshold.

    That is another survey, or a PixelOp whose result `infer` has described beforehand.
    """

    sized_by_pixels: ClassVar[bool] = False
    """Whether the result's size is known only then. It may become any op, and ends a phase."""
    follows_roi: ClassVar[bool] = True
    """False for one that looks at an extra image, in which the step's region means nothing."""
    joins_animations: ClassVar[bool] = False
    """Whether, being sized by pixels, it makes one decision for all the frames of an animation."""

    def decide(self, run: Run, findings: list[Finding], image: Spec) -> Op:
        raise NotImplementedError

    def joined(self, decisions: Sequence[Op]) -> Op:
        """With `joins_animations`: the one decision, from each frame's own."""
        raise NotImplementedError


class TableOp(Op):
    """Can give a table."""

    draws: ClassVar[bool] = False
    """Whether its table can be drawn, so that it takes `--draw`."""

    def columns(self) -> Columns:
        """The table's columns after `file` and `frame`. `conclude` may leave some out."""
        raise NotImplementedError

    def volume_columns(self) -> Columns:
        """Those under `--3d`."""
        return self.columns()

    def empty_table(self) -> NDArray:
        return np.zeros(0, [(name, dtype or "float64") for name, dtype in self.columns()])

    def row_joiner(self) -> RowJoiner | None:
        """For columns that depend on other inputs: a new joiner, to be used where the rows meet."""
        return None

    def differs(self, table: NDArray) -> bool:
        """Whether the table reports a difference that the exit status should show."""
        return False


class MeasureOp(Reduction[Finding], TableOp):
    """Gives a table, and leaves the image as it is. What `compose` gives is what gets measured."""

    units = Flag(help="Give lengths and areas in the image's unit, and name each row's place.")
    draws_on: ClassVar[bool] = True
    """Whether `draw` uses its canvas, and so takes `--on`."""

    @property
    def has_own_drawing(self) -> bool:
        return type(self).draw is not MeasureOp.draw

    def conclude(
        self, run: Run, findings: list[Finding], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray | Sequence[Any]]:
        """One frame's rows, by column."""
        raise NotImplementedError

    def joined_channels(self, tables: Sequence[NDArray]) -> NDArray:
        """With `reads_channels`: one table, from that of each channel of the extra image."""
        raise NotImplementedError

    def drawing(self, canvas: Spec) -> Spec:
        """Describes what `draw` gives."""
        return canvas.as_rgb()

    def draw(self, run: Run, table: NDArray, canvas: View, image: View, *operands: View) -> View:
        """For a step whose columns do not say all that there is to draw.

        It gives a new image that shows the findings on `canvas`. `image` is what was measured.
        """
        raise NotImplementedError


class DrawOp(Op):
    """Takes a table as its operand, and gives an image that shows it."""

    alpha = Alpha.CHANNEL

    def style_of(self, measurer: MeasureOp[Any]) -> MeasureOp[Any] | None:
        """`measurer`, if that is to draw its own table."""
        raise NotImplementedError

    def described(self, canvas: Spec, measured: Spec, style: MeasureOp[Any] | None) -> Spec:
        raise NotImplementedError

    def draw(self, run: Run, table: NDArray, canvas: View) -> View:
        raise NotImplementedError


class Tabled(NamedTuple):
    """A result of a step across frames, with rows for its table."""

    image: View | Frame
    rows: NDArray
    frames: Sequence[int] = ()
    """If the op `holds_every_frame`: the frame that each row is about, counted as they came."""


class SequenceOp(Op):
    """Reads across frames, or gives several for one. `infer` describes its first frame."""

    @property
    def folds(self) -> bool:
        """Whether it makes one frame of several, and gives it when they end or a new run begins."""
        return False

    @property
    def holds_every_frame(self) -> bool:
        """If so, no plan can know its memory, and it calls `check_room` as the frames come."""
        return False

    @property
    def shows_file_names(self) -> bool:
        """Whether it needs each frame's `file_name`, which otherwise is left empty."""
        return False

    @property
    def keeps_count(self) -> bool:
        """Whether it gives one result for each frame, though it may take several first."""
        return False

    def with_operands(self, *operands: Iterator[View]) -> Self:
        """For an op that has `--with`: one that knows each extra image's frames."""
        return self

    def across(self, run: Run, frames: Iterator[View]) -> Iterator[View | Frame | Tabled]:
        """Take frames as they are needed, and give each result as soon as it is known."""
        raise NotImplementedError


class CuttingOp(SequenceOp):
    """Gives some of the frames, or boxes of them, as they are. So it needs no frame whole."""

    alpha = Alpha.CHANNEL

    def placed(self, image: Spec) -> Spec | None:
        """The frame's description among those that are kept; None if its place leaves it out."""
        return image

    def kept(self, frames: Iterator[Item]) -> Iterator[Item]:
        return frames

    def boxes(self, image: Spec) -> Iterator[Rect]:
        """Those of a frame that is kept, in raster order. Each becomes a frame."""
        yield image.rect

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        first = next(self.boxes(image))
        return image if first == image.rect else image.cropped(first)
