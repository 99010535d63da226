"""Writes the files here that DuckDB and Polars cannot. Needs pyarrow and pandas."""

import decimal
import json
import os

import pandas as pd
import pyarrow as pa
import pyarrow.feather as feather
import pyarrow.parquet as pq

os.chdir(os.path.dirname(os.path.abspath(__file__)))


def column(value, kind):
    return pa.array([None if i % 7 == 3 or 100 <= i < 200 else value(i) for i in range(400)], kind)


table = pa.table({
    "flag": column(lambda i: i % 3 == 0, pa.bool_()),
    "small": column(lambda i: i % 200 - 100, pa.int8()),
    "narrow": column(lambda i: (i * 2654435761) % 2**32 - 2**31, pa.int32()),
    "wide": column(lambda i: (i**7 * 0x9E3779B97F4A7C15) % 2**64 - 2**63 >> i // 40 * 6, pa.int64()),
    "single": column(lambda i: i / 8, pa.float32()),
    "double": column(lambda i: i / 10, pa.float64()),
    "price": column(lambda i: decimal.Decimal(i * 37 - 5000) / 100, pa.decimal128(12, 2)),
    "few": column(lambda i: ["", "é", "three"][i % 3], pa.string()),
    "many": column(lambda i: f"prefix {i // 9} ünï {i}", pa.string()),
})
pages = dict(write_batch_size=50, data_page_size=1, row_group_size=250, store_schema=False)
deltas = dict(small="DELTA_BINARY_PACKED", narrow="DELTA_BINARY_PACKED", wide="DELTA_BINARY_PACKED",
              flag="RLE", price="DELTA_BYTE_ARRAY", few="DELTA_LENGTH_BYTE_ARRAY", many="DELTA_BYTE_ARRAY")
splits = {name: "BYTE_STREAM_SPLIT" for name in ["narrow", "wide", "single", "double", "price"]}
pq.write_table(table, "delta_v2.parquet", use_dictionary=False, column_encoding=deltas,
               data_page_version="2.0", write_statistics=False, **pages)
pq.write_table(table, "split_lz4.parquet", use_dictionary=False, column_encoding=splits,
               compression="lz4", write_statistics=False, **pages)
pq.write_table(table, "fallback_checksums.parquet", dictionary_pagesize_limit=300,
               write_page_checksum=True, write_statistics=False, **pages)

rows = range(6000)
pq.write_table(
    pa.table({"i": pa.array(rows, pa.int32()), "s": [None if i % 5 == 0 else f"k{i % 11}" for i in rows],
              "p": [{"x": i % 3} for i in rows]}),
    "page_index.parquet", write_page_index=True, write_batch_size=1000, data_page_size=1,
    use_dictionary=["s", "p.x"], column_encoding={"i": "DELTA_BINARY_PACKED"}, store_schema=False)

kinds = ["Y", "Y-JUN", "Q", "Q-MAR", "M", "2M", "W", "W-WED", "D", "B", "h", "min", "s", "ms", "us", "ns"]
periods = pd.DataFrame({kind: pd.PeriodIndex(["2024-03-15 13:45:10", "1969-11-04", None], freq=kind) for kind in kinds})
periods.to_parquet("periods.parquet")
starts = {kind: [t.strftime("%Y-%m-%dT%H:%M:%SZ") for t in periods[kind][:2].dt.start_time] for kind in kinds}
with open("periods.json", "w") as out:
    json.dump(starts, out)
indexed = pd.DataFrame({"month": pd.period_range("2024-03", periods=2, freq="M")}, index=pd.RangeIndex(10, 0, -5, name="k"))
feather.write_feather(pa.Table.from_pandas(indexed), "pandas.arrow", compression="uncompressed")
