from tests.support.cases import Case

CASES = {"gray": [Case(channels=3)]}
