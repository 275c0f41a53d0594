"""A formula over channels that are planes, as one over the planes that it reads."""

from __future__ import annotations

from collections.abc import Mapping

from clvision.core.errors import ImageError
from clvision.core.image import MAX_CHANNELS
from clvision.core.op import Node, Planes
from clvision.ops.common.formula import Formula, Number, Operation, Sample, Tree, Variable
from clvision.ops.tone.channel import interleaved


def for_channel(
    formula: Formula, channel: int, images: Mapping[str, Planes], names: tuple[str, ...]
) -> tuple[Formula, list[Node]]:
    """The formula of one channel of the result, and its inputs, which it calls by `names`."""
    tree = formula.trees[channel % len(formula.trees)]
    wanted: dict[str, list[Node]] = {name: [] for name in images}

    def plane_of(sample: Sample) -> Node:
        image = images[sample.image]
        number = channel if sample.channel is None else sample.channel
        if len(image) > 1 and not (0 <= number < len(image) and image[0].spec.channels == 1):
            raise ImageError(
                f"expr cannot read that channel of {sample.image}, "
                f"whose channels are {sample.image}[0] to {sample.image}[{len(image) - 1}]"
            )
        return image[number if len(image) > 1 else 0]

    for sample in _samples(tree):
        if (plane := plane_of(sample)) not in wanted[sample.image]:
            wanted[sample.image].append(plane)
    wanted["v"] = wanted["v"] or [images["v"][0]]
    # A kernel takes few images, so four planes at a time become one.
    groups = [
        planes[start : start + MAX_CHANNELS]
        for planes in wanted.values()
        for start in range(0, len(planes), MAX_CHANNELS)
    ]
    if len(groups) > len(names):
        raise ImageError(
            f"expr reads at most {MAX_CHANNELS * len(names)} channels; split the formula up, "
            "or use `project --axis c`"
        )

    def renamed(tree: Tree) -> Tree:
        if isinstance(tree, Operation):
            return Operation(tree.name, tuple(map(renamed, tree.operands)))
        if not isinstance(tree, Sample):
            return Number(channel) if isinstance(tree, Variable) and tree.name == "c" else tree
        plane = plane_of(tree)
        name, group = next(pair for pair in zip(names, groups, strict=False) if plane in pair[1])
        if len(images[tree.image]) > 1:
            return Sample(name, group.index(plane))
        own = channel if plane.spec.channels - plane.spec.alpha > 1 else 0
        return Sample(name, own if tree.channel is None else tree.channel)

    tree = renamed(tree)
    variables = tuple(name for name in formula.variables if name != "c")
    # Naming each input keeps the count of them right, even if the first is not read.
    samples = (*_samples(tree), *(Sample(name, 0) for name in names[: len(groups)]))
    return Formula(formula.text, (tree,), samples, variables), list(map(interleaved, groups))


def _samples(tree: Tree) -> list[Sample]:
    if isinstance(tree, Operation):
        return [sample for operand in tree.operands for sample in _samples(operand)]
    return [tree] if isinstance(tree, Sample) else []
