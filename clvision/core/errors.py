"""Every failure that clvision reports. A message names the cause and the way out."""

import errno


class Error(Exception):
    """Base of all clvision errors."""


class UsageError(Error, ValueError):
    """The steps or options make no sense, whatever the image."""


class ImageError(Error, ValueError):
    """A step cannot be applied to this image."""


class FileError(Error):
    """A file cannot be read or written. The message begins with its name."""


class DeviceError(Error):
    """The device failed, or ran out of memory."""


class NoDeviceError(DeviceError):
    """No usable OpenCL device was found."""


class DifferenceError(ImageError):
    """Two images that were to be compared differ in size, or in their number of frames."""


class TooLargeError(ImageError):
    """The work needs more memory than it may use."""

    least = 0
    """The budget that would do, where a plan has worked that out."""


class ClosedPipeError(FileError):
    """Whoever was reading the output has stopped."""


def message_for(error: Exception) -> str:
    """For any exception, since users get no traceback unless they ask."""
    if isinstance(error, Error):
        return str(error)
    if isinstance(error, MemoryError):
        return "there is not enough memory; try --max-memory, or fewer --jobs"
    if isinstance(error, RuntimeError) and str(error) == "can't start new thread":
        return "the system allows no more threads; try fewer --jobs, or a higher `ulimit -u`"
    if isinstance(error, OSError):
        is_closed = error.errno == errno.EBADF
        return "standard output is closed" if is_closed else str(error)
    return f"a fault in clvision ({type(error).__name__}: {error}); --debug shows where"
