"""Times steps on images that are already on the device, beside the peers that are installed."""

from __future__ import annotations

import contextlib
import importlib
import multiprocessing
import os
import pkgutil
import re
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import cv2
import numpy as np

import clvision
from benchmarks import steps
from benchmarks.rows import Array, Lacks, Peer, Row, clesperanto
from benchmarks.timing import Record, Timed, in_turns, milliseconds
from clvision import ops
from clvision.core.chain import Outside, Step
from clvision.core.kinds import MeasureOp, SequenceOp
from clvision.core.samples import described
from clvision.core.view import View
from clvision.device.choice import choose
from clvision.device.kernel import Kernel
from clvision.plan.phases import Phase
from clvision.plan.planner import Sources, plan
from clvision.run.engine import Engine, engine_for
from clvision.run.executor import execute
from clvision.run.observer import Observer

GPU_SIDE = 8192
CPU_PEERS = ("opencv", "scipy")
GPU_PEERS = ("cupy", "npp", "umat", "clesperanto")
# These bring their own OpenCL loaders, so each gets a process of its own.
APART = ("umat", "clesperanto")


class Backend(NamedTuple):
    upload: Callable[[Array], Any]
    download: Callable[[Any], Array]
    wait: Callable[[], object]


def register_drivers(vendors: str) -> None:
    """Not every loader reads OCL_ICD_FILENAMES; all read a folder of .icd files."""
    if drivers := os.environ.pop("OCL_ICD_FILENAMES", ""):
        for number, driver in enumerate(drivers.split(":")):
            Path(vendors, f"{number}.icd").write_text(f"{driver}\n")
        os.environ["OCL_ICD_VENDORS"] = vendors


def _umat() -> Backend:
    cv2.ocl.setUseOpenCL(True)
    if not (cv2.ocl.useOpenCL() and cv2.ocl.Device.getDefault().type() & cv2.ocl.Device_TYPE_GPU):
        raise Lacks("it finds no GPU")
    return Backend(cv2.UMat, lambda r: r.get() if hasattr(r, "get") else r, cv2.ocl.finish)


@cache
def backend_of(name: str) -> Backend:
    if name in CPU_PEERS:
        return Backend(np.array, np.asarray, lambda: None)
    if name == "umat":
        return _umat()
    if name == "clesperanto":
        cle = clesperanto()
        if not (devices := cle.list_available_devices("gpu")):
            raise Lacks("it finds no GPU")
        cle.select_device(devices[0], "gpu")
        cle.wait_for_kernel_to_finish(True)
        return Backend(cle.push, np.asarray, lambda: None)
    cupy = importlib.import_module("cupy")
    return Backend(cupy.array, cupy.asnumpy, cupy.cuda.Device().synchronize)


@cache
def forms(path: str, on_gpu: bool) -> dict[str, Array]:
    rgb = cv2.cvtColor(cv2.imread(path), cv2.COLOR_BGR2RGB)
    if on_gpu:
        rgb = np.pad(rgb, [(0, GPU_SIDE), (0, GPU_SIDE), (0, 0)], "wrap")[
            :GPU_SIDE, :GPU_SIDE
        ].copy()
    deep = cv2.cvtColor(rgb.astype("uint16") * 257, cv2.COLOR_RGB2GRAY)
    return {"grey u8": cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), "RGB u8": rgb, "grey u16": deep}


def rows() -> Iterator[Row]:
    for module in pkgutil.iter_modules(steps.__path__):
        yield from importlib.import_module(f"{steps.__name__}.{module.name}").ROWS


def _upload(engine: Engine, image: Array) -> View:
    pixels = np.atleast_3d(image)
    return engine.upload_image(pixels, described(pixels))


def _our_call(engine: Engine, row: Row, options: Any, images: Sequence[Array]) -> Callable[[], Any]:
    """The step as the engine runs it, planned beforehand."""
    step = ops.find(row.step)
    assert step is not None
    op = step(**options)
    if isinstance(op, SequenceOp | MeasureOp) or getattr(op, "sized_by_pixels", False):
        function = getattr(clvision, ops.python_name(row.step))
        held = [a if isinstance(a, clvision.Image) else clvision.Image(a) for a in images]
        return lambda: function(*held, **options)
    views = [_upload(engine, image) for image in images]
    phase = Phase([Step(op, tuple(map(Outside, range(1, len(views)))))], needed_whole_by=op)
    sources = Sources(tuple(view.spec for view in views), (True,) * len(views))
    kept, observer = plan(phase, sources, engine.target, engine.limits), Observer()

    def run() -> View:
        [(_, result)] = execute(kept, engine, observer, list(views))
        # A step that only makes a view is charged for laying its pixels out.
        return engine.pack(result)

    return run


def _launches_alone(engine: Engine, call: Callable[[], Any]) -> float | None:
    """The time of the call's launches, replayed without the Python that chose them.

    On a GPU that Python takes longer than a small kernel. None if the call waits for the device.
    """
    with contextlib.ExitStack() as stack:
        launch = Kernel.launch
        spy = stack.enter_context(
            mock.patch.object(Kernel, "launch", autospec=True, side_effect=launch)
        )
        others = [
            stack.enter_context(mock.patch.object(engine, name, wraps=getattr(engine, name)))
            for name in ("read", "read_image", "finish", "_fill")
        ]
        call()
        launches = [each.args for each in spy.call_args_list]
    if any(other.called for other in others) or not launches:
        return None
    return milliseconds(lambda: [launch(*args) for args in launches], engine.finish)


