"""Settings for every test. CLVISION_DEVICE and CLVISION_SCHEDULE pick what is tested."""

import os

import numpy as np
import pytest

from tests.support.s3 import s3  # noqa: F401
from tests.support.short_run import (  # noqa: F401
    pytest_collection_modifyitems,
    pytest_terminal_summary,
)

# Memory starts as garbage and rows get padding, so that a kernel that trusts either fails.
os.environ.setdefault("CLVISION_GUARD", "1")
os.environ["CLVISION_WORKER"] = "off"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Oclgrind empties its log when a process starts, so each has its own.
if logs := os.environ.get("CLVISION_TEST_OCLGRIND_LOGS"):
    os.environ["OCLGRIND_LOG"] = f"{logs}/{os.getpid()}"


def pytest_addoption(parser):
    parser.addoption("--long-builds", action="store_true", help="also the tests that build much")
    parser.addoption("--short", action="store_true", help="only what takes a few minutes")


@pytest.fixture
def rng():
    return np.random.default_rng(20240229)


@pytest.fixture(params=["cpu", "gpu"])
def either_schedule(request, monkeypatch):
    """Runs a test under each schedule that the device can run."""
    from tests.support.devices import schedules

    if request.param not in schedules():
        pytest.skip(f"this device cannot run the {request.param} schedule")
    monkeypatch.setenv("CLVISION_SCHEDULE", request.param)


@pytest.fixture
def long_gpu_build(request):
    """For GPU kernels that take a CPU seconds to build. Name it after the schedule's fixture."""
    from clvision.device.choice import choose
    from tests.support.devices import EXHAUSTIVE

    context = choose()
    is_wanted = EXHAUSTIVE or request.config.getoption("--long-builds")
    if context.info.type == "cpu" and not context.is_cpu and not is_wanted:
        pytest.skip("run by .ci/run, by --long-builds, and on a GPU")


@pytest.fixture
def many_builds(request):
    """For a test that builds kernels of its own for each step."""
    from tests.support.devices import EXHAUSTIVE

    if not (EXHAUSTIVE or request.config.getoption("--long-builds")):
        pytest.skip("run by .ci/run and by --long-builds")


@pytest.fixture
def bands(monkeypatch):
    """A list that gains an item for each band in which a call from Python works."""
    from clvision.api.arrays import WARNER

    seen = []
    monkeypatch.setattr(WARNER, "advanced", lambda done, total: seen.append(done))
    return seen


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(here, capfdbinary):
    """Runs a command line in this process, in an empty folder, and checks its exit status."""
    from clvision.cli.main import Invocation
    from tests.support.command import Ran, checked, words_of

    def run(line, status=0):
        capfdbinary.readouterr()
        result = Invocation(words_of(line)).run()
        out, err = capfdbinary.readouterr()
        return checked(Ran(result, out, err.decode()), status)

    return run
