import numpy as np
import pytest
from skimage import data

import clvision

# x, y, radius, and how much lighter it is. The last two overlap.
DISCS = [
    (30.3, 40.8, 7.5, 90),
    (120, 70.5, 41.2, -70),
    (250.6, 95, 70, 60),
    (60, 160.2, 22, 80),
    (92, 170, 20, -60),
]


@pytest.mark.slow
def test_discs_are_found_to_a_fraction_of_a_pixel(rng, either_schedule):
    y, x = np.mgrid[:210, :340]
    image = 100 + 0.1 * x + rng.normal(0, 5, x.shape)
    for cx, cy, radius, step in DISCS:
        image += step * (radius + 0.5 - np.hypot(x - cx, y - cy)).clip(0, 1)
    image[165:200, 140:175] += 80
    table = clvision.circles(image.clip(0, 255).astype("uint8"), radius=(5, 80))
    found = sorted(table[["x", "y", "radius"]].tolist())
    np.testing.assert_allclose(found, sorted(disc[:3] for disc in DISCS), atol=0.3)
    assert (np.diff(table["strength"]) <= 0).all() and table["strength"].min() > 0.8


def test_the_coins_are_counted_and_the_radius_selects():
    table = clvision.circles(data.coins(), radius=(15, 35))
    assert len(table) == 24
    large = clvision.circles(data.coins(), radius=(27, 35))
    assert len(large) == (table["radius"] > 26.5).sum() > 0


def test_noise_and_flat_ground_have_none(rng):
    for image in (rng.integers(0, 256, (200, 200), "uint8"), np.zeros((50, 50), "uint8")):
        assert not len(clvision.circles(image, radius=(8, 1000)))
    with pytest.raises(clvision.UsageError, match="least radius and then the greatest"):
        clvision.circles(image, radius=(9, 5))
