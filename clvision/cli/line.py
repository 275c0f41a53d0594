"""From a line's words to a job and its tasks. All is checked here, before a device is opened."""

from __future__ import annotations

import operator
import os
import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import NamedTuple

from clvision.cli import conflicts, near_miss
from clvision.core.chain import Chain, Link, Outside, Step, takes_table
from clvision.core.errors import FileError, UsageError
from clvision.core.kinds import MeasureOp
from clvision.core.text import counted
from clvision.io import formats, geojson, writing
from clvision.io.options import STANDARD_STREAM, ReadOptions, WriteOptions
from clvision.io.storage import atomic
from clvision.io.storage.identity import Identities
from clvision.io.storage.location import exists
from clvision.run import file_sets, listing, pairing, state
from clvision.run.job import Job, Task
from clvision.run.listing import Found
from clvision.run.naming import Naming, tasks_for, with_distinct_saves
from clvision.syntax.grammar import Splitter, links_of, parsed
from clvision.syntax.recipe import links_of_file
from clvision.syntax.run_options import RUN


class Line(NamedTuple):
    job: Job
    tasks: list[Task]
    is_batch: bool
    options: SimpleNamespace
    """The run options, by name."""
    notices: tuple[str, ...] = ()
    passed_over: str = ""
    """What the folders hold besides the inputs, in words."""


def run_options(words: Splitter) -> SimpleNamespace:
    return SimpleNamespace(**parsed(RUN, words.run_options))


def understand(words: Splitter, options: SimpleNamespace) -> Line:
    near_miss.check_bare_value(words)
    words.check_missing_then()
    for name in ("recipe", "table", "report"):
        if getattr(options, name) == "":  # as a shell's unset variable gives
            raise UsageError(f"--{name}: the path is empty")
    links = links_of_file(options.recipe) if options.recipe else links_of(words.pieces)
    links, paths = _with_operand_paths(links, listing.expanded(words.paths), options)
    links = _with_units(links) if options.units else links
    chain = _chain(links, options)
    if chain.table_step and geojson.is_asked(options.table, chain.measures):
        on_map = chain.table_step._replace(op=chain.table_step.op.replace(map=True))
        links = [on_map if link is chain.table_step else link for link in links]
        chain = _chain(links, options)
    job = Job(
        chain,
        _read_options(options),
        _write_options(options),
        device=options.device,
        budget=options.max_memory,
        split=options.split,
        no_clobber=options.no_clobber,
    )
    inputs, output, folder = _destinations(words, chain, paths, options)
    is_batch = not options.sequence and (
        folder is not None
        or options.files_from is not None
        or len(inputs) > 1
        or formats.is_folder_of_images(inputs[0])
    )
    conflicts.check_options(chain, options, is_batch, folder)
    _check_operand_files(chain)
    listed, notices = _listed(options.files_from, inputs, chain)
    notices += _caveats(chain, options)
    others: Counter[str] = Counter()
    if is_batch:
        job = _batch_job(job, links, inputs, folder, options)
        found = _batch_inputs(job, inputs, listed, folder, others)
        found = file_sets.first_of_each(found, notices.append)
        tasks = _batch_tasks(job, found, folder, options, notices.append)
    else:
        inputs = inputs + [each.path for each in listed]
        if not listing.is_in_name_order(inputs):
            notices.append("--sequence sorts its inputs by name, which is not the order given")
        tasks = [_single_task(job, inputs, output, options, others)]
    return Line(job, tasks, is_batch, options, tuple(notices), listing.passed_over(others))


def _chain(links: list[Link], options: SimpleNamespace) -> Chain:
    wants_table = options.json or options.table is not None
    return Chain(links, wants_table=wants_table, volumes=options.volumes)


def _check_operand_files(chain: Chain) -> None:
    for outside in chain.outside():
        if outside.source != STANDARD_STREAM and not exists(outside.source):
            raise FileError(f"{outside.source}: there is no such file or folder")
    for link in filter(takes_table, chain.steps()):
        for table in link.operands:
            if isinstance(table, Outside) and os.path.isdir(table.source):
                raise UsageError(
                    f"{link.op.name} --with {table} is a folder; give one table, in which a `file` "
                    "column says which input each row is for"
                )


