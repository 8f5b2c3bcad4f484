// CodeMirror with SQL highlighting and nothing else: no line numbers, undo or completion.

import { bundle } from "./bundle.js";

const SCRIPT = `
  import { StandardSQL } from "@codemirror/lang-sql";
  import { defaultHighlightStyle, syntaxHighlighting } from "@codemirror/language";
  import { EditorView } from "@codemirror/view";

  globalThis.showEditor = ({ doc, width, height, font }) => {
    const theme = EditorView.theme({ "&": { width: width + "px", height: height + "px" }, ".cm-scroller": { font } });
    const extensions = [StandardSQL.language, syntaxHighlighting(defaultHighlightStyle), theme];
    const view = new EditorView({ parent: document.body, doc, selection: { anchor: doc.length }, extensions });
    view.focus();
    view.dispatch({ scrollIntoView: true });
  };
`;

/** Shows `doc` in a pane of this size and font, with the cursor at its end. */
export async function bareCodeMirror(page, doc, { width, height, font }) {
  await page.setContent("<!doctype html><title>CodeMirror</title>");
  await page.evaluate(await bundle(SCRIPT));
  await page.evaluate((editor) => globalThis.showEditor(editor), { doc, width, height, font });
}
