// DuckDB's own worker, with three changes. This is a classic script, so it imports no module.

declare function importScripts(url: string): void;

// When its binary cannot be loaded, DuckDB leaves a rejection unhandled and never answers.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  reportError(event.reason);
});

addEventListener(
  "message",
  ({ data }: MessageEvent<{ script: string; extensions?: string }>) => {
    limitExtensionsTo(data.extensions);
    mendTheLog();
    importScripts(data.script);
  },
  { once: true },
);

/**
 * DuckDB fetches some extensions whatever its settings say. An unsent request has status 0, which
 * it reports as "not available".
 */
function limitExtensionsTo(repository?: string): void {
  globalThis.XMLHttpRequest = class extends XMLHttpRequest {
    #extension?: string;

    override open(method: string, url: string, async = true): void {
      this.#extension = url.endsWith(".duckdb_extension.wasm") ? url : undefined;
      super.open(method, url, async);
    }

    override send(body?: XMLHttpRequestBodyInit | null): void {
      if (this.#extension === undefined) return super.send(body);
      try {
        if (repository && this.#extension.startsWith(`${repository}/`)) super.send(body);
      } catch {
        // A network failure also leaves status 0, and must not unwind through DuckDB's stack.
      }
    }
  };
}

/** What we use of the object through which DuckDB reaches files. */
interface FileRuntime {
  _files: Map<string, { getSize(): number; truncate(size: number): void }>;
  getFileInfo(module: unknown, id: number): { fileName: string } | null;
  openFile(module: unknown, id: number, flags: number): number;
  writeFile(module: unknown, id: number, buffer: number, length: number, at: number): number;
}

/**
 * DuckDB deletes its log after a checkpoint and appends to it later. In a browser the delete does
 * nothing and appending starts at byte 0, so that the log is lost when it is needed. The log that is
 * found at the start must be kept until it has been taken in.
 */
function mendTheLog(): void {
  let isRecovered = false;
  addEventListener("message", (event) => {
    if (event.data !== "recovered") return;
    event.stopImmediatePropagation();
    isRecovered = true;
  });

  const mend = (runtime: FileRuntime) => {
    const WRITE = 2;
    const { openFile, writeFile } = runtime;
    const log = (module: unknown, id: number) => {
      const name = runtime.getFileInfo(module, id)?.fileName ?? "";
      return /^opfs:.*\.wal$/.test(name) ? runtime._files.get(name) : undefined;
    };
    runtime.openFile = (module, id, flags) => {
      if (isRecovered && flags & WRITE) log(module, id)?.truncate(0);
      return openFile(module, id, flags);
    };
    runtime.writeFile = (module, id, buffer, length, at) =>
      writeFile(module, id, buffer, length, log(module, id)?.getSize() ?? at);
  };
  let mended: FileRuntime | undefined;
  Object.defineProperty(globalThis, "DUCKDB_RUNTIME", {
    get: () => mended,
    set(runtime: FileRuntime) {
      if (runtime !== mended) mend((mended = runtime));
    },
  });
}
