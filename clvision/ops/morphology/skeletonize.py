from clvision.core.image import U8, Kind, Spec
from clvision.core.kinds import KernelOp
from clvision.core.launch import Kernel, Run
from clvision.core.sizes import round_up
from clvision.core.view import View
from clvision.ops.common.components import word_lanes, words_in
from clvision.ops.common.objects import ObjectOp

_PASSES_BETWEEN_LOOKS = 16


def _pitch(width: int) -> int:
    """Words in a row of bits: whole vectors of 8, and a margin."""
    return round_up(words_in(width), 8) + 2


class Skeletonize(ObjectOp, KernelOp):
    """Thin the objects of a mask to lines one pixel wide.

    Every pixel that is not zero is object, and outside the image is background. Pixels are peeled
    off by Guo and Hall's rule in two alternating passes until none can go, exactly as by
    skimage.morphology.thin. Line ends, holes and 8-connected objects all survive. The result is
    u8, with lines 255 on 0, or with --invert 0 on 255. The time grows with the thickest object.
    """

    example = "threshold --adaptive sauvola then skeletonize --invert page.png out.png"
    gives = Kind.MASK

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.plane(U8)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        def kernel(name: str) -> Kernel:
            lanes, rows = word_lanes(run, src.type), run.target.thinning_rows
            return run.kernel("morphology/thin.cl", name, T=src.type, LANES=lanes, ROWS=rows)

        words, pitch, height = words_in(src.width), _pitch(src.width), src.height
        plane, spare = (run.array("uint32", pitch * (height + 2), zeroed=True) for _ in range(2))
        stamps = run.array("uint32", height + 2, zeroed=True)
        kernel("pack").over_pixels(words, height, plane, pitch, src, int(self.invert))
        thin, passes = kernel("thin"), 0
        # It is done once a pass of each kind has changed nothing.
        while not passes or int(run.read(stamps).max()) + 2 > passes:
            for _ in range(_PASSES_BETWEEN_LOOKS):
                passes += 1
                thin.over_pixels(words, height, spare, plane, pitch, stamps, words, height, passes)
                plane, spare = spare, plane
        kernel("unpack").over_pixels(words, height, dst, plane, pitch, int(self.invert))
