"""Runs a line of steps, and tells how it went."""

from __future__ import annotations

import contextlib
import itertools
import time
from collections import Counter
from collections.abc import Generator
from types import SimpleNamespace

from clvision.cli import near_miss, status
from clvision.cli.console import Console
from clvision.cli.line import Line, understand
from clvision.cli.results import GeoJsonWriter, Report, TableWriter
from clvision.core.errors import ClosedPipeError, FileError
from clvision.core.text import counted, printable
from clvision.io import geojson
from clvision.io.storage import atomic
from clvision.run.job import Outcome, is_there
from clvision.syntax.grammar import Splitter


def run_line(words: Splitter, options: SimpleNamespace, console: Console) -> int:
    near_miss.check_brackets(words)
    line = understand(words, options)
    for notice in line.notices:
        console.notice(notice)
    if options.explain:
        _explain(line)
        return status.DONE
    counts: Counter[str] = Counter()
    try:
        _run(line, console, counts)
    except ClosedPipeError as error:
        if unfinished := _first_file(line):
            raise FileError(f"{error}, so {unfinished} was not finished") from None
    if counts["failed"]:
        return status.FAILED
    return status.DIFFERENT if counts["differs"] else status.DONE


def _first_file(line: Line) -> str | None:
    """Of the outputs that are not streams."""
    images = (path for task in line.tasks for path in task.targets())
    paths = itertools.chain(images, (line.options.table, line.options.report))
    return next((path for path in paths if path and not atomic.is_stream(path)), None)


def _run(line: Line, console: Console, counts: Counter[str]) -> None:
    options, measures = line.options, line.job.chain.measures
    carry_on = line.job.chain.gives_verdict or _first_file(line) is not None
    with contextlib.ExitStack() as stack:
        report = None
        table: TableWriter | None = None
        if options.report:
            report = stack.enter_context(contextlib.closing(Report(options.report, carry_on)))
        if geojson.is_asked(options.table, measures):
            table = GeoJsonWriter(options.table, carry_on)
        elif measures:
            table = TableWriter(options.table, options.json, carry_on, measures.row_joiner())
        stack.callback(console.stop_progress)
        for outcome in stack.enter_context(contextlib.closing(_outcomes(line, console, table))):
            counts[outcome.status] += 1
            counts["differs"] += outcome.differs
            for notice in outcome.notices:
                console.notice(notice)
            if outcome.error:
                console.error(outcome.error)
            if table:
                for rows in outcome.tables:
                    table.add(outcome.label, rows)
            if report:
                # The files of a sequence share one outcome.
                for label in line.tasks[0].inputs if options.sequence else [outcome.label]:
                    report.add(outcome._replace(label=label))
    if table:
        table.close()
    if line.is_batch:
        _summarise(counts, console)
    elif counts["skipped"]:
        for path in filter(is_there, line.job.first_files(line.tasks[0])):
            console.notice(f"{path} exists, and --no-clobber leaves it")
    if line.passed_over:
        console.notice(line.passed_over)
    if options.profile:
        console.print_profile()


def _outcomes(
    line: Line, console: Console, table: TableWriter | None
) -> Generator[Outcome, None, None]:
    job, tasks, options = line.job, line.tasks, line.options
    if options.scheduler and not line.is_batch:
        from clvision.run import cluster_chunks

        yield cluster_chunks.run(job, tasks[0], options.scheduler, options.jobs, console)
        return
    if not line.is_batch:
        from clvision.run.process import Processor

        yield Processor(job, console).outcome(tasks[0], on_table=table.add if table else None)
        return
    from clvision.run import batch

    yield from batch.run(job, tasks, options.jobs, options.scheduler, console)


def _summarise(counts: Counter[str], console: Console) -> None:
    totals = {"done": counts["ok"], "skipped": counts["skipped"], "failed": counts["failed"]}
    parts = [f"{count} {word}" for word, count in totals.items() if count or word == "done"]
    console.notice(f"{', '.join(parts)} in {time.perf_counter() - console.started:.1f} s")


def _explain(line: Line) -> None:
    from clvision.run import forecast
    from clvision.run.explain import explain

    if line.is_batch:
        print(f"{counted(len(line.tasks), 'file')}." + (" For the first:" if line.tasks else ""))
    for task in line.tasks[:1]:
        if task.problem:
            raise task.problem
        expected = (
            forecast.for_batch(line.job, line.tasks, line.options.jobs) if line.is_batch else None
        )
        for text in explain(line.job, task, expected):
            print(printable(text))
