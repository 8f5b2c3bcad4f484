// The service worker. While there is a network the server decides which release runs. Without
// one, the last release that was stored whole does. Calls to engines never pass through here.

declare const self: ServiceWorkerGlobalScope;

/** The release's files by path, filled in by scripts/release.js. */
declare const FILES: Record<string, { integrity: string; immutable: boolean; local: boolean }>;

const { scope } = self.registration;
const CONFIG = "config.json";
const open = () => caches.open(`jobdeck ${scope}`);
const paths = (local: boolean) => Object.keys(FILES).filter((path) => FILES[path]?.local === local);

/** Files are stored under their content's hash, so releases share what has not changed. */
const key = (path: string) => `${scope}${path}?${encodeURIComponent(FILES[path]?.integrity ?? "")}`;

async function store(wanted: string[]): Promise<void> {
  const cache = await open();
  const storeOne = async (path: string) => {
    if (await cache.match(key(path))) return;
    // The hash refuses a release that is only half uploaded. Hosts may edit the page itself.
    const isPage = path === "index.html";
    const integrity = isPage ? "" : (FILES[path]?.integrity ?? "");
    const response = await fetch(isPage ? scope : scope + path, { integrity, cache: "no-cache" });
    if (!response.ok) throw new Error(`${path}: HTTP ${response.status}`);
    await cache.put(key(path), response);
  };
  await Promise.all(wanted.map(storeOne));
}

async function fetchConfig(): Promise<Response> {
  const [cache, response] = await Promise.all([open(), fetch(scope + CONFIG, { cache: "no-store" })]);
  if (response.status < 500) await cache.put(key(CONFIG), response.clone()).catch(() => undefined);
  return response;
}

async function respond(request: Request, path: string): Promise<Response> {
  const stored = async () => (await open()).match(key(path), { ignoreVary: true });
  try {
    if (path === CONFIG) return await fetchConfig();
    const immutable = FILES[path]?.immutable ? await stored() : undefined;
    const response = immutable ?? (await fetch(request, { cache: "no-cache" }));
    return response.status < 500 ? response : ((await stored()) ?? response);
  } catch {
    return (await stored()) ?? Response.error();
  }
}

self.addEventListener("install", (event) => {
  const install = async () => {
    const hadLocal = (await (await open()).keys()).some(({ url }) => url.includes("duckdb-eh"));
    await Promise.all([store(paths(false)), hadLocal && store(paths(true)), fetchConfig()]);
  };
  event.waitUntil(install());
});

// That is once no page of the release before is open, so none still needs its files.
self.addEventListener("activate", (event) => {
  const prune = async () => {
    const [cache, current] = [await open(), new Set([CONFIG, ...Object.keys(FILES)].map(key))];
    const old = (await cache.keys()).filter(({ url }) => !current.has(url));
    await Promise.all([self.clients.claim(), ...old.map((request) => cache.delete(request))]);
  };
  event.waitUntil(prune());
});

// Each of Local's connections asks, most of them before the first download has ended.
let storingLocal: Promise<void> | undefined;
self.addEventListener("message", (event) => {
  storingLocal ??= store(paths(true)).finally(() => (storingLocal = undefined));
  event.waitUntil(storingLocal);
});

self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const address = origin + pathname;
  if (event.request.method !== "GET" || !address.startsWith(scope)) return;
  const path = address.slice(scope.length) || "index.html";
  if (path === CONFIG || Object.hasOwn(FILES, path)) event.respondWith(respond(event.request, path));
});
