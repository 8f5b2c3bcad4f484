// All that the site keeps in a browser, as a folder of files. See "Stored formats" in the docs.

import { existsSync } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";

export const WORKSPACES = fileURLToPath(new URL("../workspaces", import.meta.url));

/** The file that holds each IndexedDB database. A release that had no such database has no file. */
const DATABASES = { jobdeck: "indexeddb.json", "jobdeck.results": "indexeddb.results.json" };

/** Writes the site's IndexedDB and OPFS to `folder`. It leaves the app, which holds them open. */
export async function saveStorage(page, site, folder) {
  await page.goto(`${site.url}config.json`);
  const { databases, files } = await page.evaluate(async (names) => {
    const done = (request) => new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const databases = {};
    for (const database of names) {
      const opened = await done(indexedDB.open(database));
      const shelves = {};
      for (const name of opened.objectStoreNames) {
        const store = opened.transaction(name).objectStore(name);
        const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
        shelves[name] = Object.fromEntries(keys.map((key, at) => [key, values[at]]));
      }
      databases[database] = { origin: location.origin, version: opened.version, shelves };
    }
    const files = {};
    const addFiles = async (directory, prefix) => {
      for await (const [name, entry] of directory) {
        if (entry.kind === "directory") await addFiles(entry, `${prefix}${name}/`);
        else files[prefix + name] = (await (await entry.getFile()).bytes()).toBase64();
      }
    };
    await addFiles(await navigator.storage.getDirectory(), "");
    return { databases, files };
  }, Object.keys(DATABASES));
  for (const [name, database] of Object.entries(databases)) {
    await fs.writeFile(path.join(folder, DATABASES[name]), `${JSON.stringify(database, null, 2)}\n`);
  }
  for (const [name, base64] of Object.entries(files)) {
    const file = path.join(folder, "opfs", `${name}.gz`);
    await fs.mkdir(path.dirname(file), { recursive: true });
    await fs.writeFile(file, gzipSync(Buffer.from(base64, "base64"), { level: 9 }));
  }
}

export const hasStoredResults = (folder) => existsSync(path.join(folder, DATABASES["jobdeck.results"]));

/** Puts what `saveStorage` wrote into a browser that has not opened the site, and gives the workspace's shelves. */
export async function restoreStorage(page, site, folder) {
  const databases = {};
  for (const [name, file] of Object.entries(DATABASES)) {
    if (!existsSync(path.join(folder, file))) continue;
    const text = await fs.readFile(path.join(folder, file), "utf8");
    // A job names its server, and the site has another port in every test.
    databases[name] = JSON.parse(text.replaceAll(JSON.parse(text).origin, new URL(site.url).origin));
  }
  const files = {};
  for (const name of await fs.readdir(path.join(folder, "opfs"), { recursive: true })) {
    if (!name.endsWith(".gz")) continue;
    files[name.slice(0, -".gz".length)] = gunzipSync(await fs.readFile(path.join(folder, "opfs", name))).toString("base64");
  }
  await page.goto(`${site.url}config.json`);
  await page.evaluate(
    async ({ databases, files }) => {
      for (const [database, { version, shelves }] of Object.entries(databases)) {
        const opening = indexedDB.open(database, version);
        opening.addEventListener("upgradeneeded", () => {
          for (const [name, records] of Object.entries(shelves)) {
            const store = opening.result.createObjectStore(name);
            for (const [key, value] of Object.entries(records)) store.put(value, key);
          }
        });
        await new Promise((resolve) => opening.addEventListener("success", resolve));
        opening.result.close();
      }
      for (const [name, base64] of Object.entries(files)) {
        const steps = name.split("/");
        let directory = await navigator.storage.getDirectory();
        for (const step of steps.slice(0, -1)) directory = await directory.getDirectoryHandle(step, { create: true });
        const file = await (await directory.getFileHandle(steps.at(-1), { create: true })).createWritable();
        await file.write(Uint8Array.fromBase64(base64));
        await file.close();
      }
    },
    { databases, files },
  );
  return databases.jobdeck.shelves;
}
