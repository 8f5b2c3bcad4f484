// The worker in which DuckDB runs.

import { createDuckDB, DuckDBAccessMode, VoidLogger } from "duckdb-blocking";
import { PROTOCOL, type Reply, type Request, type Setup, type Welcome } from "./lib/duckdb/calls";
import { Extensions } from "./lib/duckdb/extensions";
import { isFatal } from "./lib/duckdb/fatal";
import { FileSystem } from "./lib/duckdb/file-system";
import { runtimeOn } from "./lib/duckdb/runtime";
import { Server } from "./lib/duckdb/server";
import { Storage } from "./lib/duckdb/storage";

/**
 * DuckDB's first database gives its name to the default one, for good. The core attaches the stored
 * database under that name, because only an attached database replays every log.
 */
const PLACEHOLDER = "placeholder/jobdeck";

// When its binary cannot be loaded, DuckDB leaves a rejection unhandled and never answers.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  reportError(event.reason);
});

addEventListener("message", ({ data }: MessageEvent<Setup>) => void start(data), { once: true });

async function start({ binary, sample, extensionIndex, repository }: Setup): Promise<void> {
  const extensions = new Extensions(repository);
  // The database is useful without its sample too.
  const sampleContent = fetch(sample)
    .then((reply) => (reply.ok ? reply.blob() : undefined))
    .catch(() => undefined);
  let unsaved: string | undefined;
  const storage = await Storage.open().catch((error: Error) => void (unsaved = error.message));
  const files = new FileSystem(storage);
  const bundle = { mainModule: binary, mainWorker: "" };
  const db = await createDuckDB({ mvp: bundle, eh: bundle }, new VoidLogger(), runtimeOn(files));
  await Promise.all([db.instantiate(() => {}), storage?.recover(), extensions.find(extensionIndex)]);

  files.openScratch(PLACEHOLDER);
  db.open({
    path: PLACEHOLDER,
    accessMode: DuckDBAccessMode.READ_WRITE,
    useDirectIO: true,
    arrowLosslessConversion: true,
    // How long one query works before a cancel or another query has its turn.
    query: { queryPollingInterval: 25 },
  });
  const content = await sampleContent;
  if (content) files.add("birdstrikes.csv", content);
  serve(new Server(db, files, extensions, storage));
  send({ number: 0, value: { protocol: PROTOCOL, unsaved } satisfies Welcome });
}

/** Takes requests in order. While a connection holds the lock, those of the others wait. */
function serve(server: Server): void {
  const waiting: Request[] = [];
  const mayRun = ({ call: [, connection] }: Request) => (server.lockHolder ?? connection) === connection;
  let isWorking = false;
  addEventListener("message", async ({ data }: MessageEvent<Request>) => {
    waiting.push(data);
    if (isWorking) return;
    isWorking = true;
    for (let at; (at = waiting.findIndex(mayRun)) >= 0; ) {
      const { number, call } = waiting.splice(at, 1)[0]!;
      const reply: Reply = await server.perform(call).then(
        (value) => ({ number, value }),
        (error: Error) => ({ number, error: error.message, isFatal: isFatal(error) }),
      );
      send(reply);
      if (reply.isFatal) return;
    }
    isWorking = false;
  });
}

function send(reply: Reply): void {
  postMessage(reply, { transfer: reply.value instanceof Uint8Array ? [reply.value.buffer] : [] });
}
