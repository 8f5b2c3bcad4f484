const launch = () => new Worker(new URL("worker.js", import.meta.url), { type: "module" });

let early: Worker | undefined;

/** Lets the worker load while the page's own binary does. It settles when the worker first speaks or fails. */
export function launchEarly(): Promise<unknown> {
  const worker = (early = launch());
  // Nobody else listens yet, so the page must get a new worker, whose failure it can hear.
  worker.addEventListener("error", () => {
    if (early === worker) early = undefined;
  });
  return new Promise((resolve) => {
    for (const type of ["message", "error"]) worker.addEventListener(type, resolve, { once: true });
  });
}

/** The worker that was launched early, and after that a new one. */
export function startWorker(): Worker {
  const worker = early ?? launch();
  early = undefined;
  return worker;
}
