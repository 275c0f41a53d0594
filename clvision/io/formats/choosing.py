"""What `--series` and `--level` pick from a file."""

from __future__ import annotations

from clvision.core.text import counted
from clvision.io.options import ReadOptions


def chosen_series(count: int, options: ReadOptions) -> range:
    if options.series is None:
        if count > 1:
            options.notice(f"its {count} series are read one after another; --series N picks one")
        return range(count)
    if options.series >= count:
        raise ValueError(
            f"--series {options.series} is not there: it has {counted(count, 'image')}, from 0"
        )
    return range(options.series, options.series + 1)


def chosen_level(count: int, options: ReadOptions) -> int:
    if options.level >= count:
        raise ValueError(
            f"--level {options.level} is not there: it has {counted(count, 'level')}, from 0"
        )
    return options.level
