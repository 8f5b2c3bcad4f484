"""Drives the fake BigQuery with Google's own client, which is anonymous and stays on loopback.

Usage: google_client.py URL
"""

import io
import sys
import unittest
from urllib.parse import urlsplit

import requests
from google.api_core import exceptions
from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery

URL = sys.argv.pop(1)


class OnlyTheFake(requests.Session):
    """The fake names a host that does not exist as the address of an upload."""

    is_mtls = False

    def request(self, method, url, **options):
        address = urlsplit(url)
        if address.hostname == "bigquery.invalid":
            url = f"{URL}{address.path}?{address.query}"
        assert url.startswith(URL), url
        return super().request(method, url, **options)


def control(path, body):
    OnlyTheFake().request("POST", f"{URL}/control/{path}", json=body).raise_for_status()


client = bigquery.Client("p1", AnonymousCredentials(), OnlyTheFake(), client_options={"api_endpoint": URL})


class Jobs(unittest.TestCase):
    def test_short_pages_are_read_whole_by_both_ways_to_submit(self):
        sql = "SELECT n -- fake: rows=1200 page_rows=333 location=europe-north1"
        for rows in (client.query(sql).result(), client.query_and_wait(sql)):
            self.assertEqual([row.n for row in rows], list(range(1200)))

    def test_every_type_is_read(self):
        job = client.query("SELECT 1 -- fake: data=types")
        rows = job.result()
        types = {field.field_type for field in rows.schema}
        self.assertLessEqual({"BIGNUMERIC", "BYTES", "INTERVAL", "JSON", "RANGE", "RECORD", "TIMESTAMP"}, types)
        values = [value for row in rows for value in row.values()]
        self.assertIn(2**63 - 1, values)
        self.assertIn("9999-12-31 23:59:59.999999+00:00", map(str, values))

    def test_a_job_tells_its_cost_and_plan(self):
        sql = "SELECT 1 -- fake: bytes=5e9"
        self.assertEqual(client.query(sql, bigquery.QueryJobConfig(dry_run=True)).total_bytes_processed, 5e9)
        job = client.query(sql)
        job.result()
        job.reload()
        self.assertEqual((job.statement_type, job.user_email), ("SELECT", "analyst@example.com"))
        self.assertGreaterEqual(job.total_bytes_billed, 5e9)
        self.assertLessEqual(job.started, job.ended)
        self.assertTrue(job.query_plan[0].name and job.timeline)

    def test_failures_have_their_kinds(self):
        for reason, error in (("invalidQuery", exceptions.BadRequest), ("notFound", exceptions.NotFound)):
            with self.assertRaises(error):
                client.query(f"SELECT nope -- fake: fail={reason}").result()
        client.query("SELECT 1", job_id="once")
        with self.assertRaises(exceptions.Conflict):
            client.query("SELECT 1", job_id="once")

    def test_a_job_is_canceled(self):
        job = client.query("SELECT 1 -- fake: run_ms=600000")
        job.cancel()
        with self.assertRaises(exceptions.GoogleAPICallError):
            job.result()
        job.reload()
        self.assertTrue(job.cancelled())

    def test_a_script_has_children_and_a_write_its_count(self):
        script = client.query("SELECT 1; DELETE FROM t WHERE true")
        script.result()
        children = list(client.list_jobs(parent_job=script))
        self.assertEqual([job.statement_type for job in children], ["DELETE", "SELECT"])
        self.assertEqual(children[0].dml_stats.deleted_row_count, 3)
        self.assertEqual(children[0].script_statistics.stack_frames[0].start_column, 11)

    def test_a_rate_limit_is_retried(self):
        effect = {"status": {"status": 403, "reason": "rateLimitExceeded"}}
        control("faults", {"effect": effect, "on": "POST /jobs"})
        self.assertEqual(client.query("SELECT 1").result().total_rows, 5)


class Catalog(unittest.TestCase):
    def test_lists_and_rows_are_paged(self):
        control("settings", {"list_page": 2, "projects": ["p1", "p2", "p3"]})
        self.assertEqual([it.project_id for it in client.list_projects()], ["p1", "p2", "p3"])
        self.assertIn("sales", [it.dataset_id for it in client.list_datasets()])
        self.assertEqual(sorted(it.table_type for it in client.list_tables("sales")), ["TABLE", "TABLE", "VIEW"])
        self.assertEqual([row.n for row in client.list_rows("sales.orders", page_size=500)], list(range(1200)))
        (event,) = client.list_rows("analytics.events", max_results=1)
        self.assertEqual(event["items"][0]["sku"], "sku-0")

    def test_a_dataset_is_made_changed_filled_and_deleted(self):
        stale = client.create_dataset("drafts")
        stale.description = "Mine"
        self.assertEqual(client.update_dataset(stale, ["description"]).description, "Mine")
        with self.assertRaises(exceptions.PreconditionFailed):
            client.update_dataset(stale, ["description"])

        for what in ("FUNCTION drafts.f(n INT64) AS (n)", "MODEL drafts.m", "TABLE drafts.t (n INT64)"):
            client.query(f"CREATE {what}").result()
        (routine,) = client.list_routines("drafts")
        self.assertEqual(client.get_routine(routine.reference).return_type.type_kind, "NUMERIC")
        (model,) = client.list_models("drafts")
        self.assertEqual(client.get_model(model.reference).feature_columns[0].name, "n")

        with self.assertRaises(exceptions.BadRequest):
            client.delete_dataset("drafts")
        client.delete_dataset("drafts", delete_contents=True)

    def test_both_kinds_of_upload_a_copy_and_an_extract(self):
        text = b"n,label\n1,a\n2,b\n"
        config = bigquery.LoadJobConfig(source_format="CSV", skip_leading_rows=1, autodetect=True)
        # Without a size, the upload is resumable.
        for size in (len(text), None):
            load = client.load_table_from_file(io.BytesIO(text), "archive.loaded", size=size, job_config=config)
            self.assertEqual(load.result().output_rows, 2)
        self.assertEqual(client.get_table("archive.loaded").num_rows, 4)
        self.assertEqual(client.copy_table("archive.loaded", "archive.copied").result().state, "DONE")
        extract = client.extract_table("archive.copied", "gs://bucket/rows-*.csv").result()
        self.assertEqual(extract.destination_uri_file_counts, [1])


unittest.main()
