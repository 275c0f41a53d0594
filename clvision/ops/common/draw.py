"""What `draw` draws with.

Coordinates are arrays or single numbers, and may have fractions or lie outside the picture.
"""

from __future__ import annotations

from clvision.core.image import MAX_SIDE, U8, U16
from clvision.core.launch import Device
from clvision.core.lazy import NDArray, np
from clvision.core.view import View

GREEN, RED, YELLOW, CYAN, MAGENTA = 0x00E000, 0xFF2020, 0xFFD000, 0x00C8FF, 0xFF30FF
COLOURS = (GREEN, RED, YELLOW, CYAN, MAGENTA)

_SOURCE = "common/draw.cl"
_PIXELS_PER_PEN = 1200


def rgb_canvas(run: Device, image: View) -> View:
    """A new 8-bit RGB picture of `image`, with any alpha laid over white.

    u8 and u16 pictures keep their brightness. Labels and the other types have no white, so they
    are stretched from their lowest value to their highest.
    """
    spec = image.spec
    type = spec.type.size, int(spec.type.is_signed), int(spec.type.is_float)
    colours = spec.channels - spec.alpha
    black, white = 0.0, float(spec.white)
    if spec.type not in (U8, U16) or spec.kind.is_classes:
        ranges = run.array("float32", 2 * spec.height)
        run.kernel(_SOURCE, "row_ranges").over_pixels(1, spec.height, ranges, image, *type, colours)
        values = run.read(ranges)
        black, white = float(values[::2].min()), float(values[1::2].max())
    scale = 1 / (white - black) if white > black else 0.0
    canvas = run.image(spec.as_rgb())
    run.kernel(_SOURCE, "to_rgb").over_pixels(
        spec.width, spec.height, canvas, image, *type, colours, black, scale, float(spec.opaque)
    )
    return canvas


class Drawing:
    """Marks on an RGB copy of `canvas`, which is `view`. Later ones cover earlier ones.

    With `colour`, all of them have that one.
    """

    def __init__(self, run: Device, canvas: View, colour: int | None = None) -> None:
        self._colour = colour
        self.run = run
        self.view = rgb_canvas(run, canvas)
        self.pen = 1 + max(canvas.width, canvas.height) // _PIXELS_PER_PEN
        """The lines' width: enough to be seen when the whole picture is on a screen."""

    def lines(
        self,
        x0: NDArray | float,
        y0: NDArray | float,
        x1: NDArray | float,
        y1: NDArray | float,
        colour: int = GREEN,
    ) -> None:
        """Both ends are drawn. A line with an end that is not finite is left out."""
        ends = np.column_stack(np.broadcast_arrays(x0, y0, x1, y1)).astype("float64")
        ends = np.floor(ends[np.isfinite(ends).all(axis=1)] + 0.5).clip(-MAX_SIDE, MAX_SIDE)
        colour = colour if self._colour is None else self._colour
        lines = self.run.upload(ends.astype("int32"))
        self.run.kernel(_SOURCE, "draw_lines").launch(
            (len(ends),), (64,), self.view, lines, len(ends), self.pen, colour
        )

    def markers(self, x: NDArray | float, y: NDArray | float, colour: int = GREEN) -> None:
        """A cross at each point."""
        x, y, arm = np.asarray(x, "float64"), np.asarray(y, "float64"), 3 * self.pen
        self.lines(x - arm, y, x + arm, y, colour)
        self.lines(x, y - arm, x, y + arm, colour)

    def boxes(
        self,
        left: NDArray | float,
        top: NDArray | float,
        width: NDArray | float,
        height: NDArray | float,
        colour: int = GREEN,
    ) -> None:
        """Each box's outermost pixels."""
        right, bottom = left + width - 1, top + height - 1
        for y in (top, bottom):
            self.lines(left, y, right, y, colour)
        for x in (left, right):
            self.lines(x, top, x, bottom, colour)
