"""Each step as a Python function, made from its declaration."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from clvision.core.chain import INPUT, Chain, Outside, Reference, Step, takes_roi
from clvision.core.errors import UsageError
from clvision.core.kinds import MeasureOp, TableOp
from clvision.core.op import Op
from clvision.core.params import REQUIRED, Flag, OperandOption, Param
from clvision.ops import python_name
from clvision.syntax.options import ROI, make_op, take_operands

IMAGE = "Image | ArrayLike"
TABLE = "ArrayLike | Mapping[str, ArrayLike] | PathLike[str]"
RUN_KEYWORDS = {"device": "str | int", "max_memory": "str | int"}


def make_step(
    step: type[Op], words: Sequence[Any], options: dict[str, Any], by_name: bool = False
) -> Step:
    """From a call's arguments. With `by_name`, a string is a name or a path, and not pixels."""

    def reference(image: Any) -> Reference:
        is_name = by_name and isinstance(image, str) and image.isidentifier()
        return image if is_name else Outside(image)

    roi, draw, on = options.pop("roi", None), options.pop("draw", False), options.pop("on", None)
    words = [*words, *take_operands(step, options)]
    if step.operands and (named := options.pop(step.operands.option, None)) is not None:
        words.append(named)
    for name, param in step.params.items():
        if param.positional and words and name not in options:
            options[name] = words.pop(0)
    if draw and not (issubclass(step, MeasureOp) and step.draws):
        raise UsageError(f"{step.name} has no option --draw")
    if on is not None and issubclass(step, MeasureOp) and not step.draws_on:
        raise UsageError(f"{step.name} has no option --on")
    if on is not None and not draw:
        raise UsageError(f"{step.name} --on has no use without --draw")
    try:
        region = None if roi is None else ROI.convert(roi)
    except ValueError as error:
        raise UsageError(f"{step.name} --roi: {error}") from None
    canvas = None if not draw else INPUT if on is None else reference(on)
    return Step(make_op(step, options), tuple(map(reference, words)), region, canvas)


def _is_plain(step: type[Op], name: str, value: Any) -> bool:
    """Whether the option will mean the same next time: it is no array, and names no file."""
    if name not in step.params:
        return False
    if isinstance(value, str):
        return not step.params[name].names_file(value)
    # 0.0 and -0.0 are one key and two values.
    return type(value) in (int, bool) or (type(value) is float and value != 0)


@lru_cache(maxsize=256, typed=True)
def _plain_chain(step: type[Op], operands: int, volumes: bool, /, **options: Any) -> Chain:
    """A chain keeps its plans, and making those would be most of a call on a small array."""
    from clvision.api.call import Argument

    links = [make_step(step, list(map(Argument, range(operands))), options)]
    return Chain(links, volumes=volumes)


def gives_table_on_request(step: type[Op]) -> bool:
    return issubclass(step, TableOp) and not issubclass(step, MeasureOp)


def function(step: type[Op]) -> Callable[..., Any]:
    from clvision.api.arrays import as_named
    from clvision.api.call import Argument, call

    takes_words = any(param.positional for param in step.params.values())
    may_give_table = gives_table_on_request(step)

    def run(
        image: Any,
        *operands: Any,
        out: Any = None,
        device: str | int | None = None,
        max_memory: str | int | None = None,
        volume: bool = False,
        **options: Any,
    ) -> Any:
        named: Mapping[Any, Any] = as_named(options.pop("images")) if "images" in options else {}
        wants_table = may_give_table and bool(options.pop("table", False))
        plain = not (named or wants_table) and all(
            _is_plain(step, *item) for item in options.items()
        )
        has_words = operands and (takes_words or any(isinstance(each, str) for each in operands))
        if plain and not has_words:
            chain = _plain_chain(step, len(operands), volume, **options)  # type: ignore[arg-type]
            named = {Argument(position): each for position, each in enumerate(operands)}
        else:
            chain = Chain([make_step(step, operands, options)], tuple(named), wants_table, volume)
        return call(chain, image, named, out, device, max_memory)

    run.__name__ = run.__qualname__ = python_name(step.name)
    run.__module__ = "clvision"
    run.__doc__ = documentation(step)
    run.__signature__ = inspect.Signature(parameters(step))  # type: ignore[attr-defined]
    return run


def documentation(step: type[Op]) -> str:
    lines = [f"{name}: {describe(param)}" for name, param in step.params.items()]
    return "\n\n".join(filter(None, [inspect.getdoc(step), "\n".join(lines)]))


def describe(param: Param[Any]) -> str:
    if param.default in (None, REQUIRED) or isinstance(param, Flag):
        return param.help
    return f"{param.help} Default: {param.show(param.default)}."


def parameters(step: type[Op], in_pipeline: bool = False) -> list[inspect.Parameter]:
    """Options default to None, which stands for "not given": some exclude each other."""
    by_keyword = inspect.Parameter.KEYWORD_ONLY
    image = f"{IMAGE} | str" if in_pipeline else IMAGE

    def optional(name: str, annotation: str) -> inspect.Parameter:
        return inspect.Parameter(name, by_keyword, default=None, annotation=f"{annotation} | None")

    def flag(name: str) -> inspect.Parameter:
        return inspect.Parameter(name, by_keyword, default=False, annotation="bool")

    first = inspect.Parameter("image", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=IMAGE)
    listed = [] if in_pipeline else [first]
    keywords = []
    for name, param in step.params.items():
        if param.positional:
            listed.append(first.replace(name=name, annotation=param.annotation))
        elif isinstance(param, OperandOption):
            keywords.append(optional(name, image))
        elif isinstance(param, Flag):
            keywords.append(flag(name))
        elif param.default is REQUIRED:
            keywords.append(inspect.Parameter(name, by_keyword, annotation=param.annotation))
        else:
            keywords.append(optional(name, param.annotation))
    if step.operands:
        image = f"{TABLE} | str" if step.operands.columns else image
        listed.append(
            inspect.Parameter("further", inspect.Parameter.VAR_POSITIONAL, annotation=image)
        )
        if step.operands.option != "with":
            keywords.append(optional(step.operands.option, image))
    if takes_roi(step):
        keywords.append(optional("roi", ROI.annotation))
    measures = issubclass(step, MeasureOp)
    draws = issubclass(step, MeasureOp) and step.draws
    if draws:
        keywords.append(flag("draw"))
    if draws and issubclass(step, MeasureOp) and step.draws_on:
        keywords.append(optional("on", image))
    if not in_pipeline:
        if gives_table_on_request(step):
            keywords.append(flag("table"))
        if step.named_images is not Op.named_images:
            keywords.append(optional("images", f"Mapping[str, {IMAGE}]"))
        if draws or not measures:
            keywords.append(optional("out", "NDArray[Any]"))
        keywords += [optional(name, annotation) for name, annotation in RUN_KEYWORDS.items()]
        if step.takes_volumes:
            keywords.append(flag("volume"))
    return listed + keywords
