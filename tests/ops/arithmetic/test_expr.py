import numpy as np
import pytest

import clvision
from clvision.core.image import U8, Spec
from clvision.ops.arithmetic.expr import Expr
from tests.support.images import assert_same, noise

EXP_AND_LOGS = np.exp, np.log, np.log2, np.log10


def test_operators_and_their_precedence(rng):
    v, w = (rng.integers(-6, 7, (9, 37)).astype("float32") for _ in range(2))
    y, x = np.mgrid[:9, :37].astype("float32")
    formulas = (
        "1 - v - 2 * -w^2 / 4 + x % 5 * y + v % -4 + 2^3^0 + width - height",
        "v < 0 ? 1 : v >= 3 and not w == 2 or x <= 1 && !y ? 2 : (v != w) + (v > w)",
        "min(v, w, 2) + max(v, w) * clamp(w, -1, 3) + abs(v) + hypot(v, w) + abs(w) ** 0.5",
        "floor(v / 4) + 10 * ceil(v / 4) + 100 * round(v / 4) + 1e3 * trunc(w / 4) + isnan(v / w)",
    )
    chosen = (v >= 3) & (w != 2) | (x <= 1) & (y == 0)
    expected = [
        1 - v + w**2 / 2 + x % 5 * y + v % -4 + 2 + 28,
        np.where(v < 0, 1, np.where(chosen, 2, 1.0 * (v != w) + (v > w))),
        np.minimum(np.minimum(v, w), 2) + np.maximum(v, w) * w.clip(-1, 3) + abs(v),
        v // 4 + 10 * np.ceil(v / 4) + 100 * ((v + 2) // 4) + 1000 * np.trunc(w / 4),
    ]
    expected[2] = expected[2] + np.sqrt(v * v + w * w) + np.sqrt(abs(w))
    expected[3] += (v == 0) & (w == 0)
    result = clvision.expr(v, ", ".join(formulas), images={"w": w})
    assert_same(result, np.dstack(expected).astype("float32"))


def test_elementary_functions(rng):
    special = np.array([0, 1, -1, 2, -3, 0.5, 1e-40, 100, -200, np.inf, -np.inf, np.nan])
    pairs = np.reshape(np.meshgrid(special, special), (2, -1))
    scattered = rng.uniform(-1, 1, (2, 3000)) * 10 ** rng.uniform(-3, [[4], [0.7]], (2, 3000))
    v, w = np.hstack([pairs, scattered]).astype("float32")[:, None]
    a, b = v.astype(float), w.astype(float)
    with np.errstate(all="ignore"):
        for formula, expected, absolute in (
            ("exp(v), log(v), log2(v), log10(v)", [f(a) for f in EXP_AND_LOGS], 2e-45),
            ("sin(v), cos(v), atan2(v, v2)", [np.sin(a), np.cos(a), np.arctan2(a, b)], 2e-7),
            ("v ^ v2", [np.where((a == -np.inf) & (b % 1 > 0), np.nan, a**b)], 2e-45),
        ):
            result = clvision.expr(v, formula, *[w] * ("v2" in formula))
            wanted = np.dstack(expected).astype("float32")
            tolerance = 5e-6 if "^" in formula else 4e-7
            np.testing.assert_allclose(np.atleast_3d(result), wanted, tolerance, absolute)


def test_results_are_rounded_and_saturated():
    image = np.array([[0, 1, 2, 4, 12, 255]], "uint8")
    assert clvision.expr(image, "(v - 2) / (v - 4) * v * 2.5").tolist() == [[0, 1, 0, 255, 38, 255]]
    assert clvision.expr(image, "(v - 0) / (v - 0) * v * 0.5").tolist() == [[0, 1, 1, 2, 6, 128]]


def test_channels_and_alpha(rng):
    pixels = noise(rng, 5, 37, 4)
    image = clvision.Image(pixels, alpha=True)
    red, green, _, alpha = np.moveaxis(pixels, 2, 0)
    grey = clvision.expr(image, "v.a > 127 ? v.r : v[1]")
    assert grey.alpha
    assert_same(grey, np.dstack([np.where(alpha > 127, red, green), alpha]))
    swapped = clvision.expr(image, "v.g, v, c, white - v")
    assert swapped.alpha
    assert_same(swapped, np.dstack([green, green, np.full_like(red, 2), 255 - alpha]))


def test_neither_names_nor_numbers_reach_the_source():
    spec = Spec(4, 4, 1, U8)
    one, other = (Expr(formula=text) for text in ("v * 17 + größe", "v*0.25+__kernel"))
    assert one.named_images() == ("größe",)
    assert one.function(spec, spec, spec).source == other.function(spec, spec, spec).source


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("", "at the end of the formula: expected a number"),
        ("v + * 2", r"character 5 \('\* 2'\): expected a number"),
        ("(v + 1", r"expected the \) for the \( at character 1"),
        ("2v", "character 2 .*expected an operator"),
        ("v = 1", "write =="),
        ("v; }", "character 2"),
        ("v ? 1", "the : that goes with"),
        ("0 < v < 9", "cannot be chained"),
        ("tanh(v)", "tanh is not one of the functions"),
        ("clamp(v, 1)", "takes 3, not 2"),
        ("v.z", "r, g, b or a"),
        ("v[4]", "channel 4 of v"),
        ("v[x]", "a channel's number"),
        ("1e39", "too large"),
        ("1,2,3,4,5", "up to 4 channels"),
        ("v[3]", "reads channel 3 of v"),
        ("v.a", "has no alpha"),
        ("v, v", "say which to read"),
        ("v + dark", "no image is named 'dark'"),
        ("v + v2", "needs an extra image"),
        ("v5 + dark", "at most 5 images"),
        pytest.param("(" * 999 + "v" + ")" * 999, "nested more than", id="deep"),
        pytest.param("-" * 999 + "v", "nested more than", id="signs"),
        pytest.param("v" + "+v" * 500, "more than 200 operations", id="many"),
        pytest.param("v" + " " * 2000, "longer than", id="long"),
    ],
)
def test_refusals(formula, message):
    with pytest.raises(clvision.Error, match=message):
        clvision.expr(np.zeros((2, 2, 3), "uint8"), formula)
