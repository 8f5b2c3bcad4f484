// Where DuckDB gets its extensions. It fetches some whatever its settings say, so its requests are
// sent to the site's copy or to one that the user has downloaded, or not sent at all.

/** What scripts/extensions.js writes beside the extensions that the site has. */
type Index = { repository: string; folder: string; names: string[] };

const SUFFIX = ".duckdb_extension.wasm";
const openCache = () => caches.open("jobdeck.extensions");

export class Extensions {
  /** The address of each that is at hand, by its path within a repository. */
  readonly #addresses = new Map<string, string>();
  #index?: Index;

  /** With a `repository`, DuckDB gets them all from there. */
  constructor(private readonly repository?: string) {
    redirectRequests((url) => this.#locate(url));
  }

  /** Finds those that are at hand. DuckDB is of use without any. */
  async find(indexUrl: string): Promise<void> {
    if (this.repository) return;
    try {
      const index: Index = await (await fetch(indexUrl)).json();
      this.#index = index;
      for (const name of index.names) {
        const path = `${index.folder}/${name}${SUFFIX}`;
        this.#addresses.set(path, new URL(path, indexUrl).href);
      }
      const cache = await openCache();
      const add = async (request: Request) => this.#add(request.url, await (await cache.match(request))!.blob());
      await Promise.all((await cache.keys()).map(add));
    } catch {
      // An insecure origin has no cache.
    }
  }

  /** Fetches one from DuckDB's repository, and keeps it where the browser allows. */
  async download(name: string): Promise<void> {
    if (!this.#index) throw new Error("this site does not say where from");
    const { repository, folder } = this.#index;
    const url = `${repository}/${folder}/${name}${SUFFIX}`;
    // A failed fetch must not look like a failure of DuckDB itself.
    const content = await fetchBlob(url).catch((error: Error) => {
      throw new Error(`${repository} did not send it (${error.message})`);
    });
    this.#add(url, content);
    try {
      await (await openCache()).put(url, new Response(content));
    } catch {
      // It then lasts until DuckDB stops.
    }
  }

  #add(url: string, content: Blob): void {
    this.#addresses.set(pathOf(url), URL.createObjectURL(content));
  }

  #locate(url: string): string | undefined {
    if (!this.repository) return this.#addresses.get(pathOf(url));
    return url.startsWith(`${this.repository}/`) ? url : undefined;
  }
}

/** The version, the platform and the file. */
const pathOf = (url: string) => url.split("/").slice(-3).join("/");

/** DuckDB answers no other call meanwhile, so this must end. */
async function fetchBlob(url: string): Promise<Blob> {
  const response = await fetch(url, { credentials: "omit", signal: AbortSignal.timeout(120_000) });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.blob();
}

/** An unsent request has status 0, which DuckDB reports as "not available". */
function redirectRequests(locate: (url: string) => string | undefined): void {
  globalThis.XMLHttpRequest = class extends XMLHttpRequest {
    #isExtension = false;
    #address?: string;

    override open(method: string, url: string, async = true): void {
      this.#isExtension = url.endsWith(SUFFIX);
      this.#address = this.#isExtension ? locate(url) : url;
      super.open(method, this.#address ?? url, async);
    }

    override send(body?: XMLHttpRequestBodyInit | null): void {
      if (!this.#isExtension) return super.send(body);
      try {
        if (this.#address) super.send(body);
      } catch {
        // A network failure also leaves status 0, and must not unwind through DuckDB's stack.
      }
    }
  };
}
