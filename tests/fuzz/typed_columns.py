"""Parquet files whose columns have odd types and extreme values."""

import io
from decimal import Decimal
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq

from tests.fuzz.odd_values import odd_name, odd_text
from tests.fuzz.samples import REVIEWS


def parquet_file(random: Random, odd_columns: int) -> bytes:
    table = pa.Table.from_pylist(REVIEWS)
    for _ in range(odd_columns):
        column = _odd_column(random, len(table))
        place = random.randrange(table.num_columns)
        if random.random() < 0.7:
            table = table.set_column(place, table.column_names[place], column)
        else:
            table = table.append_column(odd_name(random).encode(errors="replace").decode(), column)
    content = io.BytesIO()
    pq.write_table(table[: random.choice([0, 1, 6, 6, 6, 6])], content, compression=random.choice(["none", "snappy"]))
    return content.getvalue()


def _odd_column(random: Random, rows: int) -> pa.Array:
    wide = pa.array(random.choices([0, -1, 2**63 - 1, -(2**63), 10**15, 1_700_000_000, None], k=rows), pa.int64())
    narrow = pa.array(random.choices([0, -1, 2**31 - 1, -(2**31), 20_000, None], k=rows), pa.int32())
    floats = pa.array(random.choices([0.5, float("nan"), float("inf"), 1e308, None], k=rows), pa.float64())
    raw = pa.array([odd_text(random).encode(errors="surrogatepass") for _ in range(rows)], pa.binary())
    zone = random.choice([None, "UTC", "+23:59", "Mars/Base"])
    column = random.choice(
        [
            *(wide, wide.view(pa.uint64()), floats, floats.cast(pa.float16()), pa.nulls(rows), wide.is_null()),
            wide.view(pa.timestamp(random.choice(["ms", "us", "ns"]), zone)),
            *(wide.view(pa.duration("ns")), wide.view(pa.duration("s")), wide.view(pa.time64("ns"))),
            *(narrow.view(pa.date32()), narrow.view(pa.time32("ms"))),
            *(raw, raw.view(pa.string()), raw.dictionary_encode(), raw.cast(pa.large_binary())),
            pa.array([Decimal("9" * 70 + ".5")] * rows, pa.decimal256(76, 3)),
            pa.array([b"\xff" * 16] * rows, random.choice([pa.uuid(), pa.binary(16)])),
        ]
    )
    offsets = list(range(rows + 1))
    for _ in range(random.choice([0, 0, 0, 1, 1, 2, 30])):
        match random.randrange(3):
            case 0:
                column = pa.ListArray.from_arrays(offsets, column)
            case 1:
                names = random.choice([["url"], ["url", "url"], ["", "A"]] if column.type.num_fields == 0 else [["a"]])
                column = pa.StructArray.from_arrays([column] * len(names), names)
            case 2:
                column = pa.MapArray.from_arrays(offsets, pa.array(range(rows)), column)
    return column
