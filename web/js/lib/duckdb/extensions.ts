/**
 * DuckDB fetches some extensions whatever its settings say. An unsent request has status 0, which
 * it reports as "not available".
 */
export function limitExtensionsTo(repository?: string): void {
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
