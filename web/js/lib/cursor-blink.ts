// Blinks the cursor by a timer. CodeMirror's CSS animation is restarted at each key, and keeps the
// compositor awake for as long as the editor has the focus.

import { ViewPlugin } from "@codemirror/view";

const HALF_BLINK_MS = 600;
const HIDDEN = "cm-cursorHidden";

export const cursorBlink = ViewPlugin.define((view) => {
  const classes = view.scrollDOM.classList;
  let timer: ReturnType<typeof setInterval> | undefined;
  const stop = () => {
    clearInterval(timer);
    classes.toggle(HIDDEN, false);
  };
  const restart = () => {
    stop();
    if (view.hasFocus) timer = setInterval(() => classes.toggle(HIDDEN), HALF_BLINK_MS);
  };
  restart();
  return {
    update({ selectionSet, focusChanged }) {
      if (selectionSet || focusChanged) restart();
    },
    destroy: stop,
  };
});
