// The changes by which the editor follows a text that was changed elsewhere, on seeded random input.

import { ChangeSet, EditorSelection, Text } from "@codemirror/state";
import { expect, test } from "@playwright/test";
import { difference, follow } from "../../web/js/lib/difference.ts";

const textOf = (string) => Text.of(string.split("\n"));
const picker = (seed) => (list) => list[(seed = (seed * 48_271) % 2_147_483_647) % list.length];

function changesBetween(before, after) {
  const changes = ChangeSet.of(difference(textOf(before), textOf(after)), before.length);
  expect(changes.apply(textOf(before)).toString()).toBe(after);
  return changes;
}

test("the changes give the wanted text, and split no character", () => {
  const pick = picker(7);
  const parts = ["a", "A", "ß", "SS", " ", "\n", ";", "'", "😀", "😁", "🈀", "𝐀", "𝐁"];
  const random = () => Array.from({ length: pick([0, 1, 2, 5, 20]) }, () => pick(parts)).join("");
  for (let round = 0; round < 300; round++) {
    const changes = changesBetween(random(), random());
    changes.iterChanges((...change) => expect(change[4].toString().isWellFormed()).toBe(true));
  }
});

test("a selection and a cursor keep their statement while the others come, go and are formatted", () => {
  const pick = picker(11);
  const others = (tables) => Array.from({ length: pick([0, 1, 3]) }, () => `delete from ${pick(tables)};\n`);
  const formatted = (sql) => sql.toUpperCase().replaceAll(" ", "\n  ").replaceAll(";\n", ";\n\n");
  const chosen = "delete from kept;";
  const script = () => [...others(["a", "b"]), `${chosen}\n`, ...others(["c", "d"])].join("");
  for (let round = 0; round < 300; round++) {
    const format = pick([formatted, (sql) => sql]);
    const before = script();
    const after = format(script());
    const changes = changesBetween(before, after);
    const start = before.indexOf(chosen);
    const line = EditorSelection.range(start, start + chosen.length + pick([0, 1]));
    const { from, to } = follow(line, textOf(before), changes);
    expect(after.slice(from, to), `${before} to ${after}`).toBe(format(chosen));
    expect(follow(EditorSelection.cursor(start), textOf(before), changes).head).toBe(from);
  }
});
