import numpy as np
import pytest
from skimage.exposure import adjust_gamma

import clvision
from clvision.core.frame import Frame
from clvision.core.samples import described
from clvision.device.choice import choose
from clvision.ops.arithmetic.add import Add
from clvision.ops.tone.gamma import Gamma
from clvision.run.engine import engine_for
from clvision.run.observer import Observer
from tests.support.images import assert_same


@pytest.mark.parametrize("dtype", ["uint8", "int16"])
@pytest.mark.parametrize("gamma", [2.2, 0.4, 1])
def test_every_whole_value(dtype, gamma):
    limits = np.iinfo(dtype)
    image = np.arange(limits.min, limits.max + 1, dtype=dtype).reshape(4, -1)
    curve = adjust_gamma(abs(image / limits.max), 1 / gamma) * limits.max * np.sign(image)
    expected = np.round(curve).clip(limits.min, limits.max).astype(dtype)
    assert_same(clvision.gamma(image, gamma=gamma), expected)


def test_a_stated_maximum_is_white_until_arithmetic_drops_it():
    counts = np.arange(1024, dtype="uint16").reshape(1, -1, 1)
    engine = engine_for(choose(), Observer())
    frame = Frame.of(counts, described(counts)._replace(maximum=1023))
    result = engine.apply(Gamma(gamma=2), frame)
    assert (result.spec.maximum, engine.apply(Add(value=1), result).spec.maximum) == (1023, None)
    expected = np.round(np.sqrt(counts * 1023.0)).astype("uint16")
    assert_same(engine.read_image(result), expected)


def test_floats(rng):
    image = (rng.uniform(-1, 1, (4, 500)) * 10 ** rng.uniform(-9, 4, (4, 500))).astype("float32")
    image[0, :5] = 0, 1, np.inf, -np.inf, np.nan
    result = clvision.gamma(image, gamma="1/2.5")
    np.testing.assert_allclose(result, np.sign(image) * abs(image.astype(float)) ** 2.5, 5e-7)
    assert_same(result[0, :5], image[0, :5])
