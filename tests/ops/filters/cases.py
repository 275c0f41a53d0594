import numpy as np

from tests.support.cases import Case


def with_psf(rng, image):
    return [image, rng.integers(1, 255, (4, 5), "uint8")]


CASES = {
    "deconvolve": [Case(make=with_psf, iterations=2, dtype="uint8", channels=3)],
    "box": [
        Case(dtype="uint8", channels=1),
        Case(size=(8, 9), border="reflect101", dtype="uint8", channels=3),
        Case(size=(35, 2), border="reflect101", dtype="uint8", channels=3),
        Case(size=(6, 11), border="wrap", dtype="float32", channels=3),
    ],
    "gaussian": [
        Case(size=5, dtype="uint8", channels=3),
        Case(sigma=2, border_value=9, dtype="uint8", channels=3),
        Case(sigma=1, border="wrap", dtype="uint16", channels=1),
        Case(sigma=1, dtype="float32", channels=3),
        Case(size=(3, 195), dtype="float32", channels=1),
    ],
    "convolve": [
        Case(matrix="1,-2,3/4,5,6/0,1,2", divisor=7, to="s16", dtype="uint8", channels=3),
        Case(matrix="1,-2,3/4,500,6/0,1,2", divisor=7, to="s16", dtype="uint8", channels=3),
        Case(matrix=np.arange(20).reshape(2, 10) / 7, flip=True, dtype="float32", channels=1),
    ],
    "sharpen": [Case(dtype="uint8", channels=3)],
    "bilateral": [Case(radius=1, sigma_color=90, border="reflect", dtype="uint8", channels=3)],
}
