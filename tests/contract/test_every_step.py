"""What must hold for every step. A new step gets these tests by being there."""

import os
import platform
import subprocess
import tracemalloc

import numpy as np
import pytest

import clvision
from clvision import ops
from clvision.core.kinds import MeasureOp, SequenceOp
from clvision.core.region import Rect
from clvision.device.choice import choose
from clvision.device.queue import Queue
from clvision.kernels import resolve
from clvision.plan.memory import SMALL_TABLE
from clvision.run.engine import release_idle_memory
from tests.support.cases import assert_alike, calls
from tests.support.devices import EXHAUSTIVE, schedules
from tests.support.images import assert_same

pytestmark = pytest.mark.parametrize("call", [*calls(), *calls(volumes=True)], ids=str)

TINY = ((1, 1), (2, 3), (5, 17), (9, 35))
# More than a GPU's work-group takes at once, each way.
SEVERAL_TILES = (70, 531)
WHOLE_IMAGE_STEPS = {
    *("watershed", "skeletonize", "integral", "clahe", "hog", "detect", "hough", "track"),
    *("project", "accumulate", "pyramid", "reconstruct", "montage", "draw"),
    *("align", "stitch", "contours", "circles"),
    # It is tiled, but choosing the palette takes more memory than a small image does.
    "quantize",
}
PYTHON_OBJECTS = 200 << 10
# Part of the name of a device to hold to the CPU runtime's results.
OTHER_DEVICE = os.environ.get("CLVISION_TEST_OTHER_DEVICE")
REFERENCE_DEVICE = "embedded" if OTHER_DEVICE == "system" else "portable computing language"
CLANG = os.environ.get("CLVISION_TEST_CLANG")


def test_result_depends_on_neither_padding_nor_strides(call, rng, monkeypatch):
    accepted = 0
    for size in (*TINY, (8, 32), (70, 131)):
        images = call.images(rng, *size)
        guarded = call.outcome(images)
        accepted += not isinstance(guarded, str)
        originals = [image.copy() for image in images]
        with monkeypatch.context() as patch:
            patch.setenv("CLVISION_GUARD", "0")
            assert_alike(call.outcome(images), guarded, size)
            strided = [np.repeat(image[::-1], 2, axis=1)[::-1, ::2] for image in images]
            assert_alike(call.outcome(strided), guarded, size)
        assert_alike(images, originals, "the inputs changed")
    assert accepted, guarded


def test_tiled_equals_whole(call, rng, bands):
    # A histogram's table alone outweighs a small image.
    images = call.images(rng, 9000 if call.step.name == "histogram" else 600, 45)
    if "volume" in call.case.options:
        images = call.images(rng, 50, 45, frames=60)
    whole = call(images)
    assert not bands
    tiled, budget = call.with_least_memory(images)
    assert_alike(tiled, whole, budget)
    # There is nothing to tile in a copy, in parts as they are, or in one row.
    is_exempt = call.step.name in ("copy", "slice", "tile") or (
        len(whole[0]) == 1 and not whole[0].dtype.names
    )
    needs_whole = call.step.name in WHOLE_IMAGE_STEPS or "draw" in call.case.options
    if not (needs_whole or is_exempt):
        assert len(bands) > 1, "it was not tiled"


def test_a_box_of_the_result_equals_that_box_of_the_whole(call, rng):
    if (
        issubclass(call.step, MeasureOp | SequenceOp)
        or call.case.options.get("border") == "undefined"
    ):
        pytest.skip("`crop --region` cannot follow this step, or has its own phase")
    first, *operands = images = call.images(rng, 90, 150)
    options = dict(call.case.options)
    volume = options.pop("volume", False)
    [whole] = call(images)
    step = getattr(clvision.Pipeline(), ops.python_name(call.step.name))
    chain = step(*call.case.words, *operands, **options)
    if volume:
        for front in (0, 2, len(whole) - 2):
            cropped = chain.crop(region=(3, 5, front, 20, 30, 2))
            part = cropped(first, max_memory="500M", volume=True)
            assert_same(part, whole[front : front + 2, 5:35, 3:23])
        return
    height, width = whole.shape[:2]
    for left, top in ((0, 0), (width // 2, height // 3), (width - width // 4 - 1, height - 1)):
        box = Rect(left, top, width // 4 + 1, min(height // 5 + 1, height - top))
        # Under a budget, even a small image is made only where it is needed.
        part = chain.crop(region=str(box))(first, max_memory="500M")
        assert_same(np.asarray(part), whole[box.slices])


def test_peak_memory_is_within_the_budget(call, rng, monkeypatch):
    monkeypatch.setenv("CLVISION_GUARD", "0")
    if not choose().shares_memory:
        pytest.skip("this device's buffers are not NumPy's, so tracemalloc does not see them")
    images = call.images(rng, 700, 600)
    if "volume" in call.case.options:
        images = call.images(rng, 100, 120, frames=40)
    budget = call.with_least_memory(images, "1M")[1]
    release_idle_memory()
    tracemalloc.start()
    try:
        results = call(images, max_memory=budget)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    # The caller's own: the result, and for a step across frames, the Image that is made of arrays.
    outside = sum(result.nbytes for result in results)
    outside += images[0].nbytes * issubclass(call.step, SequenceOp)
    uncounted = SMALL_TABLE if issubclass(call.step, MeasureOp) else 0
    assert peak - outside <= budget + uncounted + PYTHON_OBJECTS


@pytest.mark.skipif(
    not (OTHER_DEVICE or EXHAUSTIVE), reason="run by .ci/run and by scripts/test-all.sh"
)
def test_every_variant_equals_the_reference(call, rng, monkeypatch):
    """The reference is the CPU runtime; the variants are the schedules of the device under test."""
    if OTHER_DEVICE == "oclgrind":  # too slow for more
        variants, sizes = ("cpu", "gpu"), TINY
    elif OTHER_DEVICE:
        variants, sizes = ("",), (*TINY, SEVERAL_TILES)
    else:
        variants, sizes = schedules(), (*TINY, SEVERAL_TILES, (301, 523))
    for size in sizes:
        images = call.images(rng, *size)
        monkeypatch.setenv("CLVISION_SCHEDULE", "cpu")
        reference = call.outcome(images, device=REFERENCE_DEVICE)
        for schedule in variants:
            monkeypatch.setenv("CLVISION_SCHEDULE", schedule)
            assert_alike(call.outcome(images, device=OTHER_DEVICE), reference, (schedule, size))


@pytest.mark.skipif(not CLANG, reason="run by .ci/run, with the newest Clang")
def test_a_newer_compiler_accepts_the_programs(call, rng, monkeypatch):
    """Its next version will be a driver's compiler."""
    wanted, kernel = set(), Queue.kernel

    def noting(self, source, name, **defines):
        wanted.add(self.context.program_text(resolve(source), self.build_options(defines)))
        return kernel(self, source, name, **defines)

    monkeypatch.setattr(Queue, "kernel", noting)
    call(call.images(rng, 70, 131), max_memory="1G")
    options = "-x cl -cl-std=CL1.2 -fsyntax-only -Wno-everything -Werror=undef"
    target = ["-march=haswell"] if platform.machine() == "x86_64" else []
    for text in wanted:
        command = [CLANG, *options.split(), *target, "-"]
        checked = subprocess.run(command, input=text, capture_output=True, text=True)
        assert checked.returncode == 0, checked.stderr[:2000]
