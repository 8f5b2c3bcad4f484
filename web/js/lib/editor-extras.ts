// What the editor can do without in its first moment: highlighting, completion and search.

import { closeCompletion, startCompletion } from "@codemirror/autocomplete";
import { toggleComment } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { gotoLine, highlightSelectionMatches, openSearchPanel, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { classHighlighter, tagHighlighter, tags } from "@lezer/highlight";
import { type Advisor, assistance } from "./assistance";

export { highlighter } from "./dialects";

export const commands = { closeCompletion, gotoLine, openSearchPanel, startCompletion, toggleComment };

export const extras = (advisor: Advisor): Extension => [
  highlightSelectionMatches(),
  bracketMatching(),
  syntaxHighlighting(classHighlighter),
  syntaxHighlighting(tagHighlighter([{ tag: tags.special(tags.name), class: "tok-parameter" }])),
  keymap.of(searchKeymap),
  assistance(advisor),
];
