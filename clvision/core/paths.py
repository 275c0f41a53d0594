"""Parts of paths. `os.path` takes ten times as long, which shows in a batch of small files."""

import os


def split_path(path: str) -> tuple[str, str]:
    """The folder, which may keep its closing slash, and the name."""
    if os.altsep:
        return os.path.split(path)
    folder, slash, name = path.rpartition(os.sep)
    return folder + slash, name


def split_extension(path: str) -> tuple[str, str]:
    """As `os.path.splitext`."""
    stem, dot, extension = path.rpartition(".")
    is_usual = stem[-1:].isalnum() and extension.isalnum()
    return (stem, dot + extension) if is_usual else os.path.splitext(path)
