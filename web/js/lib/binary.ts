/** Loads a wasm binary and its glue, named relative to the bundles, runs its `main` and gives its exports. */
export async function runBinary<Exports>(glue: string, binary: string): Promise<Exports> {
  const wasm = fetch(new URL(binary, import.meta.url));
  const exports = await import(new URL(glue, import.meta.url).href);
  await exports.default({ module_or_path: wasm });
  return exports;
}
