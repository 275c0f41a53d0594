from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import clvision
from clvision.device.choice import choose
from tests.support.images import BORDERS, ROOT, SIZES, assert_same, noise, padded

WINDOW = Path(__file__).with_name("window.cl")


def test_borders_images_and_arguments(rng):
    for (height, width), border in zip(SIZES, BORDERS * 2, strict=True):
        image, other = noise(rng, height, width, 3, "int32"), noise(rng, height, width)
        rule = {"border_value": 7} if border == "constant" else {"border": border}
        around = padded(image, (1, 3), (0, 2), border, 7).astype("int64")
        y, x, _ = np.ogrid[:height, :width, :1]
        exact = around[:height, 2:] - around[4:, :width, :1] + other[..., None] + x - 5 * y
        result = clvision.kernel(image, WINDOW, other, args=(0, 5), **rule)
        assert_same(result, exact.clip(-(2**31), 2**31 - 1).astype("int32"), border)


def test_the_example(rng):
    image = noise(rng, 13, 67)
    squares = sliding_window_view(padded(image, 3, 3, "replicate").astype("int64"), (4, 4))
    four = np.stack([squares[y : y + 13, x : x + 67] for y in (0, 3) for x in (0, 3)])
    means = np.take_along_axis(four.mean((3, 4)), four.var((3, 4)).argmin(0)[None], 0)[0]
    result = clvision.kernel(image, ROOT / "examples" / "kuwahara.cl")
    assert_same(result, np.floor(means + 0.5).astype("uint8"))


def test_floats_are_rounded_and_saturated(tmp_path):
    path = tmp_path / "same.cl"
    path.write_text("float sample(Here here) { return at(here, 0, 0); }")
    image = np.array([[np.nan, -np.inf, 3e9, -2.5, -2.6, 0.49999997, 2.5]], "float32")
    expected = [[0, -(2**31), 2**31 - 1, -2, -3, 0, 3]]
    assert clvision.kernel(image, path, to="s32").tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("// a\n\nfloat sample(Here here)\n{ return missing; }", r"mine\.cl[:(]4.*missing"),
        ("float sample(Here here)\n{\n    return 1;\n", r"mine\.cl[:(][34]\b"),
        ("void sample(Here here) {}", "must define `float sample"),
        ("float sample(Here here) { return at(here, here.x, 0); }", "beyond its border size of 0"),
        ("// float sample(Here here)", "must define `float sample"),
        ("#define BORDER_SIZE -1\nfloat sample(Here here);", "BORDER_SIZE: .*must be at least"),
    ],
)
def test_faults_are_the_users(tmp_path, capfd, text, message):
    path = tmp_path / "mine.cl"
    path.write_text(text)
    with pytest.raises(clvision.UsageError, match=message):
        clvision.kernel(np.zeros((3, 3), "uint8"), path)
    assert capfd.readouterr().err == "" or choose().info.platform != "Portable Computing Language"


def test_an_edited_header_is_not_served_from_the_cache(tmp_path):
    (tmp_path / "k.cl").write_text(
        '/* #include "gone.h" */\n#include "gain.h"\n#include "gain.h"\n'
        "int count_bits(void) { return GAIN; }\nfloat sample(Here here) { return count_bits(); }\n"
    )
    image = np.zeros((2, 2), "uint8")
    for gain in (10, 99):
        (tmp_path / "gain.h").write_text(f"#pragma once\nenum {{ GAIN = {gain} }};\n")
        assert clvision.kernel(image, tmp_path / "k.cl")[0, 0] == gain
    (tmp_path / "gain.h").write_text("#pragma once\nint f(void) { return mistake; }\n")
    with pytest.raises(clvision.UsageError, match=r"gain\.h:2"):
        clvision.kernel(image, tmp_path / "k.cl")
