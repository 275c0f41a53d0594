#!/usr/bin/env bash
# Runs the tests on every core, setting up first if need be. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh all test
exec .venv/bin/python -m pytest -q -n auto --maxprocesses 16 --dist worksteal "$@"
