#!/usr/bin/env python
"""Runs seeded random command lines through a git revision and through the working tree.

It compares their exit status, tables, pixels and metadata, and prints each line that differs.
For example: scripts/compare_revision.py ad367e9 --lines 300 --seed 1
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from comparison.differences import differences
from comparison.inputs import write_inputs
from comparison.lines import random_lines

ROOT = Path(__file__).resolve().parents[1]
RUNNER = ROOT / "scripts/comparison/runner.py"


def check_out(revision, folder):
    archive = subprocess.run(
        ["git", "archive", revision, "clvision"], cwd=ROOT, check=True, stdout=subprocess.PIPE
    )
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def run_both(trees, lines_file, scratch):
    """Each tree's process leaves a folder for each line under scratch/NAME."""
    processes = [
        subprocess.Popen(
            [sys.executable, "-P", RUNNER, lines_file, scratch / name],
            env=os.environ | {"PYTHONPATH": str(tree), "CLVISION_WORKER": "off"},
            stdin=subprocess.DEVNULL,
        )
        for name, tree in trees.items()
    ]
    if {process.wait() for process in processes} != {0}:
        sys.exit("a tree's process ended early")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("revision")
    parser.add_argument("--lines", type=int, default=200, help="how many lines to try")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--messages", action="store_true", help="compare standard error too")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the files")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary:
        scratch = (options.keep or Path(temporary)).resolve()
        inputs = write_inputs(scratch / "inputs", options.seed)
        lines = random_lines(inputs, options.lines, options.seed)
        lines_file = scratch / "lines.json"
        lines_file.write_text(json.dumps(lines))
        trees = {"old": check_out(options.revision, scratch / "tree"), "new": ROOT}
        run_both(trees, lines_file, scratch)

        differing = succeeded = 0
        for number, words in enumerate(lines):
            old, new = (scratch / name / str(number) for name in trees)
            succeeded += (old / "status").read_text() in ("0", "4")
            if found := list(differences(old, new, options.messages)):
                differing += 1
                print(f"{number}: clvision {shlex.join(words)}", *found, sep="\n    ")
    print(f"{len(lines)} lines ({succeeded} succeed in {options.revision}): {differing} differ")
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
