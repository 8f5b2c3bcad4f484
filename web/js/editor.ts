// CodeMirror behind a small class. One view shows many documents, each with its own undo history.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import {
  Compartment,
  EditorState,
  type Extension,
  type StateEffect,
  Transaction,
} from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { dialects } from "./lib/dialects";

/** Gets the text if the user changed it, and the selected text. */
type Listener = (text: string | undefined, selection: string) => void;

const language = new Compartment();

const basics: Extension = [
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  highlightSelectionMatches(),
  drawSelection(),
  history(),
  bracketMatching(),
  syntaxHighlighting(classHighlighter),
  placeholder("Write SQL here"),
  language.of([]),
  keymap.of([
    // The page runs the query on this key, so it must not also insert a line.
    { key: "Mod-Enter", run: () => true },
    { key: "Ctrl-Enter", run: () => true },
    ...defaultKeymap,
    ...historyKeymap,
    ...searchKeymap,
    indentWithTab,
  ]),
];

export class Editor {
  readonly #view: EditorView;
  readonly #listener: Listener;
  readonly #extensions: Extension;
  readonly #parked = new Map<string, { state: EditorState; scroll: StateEffect<unknown> }>();
  #shown: string | undefined;

  constructor(parent: Element, label: string, listener: Listener) {
    this.#listener = listener;
    this.#extensions = [
      basics,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      // A dropped file is imported, not pasted.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of((update) => this.#updated(update)),
    ];
    this.#view = new EditorView({ parent });
  }

  /** Shows the document `id`, and makes its text `text`. */
  show(id: string, text: string, dialect: keyof typeof dialects) {
    const view = this.#view;
    if (id !== this.#shown) {
      if (this.#shown !== undefined) {
        this.#parked.set(this.#shown, { state: view.state, scroll: view.scrollSnapshot() });
      }
      this.#shown = id;
      const parked = this.#parked.get(id);
      view.setState(parked?.state ?? EditorState.create({ doc: text, extensions: this.#extensions }));
      view.dispatch({ effects: parked?.scroll ?? EditorView.scrollIntoView(0) });
    }
    const doc = view.state.toText(text);
    const replacement = {
      changes: { from: 0, to: view.state.doc.length, insert: doc },
      selection: { anchor: Math.min(view.state.selection.main.head, doc.length) },
    };
    view.dispatch({
      ...(doc.eq(view.state.doc) ? {} : replacement),
      effects: language.reconfigure(dialects[dialect].language),
      annotations: Transaction.remote.of(true),
    });
    this.#report(false);
  }

  focus() {
    this.#view.focus();
  }

  destroy() {
    this.#view.destroy();
  }

  #updated({ transactions, docChanged, selectionSet }: ViewUpdate) {
    const ours = transactions.some((transaction) => transaction.annotation(Transaction.remote));
    if (!ours && (docChanged || selectionSet)) this.#report(docChanged);
  }

  #report(edited: boolean) {
    const { doc, selection } = this.#view.state;
    const { from, to } = selection.main;
    this.#listener(edited ? doc.toString() : undefined, doc.sliceString(from, to));
  }
}
