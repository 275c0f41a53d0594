from tests.support.cases import Case


def _with_mask(rng, image):
    return image, (rng.random(image.shape[:2]) < 0.3).astype("uint8")


_GREY = {"dtype": "uint8", "channels": 1}

CASES = {
    "median": [
        Case(**_GREY),
        Case(size=(4, 2), border_value=7, dtype="int16", channels=2),
        Case(size=15, border="wrap", dtype="uint16", channels=1),
        # On a CPU, histograms and then ranks; on a GPU, a window too large for registers.
        Case(size=(21, 20), border="reflect", **_GREY),
        Case(size=(129, 29), shape="cross", **_GREY),
    ],
    "nms": [Case(**_GREY), Case(size=(7, 5), make=_with_mask, dtype="float32", channels=3)],
    **{step: [Case(**_GREY)] for step in ("open", "close", "gradient", "tophat", "blackhat")},
}
