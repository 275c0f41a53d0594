"""Image files and tables. `reading` and `writing` join a location, a format and its metadata."""

from clvision.io.options import ReadOptions, WriteOptions
from clvision.io.reading import ImageFile, open_image
from clvision.io.writing import Output

__all__ = ["ImageFile", "Output", "ReadOptions", "WriteOptions", "open_image"]
