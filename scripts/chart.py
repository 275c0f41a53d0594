#!/usr/bin/env python3
"""Turn the output of `bench.py --json --headline` into docs/performance-steps.md's figures.

scripts/chart.py CPU.jsonl GPU.jsonl
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

CHART = Path(__file__).resolve().parents[1] / "docs/pictures/speed.png"
PEERS = {
    "opencv": "OpenCV",
    "npp": "NPP",
    "cupy": "CuPy",
    "umat": "UMat",
    "clesperanto": "clesperanto",
}
Record = dict[str, Any]


def load(path: str) -> tuple[str, list[Record]]:
    records = [json.loads(line) for line in Path(path).read_text().splitlines() if line[:1] == "{"]
    return records[0]["device"], [record for record in records if "row" in record]


def table(rows: list[Record]) -> str:
    """A peer's cell is its time over clvision's; † marks one that computes something else."""
    peers = [peer for peer in PEERS if any(peer in row["ms"] for row in rows)]
    lines = [["Step", "ms", "Copies", *map(PEERS.get, peers)], ["---"] + ["--:"] * (2 + len(peers))]
    for row in rows:
        ours = row["ms"]["clvision"]
        cells = [row["row"], f"{ours:.3g}", f"{ours / row['copy_ms']:.1f}"]
        for peer in peers:
            mark = "†" * any(note.startswith(f"{peer}:") for note in row["notes"])
            ratio = row["ms"].get(peer, 0) / ours
            text = f"{ratio:.{2 if ratio < 10 else 0}f}{mark}"
            cells.append(f"**{text}**" if 0 < ratio < 1 else text if ratio else "")
        lines.append(cells)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def main() -> None:
    runs = [load(path) for path in sys.argv[1:]]
    figure, panels = plt.subplots(1, len(runs), figsize=(5.5 * len(runs), 7), layout="constrained")
    for panel, (device, rows) in zip(panels, runs, strict=True):
        print(f"{device}\n\n{table(rows)}\n")
        ratios = {}
        for row in rows:
            times = [time for peer, time in row["ms"].items() if peer in PEERS]
            if times and row["row"].endswith("grey u8"):
                ratios[row["row"].removesuffix(", grey u8")] = min(times) / row["ms"]["clvision"]
        colours = ["#2a7f9e" if ratio >= 1 else "#c4543f" for ratio in ratios.values()]
        bars = panel.barh(list(ratios), [r - 1 for r in ratios.values()], left=1, color=colours)
        panel.bar_label(bars, [f"{ratio:.1f}" for ratio in ratios.values()], padding=2, fontsize=8)
        panel.set(
            xscale="log", title=device.partition(" (")[0], xlabel="times the fastest peer's speed"
        )
        panel.use_sticky_edges = False
        panel.margins(x=0.12)
        panel.invert_yaxis()
    figure.savefig(CHART, dpi=80)


if __name__ == "__main__":
    main()
