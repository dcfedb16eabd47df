import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.base.errors import InputError
from pipeline.base.tables import TableFormat

POINTS = TableFormat("points", 1, pa.schema([("name", pa.string()), ("x", pa.float32())]))
ROWS = [{"name": f"p{number}", "x": number / 4} for number in range(20)]


def test_no_flipped_bit_is_misread(tmp_path):
    path = tmp_path / "points.parquet"
    POINTS.write(path, ROWS, {"fps": 2.5})
    whole, refused = path.read_bytes(), 0
    for place in range(len(whole)):
        damaged = bytearray(whole)
        damaged[place] ^= 1 << place % 8
        path.write_bytes(damaged)
        try:
            assert (POINTS.rows(path), POINTS.facts(path)) == (ROWS, {"fps": 2.5})
        except InputError as error:
            assert str(path) in str(error)
            refused += 1
    assert refused >= len(whole) - len("whom-crc32:")


def test_a_table_without_a_checksum_opens(tmp_path):
    path = tmp_path / "points.parquet"
    pq.write_table(pa.Table.from_pylist(ROWS, POINTS.schema_with({"fps": 2.5})), path)
    assert POINTS.rows(path) == ROWS


def test_batches_go_in_and_come_out(tmp_path):
    path = tmp_path / "points.parquet"
    POINTS.write_batches(path, (ROWS[first : first + 7] for first in (0, 7, 14)))
    batches = list(POINTS.batches(path, 5))
    assert max(map(len, batches)) == 5
    assert [row for batch in batches for row in batch.to_pylist()] == ROWS
    assert pq.read_table(path).to_pylist() == ROWS


@pytest.mark.parametrize("batches", [[], [[]]])
def test_a_table_may_be_empty(tmp_path, batches):
    POINTS.write_batches(tmp_path / "points.parquet", batches)
    assert POINTS.rows(tmp_path / "points.parquet") == []
