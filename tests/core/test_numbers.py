import pytest

from clvision.core.numbers import read_rows
from clvision.core.sizes import parse_bytes, show_bytes


@pytest.mark.parametrize(
    "data",
    [
        b"1,2.5\n-3,4\n",
        b"\xef\xbb\xbf1;2.5\r\n\r\n-3;4\r\n;\r\n",
        b"# weights\n 1\t2.5 \n-3  4e0",
        "1, 2.5,\n\u22123, 4,\n".encode("utf-16"),
        b'"1","2.5"\r"-3","4"\r',
    ],
)
def test_rows_as_people_save_them(here, data):
    (here / "m.txt").write_bytes(data)
    assert read_rows("m.txt") == ((1, 2.5), (-3, 4))


@pytest.mark.parametrize(
    "line", ["1,5;2,5", "1,5 2,5", "1,,2", "1,two", "1_0", ",2,1", "#DIV/0!,2", "1,#N/A"]
)
def test_doubtful_rows_are_named_by_line(here, line):
    (here / "m.txt").write_text(f"1 2\n{line}\n")
    with pytest.raises(ValueError, match=r"m\.txt, line 2"):
        read_rows("m.txt")


def test_a_size_that_is_shown_is_enough_when_typed_back():
    assert parse_bytes("1.5g") == parse_bytes("1536MiB") == 3 << 29
    for size in (1, 9999, 10001, 123456789, 10**13):
        assert size <= parse_bytes(show_bytes(size)) <= size * 1.12
