"""Writes the files beside this one, which the Rust writers of this build cannot."""

from datetime import datetime
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq


def write(name, columns, **options):
    path = Path(__file__).with_name(name)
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
workbook.save(Path(__file__).with_name("formula.xlsx"))
