"""ImageMagick's options, as clvision's steps and run options.

Each function gives the words for one option, and raises ValueError if there are none.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable

Settings = dict[str, str]
"""The options that last, such as -gravity, by name."""

SETTINGS = (
    *("gravity", "geometry", "background", "bordercolor", "fill", "pointsize", "font", "fuzz"),
    *("filter", "compose", "dissolve", "metric", "tile", "label", "loop"),
)
_FILTERS = {"point": "nearest", "box": "area", "triangle": "bilinear", "catrom": "bicubic"}


def _parts(pattern: str, value: str) -> tuple[str, ...]:
    if not (found := re.fullmatch(pattern, value, re.IGNORECASE)):
        raise ValueError(f"{value} has no counterpart")
    return found.groups("")


def _given(settings: Settings, **options: str) -> str:
    """clvision's option for each of these settings that was given."""
    return "".join(
        f" --{option.replace('_', '-')} {shlex.quote(_value(name, settings[name]))}"
        for name, option in options.items()
        if name in settings
    )


def _value(setting: str, text: str) -> str:
    if setting == "fuzz":
        return _level(text)
    if setting == "dissolve":
        return f"{float(text.rstrip('%')) / 100:g}"
    if setting == "filter":
        return _FILTERS.get(text.lower(), "lanczos")
    return text if setting == "font" else {"none": "transparent"}.get(text.lower(), text.lower())


def _level(text: str) -> str:
    """In 8 bits."""
    return str(int(float(text[:-1]) * 2.55)) if text.endswith("%") else text


def _placed(settings: Settings, offset: str) -> str:
    x, y = _parts(r"(?:\+?(-?\d+)\+?(-?\d+))?", offset if offset != "0" else "")
    gravity = settings.get("gravity", "northwest").lower()
    return f" --gravity {gravity}" + (f" --offset {x},{y}" if int(x or 0) or int(y or 0) else "")


def _resize(value: str, settings: Settings) -> str:
    if value.endswith("%"):
        return f"resize --scale {value}" + _given(settings, filter="interpolation")
    width, height, mark = _parts(r"(\d*)x?(\d*)([>!^]?)", value)
    size = f"{width}x{height}"
    if mark == "^":
        settings["filled"] = size
        how = f"--fill {size}"
    elif mark == ">":
        how = f"--fit {size}"
    else:
        how = f"--fit {size} --enlarge" if width and height and not mark else f"--size {size}"
    return f"resize {how}" + _given(settings, filter="interpolation")


def _crop(value: str, settings: Settings) -> str:
    size, offset = _parts(r"(\d+%?[x:]\d+%?)(.*)", value)
    if "%" in size:  # one sign serves both sides
        size = "x".join(f"{side.rstrip('%')}%" for side in size.split("x"))
    if ":" in size:
        return f"crop --aspect {size}" + _given(settings, gravity="gravity")
    if "gravity" in settings:
        return f"crop --size {size}" + _placed(settings, offset)
    return f"crop --region {size}{offset}" if offset else f"tile --size {size} --split"


def _extent(value: str, settings: Settings) -> str:
    if settings.pop("filled", None) == value:  # `resize --fill` has cropped already
        return _given(settings, gravity="gravity")
    colour = _given({"background": "white"} | settings, background="border_value")
    return f"pad --size {value}{_placed(settings, '')}{colour}"


def _border(value: str, settings: Settings) -> str:
    across, down = _parts(r"(\d+)(?:x(\d+))?", value)
    by = across if down in ("", across) else ",".join([down, across] * 2)
    return f"pad --by {by}" + _given(settings, bordercolor="border_value")


def _sigma(value: str) -> str:
    return _parts(r"(?:[\d.]*x)?([\d.]+).*", value)[0]


def _unsharp(value: str, settings: Settings) -> str:
    gain = value.partition("+")[2].partition("+")[0]
    return f"sharpen --sigma {_sigma(value)}" + (f" --amount {gain}" if gain else "")


def _modulate(value: str, settings: Settings) -> str:
    percents = _parts(r"([\d.]+)(?:,([\d.]+))?(?:,100)?", value)
    given = zip(("brightness", "saturation"), percents, strict=True)
    return "adjust" + "".join(f" --{name} {float(p) / 100:g}" for name, p in given if p)


def _brightness_contrast(value: str, settings: Settings) -> str:
    changes = _parts(r"([-+]?\d+)(?:[x,]([-+]?\d+))?%?", value)
    given = zip(("brightness", "contrast"), changes, strict=True)
    return "adjust" + "".join(f" --{name} {1 + int(p) / 100:g}" for name, p in given if p)


def _annotate(offset: str, text: str, settings: Settings) -> str:
    looks = _given(settings, pointsize="size", fill="color", font="font")
    return f"text {shlex.quote(text)}{looks}{_placed(settings, offset)}"


