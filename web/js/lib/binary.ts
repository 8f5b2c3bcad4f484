/** Loads one of the two wasm binaries from the site's root and runs its `main`. */
export async function runBinary(name: "page" | "worker"): Promise<void> {
  const inSite = (file: string) => new URL(`../${file}`, import.meta.url).href;
  const wasm = fetch(inSite(`${name}_bg.wasm`));
  const glue = await import(inSite(`${name}.js`));
  await glue.default({ module_or_path: wasm });
}
