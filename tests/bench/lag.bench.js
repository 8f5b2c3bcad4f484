// From a job's end on the server until its first rows are painted. The pages mostly wait, so they
// and the peer run at the same time.

import { setTimeout } from "node:timers/promises";
import { mean, shared } from "./lib/figures.js";
import { actAndWatch, onFake } from "./lib/page.js";
import { query } from "./peers/dremio-client.js";

const LATENCY = { dremio: 20, bigquery: 100 };
const [SHORTEST, LONGEST] = [100, 60_000];
/** A page shows one job at a time, and gets through this many in about 75 s. */
const JOBS_PER_PAGE = 8;
/** Where a job ends between two polls is chance, so Dremio needs many. BigQuery's polls are held. */
const PAGES = { dremio: 8, bigquery: 2 };
/** The peer's jobs cost almost nothing, and all run at once. */
const PEER_JOBS = 256;
const SETTLING_MS = 10_000;

/**
 * Jobs spread evenly on a log scale, and others in each run. Long and short ones alternate, since
 * pages that all ran short jobs at once would wait for each other's processor time.
 */
function durations(count, run) {
  const shift = (0.5 + run * 0.618) % 1;
  const rank = (at) => (at % 2 === 0 ? at / 2 : count - (at + 1) / 2);
  return Array.from({ length: count }, (_, at) => Math.round(LONGEST * (SHORTEST / LONGEST) ** ((rank(at) + shift) / count)));
}

const sqlOf = (millis) => `SELECT 1 -- fake: queue_ms=0 run_ms=${millis} rows=100 first=${millis}`;

/** Runs one job. `finish` gives the moment at which its rows were there. */
async function measureJob(fake, finish) {
  const requests = async () => (await fake.log()).filter(({ path }) => /\/(sql$|job\/)/.test(path)).length;
  const before = await requests();
  const lag = (await finish()) - (await fake.jobs()).at(-1).ends_at;
  return { lag, requests: (await requests()) - before };
}

/** Opens a page, and gives the function that measures a job in it. */
async function openLane(browser, tools, kind) {
  const { app, fake } = await onFake(await browser.newPage(), tools, kind, { latency_ms: LATENCY[kind] });
  const measure = (millis) =>
    measureJob(fake, async () => {
      await app.write(sqlOf(millis));
      return (await actAndWatch(app.runButton, { "[role=gridcell]": new RegExp(`^${millis}$`) })).painted;
    });
  // The first result of a page also compiles the code that shows it.
  await measure(1);
  return measure;
}

async function measurePeer({ fakes }, millis) {
  const fake = fakes.create("dremio");
  await fake.settings({ latency_ms: LATENCY.dremio });
  return measureJob(fake, () => query(fake.url, sqlOf(millis), { pollEvery: 2000 }).then(Date.now));
}

/** Each lane takes the next job when it is free. They start `apart` ms after one another. */
async function meanLag(lanes, jobs, apart) {
  const lags = [];
  const work = async (measure, place) => {
    await setTimeout(place * apart);
    while (jobs.length > 0) lags.push((await measure(jobs.shift())).lag);
  };
  await Promise.all(lanes.map(work));
  return mean(lags);
}

const session = shared((tools, run) =>
  tools.withPage(async (page) => {
    const open = (kind) => openLane(page.context().browser(), tools, kind);
    const lanes = { dremio: [], bigquery: [] };
    for (const [kind, count] of Object.entries(PAGES)) {
      while (lanes[kind].length < count) lanes[kind].push(await open(kind));
    }
    const forLongest = await open("dremio");
    // A first visit goes on to fetch and compile the rest of the site.
    await setTimeout(SETTLING_MS);
    const ours = (kind) => meanLag(lanes[kind], durations(PAGES[kind] * JOBS_PER_PAGE, run), 300);
    const peer = (millis) => measurePeer(tools, millis);
    const figures = {
      "dremio lag": ours("dremio"),
      "bigquery lag": ours("bigquery"),
      "peer lag": meanLag(Array(PEER_JOBS).fill(peer), durations(PEER_JOBS, run), 100),
      "dremio requests": forLongest(LONGEST).then(({ requests }) => requests),
      "peer requests": peer(LONGEST).then(({ requests }) => requests),
    };
    return Object.fromEntries(await Promise.all(Object.entries(figures).map(async ([name, figure]) => [name, await figure])));
  }),
);

const beside = (figure) => ({ name: "a poll every 2 s", measure: session(`peer ${figure}`) });

export const rows = [
  { name: "Job's end to first rows, Dremio", unit: "ms", target: { times: 3 }, ours: session("dremio lag"), peer: beside("lag") },
  { name: "Requests for a 60 s job, Dremio", unit: "", target: { times: 1 / 3 }, ours: session("dremio requests"), peer: beside("requests") },
  { name: "Job's end to first rows, BigQuery at 100 ms", unit: "ms", target: { atMost: LATENCY.bigquery + 50 }, ours: session("bigquery lag") },
];
