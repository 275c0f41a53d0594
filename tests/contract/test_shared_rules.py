"""The planner's rules, for every step that they apply to: fusion, alpha, regions and white."""

import numpy as np
import pytest
import tifffile

import clvision
from clvision import ops
from clvision.core.chain import takes_roi
from clvision.core.image import U16
from clvision.core.kinds import MeasureOp, PixelOp, SequenceOp, SurveyOp
from clvision.core.op import Alpha
from clvision.run.engine import Engine
from tests.support.cases import Call, assert_alike, calls
from tests.support.images import assert_same

pytestmark = pytest.mark.usefixtures("many_builds")

SIZE = 90, 70
ROI = 11, 17, 40, 50
INSIDE = np.s_[17:67, 11:51]


def for_each(wanted, every_case=False):
    """The steps that give one image and are `wanted`; unless `every_case`, their first case."""
    chosen = {}
    for call in calls():
        if not issubclass(call.step, MeasureOp | SequenceOp) and wanted(call):
            chosen.setdefault(call if every_case else call.step, call)
    return pytest.mark.parametrize("call", list(chosen.values()), ids=str)


def op_of(call):
    words = [name for name, param in call.step.params.items() if param.positional]
    return call.step(**dict(zip(words, call.case.words, strict=False)), **call.case.options)


@for_each(lambda call: issubclass(call.step, PixelOp), every_case=True)
def test_fused_equals_unfused(call, rng, monkeypatch):
    first, *operands = call.images(rng, *SIZE)
    step = getattr(clvision.Pipeline().invert(), ops.python_name(call.step.name))
    steps = step(*call.case.words, *operands, **call.case.options).invert()
    launches, launch = [], Engine.kernel
    monkeypatch.setattr(Engine, "kernel", lambda *a, **k: launches.append(a) or launch(*a, **k))
    fused, count = steps(first), len(launches)
    monkeypatch.setattr(Engine, "fuses", False)
    assert_same(fused, steps(first))
    assert (count < len(launches) - count) != call.case.own_kernel, "fusion is not as declared"


@for_each(lambda call: takes_roi(call.step) and not op_of(call).moves_pixels)
def test_a_region_gets_the_result_and_the_rest_stays(call, rng):
    images = call.images(rng, *SIZE)
    [plain], result = call(images), call.outcome(images, roi=ROI)
    fits = plain.dtype == images[0].dtype and (plain.ndim == 2 or plain.shape == images[0].shape)
    if not fits:
        assert "--roi needs a step that keeps size and type" in result
        return
    expected = np.atleast_3d(images[0]).copy()
    if issubclass(call.step, SurveyOp) or {"otsu", "colors"} & call.case.options.keys():
        expected[INSIDE] = np.atleast_3d(call([image[INSIDE] for image in images])[0])
    else:
        expected[INSIDE] = np.atleast_3d(plain)[INSIDE]
    assert_same(np.atleast_3d(result[0]), expected)
    assert_alike(call.with_least_memory(images, roi=ROI)[0], result)


def takes_undefined(call):
    border, options = call.step.params.get("border"), call.case.options
    unused = call.step.name == "threshold" and "adaptive" not in options
    fixed = {"border", "border_value"} & options.keys() or options.get("interpolation") == "nearest"
    return border and "undefined" in border.choices and not (fixed or unused)


@for_each(takes_undefined)
def test_an_undefined_border_blanks_all_that_the_border_could_change(call, rng):
    images = call.images(rng, *SIZE)
    [result] = call(images, border="undefined")
    rules = [{"border": "replicate"}, {"border": "wrap"}, {"border_value": 99}]
    others = np.array([call(images, **rule)[0] for rule in rules])
    rows, columns = np.nonzero(np.atleast_3d(result).any(axis=2))
    kept = np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    assert result[kept].size > result.size / 4
    if call.step.name != "canny":  # an edge's strong part may lie anywhere
        for other in others:
            np.testing.assert_allclose(result[kept], other[kept], rtol=1e-5, atol=1e-3)
    assert_alike(call.with_least_memory(images, border="undefined")[0], [result])


@for_each(lambda call: call.channels in (1, 3) and call.step.name not in ("channel", "merge"))
def test_alpha_follows_the_steps_rule(call, rng):
    colour, *operands = call.images(rng, *SIZE)
    opaque = 1 if colour.dtype.kind == "f" else np.iinfo(colour.dtype).max
    alpha = np.where(rng.random(SIZE) < 0.3, 0, opaque).astype(colour.dtype)

    def with_alpha(colour):
        return [clvision.Image(np.dstack([colour, alpha]), alpha=True), *operands]

    [result], [plain] = call(with_alpha(colour)), call([colour, *operands])
    rule = op_of(call).alpha
    if rule is Alpha.PASS or result.ndim == 2:
        result, plain = np.atleast_3d(result), np.atleast_3d(plain)
        assert_same(result[..., : plain.shape[2]], plain)
        if result.shape != plain.shape:
            assert_same(result[..., -1] > 0, alpha > 0)
    elif rule is Alpha.WEIGHT:
        repainted = np.where(np.atleast_3d(alpha), np.atleast_3d(colour), colour.max())
        assert_same(call(with_alpha(repainted))[0], result)
    assert_same(
        np.atleast_3d(call.with_least_memory(with_alpha(colour))[0][0]), np.atleast_3d(result)
    )


@for_each(lambda call: U16 in call.step.types and not call.case.make, every_case=False)
def test_no_value_passes_the_maximum_that_the_result_states(call, rng, here):
    call = Call(call.step, call.case, "uint16", 1)
    counts = rng.integers(0, 2, SIZE).astype(">u2") * 4095
    (here / "in.pgm").write_bytes(b"P5 70 90 4095\n" + counts.astype(">u2").tobytes())
    operands = call.images(rng, *SIZE)[1:]
    function = getattr(clvision, ops.python_name(call.step.name))
    sharpest = getattr(call.step.params.get("interpolation"), "choices", ())[-1:]
    for more in ({}, *({"interpolation": name} for name in sharpest), {"border_value": 60000}):
        options = call.case.options | more
        try:
            result = function(clvision.read("in.pgm"), *call.case.words, *operands, **options)
        except (clvision.UsageError, clvision.ImageError):
            continue
        clvision.write("out.tif", result)
        with tifffile.TiffFile("out.tif") as file:
            maximum = np.max(file.pages[0].tags.valueof(281, np.inf))
        assert np.asarray(result).max() <= maximum, more
