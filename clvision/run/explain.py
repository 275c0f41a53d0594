"""The plan for an input's first frame, in words, from its header alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, cast

from clvision.core.frame import Frame
from clvision.core.graph import Node
from clvision.core.kinds import PixelOp, SequenceOp, SurveyOp, ViewOp, WindowOp
from clvision.core.sizes import show_bytes
from clvision.io import open_image, raw
from clvision.plan import fuse, memory, tile
from clvision.plan.fuse import Stage
from clvision.plan.infer import Graph
from clvision.run.job import Job, Task
from clvision.run.operands import OperandFiles
from clvision.run.steps import Outside, Reference, Save
from clvision.run.walk import Picture, Walk


class Headers:
    """The chain's `Environment`, with no pixels."""

    def __init__(self, job: Job, task: Task) -> None:
        self.max_pixels = job.reading.max_pixels
        self.operands = OperandFiles(job, job.reading)
        self.partners = self.operands.for_task(task)
        self.names: dict[Frame, str] = {}

    def pictures(self, reference: Reference) -> Sequence[Picture]:
        assert isinstance(reference, Outside)
        path = self.partners[reference.source]
        with open_image(path, self.operands.reading) as file:
            frame = next(file.frames)
        self.names[frame] = path
        return [(frame, frame.metadata)]

    def save(self, path: str, frame: Frame) -> None:
        raise AssertionError("nothing is computed")


def explain(job: Job, task: Task) -> Iterator[str]:
    with open_image(task.inputs[0], job.reading) as file:
        frame = next(file.frames)
    if decoder := raw.decoder(job.reading):
        frame.spec = decoder.infer(frame.spec)
    headers, chain = Headers(job, task), job.chain
    headers.names[frame] = task.inputs[0]
    walk = Walk(chain, cast(Any, None), headers, Graph())
    state = walk.start((frame, frame.metadata), 0)
    saved: dict[str, Node] = {}
    for link in chain.links[: -1 if chain.measures else None]:
        if isinstance(link, Save):
            saved[task.saves[link.path]] = state.current.node
            continue
        state = walk.advance(link, state)
        if any(getattr(n.op, "sized_by_pixels", False) for n in fuse.pending([state.current.node])):
            break
    else:
        link = chain.last
    complete = link is chain.last
    results = (
        walk.measured(chain.measures, state)
        if chain.measures and complete
        else [state.current.node]
    )
    sinks = [*saved.values(), *results]
    stages = fuse.stages(sinks)

    numbers: dict[Node, str] = {}
    for node in dict.fromkeys([*(n for stage in stages for n in stage.inputs), *sinks]):
        if node.frame:
            numbers[node] = f"#{len(numbers)}"
            yield f"{numbers[node]:<4} read {headers.names[node.frame]}: {node.spec}"
    for stage in stages:
        sources = ", ".join(numbers[node] for node in stage.inputs)
        numbers[stage.result] = f"#{len(numbers)}"
        ops = " + ".join(str(node.op) for node in stage.members)
        result = f"{stage.result.spec} ({_manner(stage)})"
        yield f"{numbers[stage.result]:<4} {ops}, of {sources}: {result}"
    yield from (f"     save {numbers[node]} to {path}" for path, node in saved.items())
    if not complete:
        yield "     the rest is planned when that step has seen the pixels"
    elif chain.measures:
        yield f"     measure {chain.last.op}, of {', '.join(numbers[node] for node in results)}"
    if task.output and complete:
        written = "the drawing" if chain.measures else numbers[results[0]]
        yield f"     write {written} to {task.output}"
    need = memory.Work(stages, sinks[::-1]).need((0, sinks[-1].spec.height)).total
    bands = ", so it is made in bands where the steps allow" * bool(
        job.budget and need > job.budget
    )
    yield f"A whole frame takes {show_bytes(need)}{bands}."


def _manner(stage: Stage) -> str:
    op = stage.result.op
    if isinstance(op, PixelOp):
        return "one kernel" + f", {len(stage.members)} ops fused" * (len(stage.members) > 1)
    if isinstance(op, WindowOp):
        return f"window, border {','.join(map(str, op.border_size()))}"
    kinds = (ViewOp, "a view, no copy"), (SurveyOp, "looks first"), (SequenceOp, "across frames")
    general = "mapped" if tile.can_tile(stage) else "needs the whole image"
    return next((words for kind, words in kinds if isinstance(op, kind)), general)
