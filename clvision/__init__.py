"""Image processing on OpenCL devices. Every step of the `clvision` command is a function here.

Names load on first use, and this file imports nothing, so that the command starts quickly.
"""

_HOMES = {
    "ClvisionWarning": "api.arrays",
    "DeviceError": "core.errors",
    "DifferenceError": "core.errors",
    "Drawn": "api.call",
    "Error": "core.errors",
    "FileError": "core.errors",
    "Image": "api.image",
    "ImageError": "core.errors",
    "Metadata": "core.metadata",
    "NoDeviceError": "core.errors",
    "Pipeline": "api.pipeline",
    "UsageError": "core.errors",
    "__version__": "core.version",
    "decode": "api.files",
    "encode": "api.files",
    "info": "api.files",
    "read": "api.files",
    "write": "api.files",
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    ops = import_module("clvision.ops")
    steps = {ops.python_name(step): step for step in [*ops.families(), *ops.ALIASES]}
    if name == "__all__":
        value: object = sorted([*_HOMES, *steps])
    elif name in _HOMES:
        value = getattr(import_module(f"clvision.{_HOMES[name]}"), name)
    elif name in steps:
        value = import_module("clvision.api.functions").function(ops.find(steps[name]))
    else:
        raise AttributeError(f"module 'clvision' has no attribute {name!r}")
    globals()[name] = value
    return value


def __dir__() -> object:
    return __getattr__("__all__")
