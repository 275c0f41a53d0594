"""The root command: help, the commands that are not steps, errors and Ctrl-C."""

from __future__ import annotations

import atexit
import contextlib
import os
import sys
import threading
from collections.abc import Sequence
from typing import NoReturn

import click

from clvision import ops
from clvision.cli import status, tools
from clvision.cli.console import Console, say
from clvision.core import errors
from clvision.core.paths import check_no_password
from clvision.core.version import __version__
from clvision.syntax.commands import step_command
from clvision.syntax.run_options import RUN

_ABOUT = """Convert, resize, edit and measure images, one file or whole folders.

\b
  clvision in.png out.jpg --quality 85
  clvision resize --fit 800 in.jpg out.jpg
  clvision resize --fill 256 photos/ -o thumbs/ --format webp --quality 80
  clvision crop --aspect 16:9 then rotate --angle 90 in.jpg out.jpg
  clvision overlay --with logo.png --gravity southeast in.jpg out.jpg
  clvision photos/ -o site/ --preset web
  clvision info photos/
  clvision compare old.png new.png
  clvision threshold --otsu then label then measure plates/ > cells.csv

Between steps, `as NAME` names the image, `from X` goes back to a name or a file, and `save PATH`
writes it. `-` is standard input or output. `clvision help STEP` explains a step. Type a line
of ImageMagick's or vips's to see it in clvision's words.
"""
_FIRST_FAMILIES = ("geometry", "layout", "tone", "filters")
_STATUSES = ((errors.UsageError, status.USAGE), (errors.NoDeviceError, status.NO_DEVICE))


class Root(click.Group):
    """Finds a step's command by its name, and lists the steps by family."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return super().get_command(ctx, cmd_name) or step_command(cmd_name)

    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_usage("clvision", "STEP [then STEP]... IN OUT")
        for paths in ("IN... -o DIR", "IN...  (if the last step gives a table)"):
            formatter.write_usage("clvision", f"STEP [then STEP]... {paths}", prefix=" " * 7)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for family, title in (dict.fromkeys(_FIRST_FAMILIES, "") | ops.FAMILIES).items():
            names = (name for name, home in ops.families().items() if home == family)
            with formatter.section(title):
                formatter.write_dl([(f"{name:<13}", ops.summary(name)) for name in names])
        with formatter.section("Other commands"):
            formatter.write_dl(
                [(f"{n:<13}", c.get_short_help_str(70)) for n, c in self.commands.items()]
            )
        with formatter.section("Run options, anywhere on the line"):
            records = (param.get_help_record(ctx) for param in (*RUN.params, *self.get_params(ctx)))
            formatter.write_dl([record for record in records if record])


root = Root(
    "clvision",
    tools.COMMANDS,
    help=_ABOUT,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
)
click.version_option(__version__, message="%(prog)s %(version)s")(root)


class Invocation:
    """One command, on a thread of its own: Ctrl-C is not seen by a thread that waits for OpenCL."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.console = Console(debugging="--debug" in words)
        self.status = status.FAILED

    def wait(self) -> int:
        """The exit status. After INTERRUPTED the process must end, as the work goes on."""
        done = threading.Event()

        def work() -> None:
            try:
                self.status = self.run()
            finally:
                done.set()

        try:
            threading.Thread(target=work, daemon=True).start()
            while not done.wait(0.2):
                pass
        except KeyboardInterrupt:
            return self.interrupt()
        return self.status

    def interrupt(self, announce: bool = True) -> int:
        # Only what has been loaded can have anything to stop.
        for module, stop in (("io.storage.atomic", "abandon_all"), ("run.children", "end_all")):
            if function := getattr(sys.modules.get(f"clvision.{module}"), stop, None):
                function()
        self.console.stop_progress()
        if announce:
            say("interrupted")
        return status.INTERRUPTED

    def run(self) -> int:
        """On this thread."""
        try:
            result = self._dispatch()
            sys.stdout.flush()
        except (BrokenPipeError, errors.ClosedPipeError):
            return status.DONE
        except click.ClickException as error:
            say(error.format_message())
            return error.exit_code
        except Exception as error:
            self.console.stop_progress()
            if self.console.debugging:
                self.console.traceback(error)
            say(errors.message_for(error))
            return next(
                (code for kind, code in _STATUSES if isinstance(error, kind)), status.FAILED
            )
        return result

    def _dispatch(self) -> int:
        for word in self.words:
            check_no_password(word)
        first = self.words[0] if self.words else None
        if first is None:
            print(
                root.get_help(root.make_context("clvision", [], resilient_parsing=True)),
                file=sys.stderr,
            )
            return status.USAGE
        if first == "help":
            self.words = [*self.words[1:2], "--help"]
            first = self.words[0]
        if first in (*root.commands, "--help", "-h", "--version"):
            return _click_main(self.words)
        try:
            return self._run_steps()
        except errors.UsageError as refusal:
            from clvision.cli.translation import answer

            raise answer(self.words, refusal) from refusal.__cause__

    def _run_steps(self) -> int:
        from clvision.syntax.grammar import Splitter

        words = Splitter.of(self.words)
        if words.wants_help:
            steps = [piece.name for piece in words.pieces if piece.command]
            return _click_main([*steps[-1:], "--help"])
        words.imply_copy_of_list()
        words.check_complete()
        from clvision.cli.line import run_options
        from clvision.cli.pipeline import run_line

        options = run_options(words)
        self.console = Console(options.quiet, options.profile, options.debug)
        return run_line(words, options, self.console)


def _click_main(words: list[str]) -> int:
    try:
        with root.make_context("clvision", words) as context:
            return root.invoke(context) or status.DONE
    except click.exceptions.Exit as end:
        return end.exit_code


def prepare_process() -> None:
    # NumPy's linear algebra would start a thread a core as it loads, and is hardly used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def run_and_exit(words: Sequence[str]) -> NoReturn:
    prepare_process()
    if "_CLVISION_COMPLETE" in os.environ:
        from clvision.cli.completion import complete

        sys.exit(complete(root))
    invocation = Invocation(words)
    result = invocation.wait()
    if (
        result == status.DONE
        and invocation.console.has_opened_device
        and invocation.console.is_watched
    ):
        from clvision.cli.worker_hint import count_cold_command

        count_cold_command(invocation.console)
    # Unloading OpenCL and NumPy takes longer than a small job, and would wait for interrupted work.
    if result != status.INTERRUPTED:
        atexit._run_exitfuncs()
    with contextlib.suppress(OSError, ValueError):
        sys.stderr.flush()
    os._exit(result)
