import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

/** One styled range, which moves with its text. An empty range clears it. */
export function mark(className: string) {
  const set = StateEffect.define<{ from: number; to: number; title?: string }>();
  const field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update(marks, { changes, effects, newDoc }) {
      const wanted = effects.find((effect) => effect.is(set))?.value;
      if (!wanted) return marks.map(changes);
      const { from, to, title } = wanted;
      if (from >= to || to > newDoc.length) return Decoration.none;
      return Decoration.set(Decoration.mark({ class: className, attributes: title ? { title } : {} }).range(from, to));
    },
    provide: (self) => EditorView.decorations.from(self),
  });
  return { set, field };
}
