from typing import Any

import cv2
import numpy as np

from benchmarks.peer_arrays import (
    GREYS,
    on_host,
)
from benchmarks.rows import Array, Peer, Row

FRAMES = 8


def _stack(photograph: Array) -> list[Array]:
    part = photograph[:2048, :2048]
    return [np.stack([np.roll(part, n, axis=1)[..., None] for n in range(FRAMES)])]


def _frames_with_opencv(frames: Array, out: None) -> list[Array]:
    average, results = frames[0].astype("float32"), []
    for frame in frames:
        results.append(cv2.convertScaleAbs(cv2.accumulateWeighted(frame, average, 0.05)))
    return results


def _same_frames(ours: Any, theirs: Any) -> bool:
    return bool(np.allclose(np.squeeze(np.asarray(ours)), np.squeeze(on_host(theirs)), atol=1))


def _projection(method: str, call: Any) -> Row:
    peer = Peer(lambda frames, out: call(frames), agrees=_same_frames)
    peers = {"scipy": peer, "cupy": peer}
    return Row(f"project {method} of {FRAMES}", "project", {"method": method}, peers, GREYS, _stack)


ROWS = [
    Row(
        f"accumulate weighted of {FRAMES}",
        "accumulate",
        {"method": "weighted"},
        {"opencv": Peer(_frames_with_opencv, agrees=_same_frames)},
        images=_stack,
    ),
    _projection("mean", lambda frames: frames.mean(axis=0, dtype="float32")),
    _projection("median", lambda frames: np.partition(frames, FRAMES // 2, axis=0)[FRAMES // 2]),
]
