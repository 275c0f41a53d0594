"""Users' text, made safe to show."""

import re

# Control characters, those that reorder a line, and bytes of a name that are not Unicode.
_UNSAFE = "[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str, keep: str = "") -> str:
    """With whatever a terminal would act on written as an escape, but for `keep`."""
    return re.sub(
        _UNSAFE, lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text
    )


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
