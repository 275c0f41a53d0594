"""Runs each line of a JSON file in a folder of its own, with the clvision on PYTHONPATH."""

import json
import os
import sys
from pathlib import Path

from clvision.cli.main import Invocation


def main(lines_file, results):
    for number, words in enumerate(json.loads(lines_file.read_text())):
        folder = results / str(number)
        (folder / "files").mkdir(parents=True)
        os.chdir(folder / "files")
        os.symlink(lines_file.parent / "inputs", "in")
        with open(folder / "stdout", "wb") as out, open(folder / "stderr", "wb") as err:
            os.dup2(out.fileno(), 1)
            os.dup2(err.fileno(), 2)
            status = Invocation(words).run()
            sys.stdout.flush()
        os.unlink("in")
        (folder / "status").write_text(str(status))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
