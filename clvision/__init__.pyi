# Written by scripts/generate.py from the steps' declarations.
# An Image is also an ArrayLike, so the overload for it comes first.
# mypy: disable-error-code="overload-overlap"
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Self, overload

from numpy.typing import ArrayLike, DTypeLike, NDArray

from clvision.api.arrays import ClvisionWarning
from clvision.core.errors import DeviceError
from clvision.core.errors import DifferenceError
from clvision.api.call import Drawn
from clvision.core.errors import Error
from clvision.core.errors import FileError
from clvision.api.image import Image
from clvision.core.errors import ImageError
from clvision.core.metadata import Metadata
from clvision.core.errors import NoDeviceError
from clvision.core.errors import UsageError
from clvision.core.version import __version__
from clvision.api.files import decode
from clvision.api.files import encode
from clvision.api.files import info
from clvision.api.files import read
from clvision.api.files import write

__all__ = ['ClvisionWarning', 'DeviceError', 'DifferenceError', 'Drawn', 'Error', 'FileError', 'Image', 'ImageError', 'Metadata', 'NoDeviceError', 'Pipeline', 'UsageError', '__version__', 'absdiff', 'accumulate', 'add', 'adjust', 'affine', 'align', 'and_', 'append', 'bilateral', 'blackhat', 'blend', 'blur', 'box', 'canny', 'channel', 'circles', 'clahe', 'close', 'color', 'colorize', 'compare', 'contours', 'convert', 'convolve', 'copy', 'crop', 'decode', 'deconvolve', 'depth', 'derivative', 'deskew', 'despeckle', 'detect', 'dilate', 'distance', 'divide', 'draw', 'encode', 'equalize', 'erode', 'expand_labels', 'expr', 'fast', 'fill_holes', 'flatten', 'flip', 'gamma', 'gaussian', 'gradient', 'gray', 'harris', 'hash', 'histogram', 'hog', 'hough', 'info', 'integral', 'invert', 'keep', 'kernel', 'label', 'laplacian', 'lbp', 'lut', 'magnitude', 'match', 'max', 'measure', 'median', 'merge', 'min', 'minmax', 'montage', 'multiply', 'nms', 'normalize', 'not_', 'open', 'or_', 'overlay', 'pad', 'peaks', 'perspective', 'phase', 'project', 'pyramid', 'quantize', 'read', 'reconstruct', 'remap', 'resize', 'ridges', 'rotate', 'round_corners', 'scalebar', 'scharr', 'select', 'sharpen', 'skeletonize', 'slice', 'sobel', 'stats', 'stitch', 'subtract', 'text', 'threshold', 'tile', 'tophat', 'track', 'transparent', 'transpose', 'trim', 'undistort', 'watershed', 'write', 'xor']

