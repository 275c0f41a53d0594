import numpy as np
import pytest

import clvision
from clvision.core.samples import described
from clvision.device.choice import choose
from clvision.ops.common.compact import compact, mark_equal
from clvision.ops.common.draw import RED, Drawing, rgb_canvas
from clvision.run.engine import engine_for
from clvision.run.observer import Observer
from tests.support.images import SIZES, assert_same, noise


@pytest.fixture
def run():
    return engine_for(choose(), Observer())


def upload(run, image, **changes):
    pixels = np.atleast_3d(image)
    return run.pack(run.upload_image(pixels, described(pixels)._replace(**changes)))


def test_pixels_are_listed_in_raster_order(run, rng):
    for size in (*SIZES, (300, 64)):
        image = rng.integers(0, 4, size, "uint8")
        for invert in (False, True):
            plane = upload(run, image)
            found = compact(run, mark_equal(run, plane, 0, invert=invert), plane)
            y, x = np.nonzero((image == 0) != invert)
            assert found.total == len(x)
            assert found.x.tolist() == x.tolist() and found.y.tolist() == y.tolist()
            assert_same(found.values, image[y, x])


def test_canvas_keeps_brightness_or_stretches_what_has_no_white(run, rng):
    def canvas(image, **changes):
        return run.read_image(rgb_canvas(run, upload(run, image, **changes)))

    colour = noise(rng, 9, 35, 3)
    assert_same(canvas(colour), colour)
    assert_same(canvas(colour.astype("uint16") * 257), colour)
    floats = np.array([[-1, 0, 4, np.inf, np.nan]], "float32")
    assert canvas(floats)[0, :, 1].tolist() == [0, 51, 255, 255, 0]
    clear_and_opaque = np.array([[[9, 0], [9, 255]]], "uint8")
    assert canvas(clear_and_opaque, alpha=True)[0, :, 2].tolist() == [255, 9]


def test_lines_and_boxes_are_clipped_to_the_picture(run):
    drawing = Drawing(run, upload(run, np.zeros((8, 10), "uint8")))
    drawing.lines(np.array([1e6, np.nan]), 1e6, -50, -50, RED)
    drawing.boxes(5, 1, 9, 3, RED)
    expected = np.eye(8, 10, dtype=bool)
    expected[[1, 3], 5:] = expected[2, 5] = True
    assert_same(run.read_image(drawing.view)[..., 0] == 255, expected)


def test_a_canvas_of_another_size_is_refused():
    small, large = (np.zeros((side, side), "uint8") for side in (4, 8))
    with pytest.raises(clvision.ImageError, match="--on NAME"):
        clvision.fast(small, draw=True, on=large)
