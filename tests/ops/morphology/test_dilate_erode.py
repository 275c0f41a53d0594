import numpy as np
import pytest
from scipy import ndimage

import clvision
from tests.support.devices import EXHAUSTIVE, covering
from tests.support.images import BORDERS, SIZES, TYPES, assert_same, noise, padded

ORACLES = {"dilate": ndimage.grey_dilation, "erode": ndimage.grey_erosion}


def footprint(shape, width, height):
    y, x = np.ogrid[:height, :width]
    y, x, radius = y - height // 2, x - width // 2, width // 2
    return {
        "box": np.ones((height, width), bool),
        "cross": (x == 0) | (y == 0),
        "diamond": abs(x) + abs(y) <= radius,
        "disk": x * x + y * y <= radius * radius + radius,
    }[shape]


def expected(step, image, window, border, value=0):
    if border == "ignore":
        limits = (-np.inf, np.inf)
        if image.dtype.kind != "f":
            limits = np.iinfo(image.dtype).min, np.iinfo(image.dtype).max
        border, value = "constant", limits[step == "erode"]
    rows, columns = window.shape
    large = padded(image, rows, columns, border, value)
    result = ORACLES[step](large, footprint=window if image.ndim == 2 else window[..., None])
    return result[rows:-rows, columns:-columns]


def check(rng, step, dtype, channels, options, window, sizes=SIZES):
    for index, (height, width) in enumerate(sizes):
        image = noise(rng, height, width, channels, dtype)
        borders = (*BORDERS, "ignore")
        for border in borders if window.size < 100 else borders[index % 2 :: 2]:
            value = image.reshape(-1, channels)[0].tolist()
            more = {"border_value": value} if border == "constant" else {"border": border}
            actual = getattr(clvision, step)(image, **options, **more)
            assert_same(actual, expected(step, image, window, border, value), (border, image.shape))


@pytest.mark.parametrize(
    ("step", "dtype", "channels", "window"),
    covering(
        ORACLES,
        TYPES,
        (4, 3, 2, 1),
        [("box", 2, 4), ("cross", 3, 3), ("disk", 5, 5), ("box", 3, 3), ("diamond", 5, 5)],
    )
    if EXHAUSTIVE
    else [
        ("erode", "uint8", 1, ("box", 3, 3)),
        ("erode", "uint16", 3, ("cross", 5, 5)),
        ("dilate", "int32", 4, ("box", 2, 4)),
        ("dilate", "float32", 2, ("disk", 5, 5)),
    ],
)
def test_small_windows(rng, step, dtype, channels, window):
    shape, width, height = window
    check(rng, step, dtype, channels, {"shape": shape, "size": (width, height)}, footprint(*window))


@pytest.mark.parametrize(
    ("step", "dtype"),
    covering(ORACLES, ("uint8", "int16", "float32"))
    if EXHAUSTIVE
    else [("erode", "uint8"), ("dilate", "float32")],
)
def test_large_windows(rng, step, dtype):
    windows = [("box", 7, 6), ("box", 40, 1), ("box", 1, 9), ("box", 31, 31), ("cross", 12, 7)]
    windows += [("disk", 15, 15), ("diamond", 9, 9), ("box", 1, 50), ("disk", 45, 45)]
    for index, (shape, width, height) in enumerate(windows):
        options = {"shape": shape, "size": (width, height)}
        sizes = SIZES[index % 3 :: 3]
        check(rng, step, dtype, index % 4 + 1, options, footprint(shape, width, height), sizes)


@pytest.mark.usefixtures("either_schedule")
@pytest.mark.parametrize("window", [("box", 3, 3), ("box", 7, 6), ("disk", 15, 15)], ids=str)
def test_each_kernel_under_either_schedule(rng, window):
    shape, width, height = window
    check(rng, "dilate", "uint8", 1, {"shape": shape, "size": (width, height)}, footprint(*window))


@pytest.mark.usefixtures("either_schedule")
@pytest.mark.parametrize("length", [64, 65, 128, 129, 130, 191, 192, 193, 500, 1501])
def test_long_runs(rng, length):
    for channels, sparse in ((1, 0.004), (3, 0.002)):
        image = noise(rng, 3, 700, channels) * (noise(rng, 3, 700, channels) < 256 * sparse)
        for border in ("reflect", "ignore"):
            want = expected("dilate", image, np.ones((1, length), bool), border)
            assert_same(clvision.dilate(image, size=(length, 1), border=border), want)
            tall = clvision.dilate(image.swapaxes(0, 1), size=(1, length), border=border)
            assert_same(tall, want.swapaxes(0, 1))


@pytest.mark.parametrize("step", ORACLES)
def test_elements(rng, step):
    for shape in ((7, 8), (1, 12), (9, 3)):
        element = rng.random(shape) < 0.4
        check(rng, step, "uint8", 1, {"element": element}, element, SIZES[::2])


def test_window_wholly_outside_gives_the_lowest_value():
    element = np.zeros((1, 9))
    element[0, 0] = 1
    result = clvision.dilate(np.full((1, 6), 7, "int16"), element=element)
    assert result.tolist() == [[7, 7, -32768, -32768, -32768, -32768]]


@pytest.mark.parametrize("options", [{"size": 4}, {"size": 7, "shape": "cross"}])
@pytest.mark.parametrize("border", ["ignore", "reflect", "constant"])
def test_iterations_repeat_the_step(rng, options, border):
    image = want = noise(rng, 40, 50) * (noise(rng, 40, 50) < 3)
    for _ in range(3):
        window = footprint(options.get("shape", "box"), options["size"], options["size"])
        want = expected("dilate", want, window, border)
    assert_same(clvision.dilate(image, iterations=3, border=border, **options), want)


def test_undefined_border_is_zero_where_the_window_leaves_the_image(rng):
    image = noise(rng, 12, 40)
    want = np.zeros_like(image)
    want[3:-3, 4:-4] = expected("dilate", image, np.ones((7, 9), bool), "replicate")[3:-3, 4:-4]
    assert_same(clvision.dilate(image, size=(9, 7), border="undefined"), want)


@pytest.mark.parametrize("size", [(3, 1), (7, 1)])
def test_nan_is_passed_over(size):
    image = np.full((1, 20), np.nan, "float32")
    image[0, 0] = -5
    result = clvision.dilate(image, size=size)[0]
    assert (result[: size[0] // 2 + 1] == -5).all()
    assert np.isnan(result[size[0] // 2 + 1 :]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 3, "radius": 1}, "not both"),
        ({"size": 4, "shape": "disk"}, "odd, square"),
        ({"size": 0}, "--size"),
        ({"border": "wrap", "border_value": 1}, "no use"),
        ({"border_value": 256}, "not a u8 value"),
        ({"border_value": (1, 2)}, "one a channel"),
        ({"element": np.zeros((3, 3))}, "no pixel"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(clvision.Error, match=message):
        clvision.dilate(np.zeros((4, 4), "uint8"), **options)
