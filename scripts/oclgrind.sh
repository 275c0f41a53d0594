#!/usr/bin/env bash
# Runs both schedules of every step, and the JPEG kernels, under Oclgrind, which reports bad accesses
# and data races. Arguments go to pytest, for example: -k 'test_every_variant and dilate'
set -euo pipefail
cd "$(dirname "$0")/.."

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
export OCL_ICD_FILENAMES=/usr/lib/oclgrind/liboclgrind-rt-icd.so
export OCLGRIND_NUM_THREADS=1 OCLGRIND_DATA_RACES=1 CLVISION_TEST_OCLGRIND_LOGS=$logs
export CLVISION_TEST_OTHER_DEVICE=oclgrind
status=0
.venv/bin/python -m pytest -q tests/contract/test_every_step.py tests/io/test_gpu_jpeg.py \
    -k "test_every_variant or under_oclgrind" "$@" || status=$?

# Oclgrind leaves the exit status alone.
if [ -n "$(cat "$logs"/*)" ]; then
    cat "$logs"/* | head -n 60
    echo "Oclgrind found faults." >&2
    exit 1
fi
exit $status
