"""Writes the files beside this one, which the Rust writers of this build cannot."""

from datetime import date, datetime
from pathlib import Path

import duckdb
import openpyxl
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt
from pyarrow import feather

beside = Path(__file__).with_name


def write(name, columns, **options):
    path = beside(name)
    pq.write_table(pa.table(columns), path, store_schema=False, write_statistics=False, **options)


rows = {"id": [2**63 - 1, None, 3], "name": ["é" * 40, None, "é" * 40], "tags": [[1, 2], None, []]}
for version in 1, 2:
    write(f"zstd-v{version}.parquet", rows, compression="zstd", data_page_version=f"{version}.0",
          use_dictionary=["name"], row_group_size=2)

last = datetime(9999, 12, 31, 23, 59, 59, 999999)
write("int96.parquet", {"at": [last], "s": [{"n": 1, "all": [datetime(1, 1, 1)]}]},
      use_deprecated_int96_timestamps=True)

workbook = openpyxl.Workbook()
workbook.active.append(["a", "b"])
workbook.active.append([2, "=A2*2"])
workbook.save(beside("formula.xlsx"))

write("brotli.parquet", rows, compression="brotli")
spans = duckdb.sql("SELECT INTERVAL '14 months 3 days 4.5 seconds' AS span, [INTERVAL 2 DAY] AS spans")
spans.write_parquet(str(beside("interval.parquet")))

kinds = pa.table({**rows, "kind": pa.array(["a", "b", "a"]).dictionary_encode()})
feather.write_feather(kinds, beside("zstd.feather"), compression="zstd", chunksize=2)
polars.from_arrow(kinds).write_ipc(beside("polars.arrow"))

old = xlwt.Workbook()
sheet = old.add_sheet("Parts")
for column, (name, value, pattern) in enumerate([
    ("code", "1.10", "@"), ("amount", 2.5, "0.00"), ("day", date(2024, 2, 29), "yyyy-mm-dd"),
    ("took", 1.5, "[h]:mm:ss"),
]):
    sheet.write(1, column + 1, name)
    sheet.write(2, column + 1, value, xlwt.easyxf(num_format_str=pattern))
old.save(beside("parts.xls"))
