// Reads a query's rows to the end with Google's client, from the fake server at the given address.

import { BigQuery } from "@google-cloud/bigquery";
import { PassThroughClient } from "google-auth-library";

const [apiEndpoint, query] = process.argv.slice(2);
// With a project and this client it looks for no credentials, and so calls no other server.
const client = new BigQuery({ apiEndpoint, projectId: "p1", authClient: new PassThroughClient() });

const began = performance.now();
const [job] = await client.createQueryJob({ query });
const [rows] = await job.getQueryResults();
console.log(JSON.stringify({ ms: performance.now() - began, rows: rows.length }));
