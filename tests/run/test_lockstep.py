"""Images that share launches get what each would get alone."""

import mmap
import os
import re

import numpy as np
import pytest

import clvision
from clvision import kernels
from clvision.device.choice import choose
from clvision.device.sharing.merging import merged
from clvision.device.sharing.owner import Owner
from clvision.device.sharing.submission import MAILBOX_BYTES, SharedDevice
from clvision.run.engine import Engine
from clvision.run.lockstep import Lockstep
from tests.support.cases import assert_alike, calls
from tests.support.devices import EXHAUSTIVE
from tests.support.images import ROOT, assert_same, noise

OTHER_DEVICE = os.environ.get("CLVISION_TEST_OTHER_DEVICE")
SIZES = (9, 35), (70, 131), (70, 131), (40, 300), (33, 97)
USUAL_STEPS = ("gaussian", "canny", "label", "equalize", "kernel", "affine", "clahe", "add", "tile")


@pytest.fixture
def together(monkeypatch):
    """Runs calls of the API in lockstep. Gives their results, and the submissions."""
    monkeypatch.setenv("CLVISION_SCHEDULE", "gpu")

    def run(functions, arena=256 << 20):
        context, mailbox, submissions = choose(OTHER_DEVICE), mmap.mmap(-1, 2 * MAILBOX_BYTES), []
        owner = Owner(Engine(context), arena, mailbox)

        def submit(submission):
            submissions.append(submission)
            owner.run(submission)
            return True

        engine = Lockstep(SharedDevice(context.info, True, arena), mailbox, submit)
        engine.context = context

        def engine_for(context, observer, budget=None):
            engine.begin(observer, budget, 1 << 32)
            return engine

        with monkeypatch.context() as patch:
            for module in ("api.call", "run.engine"):
                patch.setattr(f"clvision.{module}.engine_for", engine_for)
            return engine.outcomes(lambda function: function(), functions, 1), submissions

    return run


def test_images_of_mixed_sizes_share_one_launch(together, rng):
    images = [noise(rng, 33 + n, 100 + 7 * n) for n in range(20)]
    results, submissions = together([lambda a=a: clvision.invert(a) for a in images])
    for image, result in zip(images, results, strict=True):
        assert_same(result, 255 - image)
    [launches] = [each.launches for each in submissions]
    assert sum(launch.items[2] for launch in launches) == len(images) > 4 * len(launches)


def test_memory_is_used_again_and_what_cannot_fit_is_handed_back(together, rng):
    images = [noise(rng, 64, 128) for _ in range(60)]
    images[7] = noise(rng, 200, 400)
    results, submissions = together([lambda a=a: clvision.invert(a) for a in images], 1 << 17)
    assert results.pop(7) is None and images.pop(7).any() and len(submissions) > 10
    assert_same(np.array(results), 255 - np.array(images))


def test_files_count_in_full_though_little_of_them_is_uploaded(together, rng):
    image = noise(rng, 2048, 2048)
    top = clvision.Pipeline().crop(region="16x8+0+0").invert()
    results, submissions = together([lambda: top(image)] * 32, 64 << 20)
    assert_same(np.array(results), 255 - np.array([image[:8, :16]] * 32))
    assert max(each.downloads.length for each in submissions) <= 5


@pytest.mark.parametrize("call", list(calls()), ids=str)
def test_every_step_gives_its_own_result(call, together, rng, many_builds):
    if not (EXHAUSTIVE or choose().info.type == "gpu" or call.step.name in USUAL_STEPS):
        pytest.skip("run by scripts/test-all.sh, and on a GPU")
    inputs = [call.images(rng, *size) for size in SIZES]
    results, _ = together([lambda each=each: call.outcome(each) for each in inputs])
    for images, result in zip(inputs, results, strict=True):
        assert_alike(result, call.outcome(images), images[0].shape)


def test_every_kernel_is_written_so_that_it_can_be_merged():
    folder = ROOT / "clvision/kernels"
    for path in (*folder.rglob("*.cl"), *folder.rglob("*.h")):
        text = kernels.assemble(kernels.load(str(path.relative_to(folder))))
        count = len(re.findall(r"(?m)^[^/\n]*__kernel", text))
        assert merged(text, False).count("{ MERGED_START") == count, path
        assert not re.search(r"__kernel[^{]*#", text), path
