"""add, subtract, multiply, divide, absdiff and blend, against Python's own fractions."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import clvision
from tests.ops.variants import exhaustive
from tests.support.devices import EXHAUSTIVE
from tests.support.images import TYPES, assert_same, noise

DEFINITIONS = {
    "add": lambda a, b, scale: (a + b) * scale,
    "subtract": lambda a, b, scale: (a - b) * scale,
    "multiply": lambda a, b, scale: a * b * scale,
    "divide": lambda a, b, scale: a * scale / b if b else 0,
    "absdiff": lambda a, b, scale: abs(a - b),
    "blend": lambda a, b, weight: a * (1 - weight) + b * weight,
}


def fitted(value, dtype, rounding="nearest", overflow="saturate"):
    whole = math.floor(value + Fraction(1, 2)) if rounding == "nearest" else math.trunc(value)
    limits = np.iinfo(dtype)
    if overflow == "wrap":
        return (whole - limits.min) % (1 << limits.bits) + limits.min
    return min(max(whole, limits.min), limits.max)


def operands(rng, first, second):
    """Every pair of the types' awkward values, then values of every magnitude."""

    def awkward(dtype):
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        small = [n for n in (-5, -2, -1, 0, 1, 2, 3, 5, 10, 15) if n >= low]
        return [low, low + 1, high // 2, high - 1, high, *small]

    def scattered(dtype):
        shifts = rng.integers(0, np.iinfo(dtype).bits, 300) * rng.integers(0, 2, 300)
        return (noise(rng, 1, 300, 1, dtype)[0].astype("int64") >> shifts).tolist()

    pairs = [*itertools.product(awkward(first), awkward(second))]
    a, b = zip(*pairs, *zip(scattered(first), scattered(second), strict=True), strict=True)
    return np.array([a], first), np.array([b], second)


def check(rng, step, first, second, **options):
    """`second` is a type, or None for the option `value`."""
    a, b = operands(rng, first, second or first)
    actual = getattr(clvision, step)(a, *[b] * bool(second), **options)
    factor = Fraction(options.get("scale", options.get("weight", 1)))
    others = b[0].tolist() if second else [Fraction(options["value"])] * a.size
    dtype = options.get("to", first)
    policies = {name: options[name] for name in ("rounding", "overflow") if name in options}
    exact = (DEFINITIONS[step](*pair, factor) for pair in zip(a[0].tolist(), others, strict=True))
    expected = np.array([[fitted(value, dtype, **policies) for value in exact]], dtype)
    assert_same(actual, expected, (step, first, second, options))


TRUNCATE, WRAP = {"rounding": "truncate"}, {"overflow": "wrap"}


@pytest.mark.parametrize(
    ("step", "first", "second", "options"),
    [
        ("add", "uint8", "uint8", {}),
        ("subtract", "int32", "int32", {}),
        ("absdiff", "int16", "int16", {}),
        ("subtract", "uint8", "int16", {"scale": "3"} | WRAP),
        ("multiply", "uint8", "uint8", {"scale": "1/255"}),
        ("multiply", "uint32", "int32", {"scale": "-7/30001"} | WRAP | TRUNCATE),
        ("add", "int16", None, {"value": "-0.25", "scale": "0.1"} | TRUNCATE),
        ("divide", "uint16", "uint16", {"scale": "30000"}),
        ("divide", "int16", "int16", {"scale": "0.1"} | TRUNCATE),
        ("divide", "int32", "int32", {"scale": "0.7"}),
        ("blend", "uint8", "uint8", {"weight": "0.123"}),
        ("divide", "uint8", "uint8", {"scale": "255"}),
        *exhaustive(
            ("absdiff", "uint32", "int16", {}),
            ("absdiff", "uint8", None, {"value": "127.5"}),
            ("multiply", "uint16", "uint16", {"scale": "0.000123456789012"}),
            ("divide", "uint8", "uint8", {"scale": "12.5"}),
            ("blend", "uint16", "int16", {"weight": "0.3"}),
            ("multiply", "int32", None, {"value": "0.1"}),
        ),
    ],
    ids=str,
)
def test_whole_numbers_are_exact(rng, step, first, second, options):
    check(rng, step, first, second, **options)


@pytest.mark.parametrize("seed", range(200 if EXHAUSTIVE else 1))
def test_random_options_are_exact(seed):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    step, wholes = pick(*DEFINITIONS), (*TYPES[:3], *TYPES[:5])
    options = {"rounding": pick("nearest", "truncate"), "to": pick(*wholes)}
    if step == "blend":
        options["weight"] = pick("0", "1", "0.5", "0.3", "1/3", "0.1234567", "0.12345678901")
    elif step != "absdiff":
        options["overflow"] = pick("saturate", "saturate", "wrap")
        scales = "1", "1", "1/255", "0.1", "30000", "-1.5", "1/256", "0", "1.23456789", "1e-10"
        options["scale"] = pick(*scales)
    second = pick(*wholes, None, None, None, None)
    if not second:
        options["value"] = pick("0", "7", "-3", "0.5", "-2.75", "300", "70000.1", "5000000000")
    if (options.get("weight"), options.get("value")) == ("0.12345678901", "5000000000"):
        with pytest.raises(clvision.ImageError, match="too large or too fine"):
            check(rng, step, pick(*wholes), second, **options)
    else:
        check(rng, step, pick(*wholes), second, **options)


def test_every_pair_of_bytes():
    a, b = np.mgrid[:256, :256]
    images = a.astype("uint8"), b.astype("uint8")
    product = clvision.multiply(*images, scale=1 / 255)
    assert_same(product, ((2 * a * b + 255) // 510).astype("uint8"))
    mixed = clvision.blend(*images, weight=0.123)
    assert_same(mixed, ((877 * a + 123 * b + 500) // 1000).astype("uint8"))


def test_a_computed_constant_for_each_channel(rng):
    image, gains = noise(rng, 5, 37, 3), (math.pi / 2, 1 / 3, math.sqrt(0.7))
    expected = np.floor(image * np.array(gains) + 0.5).clip(0, 255).astype("uint8")
    assert_same(clvision.multiply(image, value=gains), expected)


def test_floats_divide_as_numpy_does(rng):
    a, b = (noise(rng, 3, 37, 1, "float32") for _ in range(2))
    a[0, :4], b[0, :4] = (1, -1, 0, np.nan), 0
    with np.errstate(all="ignore"):
        assert_same(clvision.divide(a, b, scale=3), a * np.float32(3) / b)


def test_a_float_operand_is_rounded_into_the_first_type():
    a = np.array([[5, 5, 5, 5, 5, 200, 7]], "uint8")
    b = np.array([[2, 0, np.nan, -2, np.inf, 0.5, 1e-30]], "float32")
    assert clvision.divide(a, b).tolist() == [[3, 0, 0, 0, 0, 255, 255]]
    assert clvision.divide(a, b, overflow="wrap").tolist() == [[3, 0, 0, 254, 0, 144, 0]]


def test_alpha_passes_through_and_one_channel_serves_all(rng):
    image, other = noise(rng, 5, 37, 4), noise(rng, 5, 37)
    result = clvision.absdiff(clvision.Image(image, alpha=True), other)
    colour = abs(image[..., :3].astype("int16") - other[..., None]).astype("uint8")
    assert_same(result, np.dstack([colour, image[..., 3]]))


@pytest.mark.parametrize(
    ("step", "options", "message"),
    [
        ("add", {}, "--with X, or --value V"),
        ("add", {"value": (1, 2)}, "has 2 numbers but the image has 1 channel"),
        ("add", {"value": 1, "scale": "1/0"}, "divides by 0"),
        ("add", {"value": 1, "scale": "inf"}, "not a finite number"),
        ("add", {"value": "1e39"}, "too large"),
        ("add", {"value": 1, "to": "f32", "overflow": "wrap"}, "no use with --to f32"),
        ("multiply", {"value": 1e30}, "too large or too fine"),
        ("blend", {"value": 1, "weight": 1.5}, "must be at most"),
    ],
)
def test_refusals(step, options, message):
    with pytest.raises(clvision.Error, match=message):
        getattr(clvision, step)(np.zeros((2, 2), "uint8"), **options)
