"""A query through Trino's client: trino_export.py URL SQL [CSV FILE]."""

import csv
import sys

import trino

url, sql, *file = sys.argv[1:]
cursor = trino.dbapi.connect(url, user="bench").cursor().execute(sql)
with open(file[0], "w", newline="") if file else sys.stdout as output:
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(column.name for column in cursor.description)
    while rows := cursor.fetchmany(10_000):
        writer.writerows(rows)
