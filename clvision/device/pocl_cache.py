"""PoCL unpacks a program into a folder of its own, and loads whatever it finds there already.

A damaged file there would crash every later run. Our copy of the program has a checksum and holds
each of those files, so one that differs is removed, and PoCL unpacks it again.
"""

import contextlib
import os
import re

# The folder's name is in the program's header.
_FOLDER = re.compile(rb"[A-P]{2}/[A-P]{30,}")
_HEADER_BYTES = 128


def remove_damaged(binary: bytes) -> None:
    if not (found := _FOLDER.search(binary, 0, _HEADER_BYTES)):
        return
    folder = os.path.join(os.environ["POCL_CACHE_DIR"], found[0].decode())
    for parent, _, names in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            # Each file is packed as its path, its length and its bytes.
            name = os.fsencode(path.removeprefix(folder))
            if not name.endswith((b".so", b".bc")) or (start := binary.find(name)) < 0:
                continue
            with contextlib.suppress(OSError), open(path, "rb") as file:
                data = file.read()
                if not binary.startswith(len(data).to_bytes(4, "little") + data, start + len(name)):
                    os.unlink(path)
