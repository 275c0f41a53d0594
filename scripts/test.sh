#!/usr/bin/env bash
# Runs the tests on every core, setting up first if need be. Arguments go to pytest;
# without any, it is the short run.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh all test
# Most packages are compiled as they are imported, and many tests start processes.
unset PYTHONDONTWRITEBYTECODE
exec .venv/bin/python -m pytest -q -n auto --maxprocesses 16 --dist worksteal "${@:---short}"
