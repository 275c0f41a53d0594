import cv2
import numpy as np
from skimage.segmentation import flood

import clvision
from tests.ops.layout.pictures import each_form, image_of, picture, white_of
from tests.support.images import assert_same


@each_form(("uint16", 3), ("float32", 2))
def test_a_colour_within_a_share_of_white(rng, dtype, channels):
    pixels, white = picture(rng, 20, 70, channels, dtype), white_of(dtype)
    colours = pixels[..., : 3 if channels > 2 else 1]
    alpha = pixels[..., -1] if channels % 2 == 0 else np.full((20, 70), white, dtype)
    near = (abs(colours / np.float64(white) - (1, 0.6, 0.8)) <= 0.4).all(axis=2)
    result = clvision.transparent(image_of(pixels), color="#f9c", tolerance="40%")
    assert result.alpha and near.any()
    assert_same(result, np.dstack([colours, alpha * ~near]))


def test_from_edges_equals_a_flood_fill(rng):
    pixels = picture(rng, 40, 70, 3)
    near = cv2.inRange(pixels, (40, 40, 40), (255, 255, 255)) > 0
    ground = flood(np.pad(near, 1, constant_values=True), (0, 0), connectivity=1)[1:-1, 1:-1]
    assert ground.any() and (near & ~ground).any()
    assert_same(clvision.transparent(pixels, tolerance=215)[..., 3] == 0, near)
    assert_same(clvision.transparent(pixels, tolerance=215, from_edges=True)[..., 3] == 0, ground)
