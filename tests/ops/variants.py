"""Test rows that each cost a kernel build."""

import pytest

from tests.support.devices import EXHAUSTIVE

only_exhaustive = pytest.mark.skipif(not EXHAUSTIVE, reason="run by scripts/test-all.sh")


def exhaustive(*rows):
    """Rows for scripts/test-all.sh only: further builds of code that the rows beside them check."""
    return rows if EXHAUSTIVE else ()
