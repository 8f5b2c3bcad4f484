// Runs the benchmarks and prints their tables: `run.js [--runs N] [PATTERN]`.
//
// Each NAME.bench.js here exports `rows`, a list of:
//
//   { name, unit, target, ours, peer?: { name, measure } }
//
// `ours` and `measure` take `{ site, fakes, withPage }` and give one figure, of which less is
// better. The table shows the median of several runs. `target`, if there is one, is `{ times }`,
// how many times ours the peer's figure must be, or `{ atMost }`, in the row's unit.
//
// A file may also export `tables`, a list of `{ name, measure }` that each give a whole table of
// text in one run, and `stop`, which ends the servers that it started.

import { readdir } from "node:fs/promises";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { serveSite } from "../../scripts/site.js";
import { startFakes } from "../support/fakes.js";
import { launchOn } from "../support/local-storage.js";
import { median, show } from "./lib/figures.js";
import { withFolder } from "./lib/folder.js";

const { values, positionals } = parseArgs({
  options: { runs: { type: "string", default: "3" } },
  allowPositionals: true,
});
const isWanted = (file, { name }) => new RegExp(positionals.join(" "), "i").test(`${file} ${name}`);

/**
 * Gives `use` a page in a browser of its own, so that no run inherits another's heap. Its profile is
 * on disk, as a user's is: one in memory writes files slowly, and its cache refuses large ones.
 */
const withPage = (use, { args = [] } = {}) =>
  withFolder(async (profile) => {
    const context = await launchOn(profile, args, { viewport: { width: 1440, height: 900 }, serviceWorkers: "allow" });
    try {
      return await use(await context.newPage());
    } finally {
      await context.close();
    }
  });

/** The sides take turns, so that a busy spell of the machine falls on both. */
async function measure({ name, unit, target, ours, peer }, tools) {
  const figures = { ours: [], peer: [] };
  for (let run = 0; run < Number(values.runs); run++) {
    figures.ours.push(await ours(tools));
    if (peer) figures.peer.push(await peer.measure(tools));
  }
  const [own, other] = [median(figures.ours), median(figures.peer)];
  const amount = (figure) => `${show(figure)} ${unit}`.trim();
  const cells = [name, amount(own), peer ? `${amount(other)}, ${peer.name}` : "", peer ? `${show(other / own)}×` : ""];
  if (!target) return [...cells, "", ""];
  const isMet = target.times ? other / own >= target.times : own <= target.atMost;
  return [...cells, target.times ? `${show(target.times)}×` : amount(target.atMost), isMet ? "met" : "**missed**"];
}

function print(title, [head, ...body]) {
  console.log(`\n${title}\n`);
  for (const cells of [head, head.map(() => "---"), ...body]) console.log(`| ${cells.join(" | ")} |`);
}

/** What `work` gives, or else `otherwise`, so that one failure does not cost the other figures. */
function attempt(name, work, otherwise) {
  console.error(`Measuring: ${name}`);
  return work().catch((error) => {
    console.error(error);
    process.exitCode = 1;
    return otherwise;
  });
}

const fakes = await startFakes("release");
const site = await serveSite({ config: { connections: [] } });
const tools = { site, fakes, withPage };
const [ratios, others] = [[], []];
try {
  for (const file of (await readdir(new URL(".", import.meta.url))).filter((name) => name.endsWith(".bench.js")).sort()) {
    const { rows = [], tables = [], stop } = await import(`./${file}`);
    for (const row of rows.filter((each) => isWanted(file, each))) {
      ratios.push(await attempt(row.name, () => measure(row, tools), [row.name, "", "", "", "", "**failed**"]));
      console.error(`  ${ratios.at(-1).slice(1).join(" | ")}`);
    }
    for (const table of tables.filter((each) => isWanted(file, each))) {
      others.push([table.name, await attempt(table.name, () => table.measure(tools), [["**failed**"]])]);
    }
    await stop?.();
  }
} finally {
  fakes.stop();
  await site.close();
}

if (ratios.length + others.length === 0) throw new Error("No benchmark has such a name.");
if (ratios.length > 0) {
  const head = ["Work", "Jobdeck", "Peer", "Ratio", "Target", "Result"];
  print(`Medians of ${values.runs} runs on ${cpus().length} × ${cpus()[0].model}`, [head, ...ratios]);
}
for (const [name, table] of others) print(name, table);
