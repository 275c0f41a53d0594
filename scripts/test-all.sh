#!/usr/bin/env bash
# The tests with every type and channel count, under each schedule that the device can run. That is
# thousands of builds, and hours on a few cores; narrow it with, for example, -k dilate.
set -euo pipefail
cd "$(dirname "$0")/.."
export CLVISION_TEST_ALL=1
scripts/setup.sh test
for schedule in $(.venv/bin/python -c 'from tests.support.devices import schedules; print(*schedules())'); do
    CLVISION_SCHEDULE=$schedule scripts/test.sh tests/ops tests/contract "$@"
done
