from __future__ import annotations

from collections.abc import Mapping

from clvision.core.image import S16, U8, U16, Spec
from clvision.core.kinds import Columns
from clvision.core.launch import Run, Scalar
from clvision.core.lazy import NDArray, np
from clvision.core.params import Flag, Integer
from clvision.core.region import BorderSize, Rect
from clvision.core.view import View
from clvision.ops.common.compact import Found, compact, new_marks
from clvision.ops.features._keypoints import Corners, joined, keypoint_columns, ranked
from clvision.ops.features._maxima import keep_peaks

_RING_RADIUS = 3
# Up to this --max, the strongest so far are picked again after each band.
_FEW = 100_000


class Fast(Corners):
    """Find corners with the FAST-9 test.

    A pixel p is a corner if 9 neighbouring pixels of the 16 on a ring of radius 3 are all above
    p + threshold, or all below p − threshold. Its strength is the largest threshold at which it
    still is one. A corner is suppressed unless it is at least as strong as its four earlier
    neighbours and stronger than the four later ones, so of two equals the later stays.

    Rows are in raster order. No corner lies within 3 pixels of the edge, and so an image under
    7×7 gives an empty table. `scale`, `orientation` and `error` are 0, and `tracking_status` is 1.
    """

    example = "fast --threshold 30 --draw scene.png out.png"
    types = (U8, S16, U16)
    threshold = Integer(20, high=65535, help="By more than how much the ring must differ.")
    no_nms = Flag(help="Keep every corner, and not only the local maxima.")

    def columns(self) -> Columns:
        return keypoint_columns("int32", "int32")

    def border_size(self) -> BorderSize:
        return BorderSize.of(_RING_RADIUS + 1)

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Found:
        bits = U8 if image.type is U8 else U16
        scores = run.image(image.spec.plane(bits))
        scores = scores._replace(left=image.left, top=image.top, full_image=image.image)
        marks, threshold = new_marks(run, image), min(self.threshold, bits.highest)
        limits, source = [Scalar(bits, threshold)], "features/fast_gpu.cl"
        if run.target.fast_tests_both_limits:
            limits.append(Scalar(bits, bits.highest - threshold))
            source = "features/fast_cpu.cl"
        rows = run.target.marking_rows
        kernel = run.kernel(source, "mark_corners", T=image.type, BITS=bits, ROWS=rows)
        kernel.over_vectors(image.width, image.height, marks, scores, image, *limits)
        if not self.no_nms:
            marks = keep_peaks(run, marks, scores)
        own_marks = marks.crop(Rect(0, owned.top - image.top, marks.width, owned.height))
        return self._strongest(compact(run, own_marks, scores.part(owned)))

    def _strongest(self, found: Found) -> Found:
        """Those that `--max` keeps, still in raster order."""
        if self.max is None or len(found.x) <= self.max:
            return found
        kept = np.sort(ranked(found.values)[: self.max])
        return Found(found.x[kept], found.y[kept], found.values[kept], found.total)

    def bytes_kept(self, finding: Found) -> int:
        is_few = self.max is not None and self.max <= _FEW
        return 0 if is_few else super().bytes_kept(finding)

    def merged(self, findings: list[Found]) -> list[Found]:
        is_few = self.max is not None and self.max <= _FEW
        return [self._strongest(joined(findings))] if is_few else findings

    def conclude(
        self, run: Run, findings: list[Found], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray]:
        x, y, scores, total = self._strongest(joined(findings))
        self.report_total(run, total)
        return self.rows(x, y, scores - 1)
