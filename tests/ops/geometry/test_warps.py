"""rotate, affine, perspective and remap."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

import clvision
from clvision.core.description import Grid
from clvision.core.image import U8, Spec
from clvision.ops.geometry.affine import Affine
from clvision.ops.geometry.resize import Resize
from clvision.ops.geometry.rotate import Rotate
from tests.ops.variants import exhaustive
from tests.support.devices import EXHAUSTIVE, covering
from tests.support.images import BORDERS, FILTER_TYPES, assert_same, noise
from tests.support.planning import result_of

SHEAR = np.array([[0.9137, 0.2213, -4.3171], [-0.3119, 1.1303, 6.6007], [0, 0, 1]])
SLANT = np.array([[1.02, 0.11, -3.2], [0.04, 0.93, 1.7], [0.0007, -0.0011, 1]])
SCIPY_MODES = {
    "replicate": "nearest",
    "constant": "grid-constant",
    "reflect": "reflect",
    "reflect101": "mirror",
    "wrap": "grid-wrap",
}


def places(to_source, height, width):
    y, x = np.indices((height, width))
    u, v, w = np.tensordot(to_source, [x, y, np.ones_like(x)], 1)
    return u / w, v / w


def sampled(image, x, y, border="constant", value=0, order=1):
    planes = np.moveaxis(np.atleast_3d(image).astype("float64"), 2, 0)
    found = [
        ndimage.map_coordinates(plane, [y, x], order=order, mode=SCIPY_MODES[border], cval=value)
        for plane in planes
    ]
    return np.stack(found, -1).reshape(*x.shape, *image.shape[2:])


def catmull_rom(image, x, y, border, value):
    def weight(t):
        t = np.abs(t)
        return np.where(t < 1, np.polyval([1.5, -2.5, 0, 1], t), np.polyval([-0.5, 2.5, -4, 2], t))

    taps = [(np.floor(x) + i, np.floor(y) + j) for i in range(-1, 3) for j in range(-1, 3)]
    return sum(
        sampled(image, u, v, border, value, 0) * weight(u - x) * weight(v - y) for u, v in taps
    )


def assert_close(actual, exact, context=""):
    """Rounded to nearest, from coordinates that are right to 0.0001 of a pixel."""
    slack = 0.2
    if actual.dtype.kind != "f":
        limits = np.iinfo(actual.dtype)
        exact, slack = exact.clip(limits.min, limits.max), 0.5 + 1e-4 * (limits.max - limits.min)
    np.testing.assert_allclose(actual, exact, rtol=0, atol=slack, err_msg=str(context))


def border_options(border):
    return {"border_value": 9} if border == "constant" else {"border": border}


@pytest.mark.parametrize(
    ("dtype", "channels"),
    covering(FILTER_TYPES, (3, 1, 2, 4)) if EXHAUSTIVE else [("uint8", 1), ("int16", 4)],
)
def test_bilinear_equals_scipy(rng, dtype, channels):
    for shape in ((1, 1), (2, 3), (40, 67), (270, 300)):
        image = noise(rng, *shape, channels, dtype)
        for border in BORDERS if shape[0] < 100 else ("constant",):
            for step, matrix in ((clvision.affine, SHEAR), (clvision.perspective, SLANT)):
                result = step(image, matrix=matrix, **border_options(border))
                x, y = places(np.linalg.inv(matrix), *shape)
                assert result.dtype == dtype
                assert_close(result, sampled(image, x, y, border, 9), (shape, border))


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_bicubic_equals_the_definition(rng, dtype):
    image = noise(rng, 40, 67, 1, dtype)
    for border in BORDERS:
        options = {"interpolation": "bicubic", "inverse": True, **border_options(border)}
        result = clvision.affine(image, matrix=SHEAR, size=(80, 30), **options)
        assert_close(result, catmull_rom(image, *places(SHEAR, 30, 80), border, 9), border)


@pytest.mark.parametrize(("dtype", "channels"), [("uint8", 1), *exhaustive(("int32", 3))])
def test_nearest_rounds_halves_up(rng, dtype, channels):
    image, matrix = (
        noise(rng, 40, 67, channels, dtype),
        [[0.75, 0.25, -4], [-0.5, 1.25, 6], [0, 0, 1]],
    )
    x, y = np.floor(np.add(places(matrix, 40, 67), 0.5))
    for border in BORDERS:
        options = {"interpolation": "nearest", "inverse": True, **border_options(border)}
        expected = sampled(image, x, y, border, 9, 0).astype(dtype)
        assert_same(clvision.affine(image, matrix=matrix, **options), expected, border)


def test_truncating_drops_the_fraction_and_keeps_flat_flat(rng):
    image, matrix = noise(rng, 20, 40), [[1, 0, 0.25], [0, 1, 0.5], [0, 0, 1]]
    result = clvision.affine(image, matrix=matrix, inverse=True, rounding="truncate")
    assert_same(result, sampled(image, *places(matrix, 20, 40)).astype("uint8"))
    for interpolation in ("bilinear", "bicubic"):
        options = {"rounding": "truncate", "border": "replicate", "interpolation": interpolation}
        assert (clvision.rotate(np.full((30, 41), 255, "uint8"), angle=17, **options) == 255).all()


def test_a_whole_shift_copies_even_nan_and_infinity(rng):
    image = noise(rng, 20, 40, 1, "float32")
    image[5, 5], image[9, 30] = np.nan, np.inf
    result = clvision.affine(image, matrix="1,0,3/0,1,-2", border="wrap", interpolation="bicubic")
    assert_same(result, np.roll(image, (-2, 3), (0, 1)))


def test_coordinates_stay_precise_millions_of_pixels_out(rng):
    image = noise(rng, 1, 3_000_000)
    result = clvision.affine(image, matrix="0.999983,0,0.37/0,1,0", inverse=True)
    x = np.arange(2_990_000, 3_000_000) * 0.999983 + 0.37
    assert_close(result[0, -10000:], np.interp(x, np.arange(image.size), image[0]))


@pytest.mark.parametrize("border", BORDERS)
def test_bands_follow_the_border(rng, border):
    image = noise(rng, 300, 20)
    for matrix in ("1,0,0/0.2,1,40.5", "1,0,0/0.2,1,-40.5"):
        options = {"matrix": matrix, **border_options(border)}
        assert_same(
            clvision.affine(image, max_memory="10K", **options), clvision.affine(image, **options)
        )


def test_a_horizon_across_the_result_is_outside(rng):
    image, matrix = noise(rng, 40, 40), [[1, 0, 1], [0, 1, 0], [0, -0.125, 1]]
    result = clvision.perspective(image, matrix=matrix, inverse=True, border_value=9)
    assert (result[8:] == 9).all()
    assert_close(result[:8], sampled(image, *places(matrix, 8, 40), "constant", 9))


def test_rotate_turns_clockwise_and_loses_nothing():
    image = np.zeros((61, 101), "uint8")
    image[29:32, 89:92] = 255
    result = clvision.rotate(image, angle=30)
    assert result.shape == (104, 118)
    expected = 51.5 + 40 * np.sin(np.pi / 6), 58.5 + 40 * np.cos(np.pi / 6)
    np.testing.assert_allclose(ndimage.center_of_mass(result), expected, atol=0.05)
    white = clvision.rotate(np.full((61, 101), 255, "uint8"), angle=-50)
    assert white.sum() / 255 == pytest.approx(61 * 101, abs=2)


def test_rotate_can_keep_the_size(rng):
    image = noise(rng, 20, 30)
    expected = np.pad(np.rot90(image, -1)[5:25], [(0, 0), (5, 5)])
    assert_same(clvision.rotate(image, angle=90, keep_size=True), expected)


def test_corners_become_the_corners(rng):
    image = noise(rng, 90, 120, 3)
    corners = np.float32([[12, 7], [110, 15], [101, 80], [3, 70]])
    result = clvision.perspective(image, corners=corners)
    assert result.shape == (67, 100, 3)
    to_source = cv2.getPerspectiveTransform(
        np.float32([[0, 0], [99, 0], [99, 66], [0, 66]]), corners
    )
    assert_close(result, sampled(image, *places(to_source, 67, 100)))
    assert_same(clvision.perspective(image, corners="0,0/119,0/119,89/0,89"), image)


def test_remap_reads_where_the_maps_say(rng):
    image = noise(rng, 30, 50)
    x, y = (rng.uniform(-4, side + 3, (21, 70)).astype("float32") for side in (50, 30))
    for border in BORDERS:
        result = clvision.remap(image, x, y, **border_options(border))
        assert_close(result, sampled(image, x, y, border, 9), border)
    assert_same(clvision.remap(image, np.dstack([x, y])), clvision.remap(image, x, y))
    rows, columns = np.indices(x.shape)
    moved = clvision.remap(image, x / 8, y / 8, relative=True)
    assert_close(moved, sampled(image, columns + x / 8, rows + y / 8))


def test_remap_takes_wild_coordinates_as_outside(rng):
    image = noise(rng, 5, 9)
    x, y = np.float32([[np.nan, -np.inf, np.inf, 3e38, 2]]), np.ones((1, 5), "float32")
    assert clvision.remap(image, x, y, border_value=7).tolist() == [[7, 7, 7, 7, image[1, 2]]]
    assert_same(clvision.remap(image, x, y, border="replicate")[0], image[1, [0, 0, 8, 8, 2]])


def test_alpha_weights_colour_and_labels_gain_no_class(rng):
    image = np.zeros((20, 20, 4), "uint8")
    image[..., 0], image[5:14, 5:14] = 200, 255
    result = np.asarray(clvision.rotate(clvision.Image(image, alpha=True), angle=25))
    assert (result[result[..., 3] > 0][:, :3] == 255).all() and result[0, 0, 3] == 0
    labels = clvision.Image(rng.choice(np.uint8([0, 7, 200]), (20, 30)), labels=True)
    assert np.unique(clvision.rotate(labels, angle=25)).tolist() == [0, 7, 200]
    with pytest.raises(clvision.ImageError, match="invent classes"):
        clvision.rotate(labels, angle=25, interpolation="bicubic")


@pytest.mark.parametrize(
    ("op", "zoom"),
    [
        (Resize(size=(20, 5)), (2, 0.25)),
        (Resize(size=(20, 5), border="wrap"), (2, 0.25)),
        (Rotate(angle=3), (1, 1)),
        (Affine(matrix="1,0,5/0,1,2"), (1, 1)),
        (Affine(matrix=SHEAR), None),
    ],
)
def test_the_scale_is_known_until_a_general_warp(op, zoom):
    image = Spec(10, 20, 1, U8, grid=Grid(dpi=(1, 1)))
    assert result_of(str(op), image).grid.dpi == zoom


@pytest.mark.parametrize(
    ("step", "options", "message"),
    [
        ("affine", {"matrix": "1,2,0/2,4,0"}, "singular"),
        ("affine", {"matrix": "0.1,0.3,0/0.3,0.9,0", "inverse": True}, "singular"),
        ("affine", {"matrix": "1,0/0,1/5,5"}, "2 rows of 3"),
        ("affine", {"matrix": SLANT}, "use `perspective`"),
        ("perspective", {}, "needs --corners"),
        ("perspective", {"matrix": "1,2,3/4,5,6/7,8,9"}, "singular"),
        ("perspective", {"matrix": "1,0,0/0,1,0"}, "3 rows of 3"),
        ("perspective", {"corners": "0,0/9,0/9,9"}, "four points"),
        ("perspective", {"corners": "0,0/0,9/9,9/9,0"}, "anticlockwise"),
        ("perspective", {"corners": "0,0/9,0/0,9/9,9"}, "cross"),
        ("perspective", {"corners": "0,0/5,0/9,0/0,9"}, "three in a line"),
        ("perspective", {"corners": "0,0/9e7,0/9e7,9e7/0,9e7"}, "too large"),
        ("rotate", {"angle": 5, "border_value": 300}, "not a u8 value"),
    ],
)
def test_bad_options_are_named(step, options, message):
    with pytest.raises(clvision.Error, match=message):
        getattr(clvision, step)(np.zeros((3, 4), "uint8"), **options)


def test_remap_names_bad_maps():
    image, plane = np.zeros((3, 4), "uint8"), np.zeros((3, 4), "float32")
    with pytest.raises(clvision.ImageError, match="two maps"):
        clvision.remap(image, plane)
    with pytest.raises(clvision.ImageError, match="one size and type"):
        clvision.remap(image, plane, plane[:2])


def test_a_turn_keeps_only_a_pixel_size_that_is_still_true():
    def spacing_after(spacing, **options):
        image = clvision.Image(np.zeros((4, 6), "uint8"), spacing=spacing, unit="mm")
        return clvision.rotate(image, **options).spacing

    assert spacing_after((2, 0.5), angle=90, keep_size=True) == (0.5, 2)
    assert spacing_after((2, 0.5), angle=0.1) == (2, 0.5)
    assert spacing_after((2, 0.5), angle=30) is None
    assert spacing_after((2, 2), angle=30) == (2, 2)
