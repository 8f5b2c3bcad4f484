"""Runs the 22 TPC-H queries through Jobdeck's core and Trino's Python client, and compares cells.

Usage: tpch.py QUERY_EXAMPLE, with TRINO_URL and TRINO_PREFIX set. The queries are Trino's own.
"""

import glob
import os
import re
import subprocess
import sys
import zipfile
from decimal import Decimal

import trino

URL = os.environ["TRINO_URL"]
TABLES = "customer lineitem nation orders part partsupp region supplier".split()


def queries():
    (jar,) = glob.glob(os.environ["TRINO_PREFIX"] + "/opt/trino-server/plugin/tpch/tpch-*.jar")
    with zipfile.ZipFile(jar) as files:
        for name in sorted(name for name in files.namelist() if name.endswith(".sql")):
            sql = re.sub(r"--.*", "", files.read(name).decode()).strip().rstrip(";")
            # The example has no default schema, and the tpch catalog cannot hold query 15's view.
            tables = ", ".join(f"{table} AS (TABLE tpch.tiny.{table})" for table in TABLES)
            sql = re.sub(r"CREATE OR REPLACE VIEW (\w+) AS(.*?);", r", \1 AS (\2)", sql, flags=re.S)
            yield name, f"WITH {tables} {sql}"


def text(value):
    if value is None:
        return "NULL"
    return format(value, "f") if isinstance(value, Decimal) else str(value)


cursor = trino.dbapi.connect(URL, user="test").cursor()
count = cells = 0
for name, sql in queries():
    rows = cursor.execute(sql).fetchall()
    theirs = [[column.name for column in cursor.description]] + [list(map(text, row)) for row in rows]
    output = subprocess.run([sys.argv[1], "trino", f"url={URL}", sql], stdout=subprocess.PIPE, text=True, check=True)
    ours = [line.split("\t") for line in output.stdout.splitlines()]
    assert ours == theirs and rows, f"{name}:\nours {ours[:3]}\ntheirs {theirs[:3]}"
    count, cells = count + 1, cells + len(rows) * len(theirs[0])
assert count == 22
print(f"{count} queries and {cells} cells agree")
