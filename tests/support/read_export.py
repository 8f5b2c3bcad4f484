"""Prints an exported file as JSON, read by a library that shares no code with its writer."""

import datetime
import json
import sys

import openpyxl
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet


def texts(column):
    # Python's own times stop at microseconds and at the year 9999.
    if pa.types.is_temporal(column.type):
        column = column.cast(pa.string())
    return [None if value is None else str(value) for value in column.to_pylist()]


def describe(table, first):
    return {
        "names": table.column_names,
        "types": [str(field.type) for field in table.schema],
        "count": table.num_rows,
        "rows": list(zip(*map(texts, table.slice(first).columns))),
    }


def excel_value(cell):
    if cell.data_type == "f":
        return {"formula": cell.value}
    if isinstance(cell.value, datetime.datetime):
        return {"time": str(cell.value)}
    return cell.value


def read_excel(file, first):
    header, *rows = openpyxl.load_workbook(file).active
    return {
        "names": [excel_value(cell) for cell in header],
        "count": len(rows),
        "rows": [[excel_value(cell) for cell in row] for row in rows[first:]],
        "formats": [[cell.number_format for cell in row] for row in rows[first:]],
    }


def main(kind, path, first):
    if kind == "Excel":
        with open(path, "rb") as file:
            return read_excel(file, first)
    # Given a Python file in place of a path, Arrow's threads can hang the interpreter's exit.
    readers = {"Parquet": pa.parquet.read_table, "JSON Lines": pa.json.read_json}
    return describe(readers.get(kind, pa.csv.read_csv)(path), first)


print(json.dumps(main(sys.argv[1], sys.argv[2], int(sys.argv[3]))))
