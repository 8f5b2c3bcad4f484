// Reads a query's rows with npm's Trino client, keeps them as a grid must, and prints its times.

import { BasicAuth, Trino } from "trino-client";

const [server, sql] = process.argv.slice(2);
const [cpuBefore, began] = [process.cpuUsage(), performance.now()];
const pages = [];
for await (const { data, error } of await Trino.create({ server, auth: new BasicAuth("bench") }).query(sql)) {
  if (error) throw new Error(error.message);
  if (data) pages.push(data);
}
if (pages.reduce((rows, page) => rows + page.length, 0) !== 1_500_000) throw new Error("Rows are missing.");
const { user, system } = process.cpuUsage(cpuBefore);
console.log(JSON.stringify({ seconds: (performance.now() - began) / 1000, cpu: (user + system) / 1e6 }));
