from tests.ops.regions.cases import GREY, solid
from tests.support.cases import Case


def with_mask(rng, image):
    return image, (rng.random(image.shape[:2]) < 0.3).astype("uint8")


CASES = {
    "dilate": [
        Case(),
        Case(size=(9, 8), border="wrap", dtype="uint8"),
        Case(radius=4, shape="disk", border_value=7, dtype="int16"),
    ],
    "erode": [
        Case(size=5, shape="cross", border="reflect101", dtype="uint16", channels=3),
        # On a GPU, too tall for a tile, and not centred.
        Case(size=(7, 35), **GREY),
        Case(size=(8, 6), shape="cross", **GREY),
    ],
    "median": [
        Case(**GREY),
        Case(size=(4, 2), border_value=7, dtype="int16", channels=2),
        Case(size=15, border="wrap", dtype="uint16", channels=1),
        # On a CPU, histograms and then ranks; on a GPU, a window too large for registers.
        Case(size=(21, 20), border="reflect", **GREY),
        Case(size=(129, 29), shape="cross", **GREY),
    ],
    "nms": [Case(**GREY), Case(size=(7, 5), make=with_mask, dtype="float32", channels=3)],
    **{step: [Case(**GREY)] for step in ("open", "close", "gradient", "tophat", "blackhat")},
    "skeletonize": [Case(make=solid, **GREY)],
}
