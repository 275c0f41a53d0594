"""scripts/setup.sh on a machine with no OpenCL device. All that it would install with is a mock."""

import shutil
import subprocess

import pytest

from tests.support.images import ROOT

MOCKS = {
    # Only the look for a device fails, until PoCL is there.
    ".venv/bin/python": '[[ "$*" != *choose* || -e pocl ]]',
    ".venv/bin/clvision": '[ -e pocl ] || { echo "No device works."; exit 3; }',
    "bin/apt-get": 'if [[ "$*" = install*pocl-opencl-icd ]]; then : >pocl; fi',
    "bin/id": 'echo "$USER_ID"',
    "bin/sudo": '[ "$SUDO" = free ] && shift && exec "$@"',
}


@pytest.mark.parametrize(
    "user, sudo, status", [("0", "asks", 0), ("1000", "free", 0), ("1000", "asks", 3)]
)
def test_pocl_is_installed_if_that_takes_no_password(here, user, sudo, status):
    (here / "scripts").mkdir()
    shutil.copy(ROOT / "scripts/setup.sh", here / "scripts")
    (here / "pyproject.toml").touch()
    for name, text in MOCKS.items():
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).write_text(f"#!/usr/bin/env bash\n{text}\n")
        (here / name).chmod(0o755)
    for tool in ("bash", "cat", "cksum", "dirname", "env", "true"):
        (here / "bin" / tool).symlink_to(shutil.which(tool))
    settings = {"PATH": str(here / "bin"), "USER_ID": user, "SUDO": sudo}
    ran = subprocess.run([here / "scripts/setup.sh"], env=settings, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (status, ""), ran.stderr
    assert (here / "pocl").exists() == (here / ".venv/stamp-base").exists() == (status == 0)
    assert ("No device works" in ran.stderr) == (status != 0)
