"""Run options and paths that are each right, and do not go together."""

from __future__ import annotations

import os
import sys
from types import SimpleNamespace

from clvision.core.chain import Chain
from clvision.core.errors import UsageError
from clvision.io import formats, reading, writing
from clvision.io.options import STANDARD_STREAM
from clvision.io.storage import atomic, atomic_folder
from clvision.io.storage.identity import Identities
from clvision.run.job import Job, Task, unsplit_name


def check_options(
    chain: Chain, options: SimpleNamespace, is_batch: bool, folder: str | None
) -> None:
    writes = chain.gives_image or bool(chain.saves())
    into_folder = "unless a batch writes images into a folder"
    needs = (
        (("resume",), folder is not None, "without -o DIR"),
        (("suffix", "name"), is_batch and writes, into_folder),
        (("suffix",), options.name is None, "with --name"),
        (("in_place",), (is_batch or options.sequence) and writes, into_folder),
        (("shard",), is_batch, "without a batch of files"),
        (("json", "table"), chain.measures is not None, "when no step gives a table"),
        (
            ("format", "quality", "compression", "strip", "split", "no_clobber"),
            writes,
            "when no image is written",
        ),
        (("max_bytes", "progressive", "preset", "fps", "bits"), writes, "when no image is written"),
        (("preset",), not (options.format or "").startswith("raw"), "with --format raw"),
        (("keep",), options.strip or options.preset, "without --strip"),
        (("include",), is_batch or options.sequence, "without a folder of inputs"),
        (("no_orient", "indexed"), options.raw is None, "with --raw"),
        (("no_clobber",), not (options.resume or options.in_place), "with --resume or --in-place"),
    )
    for names, has_use, reason in needs:
        for name in names:
            value = getattr(options, name)
            if not has_use and value is not None and value is not False:
                raise UsageError(f"--{name.replace('_', '-')} has no use {reason}")
    _check_naming(options, is_batch)
    for name in ("table", "report"):
        path = getattr(options, name)
        if path is not None and formats.is_image_name(path):
            raise UsageError(
                f"--{name} {path}: that is an image's name; --{name} takes the file to write"
            )


def _check_naming(options: SimpleNamespace, is_batch: bool) -> None:
    extensions = options.format.split(",") if options.format else []
    if len(extensions) > 1 and not is_batch:
        raise UsageError("several formats make several files, and need -o DIR")
    if (template := options.name) is None:
        return
    if template.extension and {*map(formats.named, extensions)} - {
        formats.named(template.extension)
    }:
        raise UsageError(
            f"--format {options.format} does not agree with --name {template.text}; "
            "end it in .{ext}"
        )
    if "frame" in template.fields and not options.split:
        raise UsageError("{frame} in --name has no use without --split")
    if options.split and not template.has_numbers:
        raise UsageError("with --split, --name needs {frame}, or all frames would have one name")


def check_records(tasks: list[Task], chain: Chain, options: SimpleNamespace) -> None:
    """The table and the report each need a place that nothing else on the line uses."""

    identities = Identities()

    def place(path: str) -> str:
        return STANDARD_STREAM if atomic.is_stdout(path) else identities.of(path)

    records = {"--report": options.report}
    if chain.measures:
        records["--table"] = options.table or STANDARD_STREAM
    if not any(records.values()):
        return
    read = [path for task in tasks for path in task.inputs]
    read += [options.recipe, options.files_from, *chain.option_files()]
    read += [outside.source for outside in chain.outside()]
    # A record never has an image's name, which spares a large batch the look at each file.
    inputs = {place(p) for p in read if p and p != STANDARD_STREAM and not formats.is_image_name(p)}
    images = (path for task in tasks for path in task.targets())
    owners = {place(path): "the image" for path in images if not formats.is_image_name(path)}
    for option, path in records.items():
        if path is None or place(path) == place(os.devnull):
            continue
        if place(path) in inputs:
            raise UsageError(f"{option} {path} would replace an input; name another file")
        if os.path.isfile(place(path)) and _belongs_to_image(place(path)):
            raise UsageError(f"{option} {path} would replace an image; name another file")
        if owner := owners.get(place(path)):
            shared = "standard output" if place(path) == STANDARD_STREAM else path
            raise UsageError(
                f"{owner} and the {option[2:]} cannot share {shared}; "
                f"give the {option[2:]} a file of its own with {option} FILE"
            )
        owners[place(path)] = f"the {option[2:]}"


