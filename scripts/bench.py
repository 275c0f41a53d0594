#!/usr/bin/env python3
"""Time clvision beside its peers, in one run. Results are checked before they are timed.

Run it on idle cores. CLVISION_DEVICE picks the device. A ratio above 1 means clvision is faster.
"""

from __future__ import annotations

import argparse
import importlib
import json
import statistics
import sys
from typing import Any

from benchmarks.timing import PHOTOGRAPH

SUITES = (
    "kernels",
    "calls",
    "files",
    "process",
    "batch",
    "codec",
    "folders",
    "jobs",
    "aligning",
    "everyday",
    "volumes",
    "large",
    "cluster",
    "first_runs",
)


def line(record: dict[str, Any]) -> str:
    unit = next(unit for unit in ("ms", "s", "MB") if unit in record)
    (_, ours), *peers = record[unit].items()
    cells = [f"{record['row']:<42} {ours:9.3f} {unit:<2}"]
    if "copy_ms" in record:
        cells.append(f"{ours / record['copy_ms']:6.1f} copies")
    if record.get("launches_ms"):
        cells.append(f"(launches alone {record['launches_ms'] / record['copy_ms']:.2f} copies)")
    cells += [f"{name} {value:.3f} ({value / ours:.2f}×)" for name, value in peers]
    return "  ".join(cells + [f"[{note}]" for note in record.get("notes", [])])


def means(records: list[dict[str, Any]]) -> dict[str, tuple[float, float]]:
    """The geometric mean and the median of the headline rows' ratios, over each group's best."""
    groups = {"opencv": ["opencv"], "npp": ["npp"], "gpu peers": ["cupy", "umat", "clesperanto"]}
    found = {}
    for group, names in groups.items():
        rows = [record["ms"] for record in records if record.get("headline")]
        bests = [(min(ms[n] for n in names if n in ms), ms) for ms in rows if set(names) & set(ms)]
        if bests:
            ratios = [best / ms["clvision"] for best, ms in bests]
            found[group] = statistics.geometric_mean(ratios), statistics.median(ratios)
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--only", default="", metavar="REGEX", help="rows whose names match")
    parser.add_argument("--headline", action="store_true", help="only the rows of the means")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.add_argument("--photograph", default=str(PHOTOGRAPH), metavar="FILE")
    parser.add_argument("--files", type=int, metavar="N", help="fewer files in a folder")
    parser.add_argument("--json", action="store_true", help="JSON lines, not a table")
    arguments = parser.parse_args()

    from clvision.device.choice import choose

    info = choose().info
    device = f"{info.name} ({info.platform} {info.driver}, {info.compute_units} compute units)"
    print(json.dumps({"device": device}) if arguments.json else device)
    records = []
    for suite in arguments.suites or SUITES[:1]:
        for record in importlib.import_module(f"benchmarks.{suite}").run(arguments):
            records.append(record)
            print(json.dumps(record) if arguments.json else line(record), flush=True)
    for group, (mean, median) in means(records).items():
        text = f"over {group}: geometric mean {mean:.2f}×, median {median:.2f}×"
        summary = {"mean": group, "ratio": mean, "median": median}
        print(json.dumps(summary) if arguments.json else text)
    return int(any("FAILED" in note for record in records for note in record.get("notes", [])))


if __name__ == "__main__":
    sys.exit(main())
