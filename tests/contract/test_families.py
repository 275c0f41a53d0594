"""What two families of steps share is in ops/common."""

import re

from tests.support.images import ROOT

_PRIVATE_IMPORT = re.compile(r"from clvision\.ops\.(\w+)(?:\._| import (?:\w+, )*_)")


def test_a_familys_private_modules_are_its_own():
    imports = [
        (path, family)
        for path in (ROOT / "clvision").rglob("*.py")
        for family in _PRIVATE_IMPORT.findall(path.read_text(encoding="utf-8"))
    ]
    assert imports
    assert [(path.name, family) for path, family in imports if path.parent.name != family] == []
