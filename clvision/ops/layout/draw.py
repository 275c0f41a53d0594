from __future__ import annotations

from typing import Any

from clvision.core.errors import ImageError
from clvision.core.image import U8, Kind, Spec
from clvision.core.kinds import DrawOp, MeasureOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray
from clvision.core.op import Operands
from clvision.core.params import Pixel
from clvision.core.table import UNKNOWN_IMAGE
from clvision.core.view import View
from clvision.ops.common.draw import Drawing
from clvision.ops.common.shapes import COLUMNS, draw_shapes


class Draw(DrawOp):
    """Draw a table's points, boxes, lines, circles or outlines.

    The table is one that `as NAME` named after a measuring step, or a CSV or JSON lines file. Its
    columns say what to draw: `x`, `y` are points; with `radius`, circles; with `ring`, the vertices
    of outlines; `left`, `top`, `width`, `height` are boxes; and `x0`, `y0`, `x1`, `y1` are lines.
    With a `frame` column, each frame gets its own rows, and with `file`, each file of a batch.

    The result is 8-bit RGB. A measuring step's `--draw` is this step. What the columns do not hold,
    such as the outlines of `measure` and the plot of `histogram`, is drawn only for a named table,
    without `--color`, and with no step across frames, `trim` or `deskew` in between.
    """

    example = (
        "fast --max 200 then as corners then gaussian --sigma 3 then draw --with corners "
        "scene.png out.png"
    )
    operands = Operands("The table.", any_size=True, any_channels=True, columns=(*COLUMNS, "unit"))
    gives = Kind.PICTURE
    color = Pixel(None, help="One colour for all the marks; by default each kind has its own.")

    def style_of(self, measurer: MeasureOp[Any]) -> MeasureOp[Any] | None:
        return measurer if measurer.has_own_drawing and not self.color else None

    def described(self, canvas: Spec, measured: Spec, style: MeasureOp[Any] | None) -> Spec:
        needs_canvas = measured is not UNKNOWN_IMAGE and (style is None or style.draws_on)
        if needs_canvas and measured.rect != canvas.rect:
            raise ImageError(
                f"draw cannot show what was found in a {measured.width}x{measured.height} image "
                f"on a {canvas.width}x{canvas.height} one; name an image of that size with "
                "`as NAME`, and add --on NAME to --draw, or put `from NAME` before `draw`"
            )
        return style.drawing(canvas) if style else canvas.as_rgb()

    def draw(self, run: Run, table: NDArray, canvas: View) -> View:
        if "unit" in (table.dtype.names or ()) and len(table):
            raise ImageError(
                f"the table is in {table['unit'][0]}, and draw needs pixels; leave out --units"
            )
        colour = None
        if self.color:
            red, green, blue = map(int, Spec(1, 1, 3, U8).pixel(self.color, "draw --color"))
            colour = red << 16 | green << 8 | blue
        drawing = Drawing(run, canvas, colour)
        draw_shapes(drawing, table)
        return drawing.view
