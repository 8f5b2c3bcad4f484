import type { Method } from "./lib/duckdb/calls";
import type { Link } from "./lib/duckdb/link";
import { keepLocalOffline } from "./lib/offline";

let link: Promise<Link> | undefined;

/** A new connection. DuckDB is loaded or joined by the first, and again after it has stopped. */
export async function connect(extensions?: string): Promise<Connection> {
  const { openLink } = await import("./lib/duckdb/sharing");
  const open = () => openLink(extensions);
  link = link?.then((last) => (last.stopped ? open() : last), open) ?? open();
  const current = await link;
  keepLocalOffline();
  return new Connection(current, (await current.send("connect", 0)) as number);
}

class Connection {
  constructor(
    private readonly link: Link,
    private readonly id: number,
  ) {}

  get lost(): boolean {
    return this.link.stopped !== undefined;
  }

  get unsaved(): string | undefined {
    return this.link.unsaved;
  }

  send(method: Method, text?: string, bytes?: Uint8Array): Promise<unknown> {
    return this.link.send(method, this.id, text, bytes);
  }

  /** Sends a call whose outcome is of no interest. */
  tell(method: Method): void {
    this.send(method).catch(() => {});
  }
}
