"""A chain of steps as a Python value."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any, Self

from clvision import ops
from clvision.api.arrays import as_named, as_path
from clvision.api.functions import make_step
from clvision.core.chain import Chain, From, Link, Name, Outside, Save, Step, check_name
from clvision.core.errors import UsageError


class Pipeline:
    """Steps that run as one: the image goes to the device once, and per-pixel steps are fused.

    Every step is a method that gives a longer pipeline: `Pipeline().gaussian(sigma=2).canny()`.
    An extra image may be an array, an Image, a path, or a name given by `as_` or `images=`.
    """

    def __init__(self) -> None:
        self._links: tuple[Link, ...] = ()
        self._chains: dict[tuple[tuple[str, ...], bool, bool], Chain] = {}
        """By the names that the caller gives. A chain keeps its plans."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """From a command line's words or a recipe's text, without paths or run options."""
        from clvision.syntax.recipe import links_of_text

        if not isinstance(text, str):
            raise UsageError(f"Pipeline.parse takes a string, not {type(text).__name__}")
        return cls()._with(*links_of_text(text))

    def _with(self, *links: Link) -> Self:
        longer = type(self)()
        longer._links = (*self._links, *links)
        return longer

    def then(self, other: Pipeline) -> Self:
        if not isinstance(other, Pipeline):
            raise UsageError("then() takes a Pipeline; Pipeline.parse makes one of text")
        # A step that remembers frames is known by its op, so each place gets its own.
        return self._with(
            *(
                each._replace(op=each.op.replace()) if isinstance(each, Step) else each
                for each in other._links
            )
        )

    def as_(self, name: str) -> Self:
        """Name the current image or, straight after a measuring step, its table."""
        check_name(name)
        return self._with(Name(name))

    def from_(self, image: Any) -> Self:
        """Go on from a named image, or from another."""
        is_name = isinstance(image, str) and image.isidentifier()
        return self._with(From(image if is_name else Outside(image)))

    def save(self, path: str | os.PathLike[str]) -> Self:
        """Write the current image, and go on."""
        return self._with(Save(as_path(path)))

    def __getattr__(self, name: str) -> Callable[..., Self]:
        step = None if name.startswith("_") else ops.find(name.rstrip("_").replace("_", "-"))
        if step is None:
            raise AttributeError(f"clvision has no step {name!r}")
        return lambda *words, **options: self._with(make_step(step, words, options, by_name=True))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *map(ops.python_name, ops.families())]

    def __call__(
        self,
        image: Any,
        *,
        images: Mapping[str, Any] | None = None,
        out: Any = None,
        device: str | int | None = None,
        max_memory: str | int | None = None,
        table: bool = False,
        volume: bool = False,
    ) -> Any:
        """With `table`, it gives `Drawn`: the image, and the last table that any step made.

        With `volume`, z is a third dimension, and an array is (Z, H, W) or (Z, H, W, C).
        """
        from clvision.api.call import call

        named = as_named(images)
        if (key := (tuple(named), table, volume)) not in self._chains:
            self._chains[key] = Chain(self._links, *key)
        if table and not self._chains[key].measures:
            raise UsageError("table=True has no use when no step gives a table")
        return call(self._chains[key], image, named, out, device, max_memory)

    def __repr__(self) -> str:
        return f"<clvision.Pipeline {' then '.join(map(str, self._links))}>"
