import warnings

import numpy as np
import pytest

import clvision
from clvision.core.frame import Frame
from clvision.core.samples import described
from clvision.device.choice import choose
from clvision.ops.tone.depth import Depth
from clvision.run.engine import engine_for
from clvision.run.observer import Observer
from tests.support.images import assert_same, noise

EVERY_U16 = np.arange(65536, dtype="uint16").reshape(16, 4096)


def test_white_stays_white():
    narrowed = clvision.depth(EVERY_U16, to="u8")
    assert_same(narrowed, np.round(EVERY_U16 / 257).astype("uint8"))
    assert_same(clvision.depth(narrowed, to="u16"), narrowed.astype("uint16") * 257)


def test_a_stated_maximum_is_white():
    counts = np.arange(1024, dtype="uint16").reshape(1, -1, 1)
    engine = engine_for(choose(), Observer())
    frame = Frame.of(counts, described(counts)._replace(maximum=1023))
    result = engine.apply(Depth(to="u8"), frame)
    assert result.spec.maximum is None
    expected = (counts.astype("int64") * 510 + 1023) // 2046
    assert_same(engine.read_image(result), expected.astype("uint8"))


def test_shifts(rng):
    image = noise(rng, 3, 37, 1, "int32")
    wrapped = clvision.depth(image, to="s16", shift=3, overflow="wrap")
    assert_same(wrapped, (image >> 3).astype("int16"))
    image = noise(rng, 3, 37)
    assert_same(clvision.depth(image, to="u16", shift=7), image.astype("uint16") << 7)


@pytest.mark.parametrize("max_memory", [None, "200K"])
def test_clipped_values_are_counted(max_memory):
    with pytest.warns(UserWarning, match=f"clipped {65536 - 1022} values"):
        result = clvision.depth(EVERY_U16, to="u8", scale="1/4", max_memory=max_memory)
    assert_same(result, np.floor(EVERY_U16 / 4 + 0.5).clip(0, 255).astype("uint8"))


def test_floats_are_rounded_and_clipped():
    kept = np.array([[-0.5, 0.49999997, 0.5, 254.5, 255.49998]], "float32")
    with warnings.catch_warnings():
        warnings.simplefilter("error", clvision.ClvisionWarning)
        assert clvision.depth(kept, to="u8").tolist() == [[0, 0, 1, 255, 255]]
    clipped = np.array([[-0.50000006, 255.5, np.nan, np.inf, -np.inf, 3]], "float32")
    with pytest.warns(UserWarning, match="clipped 5 values"):
        assert clvision.depth(clipped, to="u8").tolist() == [[0, 255, 0, 255, 0, 3]]


def test_a_scale_of_one_over_n_divides_and_alpha_keeps_its_opacity(rng):
    image = noise(rng, 9, 37, 2)
    result = clvision.depth(clvision.Image(image, alpha=True), to="f32", scale="1/255")
    assert_same(result, image / np.float32(255))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs --to"),
        ({"to": "u8", "scale": 2, "shift": 1}, "not both"),
        ({"to": "u8", "scale": 0}, "must be above 0"),
        ({"to": "u8", "shift": 1}, "cannot shift f32"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(clvision.Error, match=message):
        clvision.depth(np.zeros((2, 2), "float32"), **options)