def _caveats(chain: Chain, options: SimpleNamespace) -> Iterator[str]:
    if options.units and any("where" in step.op.given for step in chain.steps()):
        yield "--where counts in pixels, also under --units"
    if geojson.is_named(options.table) and not geojson.is_asked(options.table, chain.measures):
        yield f"only `contours` gives GeoJSON, so {options.table} holds a plain table"


def _batch_job(
    job: Job, links: list[Link], inputs: list[str], folder: str | None, options: SimpleNamespace
) -> Job:
    saves = job.chain.saves()
    for path in (folder, *saves):
        if path and (path == STANDARD_STREAM or (os.path.exists(path) and not os.path.isdir(path))):
            raise UsageError(f"{path} is not a folder, and a batch writes into one")
    if STANDARD_STREAM in inputs and (folder or saves):
        raise UsageError("standard input has no name to give its output; use `- OUT`")
    if options.name or _several(options):
        job = job._replace(chain=_chain(with_distinct_saves(links, folder), options))
    return job._replace(
        state_folder=folder and os.path.join(folder, state.FOLDER), resume=options.resume
    )


def _batch_inputs(
    job: Job, typed: list[str], listed: list[Found], folder: str | None, others: Counter[str]
) -> list[Found]:
    found = listing.find_inputs(list(dict.fromkeys(typed)), job, folder, others) if typed else []
    found += listed
    return [*found, *pairing.without_input(typed, found, job)]


def _batch_tasks(
    job: Job,
    found: list[Found],
    folder: str | None,
    options: SimpleNamespace,
    notice: Callable[[str], None],
) -> list[Task]:
    naming = Naming(folder, options.suffix or "", options.in_place, options.name, _several(options))
    tasks = tasks_for(found, job, naming, notice)
    conflicts.check_records(tasks, job.chain, options)
    conflicts.check_coding(options, {path for task in tasks for path in task.targets()}, None)
    index, count = options.shard or (0, 1)
    return tasks[index::count]


def _with_units(links: list[Link]) -> list[Link]:
    changed = [
        link._replace(op=link.op.replace(units=True))
        if isinstance(link, Step) and "units" in link.op.params
        else link
        for link in links
    ]
    if all(map(operator.is_, changed, links)):
        raise UsageError("--units has no use here: it is for measuring steps and `distance`")
    return changed


def _several(options: SimpleNamespace) -> tuple[str, ...]:
    """The formats, if there is more than one."""
    return tuple(options.format.split(",")) if "," in (options.format or "") else ()


def _read_options(options: SimpleNamespace) -> ReadOptions:
    reading = ReadOptions(
        orient=not options.no_orient,
        indexed=options.indexed,
        raw=options.raw,
        dpi=options.dpi,
        include=options.include or frozenset(),
        series=options.series,
        level=options.level or 0,
        nodata=options.nodata,
        volumes=options.volumes,
        threads=options.jobs,
    )
    return reading._replace(max_pixels=options.max_pixels) if options.max_pixels else reading


def _write_options(options: SimpleNamespace) -> WriteOptions:
    qualities = dict(options.quality or {})
    return WriteOptions(
        format=None if _several(options) else options.format,
        quality=qualities.pop("", None),
        compression=options.compression,
        strip=options.strip,
        threads=options.jobs,
        qualities=tuple(sorted(qualities.items())),
        keep=options.keep or (),
        progressive=options.progressive,
        max_bytes=options.max_bytes,
        preset=options.preset,
        dpi=options.dpi,
        fps=options.fps,
        bits=options.bits,
    )


def _listed(path: str | None, inputs: list[str], chain: Chain) -> tuple[list[Found], list[str]]:
    """The files of `--files-from`, and what to say of the rest of the list."""
    if path is None:
        return [], []
    from clvision.run.name_list import listed

    if path == STANDARD_STREAM and path in (*inputs, *(each.source for each in chain.outside())):
        raise UsageError("standard input cannot hold both the list of names and an image")
    found, folders = listed(path)
    notice = f"--files-from takes only files, and passes over {counted(folders, 'folder')}"
    return found, [notice] if folders else []