def _morphology(method: str, kernel: str, settings: Settings) -> str:
    shape, radius = _parts(r"(disk|square|plus)(?::(\d+)(?:\.\d*)?)?", kernel)
    own = {"disk": "disk", "square": "box", "plus": "cross"}[shape.lower()]
    return f"{method.lower()} --radius {radius or 1} --shape {own}"


def _by_word(answers: dict[str, str]) -> Callable[[str, Settings], str]:
    return lambda value, settings: answers[_parts(f"({'|'.join(answers)})", value)[0].lower()]


def composite(settings: Settings) -> str:
    mode = "" if settings.get("compose", "").lower() == "over" else _given(settings, compose="mode")
    placed = _placed(settings, settings.get("geometry", ""))
    return f"overlay --with {{with}}{placed}{mode}" + _given(settings, dissolve="opacity")


def montage(settings: Settings) -> str:
    size, gap = _parts(r"(\d+x\d+)?>?(?:\+(\d+)\+\d+)?", settings.get("geometry", ""))
    columns = settings.get("tile", "").partition("x")[0]
    return (
        (f"resize --fit {size} then " if size else "")
        + "montage --sequence"
        + (f" --columns {columns}" if columns else "")
        + (f" --gap {2 * int(gap)}" if gap else "")
        + (" --labels" if "label" in settings else "")
        + _given(settings, background="background")
    )


def _flatten(settings: Settings) -> str:
    return "flatten" + _given(settings, background="background")


WITHOUT_VALUE: dict[str, Callable[[Settings], str]] = {
    "-flip": lambda _: "flip --axis y",
    "-flop": lambda _: "flip --axis x",
    "-transpose": lambda _: "transpose",
    "-trim": lambda settings: "trim" + _given(settings, fuzz="tolerance"),
    "-negate": lambda _: "invert",
    "-normalize": lambda _: "normalize --percentile 2,99",
    "-auto-level": lambda _: "normalize",
    "-equalize": lambda _: "equalize",
    "-monochrome": lambda _: "threshold --otsu",
    "-despeckle": lambda _: "median",
    "-flatten": _flatten,
    "-composite": composite,
    "+append": lambda _: "append --with {with} --axis x",
    "-append": lambda _: "append --with {with} --axis y",
    "+adjoin": lambda _: "--split",
}
WITH_VALUE: dict[str, Callable[[str, Settings], str]] = {
    **dict.fromkeys(("-resize", "-thumbnail", "-scale", "-adaptive-resize"), _resize),
    "-sample": lambda value, settings: _resize(value, settings | {"filter": "point"}),
    "-crop": _crop,
    "-extent": _extent,
    "-border": _border,
    "-rotate": lambda value, _: f"rotate --angle {value}",
    "-deskew": lambda value, _: "deskew",
    "-blur": lambda value, _: f"gaussian --sigma {_sigma(value)}",
    "-gaussian-blur": lambda value, _: f"gaussian --sigma {_sigma(value)}",
    "-sharpen": _unsharp,
    "-unsharp": _unsharp,
    "-median": lambda value, _: f"median --size {value}",
    "-edge": lambda value, _: "laplacian",
    "-canny": lambda value, _: "canny",
    "-colorspace": _by_word({"gray": "gray", "srgb": "color --to srgb"}),
    "-type": _by_word({"grayscale": "gray", "bilevel": "threshold --otsu --bits 1"}),
    "-alpha": _by_word({"remove": "flatten", "off": "color --to rgb", "set": "color --to rgba"}),
    "-profile": lambda value, _: f"color --to-profile {shlex.quote(value)}",
    "-threshold": lambda value, _: f"threshold --value {_level(value)}",
    "-gamma": lambda value, _: f"gamma --gamma {value}",
    "-depth": lambda value, _: "--bits 1" if value == "1" else f"depth --to u{value}",
    "-modulate": _modulate,
    "-brightness-contrast": _brightness_contrast,
    "-colors": lambda value, _: f"quantize --colors {value}",
    "-transparent": lambda value, settings: (
        f"transparent --color {shlex.quote(value)}" + _given(settings, fuzz="tolerance")
    ),
    "-interlace": lambda value, _: "" if value.lower() == "none" else "--progressive",
    "-delay": lambda value, _: f"--fps {100 / max(float(value), 1):.4g}",
    "-define": lambda value, _: f"--max-bytes {_parts('jpeg:extent=(.+)', value)[0]}",
}
WITH_TWO_VALUES: dict[str, Callable[[str, str, Settings], str]] = {
    "-annotate": _annotate,
    "-morphology": _morphology,
    "-statistic": lambda kind, size, _: f"{_parts('(median)', kind)[0].lower()} --size {size}",
}
