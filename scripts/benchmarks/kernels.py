"""Times steps on images that are already on the device, beside the peers that are installed."""

from __future__ import annotations

import contextlib
import importlib
import pkgutil
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

import clvision
from benchmarks import steps
from benchmarks.rows import Array, Lacks, Peer, Row, clesperanto
from benchmarks.timing import Record, milliseconds
from clvision import ops
from clvision.core.kinds import MeasureOp, SequenceOp, SurveyOp
from clvision.core.samples import described
from clvision.core.view import View
from clvision.device.choice import choose
from clvision.plan import fuse
from clvision.plan.infer import Graph
from clvision.run.engine import Engine, engine_for
from clvision.run.observer import Observer
from clvision.run.stages import StageRunner

GPU_SIDE = 8192


class Backend(NamedTuple):
    upload: Callable[[Array], Any]
    download: Callable[[Any], Array]
    wait: Callable[[], object]


def _backends(on_gpu: bool) -> dict[str, Backend]:
    host = Backend(np.array, np.asarray, lambda: None)
    if not on_gpu:
        return {"opencv": host, "scipy": host}
    found = {}
    cv2.ocl.setUseOpenCL(True)
    if cv2.ocl.useOpenCL() and cv2.ocl.Device.getDefault().type() & cv2.ocl.Device_TYPE_GPU:
        found["umat"] = Backend(
            cv2.UMat, lambda r: r.get() if hasattr(r, "get") else r, cv2.ocl.finish
        )
        print(f"umat on {cv2.ocl.Device.getDefault().name()}", file=sys.stderr)
    with contextlib.suppress(ImportError):
        cupy = importlib.import_module("cupy")
        found["cupy"] = found["npp"] = Backend(
            cupy.array, cupy.asnumpy, cupy.cuda.Device().synchronize
        )
    with contextlib.suppress(ImportError):
        cle = clesperanto()
        for name in cle.list_available_devices("gpu")[:1]:
            print(f"clesperanto on {cle.select_device(name, 'gpu').name}", file=sys.stderr)
            cle.wait_for_kernel_to_finish(True)
            found["clesperanto"] = Backend(cle.push, np.asarray, lambda: None)
    return found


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
    """The step as the engine runs it, planned beforehand unless its plan depends on the pixels."""
    step = ops.find(row.step)
    assert step is not None
    op = step(**options)
    if isinstance(op, SequenceOp | MeasureOp):
        function, held = (
            getattr(clvision, ops.python_name(row.step)),
            list(map(clvision.Image, images)),
        )
        return lambda: function(*held, **options)
    views = [_upload(engine, image) for image in images]
    graph = Graph()
    result = graph.add(op, *map(graph.source, views))
    if any(isinstance(node.op, SurveyOp) for node in fuse.pending([result])):
        return lambda: engine.apply(op, *views)
    stages, runner = fuse.stages([result]), StageRunner(engine, Observer())
    # A step that only makes a view is charged for laying its pixels out.
    return lambda: engine.pack(runner.repeatable(stages, result))


def _check(peer: Peer, ours: Array, theirs: Any) -> None:
    if peer.agrees:
        if not peer.agrees(ours, theirs):
            raise AssertionError("the results disagree")
    elif not peer.differs:
        inner = (slice(peer.margin, -peer.margin or None),) * 2
        ours, theirs = np.squeeze(ours)[inner], np.squeeze(theirs)[inner]
        if not np.array_equal(ours, theirs):
            worst = np.abs(ours.astype("float64") - theirs).max()
            if not worst <= peer.tolerance:
                raise AssertionError(f"the results differ by {worst}")


def _time_peer(peer: Peer, backend: Backend, images: Sequence[Array], ours: Any) -> float:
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
    return milliseconds(lambda: peer.call(*held, out), backend.wait)


def run(arguments: Namespace) -> Iterator[Record]:
    engine = engine_for(choose(), Observer())
    on_gpu = engine.context.info.type == "gpu"
    backends = {} if arguments.alone else _backends(on_gpu)
    pictures = forms(arguments.photograph, on_gpu)
    for row in rows():
        for form in row.forms:
            name = f"{row.name}, {form}"
            if not re.search(arguments.only, name) or (arguments.headline and not row.headline):
                continue
            yield _measure(engine, row, name, row.images(pictures[form]), backends)


def _measure(
    engine: Engine, row: Row, name: str, images: Sequence[Array], backends: dict[str, Backend]
) -> Record:
    options = row.options(images[0]) if callable(row.options) else row.options
    call = _our_call(engine, row, options, images)
    ours = call()
    if isinstance(ours, View):
        ours = np.array(engine.read_image(ours))
        ours = ours[..., 0] if ours.shape[2] == 1 else ours
    times = {"clvision": milliseconds(call, engine.finish)}
    notes = []
    for peer_name, backend in backends.items():
        if peer := row.peers.get(peer_name):
            try:
                times[peer_name] = _time_peer(peer, backend, images, ours)
                notes += [f"{peer_name}: {peer.differs}"] * bool(peer.differs)
            except Lacks as error:
                notes.append(f"{peer_name} lacks it ({error})")
            except Exception as error:  # one peer's failure must not cost the other rows
                notes.append(f"{peer_name} FAILED: {' '.join(str(error).split())[:90]}")
    moved = sum(image.nbytes for image in images) + getattr(ours, "nbytes", 0)
    return {
        "row": name,
        "ms": times,
        "copy_ms": _copy_time(engine, moved),
        "headline": row.headline,
        "notes": notes,
    }


def _copy_time(engine: Engine, moved: int) -> float:
    """Of a device copy that reads and writes `moved` bytes in all."""
    source = _upload(engine, np.ones((max(moved // 2 // GPU_SIDE, 1), GPU_SIDE), "uint8"))
    target = engine.image(source.spec)
    return milliseconds(lambda: engine.copy(target, source), engine.finish, 0.1)
