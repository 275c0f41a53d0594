import numpy as np
import pytest

import clvision

BLACK = np.zeros((120, 200), "uint8")


def bar_of(picture):
    """The columns of the lowest row that has ink, and the number of rows that have any."""
    rows = np.asarray(picture).any(axis=1).nonzero()[0]
    return (np.asarray(picture)[rows[-1]] == 255).nonzero()[0], len(rows)


def test_the_bar_is_as_long_as_it_says():
    for spacing, length, pixels in ((0.25, "10um", 40), (0.5, "10um", 20), (0.5, "0.03mm", 60)):
        image = clvision.Image(BLACK, spacing=spacing)
        columns, rows = bar_of(clvision.scalebar(image, length=length, offset=5))
        assert len(columns) == np.ptp(columns) + 1 == pixels
        bare, thickness = bar_of(clvision.scalebar(image, length=length, offset=5, no_label=True))
        assert (bare[-1], len(bare), thickness) == (194, pixels, 4) and rows > 10


def test_it_follows_a_resize_and_picks_a_round_length():
    image = clvision.resize(clvision.Image(BLACK, spacing=0.3), scale=1.5)
    assert len(bar_of(clvision.scalebar(image))[0]) == 50


def test_a_bar_that_would_not_be_true_is_refused():
    with pytest.raises(clvision.ImageError, match="needs a calibrated image"):
        clvision.scalebar(BLACK, length="10um")
    for length in ("1nm", "199um", "1km"):
        with pytest.raises(clvision.ImageError, match="cannot be drawn"):
            clvision.scalebar(clvision.Image(BLACK, spacing=1), length=length)
