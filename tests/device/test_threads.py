"""Threads that share a device."""

import subprocess
import sys
from collections import deque
from unittest import mock

import pytest

from clvision.device import discovery, pocl_launch
from clvision.device.context import POCL
from tests.support.command import environment

SYSTEM_POCL = [
    found.info.number
    for found in discovery.devices()
    if found.info.platform == POCL and not found.info.embedded
]
EVER_TALLER = """
from concurrent.futures import ThreadPoolExecutor
import cv2, numpy, clvision

whole = numpy.random.default_rng(0).integers(0, 256, (400, 20000), "uint8")

def check(height):
    part = whole[:height]
    assert numpy.array_equal(clvision.median(part, size=15), cv2.medianBlur(part, 15))

check(16)
with ThreadPoolExecutor(6) as threads:
    list(threads.map(check, range(50, 401, 70)))
"""


@pytest.mark.slow
@pytest.mark.skipif(not SYSTEM_POCL, reason="the system has no PoCL of its own")
def test_a_systems_pocl_runs_one_kernel_on_several_sizes_at_once():
    # With so many threads of PoCL's, a launch starts before the last has ended.
    settings = environment(
        CLVISION_DEVICE=SYSTEM_POCL[0], POCL_MAX_PTHREAD_COUNT=64, POCL_CPU_MAX_CU_COUNT=64
    )
    command = [sys.executable, "-c", EVER_TALLER]
    ran = subprocess.run(command, env=settings, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr


def test_a_wider_grid_runs_alone_however_deep_an_earlier_one_was(monkeypatch):
    monkeypatch.setattr(pocl_launch, "_widths", {})
    monkeypatch.setattr(pocl_launch, "_launches", deque())

    def runs_alone(items):
        with mock.patch.object(pocl_launch.cl, "enqueue_nd_range_kernel") as enqueue:
            enqueue.return_value.command_execution_status = 0
            pocl_launch.enqueue("program", "name", None, None, items, (1, 1, 1))
        return enqueue.return_value.wait.called

    grids = (2, 2, 50), (2, 1, 50), (2, 9, 50), (9, 3, 50)
    assert [runs_alone(grid) for grid in grids] == [True, False, True, False]
