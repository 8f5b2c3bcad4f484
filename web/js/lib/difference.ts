// The small changes that turn one text into another. A selection, a cursor and the undo history
// follow their SQL only if what stays is left in place.

import { type ChangeSet, EditorSelection, type SelectionRange, type Text } from "@codemirror/state";
import { diffArrays } from "diff";

interface Change {
  from: number;
  to: number;
  insert: string;
}

/** Texts are matched by statements, what differs there by tokens, and last by words and spaces. */
const PIECES = [/[^;]*;|[^;]+/g, /\s*(?:[\p{L}\p{N}_]+|\S)|\s+/gu, /\s+|\S+/g];

/** Texts that take longer than this to match have little in common, and are replaced. */
const MATCHING_MILLIS = 500;
const MAX_EDITS = 1000;

export function difference(old: Text, wanted: Text): Change[] {
  if (old.eq(wanted)) return [];
  const changes: Change[] = [];
  const deadline = performance.now() + MATCHING_MILLIS;
  const comparator = sameButForFormat();

  function compare(before: string, after: string, from: number, level: number) {
    if (before === after) return;
    const pattern = PIECES[level];
    if (!pattern || !before || !after) {
      changes.push(replacement(before, after, from));
      return;
    }
    const olds = before.match(pattern) ?? [];
    const news = after.match(pattern) ?? [];
    const timeout = Math.max(1, deadline - performance.now());
    const runs = diffArrays(olds, news, { comparator, timeout, maxEditLength: MAX_EDITS });
    for (const [was, is] of runs ? pairs(runs, olds, news) : [[before, after] as const]) {
      compare(was, is, from, level + 1);
      from += was.length;
    }
  }

  compare(old.toString(), wanted.toString(), 0, 0);
  return changes;
}

/** Format changes only whitespace and case, so it leaves every piece matched with itself. */
function sameButForFormat(): (a: string, b: string) => boolean {
  const keys = new Map<string, string>();
  const keyOf = (piece: string) => {
    let key = keys.get(piece);
    if (key === undefined) {
      key = piece.replace(/\s+/g, "").toUpperCase();
      keys.set(piece, key);
    }
    return key;
  };
  return (a, b) => a === b || keyOf(a) === keyOf(b);
}

/** Each piece with its match, and between those, what was removed with what was added. */
function* pairs(runs: { count: number; added: boolean; removed: boolean }[], olds: string[], news: string[]) {
  let oldAt = 0;
  let newAt = 0;
  let was = "";
  let is = "";
  for (const { count, added, removed } of runs) {
    if (removed) {
      was = olds.slice(oldAt, oldAt + count).join("");
      oldAt += count;
    } else if (added) {
      is = news.slice(newAt, newAt + count).join("");
      newAt += count;
    } else {
      yield [was, is] as const;
      was = is = "";
      for (let left = count; left > 0; left--) yield [olds[oldAt++]!, news[newAt++]!] as const;
    }
  }
  yield [was, is] as const;
}

/** One change, without what both texts start and end with. */
function replacement(before: string, after: string, from: number): Change {
  const shorter = Math.min(before.length, after.length);
  // Whitespace changes away from its end, so that a cursor at the next word stays with that word.
  let tail = /\s/.test(before.slice(-1)) && before.at(-1) === after.at(-1) ? 1 : 0;
  let head = 0;
  while (head + tail < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  if (head > 0 && /[\ud800-\udbff]/.test(before.charAt(head - 1))) head--;
  if (tail > 0 && /[\udc00-\udfff]/.test(before.charAt(before.length - tail))) tail--;
  return { from: from + head, to: from + before.length - tail, insert: after.slice(head, after.length - tail) };
}

/** Where a selection in `old` is after `changes`. It takes in nothing that is put at its edges. */
export function follow(range: SelectionRange, old: Text, changes: ChangeSet): SelectionRange {
  const selected = old.sliceString(range.from, range.to);
  if (selected.trim() === "") {
    const startsWord = isBlank(old, range.head - 1) && !isBlank(old, range.head);
    return EditorSelection.cursor(changes.mapPos(range.head, startsWord ? 1 : -1));
  }
  // A statement may be put into the whitespace at either edge.
  const from = changes.mapPos(range.to - selected.trimStart().length, 1);
  const to = Math.max(from, changes.mapPos(range.from + selected.trimEnd().length, -1));
  return range.head < range.anchor ? EditorSelection.range(to, from) : EditorSelection.range(from, to);
}

/** Whether the character at `at` is whitespace, or outside the text. */
function isBlank(text: Text, at: number): boolean {
  return text.sliceString(at, at + 1).trim() === "";
}
