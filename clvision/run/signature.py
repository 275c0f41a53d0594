"""The hash by which a later run knows a job: of all but the input files that decides the output.

It must never change for a job, or `--resume` would not know the files that it replaced in place.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from typing import Any

from clvision.core.chain import From, Link, Name, Outside, Reference, Save, Step
from clvision.core.op import Op
from clvision.run.job import Job


def digest(*parts: Any) -> str:
    def plain(value: Any) -> Any:
        if hasattr(value, "tobytes"):
            return [value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).hexdigest()]
        return str(value)

    text = json.dumps(parts, sort_keys=True, default=plain)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _settings(job: Job) -> dict[str, Any]:
    reading, writing, raw = job.reading, job.writing, job.reading.raw
    settings = {
        "no-orient": not reading.orient or None,
        "indexed": reading.indexed or None,
        "raw": raw
        and [raw.width, raw.height, [raw.layout.name, raw.layout.matrix, raw.layout.full]],
        "series": reading.series,
        "level": reading.level or None,
        "nodata": None if reading.nodata is None else str(reading.nodata),
        "format": writing.format,
        "quality": writing.quality,
        "compression": writing.compression,
        "strip": writing.strip or None,
        "split": job.split or None,
        "table": job.chain.gives_table_on_request or None,
        "qualities": writing.qualities or None,
        "keep": writing.keep or None,
        "progressive": writing.progressive or None,
        "max-bytes": writing.max_bytes,
        "preset": writing.preset,
        "dpi": writing.dpi,
        "fps": writing.fps,
        "bits": writing.bits,
        "3d": job.chain.volumes or None,
    }
    return {name: value for name, value in settings.items() if value is not None}


def _described(
    link: Link, options: Callable[[Op], Any], reference: Callable[[Reference | None], Any]
) -> Any:
    if isinstance(link, Step):
        operands = list(map(reference, link.operands))
        return [link.op.name, options(link.op), operands, link.roi, reference(link.canvas)]
    if isinstance(link, From):
        return ["from", reference(link.reference)]
    return ["as", link.name] if isinstance(link, Name) else ["save"]


def _canonical(op: Op) -> dict[str, Any]:
    """Its options, alike however they were typed."""

    def plain(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        return int(value) if isinstance(value, float) and value and value.is_integer() else value

    values = {name: plain(op.params[name].canonical(value)) for name, value in op.given.items()}
    values |= op.measured
    # --border-value implies --border constant, even when it has the default's value.
    defaults = {name: plain(op.params[name].default) for name in values if name != "border_value"}
    return {
        name: value
        for name, value in values.items()
        if name not in defaults or digest(value) != digest(defaults[name])
    }


def signature(job: Job, with_saves: bool = True) -> str:
    """Files count by their order here, and by their content in each entry of the journal."""
    numbers = {path: number for number, path in enumerate(job.operand_paths())}

    def reference(item: Reference | None) -> Any:
        return numbers[job.locate(item.source)] if isinstance(item, Outside) else item

    links = (link for link in job.chain.links if with_saves or not isinstance(link, Save))
    return digest(2, [_described(link, _canonical, reference) for link in links], _settings(job))


def version_1_signatures(job: Job) -> Iterator[str]:
    """Version 1 hashed the names of kernels and models, so each usual spelling of them is tried."""
    spellings: tuple[Callable[[str], str], ...] = (
        str,
        os.path.normpath,
        os.path.relpath,
        lambda path: os.path.join(os.curdir, os.path.relpath(path)),
        os.path.abspath,
        os.path.realpath,
    )
    for spelling in spellings:

        def options(op: Op, spelling: Callable[[str], str] = spelling) -> dict[str, Any]:
            given = dict(op.given)
            if op.name == "kernel":
                code = given["file"]
                given["file"] = [spelling(code.path), code.text, code.border_size]
            if op.name == "detect":
                given["model"] = [[spelling(name), values] for name, values in given["model"]]
            return given

        def reference(item: Reference | None) -> Any:
            return "(file)" if isinstance(item, Outside) else item

        yield digest(
            [_described(link, options, reference) for link in job.chain.links], _settings(job)
        )


def version_1_tells_apart(job: Job) -> bool:
    """Its hash left out which file stood where, and the headers that a kernel includes."""
    kernels = (s.op.given["file"] for s in job.chain.steps() if s.op.name == "kernel")
    is_ambiguous = 1 < len(job.operand_paths()) < len(job.chain.outside())
    return not is_ambiguous and all(code.program == code.text for code in kernels)
