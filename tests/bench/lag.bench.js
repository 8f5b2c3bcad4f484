// From a job's end on the server until its first rows are painted. The pages mostly wait, so they
// and the peer run at the same time.

import { mean, shared } from "./lib/figures.js";
import { actAndWatch, onFake } from "./lib/page.js";
import { query } from "./peers/dremio-client.js";

const LATENCY = { dremio: 20, bigquery: 100 };
const [SHORTEST, LONGEST, JOBS] = [100, 60_000, 9];

/** Jobs spread evenly on a log scale, and others in each run. Together they last about a minute. */
function shorterJobs(run) {
  const shift = (0.5 + run * 0.618) % 1;
  return Array.from({ length: JOBS }, (_, at) => Math.round(SHORTEST * (LONGEST / SHORTEST) ** ((at + shift) / (JOBS + 0.5))));
}

const sqlOf = (millis) => `SELECT 1 -- fake: queue_ms=0 run_ms=${millis} rows=100 first=${millis}`;

/** Runs jobs one after another. `finish` gives the moment at which a job's rows were there. */
async function lane(fake, durations, finish) {
  const lags = [];
  for (const millis of durations) lags.push((await finish(millis)) - (await fake.jobs()).at(-1).ends_at);
  return { lags, requests: (await fake.log()).filter(({ path }) => /\/(sql$|job\/)/.test(path)).length };
}

async function pageLane(browser, tools, kind) {
  const { app, fake } = await onFake(await browser.newPage(), tools, kind, { latency_ms: LATENCY[kind] });
  const finish = async (millis) => {
    await app.write(sqlOf(millis));
    return (await actAndWatch(app.runButton, { "[role=gridcell]": new RegExp(`^${millis}$`) })).painted;
  };
  // The first result of a page also compiles the code that shows it.
  await finish(1);
  return async (durations) => {
    const before = await lane(fake, []);
    const { lags, requests } = await lane(fake, durations, finish);
    return { lags, requests: requests - before.requests };
  };
}

async function peerLane({ fakes }) {
  const fake = fakes.create("dremio");
  await fake.settings({ latency_ms: LATENCY.dremio });
  const finish = (millis) => query(fake.url, sqlOf(millis), { pollEvery: 2000 }).then(Date.now);
  return (durations) => lane(fake, durations, finish);
}

const session = shared((tools, run) =>
  tools.withPage(async (page) => {
    const browser = page.context().browser();
    const sides = { dremio: () => pageLane(browser, tools, "dremio"), bigquery: () => pageLane(browser, tools, "bigquery"), peer: () => peerLane(tools) };
    const lanes = [];
    for (const [name, open] of Object.entries(sides)) lanes.push([name, await open(), await open()]);
    const measure = async ([name, forShorter, forLongest], place) => {
      // Jobs of two sides must not end in the same moment, and compete for the processor.
      await page.waitForTimeout(place * 700);
      const [shorter, longest] = await Promise.all([forShorter(shorterJobs(run)), forLongest([LONGEST])]);
      return [
        [`${name} lag`, mean([...shorter.lags, ...longest.lags])],
        [`${name} requests`, longest.requests],
      ];
    };
    return Object.fromEntries((await Promise.all(lanes.map(measure))).flat());
  }),
);

const beside = (figure) => ({ name: "a poll every 2 s", measure: session(`peer ${figure}`) });

export const rows = [
  { name: "Job's end to first rows, Dremio", unit: "ms", target: { times: 3 }, ours: session("dremio lag"), peer: beside("lag") },
  { name: "Requests for a 60 s job, Dremio", unit: "", target: { times: 1 / 3 }, ours: session("dremio requests"), peer: beside("requests") },
  { name: "Job's end to first rows, BigQuery at 100 ms", unit: "ms", target: { atMost: LATENCY.bigquery + 50 }, ours: session("bigquery lag") },
];
