"""Makes an op of the options that a user gave."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from clvision.core.errors import Error, UsageError
from clvision.core.op import Op
from clvision.core.params import Picture


def make_op(step: type[Op], options: Mapping[str, Any]) -> Op:
    """The op, with the pictures that its options name read in."""
    values = dict(options)
    for name, value in options.items():
        if isinstance(step.params.get(name), Picture) and isinstance(value, str | os.PathLike):
            from clvision.io import read_one

            try:
                values[name] = read_one(os.fspath(value)).pixels()
            except Error as error:
                raise UsageError(f"{step.name} {step.params[name].option}: {error}") from None
    return step(**values)
