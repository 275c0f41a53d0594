"""`--short`: the part of the suite that takes two cores a few minutes, with an empty cache.

Building kernels is most of what tests cost. So in the folders whose tests are mostly of kernels,
only the first test of each file runs. Tests that are marked `slow` are left out everywhere.
"""

_KERNEL_FOLDERS = tuple(
    f"tests/{name}/" for name in ("ops", "contract", "volumes", "axes", "run", "docs")
)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--short"):
        return
    kept, left, seen = [], [], set()
    for item in items:
        is_later = item.nodeid.startswith(_KERNEL_FOLDERS) and item.path in seen
        if is_later or item.get_closest_marker("slow"):
            left.append(item)
        else:
            kept.append(item)
        seen.add(item.path)
    config.hook.pytest_deselected(items=left)
    items[:] = kept


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("--short"):
        terminalreporter.write_line(
            "That was the short run. `scripts/test.sh --long-builds` runs every test."
        )
