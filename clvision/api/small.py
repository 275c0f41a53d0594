"""One step on small arrays, where planning would take longer than the work: the plan is kept."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from clvision.api.arrays import WARNER
from clvision.core.graph import Node
from clvision.core.image import BY_DTYPE, MAX_CHANNELS, Spec
from clvision.core.kinds import SurveyOp
from clvision.core.lazy import NDArray, np
from clvision.core.op import Op
from clvision.device.choice import choose
from clvision.plan import fuse
from clvision.plan.infer import Graph
from clvision.plan.memory import Work
from clvision.run.engine import engine_for
from clvision.run.stages import StageRunner

_Form = tuple[tuple[int, ...], Any]
"""An array's shape and dtype."""
_MOST_SAMPLES = 1 << 18


class _Plan(NamedTuple):
    sources: list[Node]
    stages: list[fuse.Stage]
    result: Node


def is_small(image: Any) -> bool:
    return type(image) is np.ndarray and 0 < image.size <= _MOST_SAMPLES


def call_small(op: Op, arrays: Sequence[NDArray], device: str | int | None) -> NDArray | None:
    """None if the step or the arrays need `call`, which gives the same result."""
    engine = engine_for(choose(None if device is None else str(device)), WARNER)
    plan = _plan(op, tuple([(array.shape, array.dtype) for array in arrays]), engine.fuses)
    if plan is None:
        return None
    views = {
        node: engine.upload_image(array if array.ndim == 3 else array[..., None], node.spec)
        for node, array in zip(plan.sources, arrays, strict=True)
    }
    try:
        view = StageRunner(engine, WARNER).repeatable(plan.stages, plan.result, views)
        pixels = engine.read_image(view)
    except BaseException:
        engine.finish()
        raise
    # One channel loses its axis, unless it came with one.
    keeps_axis = pixels.shape[2] > 1 or arrays[0].shape[2:] == (1,)
    return (pixels if keeps_axis else pixels[..., 0]).copy()


@lru_cache(maxsize=256)
def _plan(op: Op, forms: tuple[_Form, ...], fuses: bool) -> _Plan | None:
    graph, sources = Graph(_looks_first), []
    for shape, dtype in forms:
        height, width, channels, *_ = *shape, 1, 1, 1
        is_ours = dtype.name in BY_DTYPE and dtype.isnative
        if len(shape) not in (2, 3) or channels > MAX_CHANNELS or not is_ours:
            return None
        sources.append(Node(graph, Spec(width, height, channels, BY_DTYPE[dtype.name])))
    try:
        result = graph.add(op, *sources)
    except _LooksFirst:
        return None
    work = Work(fuse.stages([result], fuses), [result])
    return _Plan(sources, work.stages, result) if work.is_tiny() else None


class _LooksFirst(Exception):
    """The plan depends on the pixels."""


def _looks_first(op: SurveyOp[Any], *_: Any) -> Op:
    raise _LooksFirst
