// CodeMirror behind a small class. One view shows many documents, each with its own undo history.

import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import {
  Compartment,
  EditorSelection,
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
import type { Advisor } from "./lib/assistance";
import { cursorBlink } from "./lib/cursor-blink";
import type { Dialect } from "./lib/dialects";
import { difference, follow } from "./lib/difference";
import type * as Extras from "./lib/editor-extras";
import { mark } from "./lib/mark";

/** Gets the text if the user changed it, and the selection. */
type Listener = (text: string | undefined, from: number, to: number) => void;

const fault = mark("cm-fault");
const submitted = mark("cm-submitted");

/** Closed tabs are never shown again, so only the documents that were shown last keep their history. */
const MOST_PARKED = 50;

const later = new Compartment();

const basics: Extension = [
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  drawSelection(),
  cursorBlink,
  history(),
  placeholder("Write SQL here"),
  fault.field,
  submitted.field,
  keymap.of([
    // The page has shortcuts on these keys, so they must not also edit.
    ...["Mod-Enter", "Ctrl-Enter", "Ctrl-Alt-h"].map((key) => ({ key, run: () => true })),
    ...defaultKeymap,
    ...historyKeymap,
    indentWithTab,
  ]),
];

export class Editor {
  readonly #view: EditorView;
  readonly #listener: Listener;
  readonly #extensions: Extension;
  readonly #parked = new Map<string, { state: EditorState; scroll: StateEffect<unknown> }>();
  #shown: string | undefined;
  #wrapsLines = false;
  #language?: Parameters<typeof Extras.highlighter>;
  #extras?: { module: typeof Extras; extension: Extension };

  constructor(parent: Element, label: string, listener: Listener, advisor: Advisor) {
    this.#listener = listener;
    this.#extensions = [
      basics,
      later.of([]),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      // A dropped file is imported, not pasted.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of((update) => this.#updated(update)),
    ];
    this.#view = new EditorView({ parent });
    void import("./lib/editor-extras").then((module) => {
      this.#extras = { module, extension: module.extras(advisor) };
      this.#view.dispatch({ effects: this.#configuration() });
    });
  }

  /** Shows the document `id`, and makes its text `text`. */
  show(id: string, text: string, dialect: Dialect, keywords: string, types: string, isUndoable = false) {
    const view = this.#view;
    if (id !== this.#shown) {
      if (this.#shown !== undefined) {
        this.#parked.set(this.#shown, { state: view.state, scroll: view.scrollSnapshot() });
        if (this.#parked.size > MOST_PARKED) this.#parked.delete(this.#parked.keys().next().value!);
      }
      this.#shown = id;
      const parked = this.#parked.get(id);
      this.#parked.delete(id);
      view.setState(parked?.state ?? EditorState.create({ doc: text, extensions: this.#extensions }));
      view.dispatch({ effects: parked?.scroll ?? EditorView.scrollIntoView(0) });
    }
    this.#language = [dialect, keywords, types];
    const { doc, selection } = view.state;
    const changes = this.#changesTo(text);
    view.dispatch({
      changes,
      selection: changes.empty ? undefined : follow(selection.main, doc, changes),
      effects: this.#configuration(),
      // A change that was made in another window, or on disk, is not for this editor to undo.
      annotations: [
        Transaction.remote.of(true),
        isUndoable && !changes.empty ? isolateHistory.of("full") : Transaction.addToHistory.of(false),
      ],
    });
    this.#report(false);
  }

  setAppearance(wrapsLines: boolean, fontSize: number) {
    this.#wrapsLines = wrapsLines;
    this.#view.dom.style.setProperty("--editor-text", `${fontSize}px`);
    this.#view.dispatch({ effects: this.#configuration() });
    this.#view.requestMeasure();
  }

  /** The selection keeps its direction. */
  replace(text: string, from: number, to: number) {
    const { anchor, head } = this.#view.state.selection.main;
    const selection = head < anchor ? EditorSelection.single(to, from) : EditorSelection.single(from, to);
    this.#view.dispatch({
      changes: this.#changesTo(text),
      selection,
      annotations: isolateHistory.of("full"),
      scrollIntoView: true,
    });
    // Redo restores the first selection that is left after a change. Without one it would guess.
    this.#view.dispatch({ selection });
  }

  moveTo(at: number) {
    const anchor = Math.min(at, this.#view.state.doc.length);
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { yMargin: 48 }) });
  }

  underline(from: number, to: number, title: string) {
    this.#view.dispatch({ effects: fault.set.of({ from, to, title }) });
  }

  flash(from: number, to: number) {
    this.#view.dispatch({ effects: submitted.set.of({ from, to }) });
    setTimeout(() => this.#view.dispatch({ effects: submitted.set.of({ from: 0, to: 0 }) }), 700);
  }

  command(name: keyof typeof Extras.commands) {
    this.#extras?.module.commands[name](this.#view);
  }

  focus() {
    this.#view.focus();
  }

  destroy() {
    this.#view.destroy();
  }

  #changesTo(text: string) {
    const { state } = this.#view;
    return state.changes(difference(state.doc, state.toText(text)));
  }

  #configuration(): StateEffect<unknown> {
    const [extras, language] = [this.#extras, this.#language];
    return later.reconfigure([
      this.#wrapsLines ? EditorView.lineWrapping : [],
      extras && language ? [extras.extension, extras.module.highlighter(...language)] : [],
    ]);
  }

  #updated({ transactions, docChanged, selectionSet }: ViewUpdate) {
    const ours = transactions.some((transaction) => transaction.annotation(Transaction.remote));
    if (!ours && (docChanged || selectionSet)) this.#report(docChanged);
  }

  #report(edited: boolean) {
    const { doc, selection } = this.#view.state;
    const { from, to } = selection.main;
    this.#listener(edited ? doc.toString() : undefined, from, to);
  }
}

export async function formatSql(sql: string, dialect: Dialect): Promise<string | undefined> {
  return (await import("./lib/formatter")).format(sql, dialect);
}
