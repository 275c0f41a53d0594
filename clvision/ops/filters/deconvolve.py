from __future__ import annotations

from collections.abc import Sequence

from clvision.core.errors import ImageError
from clvision.core.image import F32, FILTER_TYPES, Spec
from clvision.core.kinds import MappedOp, SurveyOp
from clvision.core.launch import Kernel, Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Node, Op, Operands
from clvision.core.params import Integer
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common import matrix_filter, volume_filter
from clvision.ops.common.options import Bordered, border_option
from clvision.ops.common.regions import Invalidate
from clvision.ops.common.slices import with_odd_sides
from clvision.ops.common.weights import Weights
from clvision.ops.tone.gray import Gray

_MAX_PSF_SIDE = 255
_SOURCE = "filters/deconvolve.cl"


class Deconvolve(Bordered):
    """Undo a known blur, by Richardson and Lucy's method.

    --with is the point spread function (PSF): the picture of one point, centred, of up to 255×255
    pixels. Its brightness does not matter, but its background should be 0. More iterations give
    more detail and more noise. The result is f32 in the image's own units, and is not clipped, as
    from skimage.restoration.richardson_lucy with `clip=False`. Each channel is done alone.

    The method is for amounts of light, so samples that are negative or not finite count as 0, with
    a notice. Outside the image it is dark, as in scikit-image, which makes a bright edge ring;
    `--border reflect` avoids that. The time grows with the PSF's area, so crop its empty margin.
    With --3d the PSF is a stack too, with the image's spacing.
    """

    example = "deconvolve --with psf.png --iterations 30 --border reflect then depth --to u8"
    example += " blurred.png out.png"
    types = FILTER_TYPES
    effort = 200
    takes_volumes = True
    averages = True
    operands = Operands("The point spread function.", any_size=True, any_channels=True)
    iterations = Integer(10, low=1, high=10000, help="How often the estimate is corrected.")
    border = border_option("constant", ("constant", "replicate", "reflect", "reflect101"))

    def check(self) -> None:
        super().check()
        self.refuse("border_value", reason="here: a constant border is 0")

    def size_key(self, image: Spec, *operands: Spec) -> None:
        return None

    def compose(self, image: Node, *operands: Node) -> Node:
        psf = operands[0].then(Gray()) if operands[0].spec.channels > 1 else operands[0]
        return image.then(_RichardsonLucy.like(self), psf.then(_CheckedPsf()))


class _CheckedPsf(SurveyOp[bool]):
    name = "deconvolve"
    follows_roi = False

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        if max(image.sides) > _MAX_PSF_SIDE or image.valid is not None:
            raise ImageError(
                f"deconvolve takes a wholly valid PSF of up to {_MAX_PSF_SIDE}x{_MAX_PSF_SIDE}, "
                f"not {image}; it is the --with, or second, image, and `crop` can cut out its "
                "middle"
            )
        return image

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> bool:
        psf = run.read_image(image)
        if not (np.isfinite(psf) & (psf >= 0)).all():
            raise ImageError(
                "deconvolve needs a PSF with no negative, infinite or NaN value; "
                "`max --value 0` removes negative ones"
            )
        return bool(psf.any())

    def decide(self, run: Run, findings: list[bool], image: Spec) -> Op:
        if not any(findings):
            raise ImageError("deconvolve needs a PSF that is not all 0")
        return Invalidate()  # by no pixels, so a copy


class _RichardsonLucy(Bordered, MappedOp):
    name = "deconvolve"
    takes_volumes = True
    operands = Deconvolve.operands
    iterations = Deconvolve.iterations
    border = Deconvolve.border

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        if image.valid is not None:
            raise ImageError("deconvolve needs a wholly valid image; put `crop --valid` before it")
        return image.converted(F32)

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        [psf] = operands
        reach = 2 * self.iterations * (psf.sides[-1] // 2) * (image.slice_height or 1)
        return [image.rows(box.top - reach, box.bottom + reach), psf.rect]

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        psf = run.read_image(operands[0]).reshape(operands[0].spec.sides[::-1]).astype("float64")
        correlate = volume_filter.correlate if src.spec.slice_height else matrix_filter.correlate
        # A dry run reads zeros.
        psf = psf if psf.any() else np.ones_like(psf)
        spread, gathered = _weights(np.flip(psf)), _weights(psf)
        spec, border = src.spec.retyped(F32), self.kernel_border(src.spec.retyped(F32))
        estimate = dst if dst.box == src.box else run.image(spec).placed(dst.image, src.box)
        ratios, blurred = (run.image(spec).placed(dst.image, src.box) for _ in range(2))

        def over_samples(name: str, *args: View) -> None:
            self._kernel(run, name, src).over_vectors(src.samples, src.height, *args)

        strays = run.array("uint32", 1, zeroed=True)
        self._kernel(run, "start", src).over_vectors(src.samples, src.height, estimate, src, strays)
        for _ in range(self.iterations):
            correlate(run, ratios, estimate, spread, border, truncate=False)
            over_samples("compare", ratios, src)
            correlate(run, blurred, ratios, gathered, border, truncate=False)
            over_samples("correct", estimate, blurred)
        if estimate is not dst:
            run.copy(dst, estimate.part(dst.box))
        if run.read(strays)[0]:
            run.notice("deconvolve takes the samples that are negative or not finite as 0")

    def _kernel(self, run: Run, name: str, src: View) -> Kernel:
        shape = {"LANES": run.target.lanes(F32), "ROWS": run.target.copy_rows}
        return run.kernel(_SOURCE, name, T=src.type, **shape)


def _weights(psf: NDArray) -> Weights:
    """Anchored at size // 2, and adding up to 1."""
    return Weights(with_odd_sides(psf / psf.sum()), 1)
