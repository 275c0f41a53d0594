from __future__ import annotations

from collections.abc import Mapping

from clvision.core.image import F32, FILTER_TYPES, Spec
from clvision.core.kinds import Columns
from clvision.core.launch import Run
from clvision.core.lazy import NDArray
from clvision.core.params import Integer, Number
from clvision.core.region import BorderSize, Rect
from clvision.core.sizes import ceil_div
from clvision.core.view import View
from clvision.ops.common.compact import Found, blank_marks, compact
from clvision.ops.features._keypoints import Corners, joined, keypoint_columns
from clvision.ops.features._spacing import spaced


class Harris(Corners):
    """Find corners by the Harris response.

    Sobel gradients of size g are scaled by 1 / (2^(g−1) × b × white), where b is the block's size
    and white is the image's: 255 for u8. With the block's sums A = Σgx², B = Σgy² and C = Σgx·gy,
    the strength is AB − C² − k(A + B)², in 32-bit floats. Candidates are finite, above the
    threshold, and local maxima as for `fast`. From the strongest down, each is kept unless one
    that was kept is nearer than --min-distance.

    Rows are strongest first, ties in raster order. No corner lies within g // 2 + b // 2 + 1
    pixels of the edge, so a small or flat image gives an empty table.
    """

    example = "harris --draw scene.png out.png"
    effort = 3
    types = FILTER_TYPES
    threshold = Number(1e-5, low=0, help="The strength that a corner must exceed.")
    k = Number(0.04, low=0, high=0.25, help="How strongly edges are rejected.")
    min_distance = Number(5, low=0, help="The least distance between two corners, in pixels.")
    gradient_size = Integer(3, low=3, high=7, odd=True, help="Of the Sobel window: 3, 5 or 7.")
    block_size = Integer(3, low=3, high=15, odd=True, help="Of the window that is summed; odd.")

    def columns(self) -> Columns:
        return keypoint_columns("int32", "float32")

    def border_size(self) -> BorderSize:
        return BorderSize.of(self.gradient_size // 2 + self.block_size // 2 + 1)

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Found:
        """The candidates. The margin is the halo, so all of them lie in the owned rows."""
        marks = blank_marks(run, image)
        response = run.image(image.spec.plane(F32))._replace(left=image.left, top=image.top)
        wide, high, rows = run.target.harris_tile
        group = (wide, high // rows) if run.target.shares_tiles else (1, 1)
        inner, overlap = image.spec.rect.shrunk(self.border_size()), self.block_size + 1
        tiles = ceil_div(inner.width, wide - overlap), ceil_div(inner.height, high - overlap)
        scale = (2 ** (self.gradient_size - 1) * self.block_size * float(image.spec.white)) ** -4
        run.kernel(
            "features/harris.cl",
            "harris_peaks",
            T=image.type,
            LANES=run.target.lanes(F32),
            GRADIENT=self.gradient_size,
            BLOCK=self.block_size,
            WIDE=wide,
            HIGH=high,
            RUN=rows,
        ).launch(
            (tiles[0] * group[0], tiles[1] * group[1]),
            group,
            *(marks, response, image, float(self.k), scale, float(self.threshold)),
        )
        return compact(run, marks, response)

    def conclude(
        self, run: Run, findings: list[Found], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray]:
        x, y, strengths, _ = joined(findings)
        kept = spaced(run, x, y, strengths, self.min_distance)
        self.report_total(run, len(kept))
        kept = kept[: self.max]
        return self.rows(x[kept], y[kept], strengths[kept])
