"""Parts of paths. `os.path` takes ten times as long, which shows in a batch of small files."""

import os

from clvision.core.errors import UsageError

_SCHEMES = ("s3://", "s3a://", "gs://", "az://", "azure://", "abfs://", "abfss://")


def is_url(path: str) -> bool:
    """Whether it names something in object storage."""
    return path.startswith(_SCHEMES)


def check_no_password(word: str) -> None:
    """A name appears in messages, tables and reports, so it must hold no secret."""
    for scheme in _SCHEMES:
        rest = word.partition(scheme)[2]
        if ":" in rest.partition("/")[0] and "@" in rest:
            raise UsageError(
                f"a {scheme} name takes no credentials; set them in the environment instead"
            )


def join(folder: str, path: str) -> str:
    """As `os.path.join`, where a URL is absolute."""
    if is_url(path):
        return path
    if is_url(folder) and not os.path.isabs(path):
        return f"{folder.rstrip('/')}/{path}"
    return os.path.join(folder, path)


def split_path(path: str) -> tuple[str, str]:
    """The folder, which may keep its closing slash, and the name."""
    if os.altsep:
        return os.path.split(path)
    folder, slash, name = path.rpartition(os.sep)
    return folder + slash, name


def split_extension(path: str) -> tuple[str, str]:
    """As `os.path.splitext`, but that .nii.gz is one extension."""
    stem, dot, extension = path.rpartition(".")
    if extension in ("gz", "GZ") and stem[-4:].lower() == ".nii":
        return stem[:-4], path[-7:]
    is_usual = stem[-1:].isalnum() and extension.isalnum()
    return (stem, dot + extension) if is_usual else os.path.splitext(path)