def _belongs_to_image(path: str) -> bool:
    """Of a file whose own name does not show it, or that a link has led to."""
    is_marker = os.path.basename(path) in formats.OME_ZARR.markers
    return is_marker or formats.is_image_name(path) or reading.is_dicom_slice(path)


def check_coding(options: SimpleNamespace, targets: set[str], stream: str | None) -> None:
    """`stream` is an output whose format is --format's, whatever its name."""
    is_asked = options.progressive or options.bits or options.fps
    if not is_asked and options.quality is None and options.compression is None:
        return
    extensions = {formats.extension_of(path) for path in targets} | {
        (stream or "").partition(":")[0]
    }
    written = {formats.BY_EXTENSION[e] for e in extensions if e in formats.BY_EXTENSION}
    if options.progressive and formats.JPEG not in written:
        raise UsageError("--progressive has no use here: it is for JPEG outputs")
    # A stream left to itself is PNG or TIFF, which have one bit and timing.
    if options.bits and written and not any(format.one_bit for format in written):
        raise UsageError("--bits 1 has no use here: it is for PNG, TIFF, PDF, BMP and PBM outputs")
    if options.fps and written and not any("timing" in format.keeps for format in written):
        raise UsageError("--fps has no use here: it is for animations, videos and TIFF")
    if options.quality and not set(options.quality) & {"", *(each.name for each in written)}:
        raise UsageError(f"--quality has no use here: no output is {' or '.join(options.quality)}")
    settings = {format.setting for format in written}
    # A stream left to itself is PNG or TIFF.
    settings = settings or {"compression"}
    for setting in ("quality", "compression"):
        if setting not in settings and getattr(options, setting) is not None:
            *names, last = (format.name for format in formats.FORMATS if format.setting == setting)
            raise UsageError(
                f"--{setting} has no use here: it is for {', '.join(names)} and {last} outputs"
            )


def check_split(task: Task, job: Job, options: SimpleNamespace) -> None:
    """Nobody has typed the names that `--split` makes, so none may fall on a file that is read."""
    if not options.split or options.no_clobber:
        return
    identities = Identities()
    targets = {identities.of(path): path for path in task.targets()}
    operands = job.operand_paths()
    for path in operands if options.in_place else (*operands, *task.inputs):
        unnumbered = unsplit_name(path)
        if unnumbered and (target := targets.get(identities.of(unnumbered))):
            may_replace = options.sequence and path not in operands
            raise UsageError(
                f"--split numbers {target}, and so could replace {path}, which is read; "
                f"give the output another name{', or add --in-place' if may_replace else ''}"
            )


def check_streams(task: Task, options: SimpleNamespace) -> None:
    paths = (*task.inputs, *task.targets())
    if options.scheduler and not any(map(formats.claiming, paths)):
        raise UsageError("--scheduler has no use without a batch of files, or an OME-Zarr image")
    if options.scheduler and any(map(atomic.is_stream, paths)):
        raise UsageError("--scheduler needs files, since its workers cannot reach a pipe")
    for folder in filter(formats.claiming, task.targets()):
        inside = os.path.join(os.path.normpath(folder), "")
        if lost := [path for path in task.targets() if os.path.normpath(path).startswith(inside)]:
            raise UsageError(f"{lost[0]} would go when {folder} is replaced; write it afterwards")
    for path in task.targets():
        if options.split and atomic.is_stream(path):
            raise UsageError(f"--split needs a file's name to number, not {path}")
        if atomic.is_stdout(path):
            writing.check_not_terminal(sys.stdout.isatty() and not options.explain)
        elif not options.split and not options.no_clobber and not atomic.is_stream(path):
            with writing.blaming(path):
                if format := formats.claiming(path):
                    atomic_folder.check_replaceable(path, format.markers)
                else:
                    atomic.check_replaceable(path)
    if STANDARD_STREAM in task.inputs and os.isatty(0):
        raise UsageError("standard input is a terminal; pipe an image in, or name a file")
