"""Reads the JSON and BIGNUMERIC columns that parquet.rs exports."""

import sys
from decimal import Decimal

import duckdb
import polars
import pyarrow.parquet

path = sys.argv[1]
JSON = '{"a": 1}'
LARGEST = "578960446186580977117854925043439539266.34992332820282019728792003956564819967"

for reader, row in {
    "DuckDB": duckdb.read_parquet(path).fetchone(),
    "pyarrow": tuple(pyarrow.parquet.read_table(path).to_pylist()[0].values()),
    "Polars": polars.read_parquet(path).row(0),
}.items():
    assert row == ([JSON], JSON, Decimal("-1.5"), LARGEST), f"{reader}: {row}"

types = [str(type_name) for type_name in duckdb.read_parquet(path).types]
assert types == ["JSON[]", "JSON", "DECIMAL(38,9)", "VARCHAR"], types
