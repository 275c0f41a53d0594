"""First guesses at a shift, by phase correlation of small copies."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from clvision.core.lazy import NDArray, np
from clvision.core.sizes import ceil_div
from clvision.ops.alignment._models import shift
from clvision.ops.alignment._scene import STEP, Scene

_MAX_PIXELS = 1200 * 1200
_PEAKS = 3


def fast_length(least: int) -> int:
    """A length from `least` up with only small factors, which Fourier transforms are quick for."""
    return min(odd << (ceil_div(least, odd) - 1).bit_length() for odd in (1, 3, 5, 9, 15))


def shifts(reference: Scene, image: Scene) -> Iterator[NDArray]:
    """Matrices from the reference to the image, the likeliest first."""
    coarsest = min(reference.coarsest, image.coarsest)
    for level in range(coarsest, -1, -1):
        views = reference.levels[level], image.levels[level]
        height, width = max(view.height for view in views), max(view.width for view in views)
        if level < coarsest and height * width > _MAX_PIXELS:
            return
        shape = fast_length(height), fast_length(width)
        cross = _spectrum(image, level, shape) * _spectrum(reference, level, shape).conj()
        surface = np.fft.irfft2(cross * _low_pass(shape), shape)
        for x, y in _peaks(surface):
            # The transform wraps round, so a peak stands for a shift each way.
            for dy in _unwrapped(y, shape[0], views[0].height, views[1].height):
                for dx in _unwrapped(x, shape[1], views[0].width, views[1].width):
                    yield shift(dx * STEP**level, dy * STEP**level)


def _spectrum(scene: Scene, level: int, shape: tuple[int, int]) -> NDArray:
    """Nearly all of one size. Frequencies that hold next to nothing stay weak."""
    if (key := (level, *shape)) not in scene.spectra:
        pixels = scene.on_host(level)[0]
        spectrum = np.fft.rfft2(pixels * _window(pixels.shape), shape)
        size = np.abs(spectrum)
        spectrum *= 1 / (size + (0.1 * size.mean() + 1e-20))
        scene.spectra[key] = spectrum
    return scene.spectra[key]


@lru_cache(maxsize=4)
def _window(shape: tuple[int, int]) -> NDArray:
    """It fades only the outer eighths, so that images which share little still show a peak."""

    def taper(length: int) -> NDArray:
        inward = np.minimum(np.arange(length), np.arange(length)[::-1]) + 0.5
        return np.sin(np.minimum(8 * inward / length, 1) * np.pi / 2) ** 2

    return np.outer(*map(taper, shape)).astype("float32")


@lru_cache(maxsize=4)
def _low_pass(shape: tuple[int, int]) -> NDArray:
    """It makes each peak a Gaussian of one pixel, whose middle three samples can place."""
    squared = np.fft.fftfreq(shape[0])[:, None] ** 2 + np.fft.rfftfreq(shape[1]) ** 2
    weights: NDArray = np.exp(-2 * np.pi**2 * squared).astype("float32")
    return weights


def _peaks(surface: NDArray) -> Iterator[tuple[float, float]]:
    height, width = surface.shape
    for _ in range(_PEAKS):
        y, x = divmod(int(surface.argmax()), width)
        rows, columns = np.arange(y - 2, y + 3) % height, np.arange(x - 2, x + 3) % width
        yield x + vertex(*surface[y, columns[1:4]]), y + vertex(*surface[rows[1:4], x])
        surface[rows[:, None], columns] = 0


def vertex(before: float, peak: float, after: float) -> float:
    """Where the parabola through three samples is highest, from the middle one."""
    bend = 2 * peak - before - after
    return float(min(max((after - before) / (2 * bend), -0.5), 0.5)) if bend > 0 else 0.0


def _unwrapped(place: float, period: int, reference: int, image: int) -> list[float]:
    def overlap(shift: float) -> float:
        return min(reference, image - shift) - max(0, -shift)

    both = sorted((place, place - period), key=overlap, reverse=True)
    return [shift for shift in both if overlap(shift) > min(reference, image) / 8]
