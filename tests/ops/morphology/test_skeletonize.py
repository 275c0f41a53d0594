import numpy as np
from skimage.morphology import thin

import clvision
from tests.ops.regions.shapes import as_bytes, disks, masks, painted
from tests.ops.variants import only_exhaustive
from tests.support.images import assert_same


def test_equals_scikit_images_thinning(rng, either_schedule):
    for mask in masks(rng):
        assert_same(clvision.skeletonize(mask), as_bytes(thin(mask)))


def test_invert_keeps_ink_black():
    mask = disks(120, 300, (60, 60, 55), (250, 30, 9))
    mask[100:110] = True
    assert_same(clvision.skeletonize(~mask, invert=True), as_bytes(~thin(mask)))


@only_exhaustive
def test_any_value_but_zero_is_object(rng):
    mask = rng.random((20, 99)) < 0.8
    assert_same(clvision.skeletonize(painted(rng, mask, np.float32)), as_bytes(thin(mask)))
