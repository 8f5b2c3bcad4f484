// Completion and hover. The worker chooses, orders and quotes; this only shows what it says.

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  currentCompletions,
  selectedCompletionIndex,
  setSelectedCompletion,
} from "@codemirror/autocomplete";
import { type Extension, Prec } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap, tooltips } from "@codemirror/view";

/** Gives `Completions` as JSON. */
export type Advisor = (question: "typing" | "asked" | "hover", at: number) => Promise<string>;

interface Completions {
  range: { start: number; end: number };
  items: { label: string; insert: string; kind: string; detail: string; comment: string | null }[];
  preselect: boolean;
}

type Option = Completion & { preselect?: boolean };

/** Chooses the first option of an open list that has none chosen, if `wanted` agrees. */
function selectFirst(view: EditorView, wanted: (first: Option) => boolean | undefined): void {
  const [first] = currentCompletions(view.state);
  if (first && wanted(first) && selectedCompletionIndex(view.state) === null) {
    view.dispatch({ effects: setSelectedCompletion(0) });
  }
}

function acceptChosenOrFirst(view: EditorView): boolean {
  selectFirst(view, () => true);
  return acceptCompletion(view);
}

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export function assistance(advisor: Advisor): Extension {
  const ask = async (...question: Parameters<Advisor>): Promise<Completions | null> =>
    JSON.parse(await advisor(...question));

  return [
    // The editor's pane would cut a list short.
    tooltips({ parent: document.body }),
    Prec.high(keymap.of([{ key: "Tab", run: acceptChosenOrFirst }])),
    // Enter takes only an option that is chosen, and otherwise starts a new line.
    EditorView.updateListener.of(({ view }) => selectFirst(view, (first) => first.preselect)),
    // Whatever scrolls must be able to take the focus.
    EditorView.updateListener.of(() => document.querySelector(".cm-tooltip-autocomplete > ul")?.setAttribute("tabindex", "0")),
    autocompletion({
      activateOnTypingDelay: 0,
      selectOnOpen: false,
      override: [
        async (context) => {
          context.addEventListener("abort", () => {}, { onDocChange: true });
          const found = await ask(context.explicit ? "asked" : "typing", context.pos);
          if (!found) return null;
          const typed = context.state.sliceDoc(found.range.start, context.pos).toLowerCase();
          const getMatch = ({ label }: Completion) => {
            const at = label.toLowerCase().lastIndexOf(typed, label.lastIndexOf(".") + 1);
            return at < 0 ? [] : [at, at + typed.length];
          };
          const options = found.items.map(({ label, insert, kind, detail, comment }): Option => {
            return { label, apply: insert, type: kind, detail, info: comment ?? undefined, preselect: found.preselect };
          });
          return { from: found.range.start, to: found.range.end, options, filter: false, getMatch };
        },
      ],
    }),
    hoverTooltip(async (_, at, side) => {
      const found = await ask("hover", side < 0 ? at : at + 1);
      const [column] = found?.items ?? [];
      if (!found || !column) return null;
      const dom = element("div", element("code", element("b", column.label), " ", column.detail));
      if (column.comment) dom.append(element("p", column.comment));
      dom.role = "tooltip";
      return { pos: found.range.start, end: found.range.end, above: true, create: () => ({ dom }) };
    }),
  ];
}
