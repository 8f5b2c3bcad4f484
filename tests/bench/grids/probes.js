// Runs in every measured page. A page supplies `topId`, the text of its first cell, and `jump`.

const nextFrame = () => new Promise(requestAnimationFrame);
const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

window.timeToPaint = async (action, id) => {
  await pause(300);
  if (window.topId() === id) throw new Error(`Row ${id} is on top already.`);
  const start = performance.now();
  action();
  do await nextFrame();
  while (window.topId() !== id && performance.now() - start < 120_000);
  if (window.topId() !== id) throw new Error(`Row ${window.topId()} is on top, not ${id}.`);
  // A task queued from within a frame runs once that frame is painted.
  await pause(0);
  return performance.now() - start;
};

/** Jumps to scattered places. It waits idly in between, since polling would count as work. */
window.repeatJumps = async (first, end) => {
  for (let jump = first; jump < end; jump++) {
    const before = window.topId();
    window.jump(0.05 + ((jump * 0.618) % 1) * 0.9);
    await pause(100);
    for (let wait = 0; !window.topId() || window.topId() === before; wait++) {
      if (wait > 50) throw new Error("A jump drew nothing.");
      await pause(100);
    }
  }
};

const longTasks = [];
new PerformanceObserver((list) => longTasks.push(...list.getEntries())).observe({ type: "longtask" });
let submittedAt = Infinity;
addEventListener("click", ({ timeStamp }) => (submittedAt = Math.min(submittedAt, timeStamp)), true);

/** The longest task since the first click, which is on Run. */
window.longestTask = () => {
  const since = longTasks.filter(({ startTime, duration }) => startTime + duration > submittedAt);
  return Math.max(0, ...since.map(({ duration }) => duration));
};

/** Sizes Jobdeck's grid to draw `cells` cells of ten columns, and supplies the probes for it. */
window.driveGrid = (grid, cells) => {
  grid.style.maxHeight = `${42 + (cells / 10 - 2) * 28 + 20}px`;
  window.topId = () => grid.querySelector("[role=gridcell]").textContent;
  window.jump = (share) => grid.scrollTo(0, share * grid.scrollHeight);

  window.watchRows = () => {
    const first = Number(window.topId());
    let [touched, blank] = [0, 0];
    const rowOf = ({ target }) => (target.closest ? target : target.parentElement).closest("[role=row]");
    const count = (changes) => (touched += new Set(changes.map(rowOf).filter(Boolean)).size);
    const everything = { subtree: true, attributes: true, characterData: true, childList: true };
    new MutationObserver(count).observe(grid.querySelector(".grid-body"), everything);
    (async () => {
      for (;;) {
        await nextFrame();
        if (grid.querySelector(".absent")) blank++;
      }
    })();
    window.watchedRows = async () => {
      await pause(300);
      return { touched: touched / (Number(window.topId()) - first), blank };
    };
  };
};
