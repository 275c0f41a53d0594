"""Finds the image or table that goes with each frame: by its name, its place or its number."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, Protocol

from clvision.core.chain import Chain, Outside, Reference
from clvision.core.errors import DifferenceError, ImageError
from clvision.core.lazy import NDArray
from clvision.core.table import Findings, RowsByFrame
from clvision.plan.phases import Branch, Input
from clvision.run import planes, volumes
from clvision.run.engine import BaseEngine, Picture
from clvision.run.frame_state import ExtraImage, State
from clvision.run.planes import Partners


class Environment(Protocol):
    """The files, or Python objects, that a chain refers to."""

    def pictures(self, reference: Reference) -> Sequence[Picture]:
        """The frames of an outside image, or of a name that the caller gave."""

    def table(self, reference: Reference, columns: Sequence[str]) -> NDArray:
        """The rows of an outside table that are for this input."""

    def save(self, path: str, image: Picture) -> None: ...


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
        self._partners: dict[int, tuple[Sequence[Any], Partners]] = {}
        self._volumes: dict[int, tuple[Sequence[Picture], list[Picture]]] = {}

    def check_all_used(self) -> None:
        """After the last frame."""
        for table in self._outside_tables.values():
            if notice := table.unused():
                self.engine.notice(notice)
        for reference, used, count in self._frames_used.values():
            if used < count:
                raise self._unpaired(reference, count, f"{used}")

    def excuse(self, references: Sequence[Reference | Branch]) -> None:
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
                f"`{reference}` has several frames, and a step has since made one of them; "
                "make that one first, as in: from FILE then project then as NAME then from input"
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
        if len(pictures) > 1:
            pictures, partners = self._by_place(pictures)
        if len(pictures) == 1:
            return ExtraImage(pictures[0], is_constant=True)
        if state.image and (partner := partners.of(state.image.spec)):
            return ExtraImage(partner)
        if state.number >= len(pictures):
            raise self._unpaired(reference, len(pictures), "more")
        self._frames_used[id(pictures)] = reference, state.number + 1, len(pictures)
        return ExtraImage(pictures[state.number])

    def _volumes_of(self, pictures: Sequence[Picture]) -> list[Picture]:
        if id(pictures) not in self._volumes:
            groups = volumes.grouped(pictures, attrgetter("spec"))
            self._volumes[id(pictures)] = pictures, [volumes.joined(g, self.engine) for g in groups]
        return self._volumes[id(pictures)][1]

    def _by_place(self, pictures: Sequence[Picture]) -> tuple[Sequence[Any], Partners]:
        if id(pictures) not in self._partners:
            images: Sequence[Any] = pictures
            if self.chain.reads_channels:
                images = [image for _, image in planes.gathered(pictures, lambda p: p, self.engine)]
            self._partners[id(pictures)] = images, Partners(images)
        return self._partners[id(pictures)]

    def _unpaired(self, reference: Reference, count: int, others: str) -> ImageError:
        source = reference.source if isinstance(reference, Outside) else reference
        name = source if isinstance(source, str) else "the extra image"
        things = "volumes" if self.chain.volumes else "frames"
        fault = f"{name} has {count} {things} but the image it is paired with has {others}"
        if any(each is reference for each in self.chain.compared):
            return DifferenceError(f"the images differ in length: {fault}")
        return ImageError(f"{fault}; it needs as many, or one (`project` makes one of many)")
