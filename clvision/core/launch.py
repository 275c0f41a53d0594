"""What an op may ask of the device. The device layer implements it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from clvision.core.border import Border
from clvision.core.image import PixelType, Spec
from clvision.core.lazy import NDArray
from clvision.core.op import Op
from clvision.core.target import Target
from clvision.core.view import Array, View


class Source(NamedTuple):
    """Kernel text that is not a file under kernels/. Compile errors point into `name`."""

    name: str
    text: str
    users: tuple[str, ...] = ()
    """The names of those parts that a user wrote: an error there is theirs, not the device's."""


class Scalar(NamedTuple):
    """A kernel argument of a stated type. A plain `int` is s32 and a plain `float` f32."""

    type: PixelType
    value: float


class Struct(NamedTuple):
    """A kernel argument that is a C struct. An array in it is one member after another."""

    members: tuple[Scalar | Struct, ...]


Argument = View | Array | Border | Scalar | Struct | int | float
Define = PixelType | int | str


class Kernel(Protocol):
    """A compiled kernel. Launches are queued, and run in order."""

    @property
    def lanes(self) -> int:
        """The LANES that it was built with."""

    def over_vectors(self, samples: int, height: int, *args: Argument) -> None:
        """Launch for FOR_EACH_VECTOR over `samples` a row, and ROWS rows a work-item."""

    def over_pixels(self, width: int, height: int, *args: Argument) -> None:
        """Launch for FOR_EACH_PIXEL, and ROWS rows a work-item."""

    def launch(self, items: Sequence[int], group: Sequence[int] | None, *args: Argument) -> None:
        """Launch `items` work-items, rounded up to whole groups, so the kernel tests its range.

        With no `group`, it is one item on a CPU and a size that suits on a GPU.
        Nothing is launched for no items.
        """


class Device(Protocol):
    """One thread's queue on an OpenCL device. Memory is reused once nothing refers to it."""

    @property
    def target(self) -> Target: ...

    def kernel(self, source: str | Source, name: str, **defines: Define) -> Kernel:
        """Kernel `name` of a file under kernels/. Each set of `defines` is a build of its own.

        LANES defaults to what suits the type `T`, and ROWS to 1.
        """

    def image(self, spec: Spec, frames: int = 1) -> View:
        """New memory, holding garbage."""

    def array(self, dtype: str, length: int, *, zeroed: bool = False) -> Array: ...

    def upload(self, values: NDArray) -> Array:
        """`values`, flattened, for kernels to read."""

    def upload_computed(self, compute: Callable[[], NDArray], size: int) -> Array:
        """As `upload`, for a table of `size` bytes that is slow to make: planning skips that."""

    def upload_image(self, pixels: NDArray, spec: Spec) -> View:
        """(height, width, channels) `pixels`, for kernels to read."""

    def read(self, array: Array, length: int | None = None) -> NDArray:
        """Wait for the queue, and give the first `length` values."""

    def read_image(self, view: View) -> NDArray:
        """Wait for the queue, and give (height, width, channels) pixels."""

    def finish(self) -> None:
        """Wait for the queue."""

    def copy(self, dst: View, src: View) -> None:
        """Copy between any two views of one size and type."""

    def pack(self, view: View) -> View:
        """`view`, or a copy if need be, laid out as vector loads and stores need it.

        The views that an op is handed, and those from `image`, are so already.
        """


class Run(Device, Protocol):
    """The device, and the run that an op is part of."""

    def apply(self, op: Op, image: View, *operands: View) -> View:
        """The result of another op."""

    def codes_files(self, image: Spec) -> bool:
        """Whether kernels are to decode or encode this image, where its format has them."""

    def check_room(self, subject: str, size: int) -> None:
        """Raise ImageError unless `size` bytes, kept from frame to frame, fit the budget."""

    def check_table(self, subject: str, size: int) -> None:
        """Raise TooLargeError unless a list, as long as the pixels make it, has this room."""

    def notice(self, text: str) -> None:
        """Tell the user something that is not an error."""
