from tests.ops.regions.cases import GREY, solid
from tests.support.cases import Case

CASES = {"skeletonize": [Case(make=solid, **GREY)]}
