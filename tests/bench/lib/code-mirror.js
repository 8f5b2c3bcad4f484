// CodeMirror with SQL highlighting, either bare or with the stock extensions that any editor has.

import { bundle } from "./bundle.js";

const SCRIPT = `
  import { autocompletion } from "@codemirror/autocomplete";
  import { history } from "@codemirror/commands";
  import { StandardSQL, sql } from "@codemirror/lang-sql";
  import { bracketMatching, defaultHighlightStyle, syntaxHighlighting } from "@codemirror/language";
  import { EditorView, drawSelection, highlightActiveLine, lineNumbers } from "@codemirror/view";

  const KINDS = {
    bare: [StandardSQL.language],
    stock: [sql(), lineNumbers(), history(), drawSelection(), highlightActiveLine(), bracketMatching(), autocompletion({ activateOnTypingDelay: 0 })],
  };

  globalThis.showEditor = ({ kind, doc, width, height, font }) => {
    const theme = EditorView.theme({ "&": { width: width + "px", height: height + "px" }, ".cm-scroller": { font } });
    const extensions = [KINDS[kind], syntaxHighlighting(defaultHighlightStyle), theme];
    const view = new EditorView({ parent: document.body, doc, selection: { anchor: doc.length }, extensions });
    view.focus();
    view.dispatch({ scrollIntoView: true });
  };
`;

/** Shows `doc` in a pane of this size and font, with the cursor at its end. `kind` is `bare` or `stock`. */
export async function showCodeMirror(page, kind, doc, { width, height, font }) {
  await page.setContent("<!doctype html><title>CodeMirror</title>");
  await page.evaluate(await bundle(SCRIPT));
  await page.evaluate((editor) => globalThis.showEditor(editor), { kind, doc, width, height, font });
}
