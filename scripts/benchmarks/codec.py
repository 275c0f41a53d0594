"""JPEG on a GPU, from bytes in host memory to pixels on the device and back, beside nvJPEG.

Each side has one process. Parsing the headers and stuffing count. It needs torchvision.
"""

from __future__ import annotations

import mmap
from argparse import Namespace
from collections.abc import Iterator

import cv2
import numpy as np
import simplejpeg

from benchmarks.commands import photograph, wanted
from benchmarks.folders import QUALITY, large_picture, small_picture
from benchmarks.timing import Record, in_turns
from clvision.core.image import U8, Spec
from clvision.device.choice import choose
from clvision.device.sharing.owner import Owner
from clvision.device.sharing.submission import MAILBOX_BYTES, SharedDevice
from clvision.io.formats.jpeg_gpu.decode import decode
from clvision.io.formats.jpeg_gpu.encode import encode
from clvision.io.formats.jpeg_segments import split_header
from clvision.run.engine import Engine
from clvision.run.lockstep import Lockstep
from clvision.run.observer import Observer


def _lockstep() -> Lockstep:
    context, mailbox = choose(), mmap.mmap(-1, 2 * MAILBOX_BYTES)
    arena = min(context.info.largest_buffer, 16 << 30)
    owner = Owner(Engine(context), arena, mailbox)
    engine = Lockstep(
        SharedDevice(context.info, False, arena), mailbox, lambda s: owner.run(s) or True
    )
    engine.observer = Observer()
    return engine


def _rows(arguments: Namespace, engine: Lockstep, files: list[bytes], row: str) -> Iterator[Record]:
    def decoded(data):
        segments = split_header(data)
        header = dict(segments.found)[0xC0]
        spec = Spec(int.from_bytes(header[3:5]), int.from_bytes(header[1:3]), 3, U8)
        return decode(engine, data, segments.found, segments.scan, spec)

    views = engine.outcomes(decoded, files, 1)
    ours = {
        "decode": lambda: engine.outcomes(decoded, files, 1),
        "encode": lambda: engine.outcomes(lambda view: encode(engine, view, 90, "420"), views, 1),
    }
    expected = simplejpeg.decode_jpeg(files[-1])
    assert all(views) and np.array_equal(
        engine.outcomes(engine.read_image, views[-1:], 1)[0], expected
    )
    assert ours["encode"]()[-1] == simplejpeg.encode_jpeg(expected, 90, "RGB", "420")
    rivals = {name: {"clvision": (call, lambda: None)} for name, call in ours.items()}
    if not arguments.alone:
        import torch
        from torchvision.io import decode_jpeg, encode_jpeg

        tensors = [torch.frombuffer(bytearray(data), dtype=torch.uint8) for data in files]
        images = decode_jpeg(tensors, device="cuda")
        assert np.abs(images[-1].permute(1, 2, 0).cpu().numpy() - expected.astype(int)).mean() < 2
        rivals["decode"]["nvjpeg"] = (
            lambda: decode_jpeg(tensors, device="cuda"),
            torch.cuda.synchronize,
        )
        rivals["encode"]["nvjpeg"] = (
            lambda: [data.cpu() for data in encode_jpeg(images, 90)],
            torch.cuda.synchronize,
        )
    for name, calls in rivals.items():
        times = in_turns(calls, 0.5)
        yield {"row": f"{name}, {row}", "ms": {peer: ms / len(files) for peer, ms in times.items()}}


def run(arguments: Namespace) -> Iterator[Record]:
    picture, engine = photograph(arguments), _lockstep()
    for make, count, size in ((large_picture, 20, "13 MP"), (small_picture, 500, "about 500x375")):
        count = arguments.files or count
        if wanted(arguments, row := f"each of {count} JPEGs of {size}"):
            pictures = (make(picture, number) for number in range(count))
            files = [cv2.imencode(".jpg", each, QUALITY)[1].tobytes() for each in pictures]
            yield from _rows(arguments, engine, files, row)
