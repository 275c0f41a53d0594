"""How to install the optional parts of the package."""

import shlex
import sys


def install_command(extra: str) -> str:
    """It names this Python: under pipx, the `pip` on the path belongs to another."""
    package = f'"clvision[{extra}]"' if extra else "clvision"
    return f"{shlex.quote(sys.executable)} -m pip install {package}"
