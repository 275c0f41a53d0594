import numpy as np

from tests.support.cases import Case

SHEAR = ((0.9, 0.2, -1.3), (-0.3, 1.1, 2.6))


def with_maps(rng, image):
    size = image.shape[:2]
    return [image, *(rng.uniform(-3, side + 2, size).astype("float32") for side in size[::-1])]


def with_displacements(rng, image):
    return [image, rng.uniform(-3, 3, (*image.shape[:2], 2)).astype("float32")]


def with_margins(rng, image):
    height, width = image.shape[:2]
    inner = np.s_[height // 3 : height - height // 5, width // 4 : width - width // 3]
    framed = np.zeros_like(image)
    framed[inner] = image[inner]
    return [framed]


def with_slanted_lines(rng, image):
    y, x = np.indices(image.shape)
    return [np.where((y + x // 8) % 9 < 2, image // 8, 255 - image // 8)]


CASES = {
    "undistort": [
        Case(
            camera=(300, 400, 20, 30),
            distortion=(-0.05, 0.01, 0.002, 0.001),
            dtype="uint8",
            channels=3,
        )
    ],
    "crop": [Case(region="1x1+0+0", dtype="uint8", channels=3)],
    "pad": [
        Case(by=(2, 5, 19, 37), border_value=7, dtype="uint8", channels=3),
        Case(by=3, border="reflect", dtype="float32"),
    ],
    "flip": [
        Case(axis="both", dtype="uint8", channels=3),
        Case(axis="y", dtype="int16", channels=4),
    ],
    "transpose": [Case(dtype="uint8", channels=3), Case(dtype="float32", channels=1)],
    "resize": [
        Case(scale=1.5, dtype="uint8", channels=3),
        Case(scale=0.4, interpolation="lanczos", border="reflect", dtype="float32"),
        Case(size=(7, 23), interpolation="nearest", dtype="uint8"),
        Case(size=(2, 1), dtype="uint16", channels=2),
        Case(fill=(9, 40), linear=True, dtype="uint8", channels=3),
    ],
    "rotate": [
        Case(angle=90, dtype="uint8", channels=3),
        Case(angle=270, dtype="uint8", channels=3),
        Case(angle=10, dtype="uint8", channels=1),
    ],
    "affine": [
        Case(matrix=SHEAR, border="reflect101", dtype="uint8", channels=3),
        Case(matrix=SHEAR, interpolation="nearest", border="wrap", dtype="uint8", channels=1),
    ],
    "perspective": [
        Case(matrix=(*SHEAR, (0.002, 0.001, 1)), interpolation="bicubic", dtype="uint8", channels=1)
    ],
    "remap": [
        Case(make=with_maps, dtype="uint8", channels=1),
        Case(make=with_displacements, relative=True, dtype="uint8", channels=1),
    ],
    "trim": [Case(make=with_margins, dtype="uint8", channels=3)],
    "deskew": [Case(make=with_slanted_lines, max_angle=8, dtype="uint8", channels=1)],
    "pyramid": [
        Case(levels=2, dtype="uint8", channels=1),
        Case(kind="laplacian", dtype="uint8", channels=3),
    ],
    "reconstruct": [Case(dtype="uint8")],
}
