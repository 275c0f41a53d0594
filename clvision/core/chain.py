"""A pipeline as data. The command line and the Python API both build this."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

from clvision.core.errors import UsageError
from clvision.core.image import U8, Kind, Spec
from clvision.core.kinds import DrawOp, MeasureOp, SequenceOp, TableOp
from clvision.core.op import Op
from clvision.core.region import Rect

INPUT = "input"
MAX_STEPS = 100_000
# Each of these waits inside the next, on Python's stack.
MAX_STEPS_ACROSS_FRAMES = 150


class Outside(NamedTuple):
    """An image from outside the pipeline: a file's or a folder's path, or a Python object."""

    source: Any

    def __str__(self) -> str:
        return self.source if isinstance(self.source, str) else "(image)"


Reference = str | Outside
"""A name given by `as`, or an image from outside."""


class Step(NamedTuple):
    op: Op
    operands: tuple[Reference, ...] = ()
    roi: Rect | None = None
    canvas: Reference | None = None
    """What a measuring step draws on, if it draws."""

    def __str__(self) -> str:
        operands = "".join(f" --with {reference}" for reference in self.operands)
        drawing = f" --draw --on {self.canvas}" if self.canvas is not None else ""
        return f"{self.op}{operands}{f' --roi {self.roi}' if self.roi else ''}{drawing}"


class Name(NamedTuple):
    name: str
    is_table: bool = False
    """`Chain` sets it, for a name that follows a measuring step."""

    def __str__(self) -> str:
        return f"as {self.name}"


class From(NamedTuple):
    reference: Reference

    def __str__(self) -> str:
        return f"from {self.reference}"


class Save(NamedTuple):
    path: str

    def __str__(self) -> str:
        return f"save {self.path}"


Link = Step | Name | From | Save


def takes_roi(step: type[Op]) -> bool:
    return step.moves_pixels is not True and not issubclass(step, SequenceOp | DrawOp)  # type: ignore[comparison-overlap]


def references(link: Link) -> Iterator[Reference]:
    if isinstance(link, From):
        yield link.reference
    elif isinstance(link, Step):
        yield from (*link.operands, *link.op.named_images())
        if link.canvas is not None:
            yield link.canvas


def check_name(name: str) -> None:
    if not (isinstance(name, str) and name.isidentifier()):
        raise UsageError(f"as {name}: a name is letters, digits and _, and starts with no digit")


class Chain:
    """Links that have been checked to make sense together. `given` names come from the caller.

    With `wants_table`, the last step that can give a table does, though it also gives an image.
    With `volumes`, the steps take each z-stack as one image.
    """

    def __init__(
        self,
        links: Sequence[Link],
        given: Sequence[str] = (),
        wants_table: bool = False,
        volumes: bool = False,
    ) -> None:
        self.volumes = volumes
        self.links = links = tuple(
            _with_table_names([_for_dimensions(link, volumes) for link in links])
        )
        if not links:
            raise UsageError("the pipeline has no steps")
        if not isinstance(last := links[-1], Step):
            word = {Name: "as", From: "from", Save: "save"}[type(last)]
            raise UsageError(f"`{word}` cannot be last; end with a step, such as `then copy`")
        _check_length(links)
        self.last = last
        self.table_step = _table_step(links, wants_table)
        """The step whose table the run gives."""
        self.measures = cast(TableOp, self.table_step.op) if self.table_step else None
        unasked = _table_step(links, wants_table=False) if wants_table else self.table_step
        self.gives_table_on_request = self.table_step is not unasked
        self.gives_image = not _only_measures(last)
        self.gives_verdict = self.measures is not None and (
            type(self.measures).differs is not TableOp.differs
        )
        """Whether the exit status tells of a difference."""
        self.compared = self.table_step.operands if self.table_step and self.gives_verdict else ()
        self.shows_file_names = any(
            isinstance(step.op, SequenceOp) and step.op.shows_file_names for step in self.steps()
        )
        self.reads_channels = any(step.op.reads_channels for step in self.steps())
        self.used_names: set[str] = set()
        known = dict.fromkeys([INPUT, *given])
        is_table = {INPUT: False}
        for link in links:
            if isinstance(link, Step):
                _check_step(link)
            for reference in references(link):
                if isinstance(reference, str):
                    if reference not in known:
                        raise _unknown_name(link, reference, list(known))
                    _check_use(link, reference, is_table.get(reference))
                    self.used_names.add(reference)
            if isinstance(link, Name):
                check_name(link.name)
                known[link.name], is_table[link.name] = None, link.is_table

    def outside(self) -> list[Outside]:
        every = (reference for link in self.links for reference in references(link))
        return [reference for reference in every if isinstance(reference, Outside)]

    def option_files(self) -> list[str]:
        """Those that options name, such as a matrix or a list of points."""
        return [path for step in self.steps() for path in step.op.option_files]

    def steps(self) -> list[Step]:
        return [link for link in self.links if isinstance(link, Step)]

    def saves(self) -> list[str]:
        return [link.path for link in self.links if isinstance(link, Save)]

    def kinds(self) -> tuple[Kind, dict[str, Kind]]:
        """What a picture comes out as, and what each `save` writes, known without any pixels."""
        kind, saved = Kind.PICTURE, {}
        named: dict[str, Kind] = {}
        for link in self.links:
            if isinstance(link, Name):
                named[link.name] = kind
            elif isinstance(link, Save):
                saved[link.path] = kind
            elif isinstance(link, From):
                kind = named.get(str(link.reference), Kind.PICTURE)
            elif link.op.averages or link.canvas is not None:
                kind = link.op.gives or Kind.PICTURE
            elif not (link.roi or _only_measures(link)):
                kind = _kind_after(link, kind)
        return kind, saved


def takes_table(link: Link) -> bool:
    return isinstance(link, Step) and bool(link.op.operands and link.op.operands.columns)


def _for_dimensions(link: Link, volumes: bool) -> Link:
    """With its options read for volumes, or checked for flat images."""
    if not isinstance(link, Step):
        return link
    if not volumes:
        link.op.check_flat()
        return link
    op = link.op.for_volumes()
    if link.roi:
        raise UsageError(f"{op.name} --roi does not work with --3d; use `crop`")
    if link.canvas is not None:
        raise UsageError(f"{op.name} --draw does not work with --3d")
    return link._replace(op=op)


def _only_measures(link: Link | None) -> bool:
    return isinstance(link, Step) and isinstance(link.op, MeasureOp) and link.canvas is None


def _with_table_names(links: Sequence[Link]) -> Iterator[Link]:
    for before, link in zip((None, *links), links, strict=False):
        yield Name(link.name, _only_measures(before)) if isinstance(link, Name) else link


def _table_step(links: Sequence[Link], wants_table: bool) -> Step | None:
    """The measuring step whose table nothing uses; or else, on request, the last with a table.

    Raises UsageError if there are two unused tables, since one would be lost.
    """
    steps, unused = [], []
    for link, after in zip(links, (*links[1:], None), strict=True):
        if isinstance(link, Step) and isinstance(link.op, TableOp):
            steps.append(link)
            is_named = isinstance(after, Name) and after.is_table
            if isinstance(link.op, MeasureOp) and not is_named and not (link.canvas and after):
                unused.append(link)
    if len(unused) > 1:
        raise UsageError(
            f"{unused[0].op.name} and {unused[1].op.name} each give a table, and a run has only "
            "one; name the first with `as NAME` and use it, or make two runs"
        )
    return unused[0] if unused else steps[-1] if steps and wants_table else None


def _unknown_name(link: Link, name: str, known: Sequence[str]) -> UsageError:
    may_be_path = not isinstance(link, Step) or name in link.operands
    return UsageError(
        f"no {'table' if takes_table(link) else 'image'} is named {name!r} here "
        f"(there is {', '.join(known)}); name one earlier with `as {name}`"
        + (", or give the path of a file or folder that exists" if may_be_path else "")
    )


def _check_use(link: Link, name: str, is_table: bool | None) -> None:
    """`is_table` is None for what the caller gave."""
    if is_table and not takes_table(link):
        raise UsageError(
            f"`{name}` names a table, since a measuring step comes before `as {name}`, and here "
            "an image is needed; name the image before that step"
        )
    if is_table is False and takes_table(link):
        raise UsageError(
            f"`{name}` names an image, and here a table is needed; "
            "put `as NAME` straight after a measuring step that has no --draw"
        )


def _kind_after(step: Step, kind: Kind) -> Kind:
    op = step.op
    # What `despeckle` gives depends on what it gets, so it can only be asked.
    undeclared = op.gives is None and op.one_channel
    if undeclared and kind is Kind.PICTURE and not step.operands:
        return op.infer(Spec(1, 1, 1, U8)).kind
    return op.gives or kind


def _check_length(links: Sequence[Link]) -> None:
    across = sum(isinstance(link, Step) and isinstance(link.op, SequenceOp) for link in links)
    for count, most, what in (
        (len(links), MAX_STEPS, "steps"),
        (across, MAX_STEPS_ACROSS_FRAMES, "steps across frames"),
    ):
        if count > most:
            raise UsageError(f"the pipeline has {count} {what}, and may have at most {most}")


def _check_step(step: Step) -> None:
    op = step.op
    if takes_table(step) and not step.operands:
        raise UsageError(f"{op.name} needs a table: --with NAME, or --with FILE")
    if step.roi and (op.moves_pixels or isinstance(op, SequenceOp | DrawOp)):
        raise UsageError(f"{op.name} cannot be limited to a region; use `crop` instead of --roi")
    least, most = op.operand_range()
    if len(step.operands) < least:
        wanted = "an extra image" if least == 1 else f"{least} extra images"
        alternative = ", or --value V" if "value" in op.params else ""
        raise UsageError(f"{op.name} needs {wanted}: --with X{alternative}")
    if len(step.operands) > most:
        allowed = f"at most {most} --with" if most else "no --with image with these options"
        raise UsageError(f"{op.name} takes {allowed}")
