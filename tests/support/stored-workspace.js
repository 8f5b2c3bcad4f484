// All that the site keeps in a browser, as a folder of files. See "Stored formats" in the docs.

import fs from "node:fs/promises";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";

export const WORKSPACES = fileURLToPath(new URL("../workspaces", import.meta.url));

/** Writes the site's IndexedDB and OPFS to `folder`. It leaves the app, which holds them open. */
export async function saveStorage(page, site, folder) {
  await page.goto(`${site.url}config.json`);
  const { database, files } = await page.evaluate(async () => {
    const done = (request) => new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const opened = await done(indexedDB.open("jobdeck"));
    const shelves = {};
    for (const name of opened.objectStoreNames) {
      const store = opened.transaction(name).objectStore(name);
      const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
      shelves[name] = Object.fromEntries(keys.map((key, at) => [key, values[at]]));
    }
    const files = {};
    for await (const [name, file] of await navigator.storage.getDirectory()) {
      files[name] = (await (await file.getFile()).bytes()).toBase64();
    }
    return { database: { origin: location.origin, version: opened.version, shelves }, files };
  });
  await fs.mkdir(path.join(folder, "opfs"));
  await fs.writeFile(path.join(folder, "indexeddb.json"), `${JSON.stringify(database, null, 2)}\n`);
  for (const [name, base64] of Object.entries(files)) {
    await fs.writeFile(path.join(folder, "opfs", `${name}.gz`), gzipSync(Buffer.from(base64, "base64"), { level: 9 }));
  }
}

/** Puts what `saveStorage` wrote into a browser that has not opened the site, and gives its shelves. */
export async function restoreStorage(page, site, folder) {
  const text = await fs.readFile(path.join(folder, "indexeddb.json"), "utf8");
  // A job names its server, and the site has another port in every test.
  const database = JSON.parse(text.replaceAll(JSON.parse(text).origin, new URL(site.url).origin));
  const files = {};
  for (const name of await fs.readdir(path.join(folder, "opfs"))) {
    files[path.basename(name, ".gz")] = gunzipSync(await fs.readFile(path.join(folder, "opfs", name))).toString("base64");
  }
  await page.goto(`${site.url}config.json`);
  await page.evaluate(
    async ({ database: { version, shelves }, files }) => {
      const opening = indexedDB.open("jobdeck", version);
      opening.addEventListener("upgradeneeded", () => {
        for (const [name, records] of Object.entries(shelves)) {
          const store = opening.result.createObjectStore(name);
          for (const [key, value] of Object.entries(records)) store.put(value, key);
        }
      });
      await new Promise((resolve) => opening.addEventListener("success", resolve));
      opening.result.close();
      const root = await navigator.storage.getDirectory();
      for (const [name, base64] of Object.entries(files)) {
        const file = await (await root.getFileHandle(name, { create: true })).createWritable();
        await file.write(Uint8Array.fromBase64(base64));
        await file.close();
      }
    },
    { database, files },
  );
  return database.shelves;
}
