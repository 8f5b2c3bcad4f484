// The site's worker, with a `fetch` that records the replies that carry rows, and replays those
// that it has. `pattern` picks the part of an address that names such a reply.

addEventListener("message", start, { once: true });

async function start({ data: { site, pattern, recorded } }) {
  const network = fetch;
  let began;
  let misses = 0;
  globalThis.fetch = async (request) => {
    const key = request.url?.match(pattern)?.[0];
    if (!key) return network(request);
    if (!recorded.has(key)) {
      misses++;
      recorded.set(key, { url: request.url, body: await (await network(request)).arrayBuffer() });
    }
    began ??= performance.now();
    return Object.assign(new Response(), { arrayBuffer: async () => recorded.get(key).body });
  };

  const { memory, link_rest: linkRest } = await (await import(`${site}worker.js`)).default();
  // The network is left out, so all of the binary must be there.
  linkRest();
  addEventListener("message", ({ data }) => {
    if (!data.report) return;
    const figures = { ms: performance.now() - began, MB: memory.buffer.byteLength / 1e6, misses };
    postMessage({ ...figures, recorded }, [...recorded.values()].map(({ body }) => body));
  });
  postMessage({ ready: true });
}
