// Datasets and their jobs against the BigQuery emulator, and our requests against Google's own
// description of the API.

import { execFileSync } from "node:child_process";
import { expect, test } from "../journeys/fixtures.js";
import { Catalog } from "../support/catalog.js";
import { Discovery } from "./discovery.js";

test("a dataset is created, shared, loaded, copied and deleted", async ({ page, site }) => {
  const url = site.proxy(process.env.BIGQUERY_EMULATOR);
  site.config.connections.push({ name: "Emulator", engine: "bigquery", url, project: "p1", auth: "none" });
  await (await Catalog.open(page, site, "Emulator")).tourDataset("p1", `tour_${Date.now()}`);
});

test("every request is one that the discovery document describes", async ({ page, site }) => {
  const print = "from googleapiclient.discovery_cache import get_static_doc; print(get_static_doc('bigquery', 'v2'))";
  const api = new Discovery(JSON.parse(execFileSync(process.env.PYTHON, ["-c", print], { maxBuffer: 1 << 24 })));
  const warehouse = site.bigquery("Warehouse");
  await warehouse.settings({ list_page: 2 });
  const catalog = await Catalog.open(page, site, "Warehouse");
  await catalog.go("archive");
  for (const [sql, name, kind] of [["FUNCTION archive.f() AS (1)", "f()", "Routine"], ["MODEL archive.m", "m", "Model"]]) {
    await catalog.app.submit(`CREATE ${sql}`);
    await catalog.go(name);
    await expect(catalog.about).toContainText(kind);
  }
  await catalog.go("archive");
  await catalog.command("sales", "Use as this tab’s context");
  await catalog.app.submit("SELECT 1 -- fake: run_ms=600000");
  await catalog.app.expectStatus("Running");
  await catalog.app.cancelButton.click();
  await catalog.app.expectStatus("Canceled");
  for (const ending of ["parquet", "avro", "jsonl"]) {
    const source = { From: "Cloud Storage", "gs:// URIs": `gs://bucket/f.${ending}`, "Into table": ending };
    await catalog.runJob("sales", "Load data", source, "Load");
  }
  await catalog.tourDataset("p1", "drafts");

  // The parts of a resumable upload go to an address that the server makes up.
  const checked = (await warehouse.log()).filter(({ method }) => method !== "PUT").map((call) => api.check(call));
  expect(checked.flatMap(({ faults }) => faults)).toEqual([]);
  expect([...new Set(checked.map(({ id }) => id))].toSorted()).toEqual(
    `datasets.delete datasets.get datasets.insert datasets.list datasets.patch jobs.cancel jobs.get
     jobs.getQueryResults jobs.insert models.get models.list projects.list routines.get
     routines.list tabledata.list tables.get tables.list`
      .split(/\s+/)
      .map((id) => `bigquery.${id}`),
  );

  const body = JSON.stringify({ configuration: { load: { skipLeadingRows: "1", sourceUri: "" } } });
  const wrong = api.check({ method: "POST", path: "/bigquery/v2/projects/p/jobs", query: "pretty=1", body });
  expect(wrong.faults).toHaveLength(3);
});
