import numpy as np

from tests.support.cases import Case


def texture(rng, height, width, like):
    """Blocks of noise, at least large enough to be aligned."""
    blocks = rng.integers(
        0, 256, (max(height, 72) // 3 + 4, max(width, 72) // 3 + 4, *like.shape[2:])
    )
    return blocks.repeat(3, 0).repeat(3, 1).astype(like.dtype)


def shifted(rng, image):
    if image.shape[1] < 35:
        return [image, image]  # which is refused, and spares a simulator most of its time
    scene = texture(rng, *image.shape[:2], image)
    return [scene[3:, :-2].copy(), scene[:-4, 5:].copy()]


def two_tiles(rng, image):
    scene = texture(rng, *image.shape[:2], image)
    width = scene.shape[1] * 2 // 3
    return [np.stack([scene[2:, :width], scene[:-2, -width:]])]


CASES = {
    "align": [
        Case(make=shifted, dtype="uint8", channels=3),
        Case(make=shifted, model="affine", dtype="uint8", channels=1),
    ],
    "stitch": [Case(make=two_tiles, grid=(2, 1), overlap="50%", dtype="uint8", channels=3)],
}