def _largest_difference(ours: Array, theirs: Array) -> float:
    if ours.dtype == theirs.dtype and ours.itemsize <= 2:
        return float(cv2.absdiff(ours, theirs).max())  # which is many times faster
    return float(np.abs(ours.astype("float64") - theirs).max())


def _check(peer: Peer, ours: Array, theirs: Any) -> None:
    if peer.agrees:
        if not peer.agrees(ours, theirs):
            raise AssertionError("the results disagree")
    elif not peer.differs:
        inner = (slice(peer.margin, -peer.margin or None),) * 2
        ours, theirs = np.squeeze(ours)[inner], np.squeeze(theirs)[inner]
        if not np.array_equal(ours, theirs):
            worst = _largest_difference(ours, theirs)
            if not worst <= peer.tolerance:
                raise AssertionError(f"the results differ by {worst}")


def _checked_peer(name: str, number: int, form: str, photograph: str, ours: Any) -> Timed:
    row, backend = list(rows())[number], backend_of(name)
    peer, images = row.peers[name], row.images(forms(photograph, name in GPU_PEERS)[form])
    if callable(row.options):
        row.options(images[0])  # which also tells the peers their sizes
    is_image = isinstance(ours, np.ndarray) and ours.dtype.names is None
    held = [backend.upload(image) for image in images]
    # No peer has u32 images; their labels and sums are s32.
    like = (
        np.zeros(ours.shape, "int32" if ours.dtype == "uint32" else ours.dtype)
        if is_image
        else None
    )
    out = None if like is None else backend.upload(like)
    result = peer.call(*held, out)
    result = out if result is None else result
    _check(peer, ours, result if peer.agrees or peer.differs else backend.download(result))
    return lambda: peer.call(*held, out), backend.wait


def _time_peer(*args: Any) -> float:
    return milliseconds(*_checked_peer(*args))


def run(arguments: Namespace) -> Iterator[Record]:
    engine = engine_for(choose(), Observer())
    on_gpu = engine.context.info.type == "gpu"
    peers = () if arguments.alone else GPU_PEERS if on_gpu else CPU_PEERS
    with contextlib.ExitStack() as stack:
        vendors = stack.enter_context(tempfile.TemporaryDirectory())
        settings = 1, multiprocessing.get_context("spawn"), register_drivers, (vendors,)
        apart = {name: stack.enter_context(ProcessPoolExecutor(*settings)) for name in APART}

        def time_peer(number: int, form: str, name: str, ours: Any) -> float | Timed:
            args = name, number, form, arguments.photograph, ours
            if name in APART:
                return apart[name].submit(_time_peer, *args).result()
            return _time_peer(*args) if on_gpu else _checked_peer(*args)

        for number, row in enumerate(rows()):
            for form in row.forms:
                name = f"{row.name}, {form}"
                if re.search(arguments.only, name) and (row.headline or not arguments.headline):
                    images = row.images(forms(arguments.photograph, on_gpu)[form])
                    timers = {
                        p: partial(time_peer, number, form, p) for p in peers if p in row.peers
                    }
                    yield _measure(engine, row, name, images, timers)


def _measure(
    engine: Engine,
    row: Row,
    name: str,
    images: Sequence[Array],
    timers: dict[str, Callable[[Any], float | Timed]],
) -> Record:
    options = row.options(images[0]) if callable(row.options) else row.options
    call = _our_call(engine, row, options, images)
    ours = call()
    if isinstance(ours, View):
        ours = np.array(engine.read_image(ours))
        ours = ours[..., 0] if ours.shape[2] == 1 else ours
    times: dict[str, float | Timed] = {"clvision": (call, engine.finish)}
    notes = []
    for peer, timer in timers.items():
        try:
            times[peer] = timer(ours)
            notes += [f"{peer}: {row.peers[peer].differs}"] * bool(row.peers[peer].differs)
        except (Lacks, ImportError) as error:
            notes.append(f"{peer} lacks it ({error})")
        except Exception as error:  # one peer's failure must not cost the other rows
            notes.append(f"{peer} FAILED: {' '.join(str(error).split())[:90]}")
    frames = (frame for image in (*images, ours) for frame in getattr(image, "frames", [image]))
    moved = sum(np.asarray(frame).nbytes for frame in frames if hasattr(frame, "shape"))
    times["copy"] = _copy(engine, moved)
    times |= in_turns({key: timed for key, timed in times.items() if isinstance(timed, tuple)})
    return {
        "row": name,
        "copy_ms": times.pop("copy"),
        "ms": times,
        "launches_ms": _launches_alone(engine, call) if not engine.is_cpu else None,
        "headline": row.headline,
        "notes": notes,
    }


def _copy(engine: Engine, moved: int) -> Timed:
    """A device copy that reads and writes `moved` bytes in all."""
    source = _upload(engine, np.ones((max(moved // 2 // GPU_SIDE, 1), GPU_SIDE), "uint8"))
    target = engine.image(source.spec)
    return lambda: engine.copy(target, source), engine.finish
