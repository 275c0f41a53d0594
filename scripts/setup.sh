#!/usr/bin/env bash
# Makes .venv with clvision in it, and sees that there is an OpenCL device. Quick once that is done.
# The arguments are extras of pyproject.toml, such as: all test lint bench
set -euo pipefail
cd "$(dirname "$0")/.."

say() { echo "clvision setup: $*" >&2; }

# Installs Debian packages if that takes no password.
apt_install() {
    local as_root=()
    command -v apt-get >/dev/null || return 1
    if [ "$(id -u)" != 0 ]; then
        sudo -n true 2>/dev/null || return 1
        as_root=(sudo -n)
    fi
    say "installing $*"
    "${as_root[@]}" apt-get update -qq >&2 &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "$@" >&2
}

find_python() {
    for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11}; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    say "Python 3.11 or later is needed; install it, or name one in PYTHON"
    return 1
}

if ! .venv/bin/python -c 'import pip' 2>/dev/null; then
    python=$(find_python)
    "$python" -m venv --clear .venv >&2 ||
        { apt_install python3-venv && "$python" -m venv --clear .venv >&2; } ||
        { say "Python's venv module is needed: sudo apt-get install python3-venv"; exit 1; }
fi

# A stamp for each extra, which is out of date once the dependencies change or the folder moves.
fingerprint="$(cksum <pyproject.toml) $PWD"
missing=()
for extra in base "$@"; do
    [ "$(cat ".venv/stamp-$extra" 2>/dev/null)" = "$fingerprint" ] || missing+=("$extra")
done
if [ ${#missing[@]} -gt 0 ]; then
    say "installing Python packages into .venv"
    extras=$(IFS=,; echo "$*")
    .venv/bin/python -m pip install -q --disable-pip-version-check --no-compile \
        -e ".${extras:+[$extras]}" >&2

    # Compiling every package would double the time. These are what a command loads, and with
    # PYTHONDONTWRITEBYTECODE set, they would be compiled at every start.
    site=$(echo .venv/lib/*/site-packages)
    .venv/bin/python -m compileall -q -j 0 -x /tests/ clvision "$site"/*.py \
        "$site"/{attr,click,imagecodecs,imageio,numpy,PIL,pyopencl,pytools,rich,tifffile} >/dev/null

    usable='from clvision.device.choice import choose; choose("auto")'
    if ! .venv/bin/python -c "$usable" 2>/dev/null; then
        apt_install pocl-opencl-icd || true
        # This says what to install, if that is still needed.
        .venv/bin/clvision doctor >&2
    fi
    for extra in "${missing[@]}"; do echo "$fingerprint" >".venv/stamp-$extra"; done
fi
