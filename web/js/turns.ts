// Waiting for one's turn: at a lock, or behind the tasks that are queued.

/** Ends once `name` is held, which it stays until `release` aborts. */
export function claim(name: string, release: AbortSignal): Promise<void> {
  const released = new Promise((resolve) => release.addEventListener("abort", resolve));
  return new Promise((granted) => {
    const hold = () => (granted(), released);
    // An insecure origin has no Web Locks. There a name is exclusive within its own tab only.
    const holdInTab = () => {
      const mine = Promise.resolve(lastInLine.get(name)).then(hold);
      lastInLine.set(name, mine);
      void mine.then(() => lastInLine.get(name) === mine && lastInLine.delete(name));
    };
    if (!navigator.locks) return holdInTab();
    navigator.locks.request(name, { signal: release }, hold).catch(() => {
      // Locks are also refused where the user has blocked the site's storage.
      if (!release.aborted) holdInTab();
    });
  });
}

const lastInLine = new Map<string, Promise<unknown>>();

const { port1, port2 } = new MessageChannel();
const waiting: (() => void)[] = [];
port1.onmessage = () => waiting.shift()?.();

/** Ends in a task of its own, without the 4 ms that nested timers must wait. */
export function nextTask(): Promise<void> {
  port2.postMessage(null);
  return new Promise((resolve) => waiting.push(resolve));
}
