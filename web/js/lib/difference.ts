import type { ChangeSpec, Text } from "@codemirror/state";

/** One change that turns `old` into `wanted`. The selection and the undo history outside it stay valid. */
export function difference(old: Text, wanted: Text): ChangeSpec {
  if (old.eq(wanted)) return [];
  const [before, after] = [old.toString(), wanted.toString()];
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  if (head > 0 && /[\ud800-\udbff]/.test(before.charAt(head - 1))) head--;
  let tail = 0;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  // What a replacement shares with the old text may be chance, so it takes whole lines.
  if (head + tail < shorter) {
    head = old.lineAt(head).from;
    tail = old.length - old.lineAt(old.length - tail).to;
  }
  return { from: head, to: old.length - tail, insert: wanted.slice(head, wanted.length - tail) };
}
