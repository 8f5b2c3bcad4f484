// The editor, its parameters and the results of a script, as a user meets them.

import { expect } from "@playwright/test";

export const result = (page, number) => page.getByRole("tab", { name: `Result ${number}`, exact: true });
export const results = (page) => page.getByRole("tablist", { name: "Statements" }).getByRole("tab");
export const value = (page, name) => page.getByRole("textbox", { name: `@${name}`, exact: true });
export const completions = (page) => page.getByRole("listbox", { name: "Completions" }).getByRole("option");
export const underlined = async (page) => (await page.locator(".cm-fault").allTextContents()).join("");
export const text = async (app) => (await app.editor.locator(".cm-line").allTextContents()).join("\n");

export async function command(page, words) {
  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("combobox", { name: "Search commands" })).toBeFocused();
  await page.keyboard.type(words);
  await expect(page.getByRole("option", { selected: true, name: words })).toBeVisible();
  await page.keyboard.press("Enter");
}
