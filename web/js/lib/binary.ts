/** Loads a wasm binary and its glue, named relative to the bundles, and runs its `main`. */
export async function runBinary(glue: string, binary: string): Promise<void> {
  const wasm = fetch(new URL(binary, import.meta.url));
  const { default: start } = await import(new URL(glue, import.meta.url).href);
  await start({ module_or_path: wasm });
}
