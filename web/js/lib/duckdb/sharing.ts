// Only one browser tab can open the database file. The first to need it holds a Web Lock and runs
// DuckDB, and the others are its guests. When it goes, the next tab to need the file takes over.

import { PROTOCOL, type Reply, type Request, type Welcome } from "./calls";
import { Instance } from "./instance";
import { Link, OTHER_RELEASE } from "./link";

/** Names the lock, and the channel on which guests ask for a welcome. */
const LOBBY = "jobdeck/local";
/** The lock's new holder may not be listening yet. */
const KNOCK_MS = 100;

/** A link that is ready for calls. */
export async function openLink(extensions?: string): Promise<Link> {
  for (;;) {
    const release = new AbortController();
    // Where locks are refused storage is too, so there is nothing to share.
    const isOwner = await hold(LOBBY, release.signal).catch(() => undefined);
    if (isOwner !== false) {
      const instance = new Instance(extensions);
      instance.ended.addEventListener("abort", () => release.abort());
      await instance.ready;
      if (isOwner) receiveGuests(instance);
      return instance;
    }
    const guest = new Guest();
    // An owner that goes before it has answered leaves the lock to be tried for again.
    await guest.ready.catch((error: Error) => error.message === OTHER_RELEASE && Promise.reject(error));
    if (!guest.stopped) return guest;
    // Guests learn of that by taking the lock for a moment, so they must not try again in step.
    await new Promise((resolve) => setTimeout(resolve, Math.random() * KNOCK_MS));
  }
}

/** Takes the lock `name` until `release` aborts, unless it is taken. */
function hold(name: string, release: AbortSignal): Promise<boolean> {
  const released = new Promise((resolve) => release.addEventListener("abort", resolve));
  return new Promise((resolve, reject) => {
    const keep = (lock: Lock | null) => (resolve(lock !== null), lock && released);
    navigator.locks.request(name, { ifAvailable: true }, keep).catch(reject);
  });
}

/** Calls `gone` once the lock `name` is let go. Waiting also keeps its holder from being frozen. */
function whenReleased(name: string, gone: () => void): void {
  void navigator.locks.request(name, gone);
}

function receiveGuests(instance: Instance): void {
  const lobby = new BroadcastChannel(LOBBY);
  const guests = new Set<string>();
  instance.ended.addEventListener("abort", () => lobby.close());
  lobby.onmessage = ({ data: name }: MessageEvent<string>) => {
    if (!guests.has(name)) serve(instance, name);
    guests.add(name);
  };
}

/** Answers one guest, whose channel and lock are both called `name`. */
function serve(instance: Instance, name: string): void {
  let channel: BroadcastChannel | undefined = new BroadcastChannel(name);
  const connections = new Set<number>();
  const reply = (message: Reply) => instance.stopped ?? channel?.postMessage(message);
  channel.onmessage = ({ data: { number, call, protocol } }: MessageEvent<Request>) => {
    if (protocol !== PROTOCOL) return void reply({ number, error: OTHER_RELEASE });
    if (call[0] === "close") connections.delete(call[1]);
    instance.send(...call).then(
      (value) => {
        if (call[0] === "connect") connections.add(value as number);
        reply({ number, value });
      },
      (error: Error) => reply({ number, error: error.message }),
    );
  };
  whenReleased(name, () => {
    channel?.close();
    channel = undefined;
    for (const id of connections) instance.send("close", id).catch(() => {});
  });
  reply({ number: 0, value: { protocol: PROTOCOL, unsaved: instance.unsaved } satisfies Welcome });
}

class Guest extends Link {
  readonly ready: Promise<void>;
  readonly #channel = new BroadcastChannel(`${LOBBY}/${crypto.randomUUID()}`);

  constructor() {
    super();
    this.#channel.onmessage = ({ data }: MessageEvent<Reply>) => this.receive(data);
    this.ended.addEventListener("abort", () => this.#channel.close());
    this.ready = this.#join();
  }

  protected post(request: Request): void {
    this.#channel.postMessage(request);
  }

  async #join(): Promise<void> {
    await hold(this.#channel.name, this.ended);
    const lobby = new BroadcastChannel(LOBBY);
    const knock = () => lobby.postMessage(this.#channel.name);
    const knocking = setInterval(knock, KNOCK_MS);
    whenReleased(LOBBY, () => this.stop("the browser tab that ran it was closed or reloaded"));
    knock();
    await this.welcome().finally(() => (clearInterval(knocking), lobby.close()));
  }
}