def _with_operand_paths(
    links: list[Link], paths: list[str], options: SimpleNamespace
) -> tuple[list[Link], list[str]]:
    """A lone step may take its extra images as paths after the first: `absdiff A B OUT`."""
    step = links[0]
    if len(links) > 1 or not isinstance(step, Step) or step.operands:
        return links, paths
    if options.sequence or options.files_from is not None:
        return links, paths
    gives_image = step.canvas is not None or not isinstance(step.op, MeasureOp)
    count = len(paths) - (2 if gives_image and options.output is None else 1)
    least, most = step.op.operand_range()
    if not (step.op.operands and step.op.operands.as_paths):
        return links, paths
    if least == 1 and count == 0 and len(paths) == 2:
        raise UsageError(
            f"{step.op.name} needs an extra image: give A B OUT, or --with X"
            + (", or --value V" if "value" in step.op.params else "")
        )
    if not max(least, 1) <= count <= most:
        return links, paths
    operands = tuple(map(Outside, paths[1 : 1 + count]))
    return [step._replace(operands=operands)], [paths[0], *paths[1 + count :]]


def _destinations(
    words: Splitter, chain: Chain, paths: list[str], options: SimpleNamespace
) -> tuple[list[str], str | None, str | None]:
    """The inputs, and the one output or the folder of outputs."""
    target = options.output
    is_listed = options.files_from is not None
    if not paths and not is_listed:
        raise UsageError(
            f"there is no input; give {'IN OUT' if chain.gives_image else 'one or more files'}"
        )
    if "" in (*paths, target, options.files_from, *chain.saves()):
        raise UsageError("a path is empty")
    if not chain.gives_image:
        if target is not None:
            drawing = ", or add --draw" if chain.measures and chain.measures.draws else ""
            raise UsageError(
                f"{chain.last.op.name} gives a table, so -o has no use; try --table FILE{drawing}"
            )
        near_miss.check_output_of_table(words, chain, paths)
        return paths, None, None
    if target is None:
        if is_listed:
            raise UsageError(f"--files-from needs -o {'OUT' if options.sequence else 'DIR'}")
        if options.in_place and not options.sequence:
            raise UsageError("--in-place also needs -o and the inputs' folder, as in: DIR -o DIR")
        if len(paths) == 1:
            raise UsageError(f"there is no output after {paths[0]}; give IN OUT, or IN... -o DIR")
        if len(paths) > 2:
            if options.sequence:
                raise UsageError(f"there are {len(paths)} paths; --sequence takes IN... -o OUT")
            raise UsageError(
                f"there are {len(paths)} paths; give IN OUT, or IN... -o DIR for several inputs"
            )
        if (
            formats.is_folder_of_images(paths[1])
            or paths[1].endswith(os.sep)
            or (formats.is_folder_of_images(paths[0]) and not options.sequence)
        ):
            raise UsageError(
                f"folders need -o, as in: {shlex.quote(paths[0])} -o {shlex.quote(paths[1])}"
            )
        if options.sequence and not formats.is_folder_of_images(paths[0]):
            raise UsageError(
                f"--sequence takes IN... -o OUT; without -o, {paths[1]} would be the output"
            )
        return paths[:1], paths[1], None
    is_file = (
        formats.is_image_name(target) or atomic.is_stream(target)
    ) and not formats.is_folder_of_images(target)
    if options.sequence or (
        is_file and len(paths) == 1 and not is_listed and not formats.is_folder_of_images(paths[0])
    ):
        return paths, target, None
    if is_file:
        raise UsageError(
            f"-o {target} is one file for several inputs; name a folder, or add --sequence"
        )
    return paths, None, target


def _single_task(
    job: Job, inputs: list[str], output: str | None, options: SimpleNamespace, others: Counter[str]
) -> Task:
    if options.sequence:
        written = [path for path in (output, *job.chain.saves()) if path]
        inputs = listing.frames_of_sequence(inputs, job, written, options.in_place, others)
    saves = {path: path for path in job.chain.saves()}
    task = Task(inputs[0], tuple(inputs), os.path.basename(inputs[0]), output, saves)
    if output is not None:
        chosen = writing.format_for(output, job.writing)
        named = formats.BY_EXTENSION.get(formats.extension_of(output))
        if named and chosen is not named:
            raise UsageError(f"--format {options.format} does not agree with the name {output}")
    for path in saves:
        writing.format_for(path, writing.for_side_file(path, job.writing))
    identities = Identities()
    targets = [path if atomic.is_stream(path) else identities.of(path) for path in task.targets()]
    if len(set(targets)) < len(job.chain.saves()) + (output is not None):
        raise UsageError("two images would be written to the same file; give each its own")
    conflicts.check_coding(options, set(task.targets()), options.format)
    conflicts.check_records([task], job.chain, options)
    conflicts.check_streams(task, options)
    conflicts.check_split(task, job, options)
    return task
