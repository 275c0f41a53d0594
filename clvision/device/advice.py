"""What to install when no device works, in the words of this system's package manager."""

import shutil
import sys

# Package manager, its install command, PoCL, and what the embedded runtime links with.
_MANAGERS = (
    ("apt-get", "apt-get install", "pocl-opencl-icd", "gcc libc6-dev"),
    ("dnf", "dnf install", "pocl", "gcc"),
    ("pacman", "pacman -S", "pocl", "gcc"),
    ("zypper", "zypper install", "pocl", "gcc"),
    # The embedded runtime needs glibc, so on Alpine only the system's will do.
    ("apk", "apk add", "pocl", ""),
)


def _commands() -> tuple[str, str]:
    present = (manager for manager in _MANAGERS if shutil.which(manager[0]))
    _, install, pocl, compiler = next(present, _MANAGERS[0])
    return f"sudo {install} {pocl}", compiler and f"sudo {install} {compiler}"


def install_runtime() -> str:
    if sys.platform != "linux":
        return "install your graphics driver, which includes OpenCL"
    return f"install your GPU's OpenCL driver, or PoCL for the CPU (`{_commands()[0]}`)"


def install_linker() -> str:
    pocl, compiler = _commands()
    gcc = f"gcc (`{compiler}`), or " if compiler else ""
    return f"install {gcc}your distribution's PoCL (`{pocl}`)"
