import type { Reply, Request, RoomRequest, Setup } from "./calls";
import { Link } from "./link";

const bundled = (file: string) => new URL(file, import.meta.url);

/** One DuckDB in a worker of its own. */
export class Instance extends Link {
  readonly ready = this.welcome();
  readonly #worker = new Worker(bundled("duckdb-worker.js"), { type: "module" });

  constructor(extensions?: string) {
    super();
    this.#worker.addEventListener("message", ({ data }: MessageEvent<Reply | RoomRequest>) => {
      // The workbench, in the worker that this code runs in, listens for it.
      if ("needsRoom" in data) dispatchEvent(new MessageEvent("needsroom", { data: data.needsRoom }));
      else this.receive(data);
    });
    this.#worker.addEventListener("error", (event) => {
      // Left alone, the error would go on to stop the worker that this code runs in.
      event.preventDefault();
      event.stopImmediatePropagation();
      this.stop(event.message ?? "its script could not be loaded");
    });
    this.ended.addEventListener("abort", () => this.#worker.terminate());
    const setup: Setup = {
      binary: bundled("duckdb-eh.wasm").href,
      sample: bundled("birdstrikes.csv").href,
      extensionIndex: bundled("extensions/index.json").href,
      repository: extensions,
    };
    this.#worker.postMessage(setup);
  }

  protected post(request: Request): void {
    const bytes = request.call[3];
    this.#worker.postMessage(request, bytes ? [bytes.buffer] : []);
  }
}