class Pipeline:
    @classmethod
    def parse(cls, text: str) -> Self: ...
    def then(self, other: Pipeline) -> Self: ...
    def as_(self, name: str) -> Self: ...
    def from_(self, image: Image | ArrayLike | str) -> Self: ...
    def save(self, path: str | PathLike[str]) -> Self: ...
    def __call__(self, image: Image | ArrayLike, *, images: Mapping[str, Image | ArrayLike] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, table: bool = False) -> Any: ...
    def blackhat(self, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def close(self, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def dilate(self, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def erode(self, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def gradient(self, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def median(self, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def nms(self, *further: Image | ArrayLike | str, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, mask: Image | ArrayLike | str | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def open(self, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def skeletonize(self, *, invert: bool = False, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def tophat(self, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def bilateral(self, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma_space: float | None = None, sigma_color: float | None = None, size: int | None = None, radius: int | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def box(self, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def convolve(self, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, matrix: str | PathLike[str] | ArrayLike, divisor: float | None = None, flip: bool = False, to: DTypeLike | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def deconvolve(self, *further: Image | ArrayLike | str, border: Literal["constant", "replicate", "reflect", "reflect101"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def gaussian(self, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma: float | tuple[float, float, float] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def sharpen(self, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma: float | tuple[float, float, float] | None = None, amount: float | None = None, threshold: float | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def canny(self, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, low: float | None = None, high: float | None = None, size: int | None = None, norm: Literal["l1", "l2"] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def derivative(self, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, to: DTypeLike | None = None, axis: Literal["x", "y", "z"] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def laplacian(self, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, to: DTypeLike | None = None, size: int | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def magnitude(self, *further: Image | ArrayLike | str, norm: Literal["l1", "l2"] | None = None, to: DTypeLike | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def phase(self, *further: Image | ArrayLike | str, rounding: Literal["nearest", "truncate"] | None = None, unsigned: bool = False, to: DTypeLike | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def ridges(self, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma: float | tuple[float, float, float] | None = None, invert: bool = False, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def scharr(self, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, to: DTypeLike | None = None, axis: Literal["x", "y", "z"] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def sobel(self, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, to: DTypeLike | None = None, axis: Literal["x", "y", "z"] | None = None, size: int | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def threshold(self, *, true_value: int | None = None, false_value: int | None = None, invert: bool = False, value: float | str | Sequence[float] | None = None, upper: float | str | Sequence[float] | None = None, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, otsu: bool = False, auto: Literal["otsu", "li", "triangle", "yen"] | None = None, adaptive: Literal["mean", "gaussian", "sauvola"] | None = None, offset: float | None = None, k: float | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def absdiff(self, *further: Image | ArrayLike | str, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def add(self, *further: Image | ArrayLike | str, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, scale: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def and_(self, *further: Image | ArrayLike | str, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def blend(self, *further: Image | ArrayLike | str, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, weight: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def divide(self, *further: Image | ArrayLike | str, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, scale: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def expr(self, formula: str, *further: Image | ArrayLike | str, to: DTypeLike | None = None, rounding: Literal["nearest", "truncate"] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def kernel(self, file: str | PathLike[str], *further: Image | ArrayLike | str, to: DTypeLike | None = None, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, args: float | Sequence[float] | None = None, reach: int | Sequence[int] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def max(self, *further: Image | ArrayLike | str, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def min(self, *further: Image | ArrayLike | str, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def multiply(self, *further: Image | ArrayLike | str, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, scale: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def not_(self, *, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def or_(self, *further: Image | ArrayLike | str, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def select(self, *further: Image | ArrayLike | str, value: float | str | Sequence[float] | None = None, invert: bool = False, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def subtract(self, *further: Image | ArrayLike | str, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, scale: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def xor(self, *further: Image | ArrayLike | str, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def adjust(self, *, brightness: float | str | None = None, contrast: float | str | None = None, saturation: float | str | None = None, white_balance: Literal["auto"] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def channel(self, *, pick: int | str | Sequence[int | str], roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def clahe(self, *, grid: int | tuple[int, int] | None = None, clip: float | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def color(self, *, rounding: Literal["nearest", "truncate"] | None = None, to: Literal["rgb", "rgba", "yuv", "hsv", "lab", "srgb"] | None = None, from_: Literal["rgb", "yuv", "hsv", "lab"] | None = None, matrix: Literal["bt709", "bt601"] | None = None, range: Literal["full", "limited"] | None = None, to_profile: str | PathLike[str] | bytes | None = None, tone_map: bool = False, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def colorize(self, *, colors: str | Sequence[str] | None = None, colormap: Literal["viridis", "magma", "inferno", "plasma", "cividis", "turbo", "coolwarm", "rdylgn", "labels"] | None = None, range: str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def copy(self, *, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def depth(self, *, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, to: DTypeLike, scale: float | str | None = None, shift: int | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def equalize(self, *, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def gamma(self, *, gamma: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def gray(self, *, rounding: Literal["nearest", "truncate"] | None = None, matrix: Literal["bt709", "bt601"] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def invert(self, *, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def lut(self, *, to: DTypeLike | None = None, entries: str | PathLike[str] | ArrayLike | None = None, cube: str | PathLike[str] | None = None, offset: int | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def merge(self, *further: Image | ArrayLike | str, last: Literal["alpha", "data"] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def normalize(self, *, per_channel: bool = False, to: DTypeLike | None = None, percentile: float | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def quantize(self, *, colors: int | None = None, dither: bool = False, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def affine(self, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, matrix: str | PathLike[str] | ArrayLike, inverse: bool = False, size: int | tuple[int, int] | None = None) -> Self: ...
    def crop(self, *, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, region: str | tuple[int | str, ...] | None = None, size: int | str | tuple[int | str | None, ...] | None = None, aspect: float | str | tuple[float, float] | None = None, valid: bool = False, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def deskew(self, *, max_angle: float | None = None, border_value: str | float | Sequence[float] | None = None) -> Self: ...
    def flip(self, *, axis: Literal["x", "y", "both", "z"] | None = None) -> Self: ...
    def pad(self, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, by: int | str | Sequence[int | str] | None = None, size: int | str | tuple[int | str | None, ...] | None = None) -> Self: ...
    def perspective(self, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, matrix: str | PathLike[str] | ArrayLike | None = None, inverse: bool = False, size: int | tuple[int, int] | None = None, corners: str | PathLike[str] | ArrayLike | None = None) -> Self: ...
    def pyramid(self, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, kind: Literal["half", "orb", "laplacian"] | None = None, levels: int | None = None) -> Self: ...
    def reconstruct(self, ) -> Self: ...
    def remap(self, *further: Image | ArrayLike | str, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, relative: bool = False) -> Self: ...
    def resize(self, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, size: int | str | tuple[int | str | None, ...] | None = None, scale: float | str | None = None, fit: int | str | tuple[int | str | None, int | str | None] | None = None, enlarge: bool = False, fill: int | str | tuple[int | str | None, int | str | None] | None = None, linear: bool = False, interpolation: Literal["nearest", "bilinear", "area", "bicubic", "lanczos"] | None = None, sampling: Literal["center", "top-left"] | None = None, draft: bool = False) -> Self: ...
    def rotate(self, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, angle: float, keep_size: bool = False) -> Self: ...
    def transpose(self, ) -> Self: ...
    def trim(self, *, background: str | float | Sequence[float] | None = None, tolerance: float | str | None = None) -> Self: ...
    def undistort(self, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, camera: str | PathLike[str] | ArrayLike, distortion: str | PathLike[str] | ArrayLike) -> Self: ...
    def append(self, *further: Image | ArrayLike | str, gap: int | str | None = None, background: str | float | Sequence[float] | None = None, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, axis: Literal["x", "y"] | None = None) -> Self: ...
    def draw(self, *further: ArrayLike | Mapping[str, ArrayLike] | PathLike[str] | str, color: str | float | Sequence[float] | None = None) -> Self: ...
    def flatten(self, *, background: str | float | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def montage(self, *, gap: int | str | None = None, background: str | float | Sequence[float] | None = None, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, columns: int | None = None, labels: bool = False, font: str | PathLike[str] | None = None) -> Self: ...
    def overlay(self, *further: Image | ArrayLike | str, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, scale: float | str | None = None, opacity: float | str | None = None, mode: Literal["over", "multiply", "screen", "add", "darken", "lighten", "mask"] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def round_corners(self, *, radius: int | str | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def scalebar(self, *, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, length: str | int | None = None, color: str | float | Sequence[float] | None = None, background: str | float | Sequence[float] | None = None, size: int | str | None = None, no_label: bool = False, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def text(self, text: str, *, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, size: int | str | None = None, color: str | float | Sequence[float] | None = None, background: str | float | Sequence[float] | None = None, font: str | PathLike[str] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def tile(self, *, size: int | str | tuple[int | str | None, int | str | None], overlap: int | str | None = None) -> Self: ...
    def transparent(self, *, color: str | float | Sequence[float] | None = None, tolerance: float | str | None = None, from_edges: bool = False, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def circles(self, *, units: bool = False, radius: str | tuple[float, float], threshold: float | None = None, contrast: float | None = None, min_distance: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: bool = False, on: Image | ArrayLike | str | None = None) -> Self: ...
    def detect(self, *, units: bool = False, cell: int | tuple[int, int] | None = None, block: int | tuple[int, int] | None = None, block_stride: int | tuple[int, int] | None = None, bins: int | None = None, norm: Literal["l2hys", "l2", "l1"] | None = None, clip: float | None = None, signed: bool = False, model: str | PathLike[str] | ArrayLike | Sequence[str | PathLike[str] | ArrayLike], size: int | tuple[int, int] | Sequence[tuple[int, int]] | None = None, stride: int | tuple[int, int] | None = None, threshold: float | None = None, min_distance: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: bool = False, on: Image | ArrayLike | str | None = None) -> Self: ...
    def fast(self, *, units: bool = False, max: int | None = None, threshold: int | None = None, no_nms: bool = False, roi: str | tuple[int, int, int, int] | None = None, draw: bool = False, on: Image | ArrayLike | str | None = None) -> Self: ...
    def harris(self, *, units: bool = False, max: int | None = None, threshold: float | None = None, k: float | None = None, min_distance: float | None = None, gradient_size: int | None = None, block_size: int | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: bool = False, on: Image | ArrayLike | str | None = None) -> Self: ...
    def hog(self, *, units: bool = False, cell: int | tuple[int, int] | None = None, block: int | tuple[int, int] | None = None, block_stride: int | tuple[int, int] | None = None, bins: int | None = None, norm: Literal["l2hys", "l2", "l1"] | None = None, clip: float | None = None, signed: bool = False, roi: str | tuple[int, int, int, int] | None = None, draw: bool = False, on: Image | ArrayLike | str | None = None) -> Self: ...
    def hough(self, *, units: bool = False, votes: int | None = None, min_length: float | None = None, max_gap: int | None = None, rho: float | None = None, angles: int | None = None, max: int | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: bool = False, on: Image | ArrayLike | str | None = None) -> Self: ...
    def lbp(self, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, size: int | None = None, kind: Literal["standard", "modified", "uniform"] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def match(self, *further: Image | ArrayLike | str, method: Literal["hamming", "l1", "l2", "l2-norm", "ccorr", "ccorr-norm", "ccoeff-norm"] | None = None) -> Self: ...
    def peaks(self, *further: Image | ArrayLike | str, units: bool = False, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, threshold: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: bool = False, on: Image | ArrayLike | str | None = None) -> Self: ...
    def track(self, *further: Image | ArrayLike | str, units: bool = False, points: str | PathLike[str] | ArrayLike | None = None, max: int | None = None, threshold: float | None = None, min_distance: float | None = None, size: int | None = None, levels: int | None = None, iterations: int | None = None, epsilon: float | None = None, round_trip: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: bool = False, on: Image | ArrayLike | str | None = None) -> Self: ...
    def contours(self, *, units: bool = False, objects: Literal["auto", "labels", "mask"] | None = None, connectivity: Literal[4, 8, 6, 18, 26] | None = None, simplify: float | None = None, invert: bool = False, map: bool = False, roi: str | tuple[int, int, int, int] | None = None, draw: bool = False, on: Image | ArrayLike | str | None = None) -> Self: ...
    def despeckle(self, *, invert: bool = False, min_area: int | None = None, connectivity: Literal[4, 8, 6, 18, 26] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def distance(self, *, invert: bool = False, squared: bool = False, units: bool = False, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def expand_labels(self, *, distance: float | tuple[float, float, float] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def fill_holes(self, *, invert: bool = False, connectivity: Literal[4, 8, 6, 18, 26] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def keep(self, *further: Image | ArrayLike | str, objects: Literal["auto", "labels", "mask"] | None = None, connectivity: Literal[4, 8, 6, 18, 26] | None = None, where: str, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def label(self, *, invert: bool = False, connectivity: Literal[4, 8, 6, 18, 26] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def measure(self, *further: Image | ArrayLike | str, units: bool = False, objects: Literal["auto", "labels", "mask"] | None = None, connectivity: Literal[4, 8, 6, 18, 26] | None = None, invert: bool = False, columns: str | Sequence[str] | None = None, per_channel: bool = False, roi: str | tuple[int, int, int, int] | None = None, draw: bool = False, on: Image | ArrayLike | str | None = None) -> Self: ...
    def watershed(self, *further: Image | ArrayLike | str, invert: bool = False, depth: float | None = None, markers: Image | ArrayLike | str | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def compare(self, *further: Image | ArrayLike | str, units: bool = False, tolerance: float | None = None, range: float | None = None, min_ssim: float | None = None, max_changed: int | str | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: bool = False, on: Image | ArrayLike | str | None = None) -> Self: ...
    def hash(self, *, units: bool = False, within: int | None = None) -> Self: ...
    def histogram(self, *, units: bool = False, bins: int | None = None, offset: float | None = None, range: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: bool = False) -> Self: ...
    def integral(self, *, to: DTypeLike | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def minmax(self, *, units: bool = False, locations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: bool = False, on: Image | ArrayLike | str | None = None) -> Self: ...
    def stats(self, *, units: bool = False, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def accumulate(self, *, rounding: Literal["nearest", "truncate"] | None = None, method: Literal["sum", "squared", "weighted"] | None = None, weight: float | None = None, shift: int | None = None, to: DTypeLike | None = None) -> Self: ...
    def project(self, *, method: Literal["mean", "min", "max", "median", "sum", "stddev"] | None = None, axis: Literal["z", "t", "c"] | None = None) -> Self: ...
    def slice(self, *, frame: int | str | tuple[int | None, int | None] | None = None, z: int | str | tuple[int | None, int | None] | None = None, t: int | str | tuple[int | None, int | None] | None = None) -> Self: ...
    def align(self, *further: Image | ArrayLike | str, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, model: Literal["translation", "rigid", "affine", "homography"] | None = None) -> Self: ...
    def stitch(self, *, grid: int | tuple[int, int], overlap: int | str) -> Self: ...
    def blur(self, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma: float | tuple[float, float, float] | None = None, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
    def convert(self, *, roi: str | tuple[int, int, int, int] | None = None) -> Self: ...
@overload
def blackhat(image: Image, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Show dark details smaller than the window as bright ones on black."""
@overload
def blackhat(image: Image | ArrayLike, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Show dark details smaller than the window as bright ones on black."""
@overload
def close(image: Image, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Fill dark details that the window does not fit into."""
@overload
def close(image: Image | ArrayLike, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Fill dark details that the window does not fit into."""
@overload
def dilate(image: Image, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Grow bright areas."""
@overload
def dilate(image: Image | ArrayLike, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Grow bright areas."""
@overload
def erode(image: Image, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Grow dark areas."""
@overload
def erode(image: Image | ArrayLike, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Grow dark areas."""
@overload
def gradient(image: Image, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Outline edges by the range of values under the window."""
@overload
def gradient(image: Image | ArrayLike, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Outline edges by the range of values under the window."""
@overload
def median(image: Image, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Remove specks and keep edges."""
@overload
def median(image: Image | ArrayLike, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Remove specks and keep edges."""
@overload
def nms(image: Image, *further: Image | ArrayLike, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, mask: Image | ArrayLike | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Keep local maxima, and suppress the rest."""
@overload
def nms(image: Image | ArrayLike, *further: Image | ArrayLike, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, mask: Image | ArrayLike | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Keep local maxima, and suppress the rest."""
@overload
def open(image: Image, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Remove bright details that the window does not fit into."""
@overload
def open(image: Image | ArrayLike, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Remove bright details that the window does not fit into."""
@overload
def skeletonize(image: Image, *, invert: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Thin the objects of a mask to lines one pixel wide."""
@overload
def skeletonize(image: Image | ArrayLike, *, invert: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Thin the objects of a mask to lines one pixel wide."""
@overload
def tophat(image: Image, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Keep bright details smaller than the window, and take away their background."""
@overload
def tophat(image: Image | ArrayLike, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, shape: Literal["box", "cross", "diamond", "disk"] | None = None, element: str | PathLike[str] | ArrayLike | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined", "ignore"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Keep bright details smaller than the window, and take away their background."""
@overload
def bilateral(image: Image, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma_space: float | None = None, sigma_color: float | None = None, size: int | None = None, radius: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Smooth, but keep edges."""
@overload
def bilateral(image: Image | ArrayLike, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma_space: float | None = None, sigma_color: float | None = None, size: int | None = None, radius: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Smooth, but keep edges."""
@overload
def box(image: Image, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Blur with the plain mean of a window."""
@overload
def box(image: Image | ArrayLike, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Blur with the plain mean of a window."""
@overload
def convolve(image: Image, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, matrix: str | PathLike[str] | ArrayLike, divisor: float | None = None, flip: bool = False, to: DTypeLike | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Filter with a matrix of weights."""
@overload
def convolve(image: Image | ArrayLike, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, matrix: str | PathLike[str] | ArrayLike, divisor: float | None = None, flip: bool = False, to: DTypeLike | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Filter with a matrix of weights."""
@overload
def deconvolve(image: Image, *further: Image | ArrayLike, border: Literal["constant", "replicate", "reflect", "reflect101"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Undo a known blur, by Richardson and Lucy's method."""
@overload
def deconvolve(image: Image | ArrayLike, *further: Image | ArrayLike, border: Literal["constant", "replicate", "reflect", "reflect101"] | None = None, border_value: str | float | Sequence[float] | None = None, iterations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Undo a known blur, by Richardson and Lucy's method."""
@overload
def gaussian(image: Image, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma: float | tuple[float, float, float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Blur with a Gaussian."""
@overload
def gaussian(image: Image | ArrayLike, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma: float | tuple[float, float, float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Blur with a Gaussian."""
@overload
def sharpen(image: Image, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma: float | tuple[float, float, float] | None = None, amount: float | None = None, threshold: float | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Sharpen with an unsharp mask."""
@overload
def sharpen(image: Image | ArrayLike, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma: float | tuple[float, float, float] | None = None, amount: float | None = None, threshold: float | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Sharpen with an unsharp mask."""
@overload
def canny(image: Image, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, low: float | None = None, high: float | None = None, size: int | None = None, norm: Literal["l1", "l2"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Find thin, connected edges."""
@overload
def canny(image: Image | ArrayLike, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, low: float | None = None, high: float | None = None, size: int | None = None, norm: Literal["l1", "l2"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Find thin, connected edges."""
@overload
def derivative(image: Image, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, to: DTypeLike | None = None, axis: Literal["x", "y", "z"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Take central differences."""
@overload
def derivative(image: Image | ArrayLike, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, to: DTypeLike | None = None, axis: Literal["x", "y", "z"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Take central differences."""
@overload
def laplacian(image: Image, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, to: DTypeLike | None = None, size: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Add the second derivatives across and down."""
@overload
def laplacian(image: Image | ArrayLike, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, to: DTypeLike | None = None, size: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Add the second derivatives across and down."""
@overload
def magnitude(image: Image, *further: Image | ArrayLike, norm: Literal["l1", "l2"] | None = None, to: DTypeLike | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Join two derivatives into the gradient's length."""
@overload
def magnitude(image: Image | ArrayLike, *further: Image | ArrayLike, norm: Literal["l1", "l2"] | None = None, to: DTypeLike | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Join two derivatives into the gradient's length."""
@overload
def phase(image: Image, *further: Image | ArrayLike, rounding: Literal["nearest", "truncate"] | None = None, unsigned: bool = False, to: DTypeLike | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Join two derivatives into the gradient's direction."""
@overload
def phase(image: Image | ArrayLike, *further: Image | ArrayLike, rounding: Literal["nearest", "truncate"] | None = None, unsigned: bool = False, to: DTypeLike | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Join two derivatives into the gradient's direction."""
@overload
def ridges(image: Image, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma: float | tuple[float, float, float] | None = None, invert: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Bring out bright lines, such as fibres, vessels and neurites."""
@overload
def ridges(image: Image | ArrayLike, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma: float | tuple[float, float, float] | None = None, invert: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Bring out bright lines, such as fibres, vessels and neurites."""
@overload
def scharr(image: Image, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, to: DTypeLike | None = None, axis: Literal["x", "y", "z"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Find how steeply brightness changes, with Scharr's weights."""
@overload
def scharr(image: Image | ArrayLike, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, to: DTypeLike | None = None, axis: Literal["x", "y", "z"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Find how steeply brightness changes, with Scharr's weights."""
@overload
def sobel(image: Image, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, to: DTypeLike | None = None, axis: Literal["x", "y", "z"] | None = None, size: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Find how steeply brightness changes, with Sobel's weights."""
@overload
def sobel(image: Image | ArrayLike, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, to: DTypeLike | None = None, axis: Literal["x", "y", "z"] | None = None, size: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Find how steeply brightness changes, with Sobel's weights."""
@overload
def threshold(image: Image, *, true_value: int | None = None, false_value: int | None = None, invert: bool = False, value: float | str | Sequence[float] | None = None, upper: float | str | Sequence[float] | None = None, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, otsu: bool = False, auto: Literal["otsu", "li", "triangle", "yen"] | None = None, adaptive: Literal["mean", "gaussian", "sauvola"] | None = None, offset: float | None = None, k: float | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Turn a picture into a mask: 255 where it is above a level, and 0 elsewhere."""
@overload
def threshold(image: Image | ArrayLike, *, true_value: int | None = None, false_value: int | None = None, invert: bool = False, value: float | str | Sequence[float] | None = None, upper: float | str | Sequence[float] | None = None, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, otsu: bool = False, auto: Literal["otsu", "li", "triangle", "yen"] | None = None, adaptive: Literal["mean", "gaussian", "sauvola"] | None = None, offset: float | None = None, k: float | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Turn a picture into a mask: 255 where it is above a level, and 0 elsewhere."""
@overload
def absdiff(image: Image, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Take the absolute difference from a second image or a constant."""
@overload
def absdiff(image: Image | ArrayLike, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Take the absolute difference from a second image or a constant."""
@overload
def add(image: Image, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, scale: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Add a second image or a constant."""
@overload
def add(image: Image | ArrayLike, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, scale: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Add a second image or a constant."""
@overload
def and_(image: Image, *further: Image | ArrayLike, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Keep the bits that a second image or a constant has too."""
@overload
def and_(image: Image | ArrayLike, *further: Image | ArrayLike, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Keep the bits that a second image or a constant has too."""
@overload
def blend(image: Image, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, weight: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Mix with a second image or a constant colour."""
@overload
def blend(image: Image | ArrayLike, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, weight: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Mix with a second image or a constant colour."""
@overload
def divide(image: Image, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, scale: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Divide by a second image or a constant."""
@overload
def divide(image: Image | ArrayLike, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, scale: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Divide by a second image or a constant."""
@overload
def expr(image: Image, formula: str, *further: Image | ArrayLike, to: DTypeLike | None = None, rounding: Literal["nearest", "truncate"] | None = None, roi: str | tuple[int, int, int, int] | None = None, images: Mapping[str, Image | ArrayLike] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Compute each sample from a formula."""
@overload
def expr(image: Image | ArrayLike, formula: str, *further: Image | ArrayLike, to: DTypeLike | None = None, rounding: Literal["nearest", "truncate"] | None = None, roi: str | tuple[int, int, int, int] | None = None, images: Mapping[str, Image | ArrayLike] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Compute each sample from a formula."""
@overload
def kernel(image: Image, file: str | PathLike[str], *further: Image | ArrayLike, to: DTypeLike | None = None, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, args: float | Sequence[float] | None = None, reach: int | Sequence[int] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Run your own OpenCL C function on every sample."""
@overload
def kernel(image: Image | ArrayLike, file: str | PathLike[str], *further: Image | ArrayLike, to: DTypeLike | None = None, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, args: float | Sequence[float] | None = None, reach: int | Sequence[int] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Run your own OpenCL C function on every sample."""
@overload
def max(image: Image, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Take the larger of the image and a second image or a constant."""
@overload
def max(image: Image | ArrayLike, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Take the larger of the image and a second image or a constant."""
@overload
def min(image: Image, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Take the smaller of the image and a second image or a constant."""
@overload
def min(image: Image | ArrayLike, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Take the smaller of the image and a second image or a constant."""
@overload
def multiply(image: Image, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, scale: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Multiply by a second image or a constant."""
@overload
def multiply(image: Image | ArrayLike, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, scale: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Multiply by a second image or a constant."""
@overload
def not_(image: Image, *, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Flip every bit."""
@overload
def not_(image: Image | ArrayLike, *, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Flip every bit."""
@overload
def or_(image: Image, *further: Image | ArrayLike, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Set the bits that a second image or a constant has."""
@overload
def or_(image: Image | ArrayLike, *further: Image | ArrayLike, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Set the bits that a second image or a constant has."""
@overload
def select(image: Image, *further: Image | ArrayLike, value: float | str | Sequence[float] | None = None, invert: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Keep the image where a mask is set, and replace the rest."""
@overload
def select(image: Image | ArrayLike, *further: Image | ArrayLike, value: float | str | Sequence[float] | None = None, invert: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Keep the image where a mask is set, and replace the rest."""
@overload
def subtract(image: Image, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, scale: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Subtract a second image or a constant."""
@overload
def subtract(image: Image | ArrayLike, *further: Image | ArrayLike, to: DTypeLike | None = None, value: float | str | Sequence[float] | None = None, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, scale: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Subtract a second image or a constant."""
@overload
def xor(image: Image, *further: Image | ArrayLike, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Flip the bits that a second image or a constant has."""
@overload
def xor(image: Image | ArrayLike, *further: Image | ArrayLike, value: float | str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Flip the bits that a second image or a constant has."""
@overload
def adjust(image: Image, *, brightness: float | str | None = None, contrast: float | str | None = None, saturation: float | str | None = None, white_balance: Literal["auto"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Change brightness, contrast, saturation and white balance."""
@overload
def adjust(image: Image | ArrayLike, *, brightness: float | str | None = None, contrast: float | str | None = None, saturation: float | str | None = None, white_balance: Literal["auto"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Change brightness, contrast, saturation and white balance."""
@overload
def channel(image: Image, *, pick: int | str | Sequence[int | str], roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Extract, reorder or repeat channels."""
@overload
def channel(image: Image | ArrayLike, *, pick: int | str | Sequence[int | str], roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Extract, reorder or repeat channels."""
@overload
def clahe(image: Image, *, grid: int | tuple[int, int] | None = None, clip: float | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Raise local contrast, with a limit so that noise is not raised too (CLAHE)."""
@overload
def clahe(image: Image | ArrayLike, *, grid: int | tuple[int, int] | None = None, clip: float | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Raise local contrast, with a limit so that noise is not raised too (CLAHE)."""
@overload
def color(image: Image, *, rounding: Literal["nearest", "truncate"] | None = None, to: Literal["rgb", "rgba", "yuv", "hsv", "lab", "srgb"] | None = None, from_: Literal["rgb", "yuv", "hsv", "lab"] | None = None, matrix: Literal["bt709", "bt601"] | None = None, range: Literal["full", "limited"] | None = None, to_profile: str | PathLike[str] | bytes | None = None, tone_map: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Convert to sRGB or a profile, between RGB and YUV, HSV or Lab; add or drop alpha."""
@overload
def color(image: Image | ArrayLike, *, rounding: Literal["nearest", "truncate"] | None = None, to: Literal["rgb", "rgba", "yuv", "hsv", "lab", "srgb"] | None = None, from_: Literal["rgb", "yuv", "hsv", "lab"] | None = None, matrix: Literal["bt709", "bt601"] | None = None, range: Literal["full", "limited"] | None = None, to_profile: str | PathLike[str] | bytes | None = None, tone_map: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Convert to sRGB or a profile, between RGB and YUV, HSV or Lab; add or drop alpha."""
@overload
def colorize(image: Image, *, colors: str | Sequence[str] | None = None, colormap: Literal["viridis", "magma", "inferno", "plasma", "cividis", "turbo", "coolwarm", "rdylgn", "labels"] | None = None, range: str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Show channels in their colours, as one 8-bit RGB picture."""
@overload
def colorize(image: Image | ArrayLike, *, colors: str | Sequence[str] | None = None, colormap: Literal["viridis", "magma", "inferno", "plasma", "cividis", "turbo", "coolwarm", "rdylgn", "labels"] | None = None, range: str | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Show channels in their colours, as one 8-bit RGB picture."""
@overload
def copy(image: Image, *, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Copy the image, to change its file format."""
@overload
def copy(image: Image | ArrayLike, *, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Copy the image, to change its file format."""
@overload
def depth(image: Image, *, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, to: DTypeLike, scale: float | str | None = None, shift: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Convert to another sample type."""
@overload
def depth(image: Image | ArrayLike, *, rounding: Literal["nearest", "truncate"] | None = None, overflow: Literal["saturate", "wrap"] | None = None, to: DTypeLike, scale: float | str | None = None, shift: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Convert to another sample type."""
@overload
def equalize(image: Image, *, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Spread the values evenly from black to white."""
@overload
def equalize(image: Image | ArrayLike, *, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Spread the values evenly from black to white."""
@overload
def gamma(image: Image, *, gamma: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Brighten or darken the middle tones."""
@overload
def gamma(image: Image | ArrayLike, *, gamma: float | str | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Brighten or darken the middle tones."""
@overload
def gray(image: Image, *, rounding: Literal["nearest", "truncate"] | None = None, matrix: Literal["bt709", "bt601"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Reduce colour to its luma."""
@overload
def gray(image: Image | ArrayLike, *, rounding: Literal["nearest", "truncate"] | None = None, matrix: Literal["bt709", "bt601"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Reduce colour to its luma."""
@overload
def invert(image: Image, *, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Make a negative."""
@overload
def invert(image: Image | ArrayLike, *, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Make a negative."""
@overload
def lut(image: Image, *, to: DTypeLike | None = None, entries: str | PathLike[str] | ArrayLike | None = None, cube: str | PathLike[str] | None = None, offset: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Replace each value by its entry in a table, or apply a .cube look."""
@overload
def lut(image: Image | ArrayLike, *, to: DTypeLike | None = None, entries: str | PathLike[str] | ArrayLike | None = None, cube: str | PathLike[str] | None = None, offset: int | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Replace each value by its entry in a table, or apply a .cube look."""
@overload
def merge(image: Image, *further: Image | ArrayLike, last: Literal["alpha", "data"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Join two to four images as the channels of one."""
@overload
def merge(image: Image | ArrayLike, *further: Image | ArrayLike, last: Literal["alpha", "data"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Join two to four images as the channels of one."""
@overload
def normalize(image: Image, *, per_channel: bool = False, to: DTypeLike | None = None, percentile: float | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Stretch the values to fill the range from 0 to white."""
@overload
def normalize(image: Image | ArrayLike, *, per_channel: bool = False, to: DTypeLike | None = None, percentile: float | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Stretch the values to fill the range from 0 to white."""
@overload
def quantize(image: Image, *, colors: int | None = None, dither: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Reduce the image to a few colours."""
@overload
def quantize(image: Image | ArrayLike, *, colors: int | None = None, dither: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Reduce the image to a few colours."""
@overload
def affine(image: Image, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, matrix: str | PathLike[str] | ArrayLike, inverse: bool = False, size: int | tuple[int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Shift, turn, scale or shear the image by a matrix."""
@overload
def affine(image: Image | ArrayLike, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, matrix: str | PathLike[str] | ArrayLike, inverse: bool = False, size: int | tuple[int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Shift, turn, scale or shear the image by a matrix."""
@overload
def crop(image: Image, *, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, region: str | tuple[int | str, ...] | None = None, size: int | str | tuple[int | str | None, ...] | None = None, aspect: float | str | tuple[float, float] | None = None, valid: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Keep a rectangle of the image."""
@overload
def crop(image: Image | ArrayLike, *, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, region: str | tuple[int | str, ...] | None = None, size: int | str | tuple[int | str | None, ...] | None = None, aspect: float | str | tuple[float, float] | None = None, valid: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Keep a rectangle of the image."""
@overload
def deskew(image: Image, *, max_angle: float | None = None, border_value: str | float | Sequence[float] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Turn a scanned page so that its lines are level."""
@overload
def deskew(image: Image | ArrayLike, *, max_angle: float | None = None, border_value: str | float | Sequence[float] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Turn a scanned page so that its lines are level."""
@overload
def flip(image: Image, *, axis: Literal["x", "y", "both", "z"] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Mirror the image."""
@overload
def flip(image: Image | ArrayLike, *, axis: Literal["x", "y", "both", "z"] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Mirror the image."""
@overload
def pad(image: Image, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, by: int | str | Sequence[int | str] | None = None, size: int | str | tuple[int | str | None, ...] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Add a margin around the image."""
@overload
def pad(image: Image | ArrayLike, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, by: int | str | Sequence[int | str] | None = None, size: int | str | tuple[int | str | None, ...] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Add a margin around the image."""
@overload
def perspective(image: Image, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, matrix: str | PathLike[str] | ArrayLike | None = None, inverse: bool = False, size: int | tuple[int, int] | None = None, corners: str | PathLike[str] | ArrayLike | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Straighten a slanted view, from four corners or by a 3×3 matrix."""
@overload
def perspective(image: Image | ArrayLike, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, matrix: str | PathLike[str] | ArrayLike | None = None, inverse: bool = False, size: int | tuple[int, int] | None = None, corners: str | PathLike[str] | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Straighten a slanted view, from four corners or by a 3×3 matrix."""
@overload
def pyramid(image: Image, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, kind: Literal["half", "orb", "laplacian"] | None = None, levels: int | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Make ever smaller copies of the image, a frame for each level."""
@overload
def pyramid(image: Image | ArrayLike, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, kind: Literal["half", "orb", "laplacian"] | None = None, levels: int | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Make ever smaller copies of the image, a frame for each level."""
@overload
def reconstruct(image: Image, *, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Put a Laplacian pyramid back together."""
@overload
def reconstruct(image: Image | ArrayLike, *, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Put a Laplacian pyramid back together."""
@overload
def remap(image: Image, *further: Image | ArrayLike, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, relative: bool = False, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Fetch each pixel from the place that two maps name."""
@overload
def remap(image: Image | ArrayLike, *further: Image | ArrayLike, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, relative: bool = False, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Fetch each pixel from the place that two maps name."""
@overload
def resize(image: Image, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, size: int | str | tuple[int | str | None, ...] | None = None, scale: float | str | None = None, fit: int | str | tuple[int | str | None, int | str | None] | None = None, enlarge: bool = False, fill: int | str | tuple[int | str | None, int | str | None] | None = None, linear: bool = False, interpolation: Literal["nearest", "bilinear", "area", "bicubic", "lanczos"] | None = None, sampling: Literal["center", "top-left"] | None = None, draft: bool = False, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Change the size of the image."""
@overload
def resize(image: Image | ArrayLike, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, size: int | str | tuple[int | str | None, ...] | None = None, scale: float | str | None = None, fit: int | str | tuple[int | str | None, int | str | None] | None = None, enlarge: bool = False, fill: int | str | tuple[int | str | None, int | str | None] | None = None, linear: bool = False, interpolation: Literal["nearest", "bilinear", "area", "bicubic", "lanczos"] | None = None, sampling: Literal["center", "top-left"] | None = None, draft: bool = False, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Change the size of the image."""
@overload
def rotate(image: Image, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, angle: float, keep_size: bool = False, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Turn the image about its centre."""
@overload
def rotate(image: Image | ArrayLike, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, angle: float, keep_size: bool = False, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Turn the image about its centre."""
@overload
def transpose(image: Image, *, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Swap rows and columns."""
@overload
def transpose(image: Image | ArrayLike, *, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Swap rows and columns."""
@overload
def trim(image: Image, *, background: str | float | Sequence[float] | None = None, tolerance: float | str | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Cut off the margins that have one colour."""
@overload
def trim(image: Image | ArrayLike, *, background: str | float | Sequence[float] | None = None, tolerance: float | str | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Cut off the margins that have one colour."""
@overload
def undistort(image: Image, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, camera: str | PathLike[str] | ArrayLike, distortion: str | PathLike[str] | ArrayLike, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Remove a lens's distortion, given its calibration."""
@overload
def undistort(image: Image | ArrayLike, *, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, camera: str | PathLike[str] | ArrayLike, distortion: str | PathLike[str] | ArrayLike, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Remove a lens's distortion, given its calibration."""
@overload
def append(image: Image, *further: Image | ArrayLike, gap: int | str | None = None, background: str | float | Sequence[float] | None = None, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, axis: Literal["x", "y"] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Put other pictures beside the image, or below it."""
@overload
def append(image: Image | ArrayLike, *further: Image | ArrayLike, gap: int | str | None = None, background: str | float | Sequence[float] | None = None, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, axis: Literal["x", "y"] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Put other pictures beside the image, or below it."""
@overload
def draw(image: Image, *further: ArrayLike | Mapping[str, ArrayLike] | PathLike[str] | str, color: str | float | Sequence[float] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Draw a table's points, boxes, lines, circles or outlines."""
@overload
def draw(image: Image | ArrayLike, *further: ArrayLike | Mapping[str, ArrayLike] | PathLike[str] | str, color: str | float | Sequence[float] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Draw a table's points, boxes, lines, circles or outlines."""
@overload
def flatten(image: Image, *, background: str | float | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Lay the image over a background colour, and drop its alpha."""
@overload
def flatten(image: Image | ArrayLike, *, background: str | float | Sequence[float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Lay the image over a background colour, and drop its alpha."""
@overload
def montage(image: Image, *, gap: int | str | None = None, background: str | float | Sequence[float] | None = None, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, columns: int | None = None, labels: bool = False, font: str | PathLike[str] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Lay all the frames out on one sheet."""
@overload
def montage(image: Image | ArrayLike, *, gap: int | str | None = None, background: str | float | Sequence[float] | None = None, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, columns: int | None = None, labels: bool = False, font: str | PathLike[str] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Lay all the frames out on one sheet."""
@overload
def overlay(image: Image, *further: Image | ArrayLike, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, scale: float | str | None = None, opacity: float | str | None = None, mode: Literal["over", "multiply", "screen", "add", "darken", "lighten", "mask"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Lay another picture over the image, such as a watermark."""
@overload
def overlay(image: Image | ArrayLike, *further: Image | ArrayLike, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, scale: float | str | None = None, opacity: float | str | None = None, mode: Literal["over", "multiply", "screen", "add", "darken", "lighten", "mask"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Lay another picture over the image, such as a watermark."""
@overload
def round_corners(image: Image, *, radius: int | str | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Make the corners round, and transparent outside."""
@overload
def round_corners(image: Image | ArrayLike, *, radius: int | str | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Make the corners round, and transparent outside."""
@overload
def scalebar(image: Image, *, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, length: str | int | None = None, color: str | float | Sequence[float] | None = None, background: str | float | Sequence[float] | None = None, size: int | str | None = None, no_label: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Draw a bar of a known length, with that length above it."""
@overload
def scalebar(image: Image | ArrayLike, *, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, length: str | int | None = None, color: str | float | Sequence[float] | None = None, background: str | float | Sequence[float] | None = None, size: int | str | None = None, no_label: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Draw a bar of a known length, with that length above it."""
@overload
def text(image: Image, text: str, *, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, size: int | str | None = None, color: str | float | Sequence[float] | None = None, background: str | float | Sequence[float] | None = None, font: str | PathLike[str] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Write a caption on the image."""
@overload
def text(image: Image | ArrayLike, text: str, *, gravity: Literal["center", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"] | None = None, offset: int | str | tuple[int | str, int | str] | None = None, size: int | str | None = None, color: str | float | Sequence[float] | None = None, background: str | float | Sequence[float] | None = None, font: str | PathLike[str] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Write a caption on the image."""
@overload
def tile(image: Image, *, size: int | str | tuple[int | str | None, int | str | None], overlap: int | str | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Cut the image into tiles, a frame for each."""
@overload
def tile(image: Image | ArrayLike, *, size: int | str | tuple[int | str | None, int | str | None], overlap: int | str | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Cut the image into tiles, a frame for each."""
@overload
def transparent(image: Image, *, color: str | float | Sequence[float] | None = None, tolerance: float | str | None = None, from_edges: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Make the pixels of one colour transparent."""
@overload
def transparent(image: Image | ArrayLike, *, color: str | float | Sequence[float] | None = None, tolerance: float | str | None = None, from_edges: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Make the pixels of one colour transparent."""
@overload
def circles(image: Image | ArrayLike, *, units: bool = False, radius: str | tuple[float, float], threshold: float | None = None, contrast: float | None = None, min_distance: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[True], on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Drawn:
    """Find circles, light or dark, filled or not."""
@overload
def circles(image: Image | ArrayLike, *, units: bool = False, radius: str | tuple[float, float], threshold: float | None = None, contrast: float | None = None, min_distance: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[False] = False, on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Find circles, light or dark, filled or not."""
@overload
def detect(image: Image | ArrayLike, *, units: bool = False, cell: int | tuple[int, int] | None = None, block: int | tuple[int, int] | None = None, block_stride: int | tuple[int, int] | None = None, bins: int | None = None, norm: Literal["l2hys", "l2", "l1"] | None = None, clip: float | None = None, signed: bool = False, model: str | PathLike[str] | ArrayLike | Sequence[str | PathLike[str] | ArrayLike], size: int | tuple[int, int] | Sequence[tuple[int, int]] | None = None, stride: int | tuple[int, int] | None = None, threshold: float | None = None, min_distance: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[True], on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Drawn:
    """Find objects with a linear model of `hog`'s descriptor."""
@overload
def detect(image: Image | ArrayLike, *, units: bool = False, cell: int | tuple[int, int] | None = None, block: int | tuple[int, int] | None = None, block_stride: int | tuple[int, int] | None = None, bins: int | None = None, norm: Literal["l2hys", "l2", "l1"] | None = None, clip: float | None = None, signed: bool = False, model: str | PathLike[str] | ArrayLike | Sequence[str | PathLike[str] | ArrayLike], size: int | tuple[int, int] | Sequence[tuple[int, int]] | None = None, stride: int | tuple[int, int] | None = None, threshold: float | None = None, min_distance: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[False] = False, on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Find objects with a linear model of `hog`'s descriptor."""
@overload
def fast(image: Image | ArrayLike, *, units: bool = False, max: int | None = None, threshold: int | None = None, no_nms: bool = False, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[True], on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Drawn:
    """Find corners with the FAST-9 test."""
@overload
def fast(image: Image | ArrayLike, *, units: bool = False, max: int | None = None, threshold: int | None = None, no_nms: bool = False, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[False] = False, on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Find corners with the FAST-9 test."""
@overload
def harris(image: Image | ArrayLike, *, units: bool = False, max: int | None = None, threshold: float | None = None, k: float | None = None, min_distance: float | None = None, gradient_size: int | None = None, block_size: int | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[True], on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Drawn:
    """Find corners by the Harris response."""
@overload
def harris(image: Image | ArrayLike, *, units: bool = False, max: int | None = None, threshold: float | None = None, k: float | None = None, min_distance: float | None = None, gradient_size: int | None = None, block_size: int | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[False] = False, on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Find corners by the Harris response."""
@overload
def hog(image: Image | ArrayLike, *, units: bool = False, cell: int | tuple[int, int] | None = None, block: int | tuple[int, int] | None = None, block_stride: int | tuple[int, int] | None = None, bins: int | None = None, norm: Literal["l2hys", "l2", "l1"] | None = None, clip: float | None = None, signed: bool = False, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[True], on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Drawn:
    """Describe shape by histograms of oriented gradients."""
@overload
def hog(image: Image | ArrayLike, *, units: bool = False, cell: int | tuple[int, int] | None = None, block: int | tuple[int, int] | None = None, block_stride: int | tuple[int, int] | None = None, bins: int | None = None, norm: Literal["l2hys", "l2", "l1"] | None = None, clip: float | None = None, signed: bool = False, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[False] = False, on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Describe shape by histograms of oriented gradients."""
@overload
def hough(image: Image | ArrayLike, *, units: bool = False, votes: int | None = None, min_length: float | None = None, max_gap: int | None = None, rho: float | None = None, angles: int | None = None, max: int | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[True], on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Drawn:
    """Find straight line segments among the non-zero pixels."""
@overload
def hough(image: Image | ArrayLike, *, units: bool = False, votes: int | None = None, min_length: float | None = None, max_gap: int | None = None, rho: float | None = None, angles: int | None = None, max: int | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[False] = False, on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Find straight line segments among the non-zero pixels."""
@overload
def lbp(image: Image, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, size: int | None = None, kind: Literal["standard", "modified", "uniform"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Code each pixel's texture as a local binary pattern."""
@overload
def lbp(image: Image | ArrayLike, *, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, size: int | None = None, kind: Literal["standard", "modified", "uniform"] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Code each pixel's texture as a local binary pattern."""
@overload
def match(image: Image, *further: Image | ArrayLike, method: Literal["hamming", "l1", "l2", "l2-norm", "ccorr", "ccorr-norm", "ccoeff-norm"] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Score how well a template fits at each place."""
@overload
def match(image: Image | ArrayLike, *further: Image | ArrayLike, method: Literal["hamming", "l1", "l2", "l2-norm", "ccorr", "ccorr-norm", "ccoeff-norm"] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Score how well a template fits at each place."""
@overload
def peaks(image: Image | ArrayLike, *further: Image | ArrayLike, units: bool = False, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, threshold: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[True], on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Drawn:
    """List the local maxima, such as spots and foci."""
@overload
def peaks(image: Image | ArrayLike, *further: Image | ArrayLike, units: bool = False, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, threshold: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[False] = False, on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """List the local maxima, such as spots and foci."""
@overload
def track(image: Image | ArrayLike, *further: Image | ArrayLike, units: bool = False, points: str | PathLike[str] | ArrayLike | None = None, max: int | None = None, threshold: float | None = None, min_distance: float | None = None, size: int | None = None, levels: int | None = None, iterations: int | None = None, epsilon: float | None = None, round_trip: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[True], on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Drawn:
    """Follow points from one image to the next, by pyramidal Lucas-Kanade."""
@overload
def track(image: Image | ArrayLike, *further: Image | ArrayLike, units: bool = False, points: str | PathLike[str] | ArrayLike | None = None, max: int | None = None, threshold: float | None = None, min_distance: float | None = None, size: int | None = None, levels: int | None = None, iterations: int | None = None, epsilon: float | None = None, round_trip: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[False] = False, on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Follow points from one image to the next, by pyramidal Lucas-Kanade."""
@overload
def contours(image: Image | ArrayLike, *, units: bool = False, objects: Literal["auto", "labels", "mask"] | None = None, connectivity: Literal[4, 8, 6, 18, 26] | None = None, simplify: float | None = None, invert: bool = False, map: bool = False, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[True], on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Drawn:
    """Trace the outlines of the objects, and of their holes."""
@overload
def contours(image: Image | ArrayLike, *, units: bool = False, objects: Literal["auto", "labels", "mask"] | None = None, connectivity: Literal[4, 8, 6, 18, 26] | None = None, simplify: float | None = None, invert: bool = False, map: bool = False, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[False] = False, on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Trace the outlines of the objects, and of their holes."""
@overload
def despeckle(image: Image, *, invert: bool = False, min_area: int | None = None, connectivity: Literal[4, 8, 6, 18, 26] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Remove the small objects of a mask."""
@overload
def despeckle(image: Image | ArrayLike, *, invert: bool = False, min_area: int | None = None, connectivity: Literal[4, 8, 6, 18, 26] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Remove the small objects of a mask."""
@overload
def distance(image: Image, *, invert: bool = False, squared: bool = False, units: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Give each object pixel its distance to the nearest background pixel."""
@overload
def distance(image: Image | ArrayLike, *, invert: bool = False, squared: bool = False, units: bool = False, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Give each object pixel its distance to the nearest background pixel."""
@overload
def expand_labels(image: Image, *, distance: float | tuple[float, float, float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Grow labels into the background, without letting one overrun another."""
@overload
def expand_labels(image: Image | ArrayLike, *, distance: float | tuple[float, float, float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Grow labels into the background, without letting one overrun another."""
@overload
def fill_holes(image: Image, *, invert: bool = False, connectivity: Literal[4, 8, 6, 18, 26] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Fill the holes in the objects of a mask."""
@overload
def fill_holes(image: Image | ArrayLike, *, invert: bool = False, connectivity: Literal[4, 8, 6, 18, 26] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Fill the holes in the objects of a mask."""
@overload
def keep(image: Image, *further: Image | ArrayLike, objects: Literal["auto", "labels", "mask"] | None = None, connectivity: Literal[4, 8, 6, 18, 26] | None = None, where: str, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Keep the objects that pass a test, and erase the rest."""
@overload
def keep(image: Image | ArrayLike, *further: Image | ArrayLike, objects: Literal["auto", "labels", "mask"] | None = None, connectivity: Literal[4, 8, 6, 18, 26] | None = None, where: str, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Keep the objects that pass a test, and erase the rest."""
@overload
def label(image: Image, *, invert: bool = False, connectivity: Literal[4, 8, 6, 18, 26] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Number the connected objects of a mask."""
@overload
def label(image: Image | ArrayLike, *, invert: bool = False, connectivity: Literal[4, 8, 6, 18, 26] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Number the connected objects of a mask."""
@overload
def measure(image: Image | ArrayLike, *further: Image | ArrayLike, units: bool = False, objects: Literal["auto", "labels", "mask"] | None = None, connectivity: Literal[4, 8, 6, 18, 26] | None = None, invert: bool = False, columns: str | Sequence[str] | None = None, per_channel: bool = False, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[True], on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Drawn:
    """List the objects: their area, centroid and box, and how bright they are."""
@overload
def measure(image: Image | ArrayLike, *further: Image | ArrayLike, units: bool = False, objects: Literal["auto", "labels", "mask"] | None = None, connectivity: Literal[4, 8, 6, 18, 26] | None = None, invert: bool = False, columns: str | Sequence[str] | None = None, per_channel: bool = False, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[False] = False, on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """List the objects: their area, centroid and box, and how bright they are."""
@overload
def watershed(image: Image, *further: Image | ArrayLike, invert: bool = False, depth: float | None = None, markers: Image | ArrayLike | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Split the touching objects of a mask at their necks, and label them."""
@overload
def watershed(image: Image | ArrayLike, *further: Image | ArrayLike, invert: bool = False, depth: float | None = None, markers: Image | ArrayLike | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Split the touching objects of a mask at their necks, and label them."""
@overload
def compare(image: Image | ArrayLike, *further: Image | ArrayLike, units: bool = False, tolerance: float | None = None, range: float | None = None, min_ssim: float | None = None, max_changed: int | str | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[True], on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Drawn:
    """Measure how two images differ."""
@overload
def compare(image: Image | ArrayLike, *further: Image | ArrayLike, units: bool = False, tolerance: float | None = None, range: float | None = None, min_ssim: float | None = None, max_changed: int | str | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[False] = False, on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Measure how two images differ."""
def hash(image: Image | ArrayLike, *, units: bool = False, within: int | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Give a perceptual hash, by which near-duplicates are found."""
@overload
def histogram(image: Image | ArrayLike, *, units: bool = False, bins: int | None = None, offset: float | None = None, range: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[True], out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Drawn:
    """Count each channel's values in bins of equal width."""
@overload
def histogram(image: Image | ArrayLike, *, units: bool = False, bins: int | None = None, offset: float | None = None, range: float | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[False] = False, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Count each channel's values in bins of equal width."""
@overload
def integral(image: Image, *, to: DTypeLike | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Make a summed-area table."""
@overload
def integral(image: Image | ArrayLike, *, to: DTypeLike | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Make a summed-area table."""
@overload
def minmax(image: Image | ArrayLike, *, units: bool = False, locations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[True], on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Drawn:
    """Find each channel's least and greatest value, how often it occurs, and where."""
@overload
def minmax(image: Image | ArrayLike, *, units: bool = False, locations: int | None = None, roi: str | tuple[int, int, int, int] | None = None, draw: Literal[False] = False, on: Image | ArrayLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Find each channel's least and greatest value, how often it occurs, and where."""
def stats(image: Image | ArrayLike, *, units: bool = False, roi: str | tuple[int, int, int, int] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Measure each channel's least, greatest and mean value, its spread and its sum."""
@overload
def accumulate(image: Image, *, rounding: Literal["nearest", "truncate"] | None = None, method: Literal["sum", "squared", "weighted"] | None = None, weight: float | None = None, shift: int | None = None, to: DTypeLike | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Keep a running sum or a running average, and give it after each frame."""
@overload
def accumulate(image: Image | ArrayLike, *, rounding: Literal["nearest", "truncate"] | None = None, method: Literal["sum", "squared", "weighted"] | None = None, weight: float | None = None, shift: int | None = None, to: DTypeLike | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Keep a running sum or a running average, and give it after each frame."""
@overload
def project(image: Image, *, method: Literal["mean", "min", "max", "median", "sum", "stddev"] | None = None, axis: Literal["z", "t", "c"] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Combine the frames into one, or a stack's frames along one axis."""
@overload
def project(image: Image | ArrayLike, *, method: Literal["mean", "min", "max", "median", "sum", "stddev"] | None = None, axis: Literal["z", "t", "c"] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Combine the frames into one, or a stack's frames along one axis."""
@overload
def slice(image: Image, *, frame: int | str | tuple[int | None, int | None] | None = None, z: int | str | tuple[int | None, int | None] | None = None, t: int | str | tuple[int | None, int | None] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Keep some of the frames, or of a stack's slices or times."""
@overload
def slice(image: Image | ArrayLike, *, frame: int | str | tuple[int | None, int | None] | None = None, z: int | str | tuple[int | None, int | None] | None = None, t: int | str | tuple[int | None, int | None] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Keep some of the frames, or of a stack's slices or times."""
@overload
def align(image: Image | ArrayLike, *further: Image | ArrayLike, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, model: Literal["translation", "rigid", "affine", "homography"] | None = None, table: Literal[True], out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Drawn:
    """Warp the image onto a reference, or each frame onto the first."""
@overload
def align(image: Image, *further: Image | ArrayLike, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, model: Literal["translation", "rigid", "affine", "homography"] | None = None, table: Literal[False] = False, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Warp the image onto a reference, or each frame onto the first."""
@overload
def align(image: Image | ArrayLike, *further: Image | ArrayLike, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap"] | None = None, border_value: str | float | Sequence[float] | None = None, interpolation: Literal["nearest", "bilinear", "bicubic"] | None = None, model: Literal["translation", "rigid", "affine", "homography"] | None = None, table: Literal[False] = False, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Warp the image onto a reference, or each frame onto the first."""
@overload
def stitch(image: Image | ArrayLike, *, grid: int | tuple[int, int], overlap: int | str, table: Literal[True], out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Drawn:
    """Join a grid of overlapping tiles into one picture."""
@overload
def stitch(image: Image, *, grid: int | tuple[int, int], overlap: int | str, table: Literal[False] = False, out: None = None, device: str | int | None = None, max_memory: str | int | None = None) -> Image:
    """Join a grid of overlapping tiles into one picture."""
@overload
def stitch(image: Image | ArrayLike, *, grid: int | tuple[int, int], overlap: int | str, table: Literal[False] = False, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None) -> NDArray[Any]:
    """Join a grid of overlapping tiles into one picture."""
@overload
def blur(image: Image, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma: float | tuple[float, float, float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Blur with a Gaussian."""
@overload
def blur(image: Image | ArrayLike, *, size: int | tuple[int, int] | tuple[int, int, int] | None = None, radius: int | tuple[int, int, int] | None = None, rounding: Literal["nearest", "truncate"] | None = None, border: Literal["replicate", "constant", "reflect", "reflect101", "wrap", "undefined"] | None = None, border_value: str | float | Sequence[float] | None = None, sigma: float | tuple[float, float, float] | None = None, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Blur with a Gaussian."""
@overload
def convert(image: Image, *, roi: str | tuple[int, int, int, int] | None = None, out: None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> Image:
    """Copy the image, to change its file format."""
@overload
def convert(image: Image | ArrayLike, *, roi: str | tuple[int, int, int, int] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, volume: bool = False) -> NDArray[Any]:
    """Copy the image, to change its file format."""
