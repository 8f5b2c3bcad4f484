import type { Canvas } from "./lib/chart-canvas";

/** Draws plots into an element. uPlot is loaded by the first. */
export class Chart {
  #canvas?: Promise<Canvas>;

  constructor(private readonly parent: HTMLElement) {}

  /** Draws the core's `Plot`, given as JSON. */
  async show(plot: string): Promise<void> {
    this.#canvas ??= import("./lib/chart-canvas").then(({ Canvas }) => new Canvas(this.parent));
    (await this.#canvas).show(JSON.parse(plot));
  }

  /** The address of a PNG of what is drawn. */
  picture(): string | undefined {
    return this.parent.querySelector("canvas")?.toDataURL("image/png");
  }

  destroy(): void {
    this.#canvas?.then((canvas) => canvas.destroy(), () => {});
  }
}
