"""A query through Google's client over REST: google_export.py URL SQL [PARQUET FILE]."""

import sys

from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery

url, sql, *file = sys.argv[1:]
client = bigquery.Client("p1", AnonymousCredentials(), client_options={"api_endpoint": url})
rows = client.query(sql).result()
if file:
    import pyarrow.parquet

    pyarrow.parquet.write_table(rows.to_arrow(create_bqstorage_client=False), file[0])
else:
    print([row.values() for row in rows])
