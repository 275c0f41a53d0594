"""`clvision doctor`. Each device is tried in a process of its own, since a bad driver can crash."""

from __future__ import annotations

import os
import platform
import subprocess
import sys
import tempfile

from clvision.cli import status
from clvision.core.errors import Error
from clvision.core.text import printable
from clvision.core.version import __version__

_TIMEOUT_SECONDS = 120


def _trial(number: int) -> tuple[bool, str]:
    """Whether the device works, and what was said. An empty cache makes it really compile."""
    with tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, "-m", __name__, str(number)]
        environment = os.environ | {"CLVISION_CACHE_DIR": empty}
        try:
            trial = subprocess.run(
                command, env=environment, capture_output=True, timeout=_TIMEOUT_SECONDS
            )
        except subprocess.TimeoutExpired:
            return False, f"no answer in {_TIMEOUT_SECONDS} s; restart, or update the driver"
    if trial.returncode < 0:
        return False, f"its driver crashed (signal {-trial.returncode}); update or remove it"
    works = trial.returncode == 0
    said = trial.stdout if works else trial.stdout or trial.stderr[-300:]
    return works, " ".join(said.decode(errors="replace").split())


def examine() -> int:
    from clvision.device import advice, cache, discovery, embedded

    print(
        f"clvision {__version__}, Python {platform.python_version()},",
        f"{sys.platform} {platform.machine()}",
    )
    print(f"kernel cache: {printable(str(cache.folder()))}")
    working = []
    for info, _, _ in discovery.devices():
        origin = f"embedded runtime, for {embedded.cpu_name()}" if info.embedded else info.platform
        works, said = (False, info.problem) if info.problem else _trial(info.number)
        if works:
            working.append(info)
        remark = f" ({said})" if said else ""
        verdict = f"ok, built and ran a kernel of each kind{remark}" if works else f"FAILS: {said}"
        print(
            printable(f"device {info.number}: {info.name} ({info.type}, {origin}): {verdict}"),
            flush=True,
        )
    if not working:
        print(f"No device works. To mend that, {advice.install_runtime()}.")
        return status.NO_DEVICE
    if os.path.exists("/dev/nvidiactl") and not any("NVIDIA" in info.platform for info in working):
        print(
            "There is an NVIDIA card without working OpenCL: install the driver's OpenCL library;"
        )
        print("in a container, include `compute` in NVIDIA_DRIVER_CAPABILITIES.")
    return status.DONE


def _try_one(number: int) -> int:
    from clvision.device import choice, discovery
    from clvision.run.self_test import try_steps

    try:
        context = choice.open_context(discovery.devices()[number])
        choice.self_test(context)
        print(*try_steps(context))
    except Error as error:
        print(error)
        return status.FAILED
    return status.DONE


if __name__ == "__main__":
    sys.exit(_try_one(int(sys.argv[1])))
