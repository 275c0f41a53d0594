"""A Click command for each step, made from its declaration, and the options of a whole run."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

import click

from clvision import ops
from clvision.core.chain import takes_roi
from clvision.core.kinds import MeasureOp
from clvision.core.op import Op
from clvision.core.params import REQUIRED, Flag, OperandOption, Param, Region, integer
from clvision.core.sizes import parse_bytes

ROI = Region(None, help="Apply the step to this rectangle only.")


class Parsed(click.ParamType):  # type: ignore[type-arg]
    """Text that a function turns into a value, or refuses with ValueError."""

    def __init__(
        self, metavar: str, parse: Callable[[str], Any] = str, choices: tuple[str, ...] = ()
    ) -> None:
        self.name, self.parse, self.choices = metavar, parse, choices

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self.parse(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


def valued(
    spelling: str,
    metavar: str,
    help: str,
    parse: Callable[[str], Any] = str,
    choices: tuple[str, ...] = (),
    name: str | None = None,
    multiple: bool = False,
) -> click.Option:
    type = Parsed(metavar, parse, choices)
    words = [spelling, name] if name else [spelling]
    return click.Option(words, type=type, metavar=metavar, help=help, multiple=multiple)


def flag(spelling: str, help: str, name: str | None = None) -> click.Option:
    return click.Option([spelling, name] if name else [spelling], is_flag=True, help=help)


def option_help(param: Param[Any]) -> str:
    if param.default is REQUIRED:
        return f"{param.help} [required]"
    if param.default is None or isinstance(param, Flag):
        return param.help
    return f"{param.help} [default: {param.show(param.default)}]"


def own_first(step: type[Op]) -> list[Param[Any]]:
    """The step's parameters: its own, then those that it shares with others."""
    names = (name for base in step.__mro__ for name in vars(base) if name in step.params)
    shared_last = sorted(
        dict.fromkeys(names), key=("border", "border_value", "rounding").__contains__
    )
    return [step.params[name] for name in shared_last]


def _parameter(param: Param[Any]) -> click.Parameter:
    """Values stay text here: the op converts them, as it does for Python."""
    if param.positional:
        return click.Argument([param.name], required=False, metavar=param.metavar)
    if isinstance(param, Flag) and not isinstance(param, OperandOption):
        return flag(param.option, param.help, param.name)
    help = option_help(param)
    return valued(param.option, param.metavar, help, str, param.choices, param.name, param.repeats)


class StepCommand(click.Command):
    def __init__(self, step: type[Op]) -> None:
        # --units holds for a whole line, wherever it stands.
        params = [_parameter(param) for param in own_first(step) if param.name != "units"]
        if step.operands:
            places = "A name, a file, or a folder to pair with."
            places = "A name or a file." if step.operands.columns else places
            help = f"{step.operands.help} {places}"
            params.append(
                valued(f"--{step.operands.option}", "X", help, name="operands", multiple=True)
            )
        if takes_roi(step):
            help = "Look only at this rectangle." if issubclass(step, MeasureOp) else ROI.help
            params.append(valued("--roi", ROI.metavar, help, ROI.convert))
        if issubclass(step, MeasureOp) and step.draws:
            params.append(flag("--draw", "Also give a picture of the findings."))
        if issubclass(step, MeasureOp) and step.draws and step.draws_on:
            params.append(valued("--on", "NAME", "The image to draw on. [default: input]"))
        super().__init__(step.name, params=params, help=inspect.getdoc(step))
        self.step = step

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        paths = "IN..." if issubclass(self.step, MeasureOp) else "IN OUT"
        words = [param.metavar for param in self.step.params.values() if param.positional]
        return [*words, "[OPTIONS]", "[then STEP]...", paths]

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Example"):
            formatter.write(f"  clvision {self.step.example}\n")
        formatter.write_paragraph()
        types = ", ".join(map(str, self.step.types))
        formatter.write_text(f"Takes {types}. `clvision --help` has the options for a whole run.")


@cache
def step_command(name: str) -> StepCommand | None:
    step = ops.find(name)
    return StepCommand(step) if step else None


def _shard(text: str) -> tuple[int, int]:
    index, slash, count = text.partition("/")
    if not slash:
        raise ValueError(f"{text!r} is not a part and a count such as 0/4")
    return integer(index, 0, integer(count, 1) - 1), integer(count)


def _raw(text: str) -> Any:
    from clvision.io.options import Raw

    return Raw.parse(text)


def _format(text: str) -> str:
    from clvision.io import formats

    extensions = [part.strip().lower().removeprefix(".") for part in text.split(",")]
    chosen = list(map(formats.named, extensions))
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"{text!r} names a format twice")
    if len(chosen) > 1 and formats.RAW in chosen:
        raise ValueError("raw cannot be one of several")
    return ",".join(extensions)


def _name(text: str) -> Any:
    from clvision.run.template import Template

    return Template(text)


def _preset(text: str) -> str:
    if text != "web":
        raise ValueError(f"{text!r} is not a preset; there is web")
    return text


def _quality(text: str) -> dict[str, int]:
    """By a format's name, and under "" for the rest."""
    from clvision.io import formats

    qualities: dict[str, int] = {}
    for part in text.split(","):
        extension, _, value = part.rpartition("=")
        format = formats.named(extension.strip()) if extension else None
        if format and format.setting != "quality":
            raise ValueError(f"{format.name} has no quality")
        if (name := format.name if format else "") in qualities:
            raise ValueError(f"there are two for {name or 'all formats'}; write jpg=80,webp=75")
        qualities[name] = integer(value, 1, 100)
    return qualities


def _keep(text: str) -> tuple[str, ...]:
    from clvision.io.options import parse_kept

    return parse_kept(text)


