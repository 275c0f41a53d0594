from __future__ import annotations

from collections.abc import Sequence

from clvision.core.errors import ImageError
from clvision.core.image import F32, FILTER_TYPES, S16, S32, S64, U8, Kind, Spec
from clvision.core.kinds import MappedOp
from clvision.core.launch import Run, Scalar
from clvision.core.lazy import np
from clvision.core.op import Alpha, Operands
from clvision.core.params import Choice
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.features import _fourier

# In the order of their numbers in the kernel.
METHODS = ("hamming", "l1", "l2", "l2-norm", "ccorr", "ccorr-norm", "ccoeff-norm")
_OF_PRODUCTS = METHODS[2:]
# Beyond these, exact sums of a row could pass 32 bits, or products of sums 64.
_TERMS_IN_32_BITS, _EXACT_AREA = 2**15, 2**23


class Match(MappedOp):
    """Score how well a template fits at each place.

    The result is f32, with a pixel for each place of the template's top left corner that keeps it
    inside the image: W − w + 1 by H − h + 1. `then minmax` tells where the best is. With T the
    template and I the pixels under it, the methods of OpenVX are `hamming` (the mean number of
    bits that differ), `l1` (the mean |T − I|), `l2` (the mean (T − I)²) and `l2-norm`
    (Σ(T − I)² / √(ΣT² ΣI²)), where lowest is best, and `ccorr` (the mean T·I) and `ccorr-norm`
    (ΣT·I / √(ΣT² ΣI²)), where highest is. `ccoeff-norm` is the last with both means taken off:
    it is 1 for a perfect fit, whatever the brightness and contrast.

    Sums of two u8 images are exact, and others are 32-bit floats. 0 / 0 is 0, so a flat template or
    window correlates with nothing. A NaN makes every score that it is a part of NaN.
    """

    example = "gray then as all then crop --region 64x64+96+96 then as part then from all"
    example += " then match --with part then normalize then depth --to u8 --scale 255"
    example += " scene.png out.png"
    effort = 25
    types = FILTER_TYPES
    one_channel = True
    alpha = Alpha.CHANNEL
    moves_pixels = True
    gives = Kind.PICTURE
    operands = Operands("The template.", any_size=True)
    method = Choice("ccoeff-norm", METHODS, help="How a fit is scored.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        template = operands[0]
        if not image.rect.contains(template.rect):
            raise ImageError(
                f"match cannot fit a {template.width}x{template.height} template into a "
                f"{image.width}x{image.height} image; the template is the --with, or second, image"
            )
        if template.valid is not None:
            raise ImageError("match needs a wholly valid template; put `crop --valid` after it")
        if self.method == "hamming" and (image.type.is_float or template.type != image.type):
            raise ImageError(
                "match --method hamming compares bits, so it needs two images of one integer "
                f"type, not {image.type} and {template.type}; use --method l1"
            )
        size = image.width - template.width + 1, image.height - template.height + 1
        return image.plane(F32).sized(*size)

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        template = operands[0].rect
        return [image.rows(box.top, box.bottom + template.height - 1), template]

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        template = run.read_image(operands[0])[..., 0]
        height, width = template.shape
        small = width <= _TERMS_IN_32_BITS and template.size <= _EXACT_AREA
        exact = small and src.type is U8 and operands[0].type is U8
        weights, total = (S16, S64) if exact else (F32, F32)
        values = template if exact else template.astype("float64")
        with np.errstate(all="ignore"):
            if not exact and self.method == "ccoeff-norm":
                values -= values[0, 0]
                values = (values - values.mean()).astype("float32").astype("float64")
            # Without a copy in 64 bits, which for a large template would outweigh a band.
            squares = (
                np.einsum("ij,ij", values, values, dtype="int64")
                if exact
                else (values * values).sum()
            )
            sums = Scalar(total, values.sum(dtype=squares.dtype)), Scalar(total, squares)
            padded = np.pad(values, ((0, 0), (0, 1))).astype(weights.dtype)
        method = METHODS.index(self.method)
        transforms = run.target.matches_by_fourier and exact and self.method in _OF_PRODUCTS
        if transforms and (tiling := _fourier.best_tiling(src.spec, (width, height))):
            _fourier.match(run, dst, src, template, tiling, method, *sums)
            return
        run.kernel(
            "features/match.cl",
            "match",
            T=src.type,
            LANES=run.target.lanes(F32),
            ROWS=run.target.match_rows if exact else 1,
            EXACT=exact,
            WEIGHTS=weights,
            WINDOW=S32 if exact and template.size <= _TERMS_IN_32_BITS else total,
            METHOD=method,
        ).over_vectors(dst.width, dst.height, dst, src, run.upload(padded), width, height, *sums)
