#!/usr/bin/env bash
# Runs clvision from this clone, setting it up first if need be.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
"$root/scripts/setup.sh" all </dev/null
exec "$root/.venv/bin/clvision" "$@"
