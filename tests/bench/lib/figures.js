// Taking figures and putting them together.

import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const run = promisify(execFile);

export function median(figures) {
  const sorted = figures.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const mean = (figures) => figures.reduce((sum, figure) => sum + figure, 0) / figures.length;

export const show = (figure) => figure.toLocaleString("en", { maximumSignificantDigits: 3 });

/** Lets rows share sessions that give several figures: a row's nth run reads the nth session. */
export function shared(measure) {
  const sessions = [];
  return (figure) => {
    let runs = 0;
    return async (tools) => {
      const nth = runs++;
      return (await (sessions[nth] ??= measure(tools, nth)))[figure];
    };
  };
}

/** Runs a script of peers/ in a Node.js of its own, and gives the figures that it prints. */
export async function inNode(script, ...args) {
  const path = fileURLToPath(new URL(`../peers/${script}`, import.meta.url));
  const options = ["--expose-gc", "--max-old-space-size=8000"];
  return JSON.parse((await run(process.execPath, [...options, path, ...args])).stdout);
}

/** Runs workbench/benches/timings.rs, and gives the figures that it prints. */
export async function natively(...args) {
  return JSON.parse((await run("cargo", ["bench", "--bench", "timings", "--", ...args])).stdout);
}

/** The figures that the page and the native core have under `name`, as one cell. */
export const sideBySide = (sides, name) =>
  sides.filter((figures) => name in figures).map((figures) => show(Math.ceil(figures[name]))).join(" / ");
