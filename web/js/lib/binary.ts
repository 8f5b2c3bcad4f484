/** Loads a wasm binary and its glue, named relative to the bundles, runs its `main` after `first` and gives its exports. */
export async function runBinary<Exports>(glue: string, binary: string, first?: Promise<void>): Promise<Exports> {
  const wasm = fetch(new URL(binary, import.meta.url));
  const [exports] = await Promise.all([import(new URL(glue, import.meta.url).href), first]);
  await exports.default({ module_or_path: wasm });
  return exports;
}
