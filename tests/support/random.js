// Seeded random choices, so that a failure can be replayed.

import { createHash } from "node:crypto";

export function seeded(seed) {
  let count = 0;
  const next = () => createHash("sha256").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
  const below = (limit) => Math.floor(next() * limit);
  return { next, below, pick: (choices) => choices[below(choices.length)] };
}
