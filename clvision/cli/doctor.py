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

_PATIENCE_SECONDS = 120


def _trial(number: int) -> str | None:
    """What is wrong with the device, if anything. An empty cache makes it really compile."""
    with tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, "-m", __name__, str(number)]
        environment = os.environ | {"CLVISION_CACHE_DIR": empty}
        try:
            trial = subprocess.run(
                command, env=environment, capture_output=True, timeout=_PATIENCE_SECONDS
            )
        except subprocess.TimeoutExpired:
            return f"no answer in {_PATIENCE_SECONDS} s; restart the machine, or update the driver"
    if trial.returncode < 0:
        return f"its driver crashed (signal {-trial.returncode}); update or remove the driver"
    said = (trial.stdout or trial.stderr[-300:]).decode(errors="replace")
    return " ".join(said.split()) if trial.returncode else None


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
        fault = info.problem or _trial(info.number)
        working += [info] * (fault is None)
        verdict = f"FAILS: {fault}" if fault else "ok, built and ran a kernel"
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

    try:
        choice.self_test(choice.open_context(discovery.devices()[number]))
    except Error as error:
        print(error)
        return status.FAILED
    return status.DONE


if __name__ == "__main__":
    sys.exit(_try_one(int(sys.argv[1])))
