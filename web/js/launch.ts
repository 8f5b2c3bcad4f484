const launch = () => new Worker(new URL("worker.js", import.meta.url), { type: "module" });

let early: Worker | undefined;

/** Lets the worker load while the page's own binary does. */
export function launchEarly(): void {
  const worker = (early = launch());
  // Nobody else listens yet, so the page must get a new worker, whose failure it can hear.
  worker.addEventListener("error", () => {
    if (early === worker) early = undefined;
  });
}

/** The worker that was launched early, and after that a new one. */
export function startWorker(): Worker {
  const worker = early ?? launch();
  early = undefined;
  return worker;
}
