"""What must hold for every step. A new step gets these tests by being there."""

import os
import re

import numpy as np
import pytest

import clvision
from tests.support.cases import calls
from tests.support.devices import EXHAUSTIVE, schedules

pytestmark = pytest.mark.parametrize("call", list(calls()), ids=str)

TINY = ((1, 1), (2, 3), (5, 17), (9, 35))
# scripts/oclgrind.sh names a simulator here; it is too slow for anything but tiny images.
SIMULATOR = os.environ.get("CLVISION_TEST_SIMULATOR")


def outcome(call, images, **more):
    """The arrays, or the message if the step refuses these images."""
    try:
        return call(images, **more)
    except clvision.ImageError as error:
        return str(error)


def assert_alike(actual, expected, context):
    if isinstance(expected, str) or isinstance(actual, str):
        assert isinstance(actual, str) and isinstance(expected, str), (actual, expected, context)
        return
    assert len(actual) == len(expected), context
    for one, other in zip(actual, expected, strict=True):
        for name in other.dtype.names or [...]:
            np.testing.assert_array_equal(one[name], other[name], f"{name} {context}", strict=True)


def test_result_depends_on_neither_padding_nor_strides(call, rng, monkeypatch):
    accepted = 0
    for size in (*TINY, (8, 32), (70, 131)):
        images = call.images(rng, *size)
        guarded = outcome(call, images)
        accepted += not isinstance(guarded, str)
        originals = [image.copy() for image in images]
        with monkeypatch.context() as patch:
            patch.setenv("CLVISION_GUARD", "0")
            assert_alike(outcome(call, images), guarded, size)
            strided = [np.repeat(image[::-1], 2, axis=1)[::-1, ::2] for image in images]
            assert_alike(outcome(call, strided), guarded, size)
        assert_alike(images, originals, "the inputs changed")
    assert accepted, guarded


def test_tiled_equals_whole(call, rng):
    images = call.images(rng, 150, 45)
    whole = call(images)
    budget = "1"
    # Each pass over the image names its own least budget.
    for _ in range(8):
        tiled = outcome(call, images, max_memory=budget)
        if not isinstance(tiled, str):
            break
        budget = re.search(r"--max-memory (\d\w+)", tiled)[1]
    assert_alike(tiled, whole, budget)


@pytest.mark.skipif(
    not (SIMULATOR or EXHAUSTIVE), reason="run by scripts/oclgrind.sh and scripts/test-all.sh"
)
def test_every_variant_equals_the_reference(call, rng, monkeypatch):
    """The reference is the CPU runtime; the variants are the schedules of the device under test."""
    variants = ("cpu", "gpu") if SIMULATOR else schedules()
    for size in TINY if SIMULATOR else (*TINY, (70, 131), (301, 523)):
        images = call.images(rng, *size)
        monkeypatch.setenv("CLVISION_SCHEDULE", "cpu")
        reference = outcome(call, images, device="cpu")
        for schedule in variants:
            monkeypatch.setenv("CLVISION_SCHEDULE", schedule)
            assert_alike(outcome(call, images, device=SIMULATOR), reference, (schedule, size))
