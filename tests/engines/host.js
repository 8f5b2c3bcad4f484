// The release archive, unpacked outside the checkout, and the shipped proxies in front of it.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test as base } from "../journeys/fixtures.js";
import { freePort, startServer } from "../support/processes.js";

export const test = base.extend({
  /** A folder with the archive unpacked in its `site`, and a way to start one server for it. */
  host: async ({}, use) => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "jobdeck-host-"));
    const [root, port] = [path.join(folder, "site"), await freePort()];
    fs.chmodSync(folder, 0o755);
    fs.mkdirSync(root);
    execFileSync("tar", ["-xzf", process.env.JOBDECK_ARCHIVE, "-C", root, "--strip-components=1"]);
    const origin = `http://127.0.0.1:${port}`;
    const host = { folder, root, port, origin, stop: async () => {} };
    host.start = async (command, args, env) => {
      host.stop = await startServer(command, args, { env, isReady: () => fetch(origin).then(() => true) });
    };
    host.startPlain = () => host.start("python3", ["-m", "http.server", "-b", "127.0.0.1", "-d", folder, port]);
    await use(host);
    await host.stop();
    fs.rmSync(folder, { recursive: true });
  },
});

/** Each starts its server on `host`, with the engines at the origins `dremio` and `trino`. */
export const proxies = {
  Caddy: (host, { trino, dremio = trino }) =>
    host.start("caddy", ["run", "--adapter", "caddyfile", "--config", edited(host, "Caddyfile", [["admin off", "admin off\ndefault_bind 127.0.0.1"]])], {
      JOBDECK_ADDRESS: host.origin,
      JOBDECK_ROOT: host.root,
      DREMIO_URL: dremio,
      TRINO_URL: trino,
      SSL_CERT_FILE: process.env.TRINO_CERTIFICATE,
      XDG_DATA_HOME: host.folder,
      XDG_CONFIG_HOME: host.folder,
    }),

  nginx(host, { trino, dremio = trino }) {
    const ours = edited(host, "nginx.conf", [
      ["127.0.0.1:9047", new URL(dremio).host],
      ["http://jobdeck_dremio", `${new URL(dremio).protocol}//jobdeck_dremio`],
      ["http://127.0.0.1:8080", trino],
      ["/etc/ssl/certs/ca-certificates.crt", process.env.TRINO_CERTIFICATE],
      ["listen 80", `listen 127.0.0.1:${host.port}`],
      ["/srv/jobdeck", host.root],
    ]);
    const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${host.folder};`);
    const main = `${host.folder}/main.conf`;
    // As root it would look for a group that not every system has.
    const user = process.getuid() === 0 ? "user root;" : "";
    fs.writeFileSync(main, `${user} daemon off; master_process off; pid ${main}.pid; events {} http { access_log off; ${scratch.join(" ")} include ${ours}; }`);
    return host.start("nginx", ["-e", "stderr", "-c", main]);
  },
};

/** A copy of a shipped configuration, with the changes that a user would make. */
function edited(host, name, changes) {
  const text = changes.reduce((all, [from, to]) => all.replace(from, to), fs.readFileSync(`deploy/${name}`, "utf8"));
  fs.writeFileSync(`${host.folder}/${name}`, text);
  return `${host.folder}/${name}`;
}
