// Exported files, as pyarrow and openpyxl read them.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const reader = fileURLToPath(new URL("read_export.py", import.meta.url));

/** Exports and reads the file back: its `path`, `names`, `types`, `count`, and the `rows` from `first` on. */
export async function readBack(results, format, first = 0) {
  const path = await results.export(format);
  const limits = { timeout: 60_000, maxBuffer: 1 << 24 };
  return { path, ...JSON.parse(execFileSync(process.env.PYTHON, [reader, format, path, String(first)], limits)) };
}
