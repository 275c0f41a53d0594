import numpy as np

from tests.support.cases import Case


def with_logo(rng, image):
    return [image, rng.integers(0, 256, (11, 13, 4), np.uint8)]


CASES = {
    "overlay": [
        Case(make=with_logo, scale=0.5, gravity="southeast", offset=2, dtype="uint8", channels=3),
        Case(mode="multiply", opacity=0.5, dtype="uint8", channels=3),
        Case(make=with_logo, mode="mask", dtype="uint16", channels=1),
    ],
    "flatten": [Case(background="teal", dtype="uint8", channels=4)],
    "round-corners": [Case(radius="30%", dtype="uint8", channels=3)],
}
