#!/usr/bin/env bash
# Installs the wheel into a new venv outside the clone, and dilates a picture with it. On x86-64 it
# does so with the system's OpenCL hidden, and again on an emulated AMD Zen 5 (Debian: qemu-user).
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
place=$(mktemp -d -t "clvision install.XXXXXX")
trap 'rm -rf "$place"' EXIT
cd "$place"

"$root/.venv/bin/python" -m pip wheel -q --disable-pip-version-check --no-deps -w . "$root"
"$root/.venv/bin/python" -m venv venv
venv/bin/python -m pip install -q --disable-pip-version-check clvision-*.whl
cp "$root/sample_images/scene.png" .
unset CLVISION_DEVICE
export CLVISION_CACHE_DIR=$place/cache CLVISION_WORKER=off

check() {
    "$root/.venv/bin/python" - "$1" <<'PYTHON'
import sys, cv2
assert (cv2.imread(sys.argv[1]) == cv2.dilate(cv2.imread("scene.png"), None)).all(), "wrong pixels"
print(sys.argv[1], "is right")
PYTHON
}

if [ "$(uname -m)" = x86_64 ]; then
    mkdir no-drivers
    export OCL_ICD_VENDORS=$place/no-drivers
    venv/bin/clvision devices --json | tee devices.json
    [ "$(wc -l <devices.json)" = 1 ]
    grep -q '"embedded": true' devices.json
    CLVISION_CACHE_DIR=$place/zen5 qemu-x86_64 -cpu EPYC-Rome,family=26,model=2 \
        venv/bin/python -m clvision dilate scene.png zen5.png 2> >(grep -v "TCG doesn't support" >&2)
    check zen5.png
fi
venv/bin/clvision dilate scene.png native.png
check native.png

# A default install has these formats, and names the extra that video needs.
for format in jp2 tga pdf; do
    venv/bin/clvision dilate --quiet scene.png "native.$format"
    venv/bin/clvision copy "native.$format" "$format.png"
    check "$format.png"
done
venv/bin/python -c 'import OpenEXR, pillow_heif'
if venv/bin/clvision copy scene.png scene.mp4 2>message; then exit 1; fi
grep -F 'clvision[video]' message

# With no runtime at all, the command says what to install, and its help still works.
export OCL_ICD_VENDORS=$place/no-drivers
venv/bin/python -m pip uninstall -q -y pocl-binary-distribution
venv/bin/clvision --help >/dev/null
status=0
venv/bin/clvision dilate scene.png none.png 2>message || status=$?
cat message
[ $status = 3 ] && grep -q "install" message && [ ! -e none.png ]
