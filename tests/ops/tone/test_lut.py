import numpy as np
import pytest

import clvision
from tests.support.images import assert_same, noise

EVERY_U8 = np.arange(256, dtype="uint8").reshape(2, 128)


def test_every_byte(rng):
    table = noise(rng, 1, 256)[0]
    assert_same(clvision.lut(EVERY_U8, entries=table), table[EVERY_U8])


def test_a_file_with_three_columns_gives_colour(rng, tmp_path):
    table, path = noise(rng, 256, 3), tmp_path / "colours.csv"
    np.savetxt(path, table, "%d", ",", header="red,green,blue")
    assert_same(clvision.lut(EVERY_U8, entries=path), table[EVERY_U8])


def test_a_column_for_each_channel(rng):
    image, table = noise(rng, 5, 37, 2, "uint16"), noise(rng, 65536, 2)
    assert_same(clvision.lut(image, entries=table, to="u8"), table[image, [0, 1]])


@pytest.mark.parametrize("dtype", ["int16", "int32"])
def test_values_without_an_entry_stay(dtype):
    image = np.array([[-32768, -3, -2, -1, 0, 1, 2, 32767]], dtype)
    for offset, expected in (
        (None, [-32768, -3, 10, 20, 31, 40, 2, 32767]),
        (0, [-32768, -3, -2, -1, 10, 20, 31, 32767]),
        (32769, [20, -3, -2, -1, 0, 1, 2, 32767]),
        (-70000, image[0]),
    ):
        result = clvision.lut(image, entries="10,20,30.5,40", offset=offset)
        assert_same(result, np.array([expected], dtype))


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ("0,256", "256, which is not a u8 value"),
        ([np.nan], "nan, which is not a u8 value"),
        ("1,2/3,4", "2 columns but the image has 1 channel"),
        ("1,2/3", "row 2 has 1 numbers"),
        (np.zeros((3, 256)), "an entry a row"),
        ([], "not a table"),
        ("missing.txt", "cannot read missing.txt"),
    ],
)
def test_refusals(entries, message):
    with pytest.raises(clvision.Error, match=message):
        clvision.lut(EVERY_U8, entries=entries)
