// Google's own Python client against the fake BigQuery.

import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "../journeys/fixtures.js";

test("Google's client accepts the fake", async ({ fakes }) => {
  const script = fileURLToPath(new URL("google_client.py", import.meta.url));
  const { stderr } = await promisify(execFile)(process.env.PYTHON, [script, fakes.create("bigquery").url]);
  expect(stderr).toMatch(/^Ran [1-9]\d* tests/m);
});
