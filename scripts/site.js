// A static server for the built site that also proxies engines, so that both share one origin.

import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { createProxyServer } from "http-proxy-3";
import sirv from "sirv";

const dist = fileURLToPath(new URL("../dist", import.meta.url));

/**
 * Serves the site on loopback.
 *
 * - `prefix` is the path of its folder, with a slash at each end.
 * - `config` is served as config.json: an object, or text to send as it is.
 * - `proxies` maps a path such as `/dremio` to the root URL of a server.
 *
 * The last two can be changed on the returned object while it runs.
 */
export async function serveSite({ root = dist, port = 0, prefix = "/", config, proxies = {} } = {}) {
  const files = sirv(root, { dev: true, etag: true });
  const proxy = createProxyServer({ changeOrigin: true });
  proxy.on("error", (error, _request, response) => {
    if (response.headersSent) response.destroy();
    else refuse(response, 502, `The proxy could not reach the server: ${error.code ?? error.message}`);
  });
  // A reply that the server cuts must reach the browser cut, not hang, and with its head: a browser
  // silently resends a request whose connection closes without one, which would run a job twice.
  proxy.on("proxyRes", (reply, _request, response) => {
    reply.on("error", () => {
      response.flushHeaders();
      response.socket?.destroySoon();
    });
    // OAuth2 needs the Bearer challenge. At any other, the browser would ask for a password itself.
    const bearer = reply.headersDistinct["www-authenticate"]?.find((challenge) => challenge.startsWith("Bearer x_"));
    delete reply.headers["www-authenticate"];
    if (bearer) reply.headers["www-authenticate"] = bearer;
    // An engine's page would run as ours.
    reply.headers["content-security-policy"] = "sandbox";
  });

  const server = createServer((request, response) => {
    // Another site could otherwise reach the proxied engines by pointing its name at loopback.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(request.headers.host)) {
      return refuse(response, 403, "This server answers only as 127.0.0.1 or localhost.");
    }
    for (const [path, target] of Object.entries(site.proxies)) {
      if (enter(request, `${path}/`)) return proxy.web(request, response, { target });
    }
    if (!enter(request, prefix)) return refuse(response, 404, `The site is under ${prefix}`);
    if (request.url !== "/config.json" || site.config === undefined) return files(request, response);
    response.setHeader("content-type", "application/json");
    response.end(typeof site.config === "string" ? site.config : JSON.stringify(site.config));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");

  const site = {
    url: `http://127.0.0.1:${server.address().port}${prefix}`,
    config,
    proxies,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
  return site;
}

/** If the request is under `folder`, makes its path relative to that. */
function enter(request, folder) {
  const inside = request.url.startsWith(folder);
  if (inside) request.url = request.url.slice(folder.length - 1);
  return inside;
}

function refuse(response, status, text) {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(text);
}
