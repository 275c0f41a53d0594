"""Most of these share their builds with the tests beside them."""

from pathlib import Path

from tests.support.cases import Case
from tests.support.images import noise


def beside(*forms):
    """Further images, each of (channels, type)."""
    return lambda rng, image: [image, *(noise(rng, *image.shape[:2], *form) for form in forms)]


CASES = {
    "add": [Case(dtype="uint8", channels=3)],
    "subtract": [Case(dtype="int32", channels=1), Case(dtype="uint8", channels=1)],
    "multiply": [Case(scale="1/255", dtype="uint8", channels=1)],
    "divide": [
        Case(scale=30000, dtype="uint16", channels=1),
        Case(scale=0.7, dtype="int32", channels=1),
        Case(scale=3, dtype="float32", channels=1),
    ],
    "absdiff": [Case(dtype="int16", channels=1)],
    "blend": [Case(weight=0.123, dtype="uint8", channels=1)],
    "min": [Case(dtype="uint8", channels=1, make=beside((1, "float32")))],
    "max": [Case(dtype="float32", channels=1)],
    "and": [Case(dtype="int16", channels=1)],
    "or": [Case(value=(128, 0, 1), dtype="uint8", channels=3)],
    "xor": [Case(value=128, dtype="uint8", channels=3)],
    "not": [Case(dtype="uint8", channels=1)],
    "select": [Case(dtype="uint8", channels=3, make=beside((1, "uint32"), (3, "int16")))],
    "expr": [
        Case("sin(v) + log(x + 1) + abs(v) ^ (y / 99), atan2(v, y)", dtype="float32", channels=1)
    ],
    "kernel": [
        Case(
            Path(__file__).with_name("window.cl"),
            args=(0, 5),
            border="wrap",
            dtype="int32",
            channels=3,
            make=beside((1, "uint8")),
        )
    ],
}
