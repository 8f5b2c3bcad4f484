import type { Formatter, ZoomListener } from "./lib/chart-model";

/** Draws plots into an element. ECharts is loaded by the first, while its points are being made. */
export class Chart {
  readonly #canvas;

  constructor(parent: HTMLElement, format: Formatter, onZoom: ZoomListener) {
    this.#canvas = import("./lib/chart-canvas").then(({ Canvas }) => new Canvas(parent, format, onZoom));
    // A failure is reported by `show`.
    this.#canvas.catch(() => {});
  }

  /** Draws the core's `Plot` in its `ChartStyle`, both given as JSON. */
  async show(plot: string, style: string): Promise<void> {
    (await this.#canvas).show(JSON.parse(plot), JSON.parse(style));
  }

  /** The address of a slide of what is drawn. It lasts for a minute. */
  async picture(extension: "png" | "svg"): Promise<string> {
    const address = URL.createObjectURL(await (await this.#canvas).slide(extension));
    setTimeout(() => URL.revokeObjectURL(address), 60_000);
    return address;
  }

  /** Safari lets only the click's own task write, so the picture is handed over unfinished. */
  async copy(): Promise<void> {
    const picture = this.#canvas.then((canvas) => canvas.slide("png"));
    await navigator.clipboard.write([new ClipboardItem({ "image/png": picture })]);
  }

  destroy(): void {
    this.#canvas.then((canvas) => canvas.destroy(), () => {});
  }
}
