"""Finds the image or table that goes with each frame: by its name, its place or its number."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, Protocol

from clvision.core.chain import Chain, Outside, Reference
from clvision.core.errors import DifferenceError, ImageError
from clvision.core.frame import Picture
from clvision.core.image import Spec
from clvision.core.lazy import NDArray
from clvision.core.table import Findings, RowsByFrame
from clvision.plan.phases import Branch, Input
from clvision.run import mismatches, planes, volumes
from clvision.run.engine import BaseEngine
from clvision.run.frame_state import ExtraImage, State
from clvision.run.planes import Channels


class Environment(Protocol):
    """The files, or Python objects, that a chain refers to."""

    def pictures(self, reference: Reference) -> Sequence[Picture]:
        """The frames of an outside image, or of a name that the caller gave."""

    def table(self, reference: Reference, columns: Sequence[str]) -> NDArray:
        """The rows of an outside table that are for this input."""

    def save(self, path: str, image: Picture) -> None: ...


class _ByPlace:
    """An extra image's frames, by their places. One without an axis serves all along that axis."""

    def __init__(self, pictures: Sequence[Any]) -> None:
        stack = pictures[0].spec.stack
        names = stack.long_axes if stack else ""
        # Channels that come together are paired in the plan.
        names = names.replace("c", "") if type(pictures[0]) is Channels else names
        self._lengths = {name: pictures[0].spec.length(name) for name in names}
        self._pictures = {self._place(each.spec): each for each in pictures}
        if len(self._pictures) < len(pictures) or None in self._pictures:
            self._pictures = {}

    def _place(self, spec: Spec) -> tuple[int, ...] | None:
        if not spec.stack or any(spec.length(name) != n for name, n in self._lengths.items()):
            return None
        return tuple(spec.stack.axis(name).position for name in self._lengths)

    def of(self, image: Spec) -> Any:
        """None if the axes do not agree."""
        return self._pictures.get(self._place(image))


class ExtraImages:
    def __init__(
        self,
        chain: Chain,
        engine: BaseEngine,
        environment: Environment,
        results_of: Callable[[Branch], list[Picture]],
    ) -> None:
        self.chain, self.engine, self.environment = chain, engine, environment
        self._results_of = results_of
        self._outside_tables: dict[int, RowsByFrame] = {}
        self._frames_used: dict[int, tuple[Reference, int, int]] = {}
        self._partners: dict[int, tuple[Sequence[Any], _ByPlace]] = {}
        self._volumes: dict[int, tuple[Sequence[Picture], list[Picture]]] = {}
        self._unchecked = _paired_as_read(chain)
        """By their ids, the extra images whose headers are yet to be held to the image's."""

    def check_all_used(self) -> None:
        """After the last frame."""
        for table in self._outside_tables.values():
            if notice := table.unused():
                self.engine.notice(notice)
        for reference, used, count in self._frames_used.values():
            if used < count:
                raise self._unpaired(reference, count, f"{used}")

    def allow_unused(self, references: Sequence[Reference | Branch]) -> None:
        """These may have more frames than were used."""
        partners = [each.source if isinstance(each, Branch) else each for each in references]
        for key, (reference, _, _) in list(self._frames_used.items()):
            if any(reference is partner for partner in partners):
                del self._frames_used[key]

    def find(self, wanted: Input, state: State) -> ExtraImage:
        reference = wanted.reference
        if isinstance(reference, Branch):
            return self._paired(reference.source, self._results_of(reference), state)
        if not (isinstance(reference, str) and reference in state.names):
            if wanted.columns:
                return self._outside_table(reference, wanted.columns, state)
            return self._paired(reference, self.environment.pictures(reference), state)
        if state.names[reference].is_last_of_folded and not wanted.any_frame:
            raise ImageError(
                f"`{reference}` has several frames, but a later step has combined them into one; "
                "to pair each frame with that one, make it first: "
                "from FILE then project then as NAME then from input"
            )
        return state.names[reference]

    def _outside_table(
        self, reference: Reference, columns: Sequence[str], state: State
    ) -> ExtraImage:
        if id(reference) not in self._outside_tables:
            rows = self.environment.table(reference, columns)
            self._outside_tables[id(reference)] = RowsByFrame(rows)
        return ExtraImage(Findings(self._outside_tables[id(reference)].of(state.number)))

    def _paired(
        self, reference: Reference, pictures: Sequence[Picture], state: State
    ) -> ExtraImage:
        if self.chain.volumes:
            pictures = self._volumes_of(pictures)
        if state.image and id(reference) in self._unchecked:
            self._unchecked.remove(id(reference))
            for fact in mismatches.in_pair(state.image.spec, pictures[0].spec):
                self.engine.notice(
                    f"{_name(reference)} differs from the image in {fact}, "
                    "and is paired with it as it is stored"
                )
        if len(pictures) > 1:
            pictures, partners = self._by_place(pictures)
        if len(pictures) == 1:
            return ExtraImage(pictures[0], is_constant=True)
        if state.image and (partner := partners.of(state.image.spec)):
            return ExtraImage(partner)
        if state.number >= len(pictures):
            raise self._unpaired(reference, len(pictures), "more")
        if state.image and not state.number:
            self._tell_of_other_axes(reference, state.image.spec, pictures[0].spec)
        self._frames_used[id(pictures)] = reference, state.number + 1, len(pictures)
        return ExtraImage(pictures[state.number])

    def _tell_of_other_axes(self, reference: Reference, image: Spec, extra: Spec) -> None:
        own, others = map(_axes_of, (image, extra))
        if own and others and own != others:
            self.engine.notice(
                f"{_name(reference)} has the axes {others} and the image {own}, "
                "so their frames are paired in the order of their files"
            )

    def _volumes_of(self, pictures: Sequence[Picture]) -> list[Picture]:
        if id(pictures) not in self._volumes:
            groups = volumes.grouped(pictures, attrgetter("spec"))
            self._volumes[id(pictures)] = pictures, [volumes.joined(g, self.engine) for g in groups]
        return self._volumes[id(pictures)][1]

    def _by_place(self, pictures: Sequence[Picture]) -> tuple[Sequence[Any], _ByPlace]:
        if id(pictures) not in self._partners:
            images: Sequence[Any] = pictures
            if self.chain.reads_channels:
                images = [image for _, image in planes.gathered(pictures, lambda p: p, self.engine)]
            self._partners[id(pictures)] = images, _ByPlace(images)
        return self._partners[id(pictures)]

    def _unpaired(self, reference: Reference, count: int, others: str) -> ImageError:
        name = _name(reference)
        things = "volumes" if self.chain.volumes else "frames"
        fault = f"{name} has {count} {things} but the image it is paired with has {others}"
        if any(each is reference for each in self.chain.compared):
            return DifferenceError(f"the images differ in length: {fault}")
        return ImageError(f"{fault}; it needs as many, or one (`project` makes one of many)")


def _name(reference: Reference) -> str:
    source = reference.source if isinstance(reference, Outside) else reference
    return source if isinstance(source, str) else "the extra image"


def _axes_of(frame: Spec) -> str:
    names = frame.stack.long_axes if frame.stack else ""
    return " × ".join(f"{frame.length(name)} {name}" for name in names)


def _paired_as_read(chain: Chain) -> set[int]:
    """The ids of the extra images that meet the image pixel by pixel, with nothing moved."""
    steps = itertools.takewhile(lambda step: not step.op.moves_pixels, chain.steps())
    pairing = (step for step in steps if step.op.operands and not step.op.operands.any_size)
    return {id(reference) for step in pairing for reference in step.operands}