def _file_size(text: str) -> int:
    try:
        return parse_bytes(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a size such as 60K or 2M") from None


def _dpi(text: str) -> float:
    from clvision.io.options import parse_dpi

    return parse_dpi(text)


def _fps(text: str) -> float:
    from clvision.io.options import parse_fps

    return parse_fps(text)


def _nodata(text: str) -> float | str:
    from clvision.io.options import parse_nodata

    return parse_nodata(text)


def _bits(text: str) -> int:
    from clvision.io.options import parse_bits

    return parse_bits(text)


def _include(text: str) -> frozenset[str]:
    from clvision.io import formats

    return formats.requested(text)


def _suffix(text: str) -> str:
    if "/" in text or "\\" in text:
        raise ValueError("it is part of a file's name, and cannot hold a slash")
    return text


def _within(low: int, high: int = 2**63) -> Callable[[str], int]:
    return lambda text: integer(text, low, high)


_EXTENSIONS = (
    "png",
    "jpg",
    "tif",
    "bmp",
    "gif",
    "webp",
    "pnm",
    "pam",
    "pfm",
    "npy",
    "avif",
    "jxl",
    *("jp2", "j2k", "tga", "ico", "hdr", "exr", "pdf", "mp4", "mov", "mkv", "webm", "zarr"),
    "raw",
)

RUN = click.Command(
    "clvision",
    add_help_option=False,
    params=[
        valued("-o", "DIR", "Write a batch into this folder.", name="output"),
        valued(
            "--format",
            "EXT",
            "The output format; several, as in jpg,webp; or raw[:LAYOUT].",
            _format,
            _EXTENSIONS,
        ),
        valued(
            "--name",
            "TEMPLATE",
            "Name a batch's outputs from {stem}, {ext}, {dir}, {width}, {height} and {frame}.",
            _name,
        ),
        valued("--suffix", "TEXT", "Put before each output's extension.", _suffix),
        valued(
            "--files-from", "FILE", "Take the inputs from this list, or from - ; by line or NUL."
        ),
        flag("--in-place", "Let a batch replace its inputs."),
        flag("--no-clobber", "Skip outputs that exist."),
        flag("--resume", "Skip outputs that the same steps made from the same inputs."),
        valued(
            "--jobs", "N", "How many processes or threads. [default: one a core]", _within(1, 1024)
        ),
        valued("--report", "FILE", "Write each input's fate as JSON lines."),
        flag("--json", "Tables as JSON lines, not CSV."),
        valued("--table", "FILE", "Write the table here, not to standard output."),
        flag("--units", "Give lengths and areas in the file's unit, in tables and from distance."),
        flag("--3d", "Take z, or a plain stack's frames, as a third dimension.", "volumes"),
        flag("--sequence", "Take all inputs as the frames of one image."),
        flag("--split", "Write a file a frame, NAME-0000.EXT."),
        valued(
            "--quality",
            "1-100",
            "For JPEG [default: 95] and WebP [default: lossless]; or jpg=80,webp=75.",
            _quality,
        ),
        valued(
            "--max-bytes", "SIZE", "Lower the quality until a file fits, as in 60K.", _file_size
        ),
        valued(
            "--preset",
            "web",
            "For publishing: sRGB, lossy and small, with no metadata but the copyright.",
            _preset,
            ("web",),
        ),
        valued("--dpi", "N", "The outputs' resolution, and how finely PDF pages are drawn.", _dpi),
        valued("--fps", "N", "Show this many frames a second, such as 25 or 30000/1001.", _fps),
        valued("--bits", "1", "Store black and white in one bit a pixel.", _bits, ("1",)),
        valued(
            "--include",
            "EXT,...",
            "Also take these documents and videos from folders.",
            _include,
            ("pdf", "mp4", "mov", "mkv", "webm"),
        ),
        flag("--progressive", "Write progressive JPEG."),
        valued("--compression", "0-9", "Effort for PNG and TIFF.", _within(0, 9)),
        flag("--no-orient", "Keep the stored order of pixels."),
        flag("--strip", "Drop metadata."),
        valued(
            "--keep",
            "WHAT",
            "Spare from --strip: icc, copyright, orientation, date, camera, dpi, exif, xmp, iptc.",
            _keep,
        ),
        valued("--series", "N", "Read only this image of a file that has several.", _within(0)),
        valued(
            "--level", "N", "Read this level of a pyramid. [default: 0, the largest]", _within(0)
        ),
        valued("--nodata", "V|none", "The value that marks a pixel as missing.", _nodata),
        flag("--indexed", "Work on palette indices, and keep the palette."),
        valued("--raw", "WxH:LAYOUT", "Read headerless frames, such as 640x480:rgb24.", _raw),
        valued(
            "--device",
            "NAME",
            "auto, cpu, gpu, all, an index or a name.",
            str,
            ("auto", "cpu", "gpu", "all"),
        ),
        valued("--max-memory", "SIZE", "Budget for pixel buffers, such as 512M.", parse_bytes),
        valued(
            "--max-pixels", "N", "The largest frame to read or make. [default: 4e9]", _within(1)
        ),
        valued("--shard", "I/N", "Take the I-th of N parts of a batch, from 0.", _shard),
        valued("--scheduler", "ADDRESS", "Run a batch on a Dask cluster."),
        valued("--recipe", "FILE", "Take the steps from this file."),
        flag("--explain", "Print the plan, and stop."),
        flag("--profile", "Print where the time went."),
        flag("--quiet", "No progress and no notices."),
        flag("--debug", "Show tracebacks."),
    ],
)


def options_of(command: click.Command) -> dict[str, click.Option]:
    return {p.opts[0]: p for p in command.params if isinstance(p, click.Option)}
