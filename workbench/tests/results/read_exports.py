"""Reads the five exports of tables/cases.rs with readers that share no code with ours."""

import json
import sys
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

folder = Path(sys.argv[1])

VALUES = {
    "id": 9007199254740993,
    "wide": 32198334098493770513452193445,
    "scaled": Decimal("1.50"),
    "small": Decimal("-0.001"),
    "long": Decimal("12345678901234567890.123456789"),
    "decimals": [Decimal("1.5"), Decimal("2.5")],
    "day": date(2025, 1, 1),
    "wall": datetime(2025, 3, 9, 2, 30),
    "instant": datetime(2025, 1, 1, tzinfo=timezone.utc),
    "us": datetime(2021, 2, 22, 10, 11, 12, 123456),
    "ns": "2021-02-22 10:11:12.123456789",
    "null": None,
    "empty": "",
    "word": "NULL",
    "tag": "<id:42>",
    "markup": "x<br>y &amp; <b>z</b>",
    "formula": "=1+1",
    "handle": "@ada",
    "amount": Decimal("-2.00"),
    "long_id": 1100108628127863,
    "price": Decimal("12.5"),
    "zip": "00123",
    "tab": "a\tb",
    "newline": "c\nd",
    "quoted": 'say "hi"',
    "people": [{"name": "Bob", "tags": ["x", None]}, None],
    "no_items": [],
    "no_list": None,
    "name": "left",
    "name_2": "right",
}
TIMES = {name: str(value).replace("+00:00", "+00") for name, value in VALUES.items() if isinstance(value, date)}
TEXTS = {name: None if value is None else str(value) for name, value in VALUES.items()} | TIMES
TEXTS |= {"decimals": "[1.5, 2.5]", "people": json.dumps(VALUES["people"])}


def check(what, found, expected):
    wrong = {name: found.get(name) for name in expected if found.get(name) != expected[name]}
    assert list(found) == list(expected) and not wrong, f"{what}: {wrong or list(found)}"


def read_csv(name):
    options = pa.csv.ConvertOptions(
        column_types=dict.fromkeys(VALUES, pa.string()),
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    parsing = pa.csv.ParseOptions(newlines_in_values=True)
    [row] = pa.csv.read_csv(folder / name, parse_options=parsing, convert_options=options).to_pylist()
    return row


check("exact CSV", read_csv("ExactCsv.csv"), TEXTS)
check("spreadsheet CSV", read_csv("SpreadsheetCsv.csv"), TEXTS | {"formula": "'=1+1", "handle": "'@ada"})
check("JSON Lines", json.loads((folder / "JsonLines.jsonl").read_text(), parse_float=Decimal), VALUES | TIMES)

table = pa.parquet.read_table(folder / "Parquet.parquet")
# Python's datetime has no nanoseconds.
table = table.set_column(table.column_names.index("ns"), "ns", table["ns"].cast(pa.string()))
check("Parquet", table.to_pylist()[0], VALUES)

header, row = openpyxl.load_workbook(folder / "Excel.xlsx")["Result"].rows
cells = {name.value: cell for name, cell in zip(header, row)}
numbers = {name: float(VALUES[name]) for name in ["scaled", "small", "amount", "price"]}
dates = {"day": datetime(2025, 1, 1), "wall": VALUES["wall"], "instant": datetime(2025, 1, 1)}
check("Excel", {name: cell.value for name, cell in cells.items()}, TEXTS | numbers | dates | {"empty": None})
assert cells["formula"].data_type == "s"
assert cells["scaled"].number_format == "0.00"
assert cells["instant"].number_format.endswith('"+00"')
