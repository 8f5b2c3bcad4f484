// Saved queries as a user meets them, and a folder on disk for them.

import { expect } from "@playwright/test";

export const tree = (page) => page.getByRole("tree", { name: "Saved queries" });
export const item = (page, name) => tree(page).getByRole("treeitem", { name, exact: true });
export const activeTab = (app) => app.tabs.and(app.page.locator("[aria-selected=true]"));
export const showQueries = (page) => page.getByRole("tab", { name: "Queries" }).click();

export function expectUnsaved(app, differs) {
  return expect(activeTab(app)).toHaveAttribute("aria-description", differs ? /unsaved changes/ : /^(?!.*unsaved)/);
}

export async function saveAs(app, name, place) {
  await app.choose("Tab actions", "Save query as…");
  const dialog = app.dialog("Save query");
  await dialog.getByLabel("Name").fill(name);
  if (place) await dialog.getByLabel("Save in").selectOption(place);
  await dialog.getByRole("button", { name: "Save", exact: true }).click();
  await expect(dialog).toBeHidden();
}

/** Serves `files`, which can be changed meanwhile, as the team's queries. */
export async function serveTeam(context, site, files) {
  site.config.queries = "team/index.json";
  await context.route(`${site.url}team/**`, (route) => {
    const path = decodeURIComponent(route.request().url().split("/team/")[1]);
    return route.fulfill({ body: path === "index.json" ? JSON.stringify(Object.keys(files)) : files[path] });
  });
}

/** No test can work the system's dialog, so the picker gives a real folder of the private file system. */
export async function standInFolder(page) {
  await page.context().addInitScript(() => {
    globalThis.showDirectoryPicker = async () => (await navigator.storage.getDirectory()).getDirectoryHandle("repo", { create: true });
  });
  const use = (path, text) =>
    page.evaluate(async ([path, text]) => {
      const steps = path.split("/");
      let folder = await showDirectoryPicker();
      for (const step of steps.slice(0, -1)) folder = await folder.getDirectoryHandle(step, { create: true });
      const handle = await folder.getFileHandle(steps.at(-1), { create: true });
      if (text !== undefined) await new Blob([text]).stream().pipeTo(await handle.createWritable());
      const file = await handle.getFile();
      return { text: await file.text(), modified: file.lastModified };
    }, [path, text]);
  return { read: (path) => use(path), write: use };
}
