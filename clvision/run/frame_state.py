"""What goes with a frame from one phase to the next, and with each slice of a volume."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from clvision.core.frame import Picture
from clvision.core.launch import Run
from clvision.core.lazy import NDArray
from clvision.core.op import Op
from clvision.core.table import Findings
from clvision.run import volumes
from clvision.run.planes import Channels, planes_of
from clvision.run.volumes import Interleaver


class ExtraImage(NamedTuple):
    image: Picture | Findings
    is_constant: bool = False
    """Whether it is the same for all of the input's frames."""
    is_last_of_folded: bool = False
    """Whether it is only the last of several frames, which a step has since folded into one."""
    z: int | None = None
    """Of a volume, while a step picks slices: the one that goes with this frame."""


class State:
    """One frame between phases. Each phase takes the image, so that it can be freed early."""

    __slots__ = (
        "decision",
        "image",
        "is_constant",
        "names",
        "number",
        "origin",
        "row_origins",
        "table",
    )

    def __init__(
        self,
        number: int,
        image: Picture | None,
        origin: int,
        names: dict[str, ExtraImage] | None = None,
    ) -> None:
        self.number = number
        self.origin = origin
        """The input frame that it was made of: a volume's first, or the last of those folded."""
        self.image: Any = image
        """A Picture; within a phase that reads channels, it may be Channels."""
        self.is_constant = False
        self.names = names or {}
        self.decision: Op | None = None
        """The step that comes first in the next phase."""
        self.table: NDArray | None = None
        self.row_origins: Sequence[int] = ()
        """The input frame of each row, where that is not `origin`."""


def as_slices(states: Iterator[State], are_picked: bool) -> Iterator[State]:
    """A volume's table goes ahead, with the volume's number."""
    slices, numbers = Interleaver[tuple[Picture, int, int, State]](), itertools.count()

    def slice_state(image: Picture, z: int, depth: int, volume: State) -> State:
        names = dict(volume.names)
        for name, named in names.items() if are_picked else ():
            first = planes_of(named.image)[0]
            if not isinstance(first, Findings) and first.spec.depth == depth:
                names[name] = named._replace(z=z)
        return State(next(numbers), image, volume.origin, names)

    for state in states:
        image, state.image = state.image, None
        if state.table is not None:
            yield state
        if image is not None:
            shared = itertools.repeat(image.spec.depth), itertools.repeat(state)
            own = zip(volumes.slices_of(image), itertools.count(), *shared)
            yield from itertools.starmap(slice_state, slices.add(image.spec, own))
            del own
        del image
    yield from itertools.starmap(slice_state, slices.rest())


def with_kept_slices(named: ExtraImage, depth: int, run: Run) -> ExtraImage:
    """A named volume keeps the slices that the image has kept."""
    if named.z is None:
        return named
    parts = [volumes.part_of(p, named.z, depth, run) for p in planes_of(named.image)]
    image: Any = Channels(tuple(parts)) if len(parts) > 1 else parts[0]
    return named._replace(image=image, z=None)
