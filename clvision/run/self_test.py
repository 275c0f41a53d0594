"""Real steps on a small picture, held to their definitions. `clvision doctor` runs them."""

from __future__ import annotations

from clvision import ops
from clvision.core.errors import DeviceError
from clvision.core.frame import Frame
from clvision.core.image import U8, Spec
from clvision.core.lazy import NDArray, np
from clvision.device.context import Context
from clvision.run.engine import engine_for
from clvision.run.observer import Collector


def _expected(pixels: NDArray) -> dict[str, NDArray]:
    """Between them, these steps use the instructions that compilers disagree on."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(pixels, 1, "edge"), (3, 3))
    smooth, derive = np.array([1, 2, 1]), np.array([-1, 0, 1])

    def filtered(down: NDArray, across: NDArray) -> NDArray:
        return np.asarray((windows * np.outer(down, across)).sum(axis=(2, 3)))

    length = np.hypot(filtered(smooth, derive), filtered(derive, smooth))
    return {
        "gaussian": (filtered(smooth, smooth) + 8) // 16,
        "sobel": np.minimum(np.floor(length + 0.5), 255),
        "gamma": np.floor(255 * (pixels / 255) ** (1 / 2.2) + 0.5),
    }


def try_steps(context: Context) -> tuple[str, ...]:
    """What the steps had to say. Raises DeviceError if one fails, or gives wrong pixels."""
    pixels = (np.arange(9 * 131) ** 2 // 97 % 251).astype("uint8").reshape(9, 131)
    notices = Collector()
    engine = engine_for(context, notices)
    frame = Frame.of(pixels[..., np.newaxis], Spec(131, 9, 1, U8))
    for name, expected in _expected(pixels).items():
        step = ops.find(name)
        assert step
        result = engine.read_image(engine.apply(step(), frame))
        if not np.array_equal(result[..., 0], expected):
            raise DeviceError(f"{name} gave wrong pixels; update the driver")
    return tuple(dict.fromkeys(notices.take()))
