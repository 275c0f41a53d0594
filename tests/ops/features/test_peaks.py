import numpy as np
import pytest
from skimage import feature

import clvision


@pytest.mark.parametrize(
    ("dtype", "size", "threshold"),
    [("float32", 3, 10.5), ("float32", 7, -4000), ("int16", 5, -100.5), ("int16", 9, 0)],
)
def test_they_are_scikit_images(rng, dtype, size, threshold):
    image = (rng.permutation(60 * 77).reshape(60, 77) - 4300).astype(dtype)
    table = clvision.peaks(image, size=size, threshold=threshold)
    expected = feature.peak_local_max(
        image, footprint=np.ones((size, size)), threshold_abs=threshold, exclude_border=False
    )
    assert len(table) > 10
    assert table[["y", "x"]].tolist() == sorted(map(tuple, expected.tolist()))
    np.testing.assert_array_equal(table["value"], image[table["y"], table["x"]], strict=True)


def test_a_flat_top_is_one_peak_and_labels_are_looked_up():
    image = np.zeros((9, 40), "float32")
    image[2:4, 3:5], image[8, 39], image[7, 38], image[5, 20] = 5, 6, np.nan, 0.1
    labels = np.arange(360, dtype="uint16").reshape(9, 40)
    table = clvision.peaks(image, labels, threshold=0.1)
    assert table[["x", "y", "label"]].tolist() == [(4, 3, 124), (20, 5, 220), (39, 8, 359)]
    assert len(clvision.peaks(image, threshold=6)) == 0


def test_an_even_size_is_refused():
    with pytest.raises(clvision.UsageError, match="odd size"):
        clvision.peaks(np.ones((5, 5), "uint8"), size=4)
