"""Every DuckDB type in every container, two deep, and what other readers make of its exports.

Usage: export_oracle.py            prints the query
       export_oracle.py PARQUET CSV JSON_LINES
                                   prints each value of those exports that a reader gets wrong

A native DuckDB runs the same query, and its values are the reference.
"""

import itertools
import json
import random
import sys
from pathlib import Path

import duckdb
import polars
import pyarrow
import pyarrow.csv
import pyarrow.parquet

TYPES = json.loads((Path(__file__).parent.parent / "support/duckdb-types.json").read_text())
ROWS = 1 + max(map(len, TYPES.values()))

# Each container's SQL, and the JSON that it makes of a value.
CONTAINERS = {
    "list": ("[@, NULL]", lambda value: [value, None]),
    "array": ("array_value(@)", lambda value: [value]),
    "struct": ("{field: @}", lambda value: {"field": value}),
    "value": ("MAP {'k': @}", lambda value: {"k": value}),
    "key": (
        "MAP(list_filter([@], lambda k: k IS NOT NULL), if(@ IS NULL, [], [true]))",
        lambda value: {} if value is None else {json.dumps(value): "true"},
    ),
    "union": ("if(@ IS NULL, NULL, union_value(member := @))", lambda value: value),
}
# The inner container comes first. A union is exported as text, which SQL reads back only if plain.
SHAPES = [(), *zip(CONTAINERS), *((a, b) for a, b in itertools.product(CONTAINERS, repeat=2) if b != "union")]
COLUMNS = {
    "_".join([f"t{number}", *shape]): (number, type_name, shape)
    for number, type_name in enumerate(TYPES)
    for shape in SHAPES
    if not (type_name == "BLOB" and "union" in shape)
}


def literal(text, type_name):
    if text is None:
        return f"NULL::{type_name}"
    text = text.replace("'", "''").replace("\0", "' || chr(0) || '").replace("\r", "' || chr(13) || '")
    return f"CAST('{text}' AS {type_name})"


def leaves_query():
    shuffled = random.Random(1)
    columns = []
    for number, (type_name, texts) in enumerate(TYPES.items()):
        texts = [*texts, None, *shuffled.choices(texts, k=ROWS - len(texts) - 1)]
        shuffled.shuffle(texts)
        columns.append(f"unnest([{', '.join(literal(text, type_name) for text in texts)}]) AS t{number}")
    return "SELECT " + ",\n".join(columns)


def query(without=None):
    def expression(number, shape):
        sql = f"leaves.t{number}"
        for container in shape:
            if container != without:
                sql = CONTAINERS[container][0].replace("@", sql)
        return sql

    columns = (f"{expression(number, shape)} AS {name}" for name, (number, _, shape) in COLUMNS.items())
    return "SELECT " + ",\n".join(columns) + f"\nFROM ({leaves_query()}) leaves"


def check_parquet(path):
    duckdb.sql(f"CREATE TABLE reference AS {query(without='union')}")
    described = duckdb.sql("DESCRIBE reference").fetchall()
    # Parquet has no unit of seconds, and DuckDB cannot cast a decimal to a BIGNUM.
    types = {name: kind.replace("TIMESTAMP_S", "TIMESTAMP").replace("BIGNUM", "VARCHAR") for name, kind, *_ in described}
    texts = ", ".join(f"CAST({name} AS {type_name})::VARCHAR" for name, type_name in types.items())
    expected = duckdb.sql(f"SELECT {texts} FROM reference").fetchall()
    for reader, table in {
        "DuckDB": duckdb.read_parquet(path),
        "pyarrow": duckdb.from_arrow(pyarrow.parquet.read_table(path)),
        "Polars": duckdb.from_arrow(polars.read_parquet(path).to_arrow()),
    }.items():
        yield from differences(f"Parquet in {reader}", table.project(texts).fetchall(), expected)


def plain(text, type_name):
    """A leaf's text, with one spelling for each float."""
    return repr(float(text)) if text is not None and type_name in ("FLOAT", "DOUBLE") else text


def parse_json(text):
    return json.loads(text, parse_int=str, parse_float=str)


def from_text(text, type_name, shape):
    is_nested = text is not None and any(container != "union" for container in shape)
    return from_json(parse_json(text) if is_nested else text, type_name, shape)


def from_json(value, type_name, shape):
    """A value with each leaf as its text, and each key of a map as the JSON of that."""
    if value is None or not shape:
        return plain(json.dumps(value) if isinstance(value, bool) else value, type_name)
    *inner, outer = shape
    if outer == "union":
        return from_json(value, type_name, inner)
    if outer == "key":
        return {json.dumps(from_text(key, type_name, inner)): json.dumps(flag) for key, flag in value.items()}
    if isinstance(value, list):
        return [from_json(item, type_name, inner) for item in value]
    return {name: from_json(item, type_name, inner) for name, item in value.items()}


def check_texts(csv, json_lines):
    texts = (f"base64(t{n})" if name == "BLOB" else f"t{n}::VARCHAR" for n, name in enumerate(TYPES))
    leaves = duckdb.sql(f"SELECT {', '.join(texts)} FROM ({leaves_query()})").fetchall()

    def model(row, number, type_name, shape):
        value = plain(row[number], type_name)
        for container in shape:
            value = CONTAINERS[container][1](value)
        return value

    def values(rows, read):
        return [[read(cell, *column[1:]) for cell, column in zip(row, COLUMNS.values())] for row in rows]

    expected = [[model(row, *column) for column in COLUMNS.values()] for row in leaves]
    as_text = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(COLUMNS, pyarrow.string()),
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    arrow = pyarrow.csv.read_csv(csv, None, pyarrow.csv.ParseOptions(newlines_in_values=True), as_text)
    for reader, rows in {
        "DuckDB": duckdb.read_csv(csv, all_varchar=True, header=True, allow_quoted_nulls=False).fetchall(),
        "pyarrow": [row.values() for row in arrow.to_pylist()],
        "Polars": polars.read_csv(csv, infer_schema=False).rows(),
    }.items():
        yield from differences(f"CSV in {reader}", values(rows, from_text), expected)
    rows = [parse_json(line).values() for line in Path(json_lines).read_text().split("\n") if line]
    yield from differences("JSON Lines", values(rows, from_json), expected)


def differences(what, rows, expected):
    for row, expected_row in zip(rows, expected, strict=True):
        for (_, type_name, shape), found, right in zip(COLUMNS.values(), row, expected_row, strict=True):
            if found != right:
                yield f"{what}, {type_name} in {shape}: {found!r}, not {right!r}"


if len(sys.argv) == 1:
    print(query())
else:
    duckdb.sql("SET TimeZone = 'UTC'")
    for difference in itertools.chain(check_parquet(sys.argv[1]), check_texts(*sys.argv[2:])):
        print(difference)
