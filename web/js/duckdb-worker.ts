// DuckDB's own worker, with two changes. This is a classic script, so it imports no module.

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
