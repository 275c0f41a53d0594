"""The commands that are not steps. Each loads what it needs when it runs."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Sequence
from typing import Any

import click

from clvision.cli import status
from clvision.cli.console import say
from clvision.core.errors import Error, FileError, NoDeviceError, UsageError
from clvision.core.sizes import show_bytes
from clvision.core.text import printable

_json = click.option("--json", "as_json", is_flag=True, help="JSON lines, not a table.")


def _print_records(records: Sequence[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        import json

        for record in records:
            print(json.dumps(record))
    elif records and sys.stdout.isatty():
        from clvision.cli.terminal import print_table

        shown = [key for key in records[0] if any(record[key] is not None for record in records)]
        print_table(shown, [[record[key] for key in shown] for record in records])
    elif records:
        import csv

        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(records[0])
        writer.writerows(
            [printable(v) if isinstance(v, str) else v for v in r.values()] for r in records
        )


@click.command()
@_json
def devices(as_json: bool) -> None:
    """List the OpenCL devices, best first."""
    from clvision.device import choice, discovery

    found = discovery.candidates("all")
    try:
        default = choice.choose().info.number
    except NoDeviceError:
        default = None
    records = [
        {
            "index": info.number,
            "name": info.name,
            "type": info.type,
            "platform": info.platform,
            "driver": info.driver,
            "embedded": info.embedded,
            "compute_units": info.compute_units,
            "memory": info.memory if as_json else show_bytes(info.memory),
            "default": info.number == default,
            "problem": info.problem,
        }
        for info, _, _ in found
    ]
    _print_records(records, as_json)


@click.command()
def doctor() -> int:
    """Build and run some steps on each device, and say how to mend what fails."""
    from clvision.cli.doctor import examine

    return examine()


@click.command()
@click.argument("paths", nargs=-1, required=True)
@_json
@click.option("--no-orient", is_flag=True, help="Give the size as stored.")
@click.option("--include", metavar="EXT,...", help="Also these documents and videos in folders.")
def info(paths: tuple[str, ...], as_json: bool, no_orient: bool, include: str | None) -> int:
    """Show files' size, type, frames and metadata, from their headers."""
    from collections import Counter

    from clvision.io.formats import is_folder_of_images, requested
    from clvision.io.summary import summary
    from clvision.run.listing import Found, expanded, passed_over, walk

    try:
        included = () if include is None else requested(include)
    except ValueError as error:
        raise click.UsageError(f"--include: {error}") from None
    _refuse_brackets(paths)
    others: Counter[str] = Counter()
    records, result = [], status.DONE
    for typed in expanded(list(paths)):
        is_folder = is_folder_of_images(typed)
        found = walk(typed, include=included, others=others) if is_folder else [Found(typed, "")]
        for path, _, problem in found:
            try:
                if problem:
                    raise problem
                records.append(summary(path, orient=not no_orient))
            except FileError as error:
                say(str(error))
                result = status.FAILED
    _print_records(records, as_json)
    if others:
        say(passed_over(others))
    return result


def _refuse_brackets(paths: Sequence[str]) -> None:
    """ImageMagick and vips pick a frame by `a.gif[0]`."""
    if not any(path.endswith("]") for path in paths):
        return
    from clvision.cli.near_miss import BRACKETS

    plain = {
        path: found[1]
        for path in paths
        if (found := re.fullmatch(BRACKETS, path))
        and os.path.exists(found[1])
        and not os.path.exists(path)
    }
    if plain:
        line = shlex.join(plain.get(path, path) for path in paths)
        raise UsageError(
            f"{next(iter(plain))} is not a file, and brackets in a path mean nothing; `info` "
            f"describes the first frame and counts the rest, and `slice --frame N` takes one:\n"
            f"  clvision info {line}"
        )


@click.command()
@click.argument("action", type=click.Choice(["info", "clear"]), default="info")
def cache(action: str) -> None:
    """Show where compiled kernels are kept, or clear them."""
    from clvision.device import cache

    programs, size = cache.usage()
    if action == "clear":
        cache.clear()
    verb = "cleared " if action == "clear" else ""
    print(f"{printable(str(cache.folder()))}: {verb}{programs} programs, {show_bytes(size)}")


@click.command()
@click.argument("action", type=click.Choice(["start", "stop", "status"]))
@click.option(
    "--idle",
    type=click.FloatRange(0.1),
    metavar="SECONDS",
    help="End after this long unused. [default: 600]",
)
def worker(action: str, idle: float | None) -> int:
    """Keep a process warm, so that commands in a loop start at once."""
    from clvision.cli import worker

    if idle is not None and action != "start":
        raise click.UsageError("--idle is for `worker start`")
    try:
        return worker.control(action, idle)
    except OSError as error:
        raise Error(f"the worker cannot {action}: {error}") from error


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a shell's completion script.

    \b
    bash, zsh:  eval "$(clvision completion bash)"
    fish:       clvision completion fish | source
    """
    from clvision.cli.completion import script

    print(script(click.get_current_context().find_root().command, shell))


# Only to be listed: `help STEP` is run as `STEP --help`.
_help = click.Command("help", help="Explain a step or a command: `clvision help resize`.")

COMMANDS = [info, _help, devices, doctor, cache, worker, completion]
