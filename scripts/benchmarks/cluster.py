"""What Dask adds to each file, with a scheduler and two workers on this machine."""

from __future__ import annotations

import time
from argparse import Namespace
from collections.abc import Iterator

import distributed

from benchmarks.commands import CLVISION, cost, fill, photograph, scratch
from benchmarks.timing import Record

FILES = 8000


def run(arguments: Namespace) -> Iterator[Record]:
    dot = photograph(arguments)[:8, :8]
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with scratch(), distributed.LocalCluster(**settings) as cluster:
        fill("in", [dot], FILES, "png")
        far = f"--scheduler {cluster.scheduler_address}"
        start_up = min(
            cost(f"{CLVISION} invert in/00000.png -o warm {far}").seconds for _ in range(3)
        )
        # The scheduler runs in this process, which does nothing else meanwhile.
        before = time.process_time()
        remote = cost(f"{CLVISION} invert in -o far {far}").seconds - start_up
        scheduling = time.process_time() - before
        local = cost(f"{CLVISION} invert in -o near").seconds
    times = {"clvision": remote, "without a cluster": local, "the scheduler's own CPU": scheduling}
    yield {
        "row": "one 8x8 file on a cluster",
        "ms": {name: 1000 * seconds / FILES for name, seconds in times.items()},
        "notes": [
            f"start-up {start_up:.1f} s",
            f"one scheduler feeds {FILES / scheduling:,.0f} files a second",
        ],
    }
