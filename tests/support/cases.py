"""The options with which the contract tests call each step.

tests/ops/<family>/cases.py has `CASES = {"step": [Case(...), ...]}`: one case for each kernel or
code path. A step that is not there is called once, with its defaults. tests/volumes/cases.py
has those for volumes.
"""

import importlib
import re

import numpy as np

import clvision
from clvision import ops
from clvision.core.kinds import SequenceOp
from clvision.core.sizes import parse_bytes
from tests.support.devices import EXHAUSTIVE
from tests.support.images import ROOT, noise


class Case:
    """`make(rng, image)` turns noise into the call's images, if noise will not do as they are.

    `own_kernel` marks the options with which a per-pixel step is not joined to its neighbours.
    """

    def __init__(
        self, *words, dtype=None, channels=None, frames=1, make=None, own_kernel=False, **options
    ):
        self.words, self.options, self.own_kernel = words, options, own_kernel
        self.dtype, self.channels, self.frames, self.make = dtype, channels, frames, make


class Call:
    """A case with its step, type and channels."""

    def __init__(self, step, case, dtype, channels):
        self.step, self.case, self.dtype, self.channels = step, case, dtype, channels

    def images(self, rng, height, width, frames=None):
        def image():
            frames = [noise(rng, height, width, self.channels, self.dtype) for _ in range(count)]
            return frames[0] if count == 1 else np.stack([np.atleast_3d(f) for f in frames])

        count = frames or self.case.frames
        if self.case.make:
            return list(self.case.make(rng, image()))
        operands = 0 if "value" in self.case.options else getattr(self.step.operands, "least", 0)
        return [image() for _ in range(1 + operands)]

    def __call__(self, images, **more):
        """The call's arrays: its frames, its table, or both."""
        function = getattr(clvision, ops.python_name(self.step.name))
        first, *operands = images
        if issubclass(self.step, SequenceOp) and not isinstance(first, clvision.Image):
            first = clvision.Image(first)  # its frames may differ in size, which no array holds
        result = function(first, *self.case.words, *operands, **self.case.options, **more)
        parts = result if isinstance(result, clvision.Drawn) else [result]
        frames = (part.frames if isinstance(part, clvision.Image) else [part] for part in parts)
        return [np.asarray(frame) for part in frames for frame in part]

    def outcome(self, images, **more):
        """The arrays, or the message if the step refuses these images."""
        try:
            return self(images, **more)
        except clvision.ImageError as error:
            return str(error)

    def with_least_memory(self, images, budget="1", **more):
        """The arrays under the least budget that works, from `budget` up, and that budget."""
        # Each pass over the image names its own least budget.
        while isinstance(result := self.outcome(images, max_memory=budget, **more), str):
            needed = re.search(r"--max-memory (\d\w+)", result)
            assert needed and parse_bytes(needed[1]) > parse_bytes(budget), result
            budget = needed[1]
        return result, parse_bytes(budget)

    def __str__(self):
        options = ",".join(f"{name}={value}"[:24] for name, value in self.case.options.items())
        return " ".join(f"{self.step.name}-{self.dtype}x{self.channels}-{options}".split())


def assert_alike(actual, expected, context=""):
    """Two outcomes: the same arrays, or both refusals."""
    if isinstance(expected, str) or isinstance(actual, str):
        assert isinstance(actual, str) and isinstance(expected, str), (actual, expected, context)
        return
    assert len(actual) == len(expected), context
    for one, other in zip(actual, expected, strict=True):
        for name in other.dtype.names or [...]:
            np.testing.assert_array_equal(one[name], other[name], f"{name} {context}", strict=True)


def _cases(step):
    family = ops.families()[step.name]
    if not (ROOT / "tests/ops" / family / "cases.py").exists():
        return [Case()]
    return importlib.import_module(f"tests.ops.{family}.cases").CASES.get(step.name, [Case()])


def _volume_cases(step):
    return importlib.import_module("tests.volumes.cases").CASES.get(step.name, [])


def calls(volumes=False):
    """Each case with one type and channel count, in rotation; with CLVISION_TEST_ALL, with each."""
    for step in ops.everything():
        types = [type.dtype for type in step.types]
        for index, case in enumerate(_volume_cases(step) if volumes else _cases(step)):
            dtypes = [case.dtype] if case.dtype else types
            counts = [case.channels] if case.channels else [1, 3, 4, 2]
            if not EXHAUSTIVE:
                dtypes, counts = [dtypes[index % len(dtypes)]], [counts[index % len(counts)]]
            yield from (Call(step, case, dtype, count) for dtype in dtypes for count in counts)
