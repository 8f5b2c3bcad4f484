// Runs the benchmarks and prints one table: `run.js [--runs N] [FILTER]`.
//
// Each NAME.bench.js here exports `rows`, a list of:
//
//   { name, unit, target, ours, peer?: { name, measure } }
//
// `ours` and `measure` take `{ site, fakes, withPage }` and give one figure, of which less is
// better. The table shows the median of several runs. `target` is `{ times }`, how many times ours
// the peer's figure must be, or `{ atMost }`, in the row's unit. A file may also export `stop`,
// which ends the servers that it started.

import { readdir } from "node:fs/promises";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { chromium } from "@playwright/test";
import { launchOptions } from "../../scripts/browser.js";
import { serveSite } from "../../scripts/site.js";
import { startFakes } from "../support/fakes.js";

const { values, positionals } = parseArgs({
  options: { runs: { type: "string", default: "5" } },
  allowPositionals: true,
});
const filter = positionals.join(" ").toLowerCase();

const [rows, stops] = [[], []];
for (const file of (await readdir(new URL(".", import.meta.url))).sort()) {
  if (!file.endsWith(".bench.js")) continue;
  const isWanted = ({ name }) => `${file} ${name}`.toLowerCase().includes(filter);
  const module = await import(`./${file}`);
  rows.push(...module.rows.filter(isWanted));
  stops.push(module.stop);
}
if (rows.length === 0) throw new Error(`No benchmark has "${filter}" in its name.`);

/** Gives `use` a page in a browser of its own, so that no run inherits another's heap. */
async function withPage(use, { args = [] } = {}) {
  const browser = await chromium.launch({ ...launchOptions, args: [...launchOptions.args, ...args] });
  try {
    return await use(await browser.newPage({ viewport: { width: 1440, height: 900 } }));
  } finally {
    await browser.close();
  }
}

function median(figures) {
  const sorted = figures.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

const show = (figure) => figure.toLocaleString("en", { maximumSignificantDigits: 3 });

/** The sides take turns, so that a busy spell of the machine falls on both. */
async function measure({ name, unit, target, ours, peer }, tools) {
  const figures = { ours: [], peer: [] };
  for (let run = 0; run < Number(values.runs); run++) {
    figures.ours.push(await ours(tools));
    if (peer) figures.peer.push(await peer.measure(tools));
  }
  const [own, other] = [median(figures.ours), median(figures.peer)];
  const isMet = target.times ? other / own >= target.times : own <= target.atMost;
  return [
    name,
    `${show(own)} ${unit}`,
    peer ? `${show(other)} ${unit} (${peer.name})` : "",
    peer ? `${show(other / own)}×` : "",
    target.times ? `≥ ${target.times}×` : `≤ ${target.atMost} ${unit}`,
    isMet ? "met" : "MISSED",
  ];
}

const fakes = await startFakes("release");
const site = await serveSite({ config: { connections: [] } });
const table = [["Benchmark", "Jobdeck", "Peer", "Ratio", "Target", "Result"]];
try {
  for (const row of rows) {
    console.error(`Measuring: ${row.name}`);
    const failed = (error) => {
      console.error(error);
      process.exitCode = 1;
      return [row.name, "", "", "", "", "FAILED"];
    };
    table.push(await measure(row, { site, fakes, withPage }).catch(failed));
  }
} finally {
  fakes.stop();
  await Promise.all(stops.map((stop) => stop?.()));
  await site.close();
}

const widths = table[0].map((_, at) => Math.max(...table.map((cells) => cells[at].length)));
table.splice(1, 0, widths.map((width) => "-".repeat(width)));
console.log(`\nMedians of ${values.runs} runs on ${cpus().length} × ${cpus()[0].model}\n`);
for (const cells of table) {
  console.log(`| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(" | ")} |`);
}
