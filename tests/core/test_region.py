import pytest

from clvision.core.region import BorderSize, Rect


def test_border_size_from_one_two_or_four_numbers():
    assert BorderSize.of(2) == (2, 2, 2, 2)
    assert BorderSize.of(1, 3) == BorderSize(top=1, right=3, bottom=1, left=3)
    assert BorderSize.of(1, 2, 3, 4) == (1, 2, 3, 4)
    with pytest.raises(ValueError, match="not 3"):
        BorderSize.of(1, 2, 3)


def test_border_size_arithmetic():
    size = BorderSize(1, 2, 3, 4)
    assert (BorderSize().empty, size.empty, BorderSize.of(2).uniform, size.uniform) == (1, 0, 1, 0)
    assert size.scaled(2) == (2, 4, 6, 8)
    assert size.limited(BorderSize.of(2)) == (1, 2, 2, 2)
    assert BorderSize.of_window(4, 3) == (1, 1, 1, 2)


def test_a_rectangle_shrinks_to_nothing_and_no_further():
    assert Rect(0, 0, 10, 8).shrunk(BorderSize(1, 2, 3, 4)) == (4, 1, 4, 4)
    assert Rect(0, 0, 3, 3).shrunk(BorderSize.of(5))[2:] == (0, 0)
