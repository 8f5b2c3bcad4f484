import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** The module `contents` as one script for a page, with the site's own versions of what it imports. */
export async function bundle(contents) {
  const resolveDir = fileURLToPath(new URL("../../..", import.meta.url));
  const { outputFiles } = await build({ stdin: { contents, resolveDir }, bundle: true, write: false });
  return outputFiles[0].text;
}
