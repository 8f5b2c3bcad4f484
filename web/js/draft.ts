// An editor to type in while the rest loads, which on a first visit over a slow line takes a while.

import { Editor } from "./editor";

/** A start that is quicker than this shows the workspace at once. */
const PATIENCE_MS = 600;

let timer: ReturnType<typeof setTimeout> | undefined;
let draft: { pane: HTMLElement; editor: Editor } | undefined;

export function offerDraft(): void {
  timer = setTimeout(() => {
    const pane = document.querySelector<HTMLElement>(".draft")!;
    pane.hidden = false;
    const editor = new Editor(pane.querySelector(".sql-editor")!, "Draft", () => {}, async () => "null");
    editor.show("draft", "", "Trino", "", "");
    editor.focus();
    draft = { pane, editor };
  }, PATIENCE_MS);
}

/** Takes the editor away, and gives what was typed in it. */
export function takeDraft(): string {
  clearTimeout(timer);
  const text = draft?.editor.handOver() ?? "";
  draft?.pane.remove();
  draft = undefined;
  return text;
}
