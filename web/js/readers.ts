import { runBinary } from "./lib/binary";

type Importer = { Replies: new (request: string, files: unknown[]) => object };

let importer: Promise<Importer> | undefined;

/** Hands a request to the file readers, which the first one loads. */
export async function askReaders(request: string, files: unknown[]): Promise<object> {
  const load = () => runBinary<Importer>("../importer.js", "../importer_bg.wasm");
  importer = importer?.catch(load) ?? load();
  return new (await importer).Replies(request, files);
}
