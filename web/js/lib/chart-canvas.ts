import { extent, liesDown } from "./chart-axes";
import { init, type Instance } from "./chart-library";
import { type Drawing, firstSlot, type Formatter, oriented, type Plot, type Style, themeOf, type Zoom, type ZoomListener } from "./chart-model";
import { leastSize, options } from "./chart-options";
import { slide } from "./chart-slide";
import { element, type Pixel, Tooltip } from "./chart-tooltip";

/** A shorter drag than this many pixels is a click. */
const LEAST_DRAG = 12;

/**
 * A plot that follows the size of its element and the page's theme. It does not magnify its thinned
 * points: a zoom is reported, and comes back as a new plot with more detail.
 */
export class Canvas {
  readonly #sheet = element("div", "chart-sheet");
  readonly #band = element("div", "chart-band");
  readonly #stop = new AbortController();
  readonly #sizes = new ResizeObserver(() => this.#follow());
  readonly #themes = new MutationObserver(() => this.#draw());
  #content?: { plot: Plot; style: Style };
  #drawn?: { drawing: Drawing; chart: Instance; tooltip: Tooltip; paneSize: string };
  #dragStart?: Pixel;

  constructor(private readonly parent: HTMLElement, private readonly format: Formatter, private readonly onZoom: ZoomListener) {
    const listening = { signal: this.#stop.signal };
    const sheet = this.#sheet;
    parent.append(sheet);
    this.#sizes.observe(parent);
    this.#themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw(), listening);
    sheet.addEventListener("pointerdown", (event) => this.#press(event), listening);
    sheet.addEventListener("pointermove", (event) => this.#move(event), listening);
    sheet.addEventListener("pointerup", (event) => this.#release(event), listening);
    sheet.addEventListener("pointercancel", () => this.#endDrag(), listening);
    sheet.addEventListener("pointerleave", () => this.#drawn?.tooltip.show(), listening);
    sheet.addEventListener("dblclick", () => this.#zoom(null), listening);
    parent.addEventListener("blur", () => this.#drawn?.tooltip.show(), listening);
    parent.addEventListener("keydown", (event) => this.#key(event), listening);
  }

  show(plot: Plot, style: Style): void {
    this.#content = { plot, style };
    this.#draw();
  }

  slide(extension: "png" | "svg"): Promise<Blob> {
    const drawing = this.#drawing();
    return drawing ? slide(drawing, extension) : Promise.reject(new Error("Nothing is drawn."));
  }

  destroy(): void {
    this.#stop.abort();
    this.#sizes.disconnect();
    this.#themes.disconnect();
    this.#drawn?.chart.dispose();
  }

  #paneSize(): string {
    return `${this.parent.clientWidth} ${this.parent.clientHeight}`;
  }

  #follow(): void {
    if (this.#paneSize() !== this.#drawn?.paneSize) this.#draw();
  }

  #drawing(): Drawing | undefined {
    if (!this.#content) return undefined;
    const { parent, format } = this;
    const { plot, style } = this.#content;
    const room = { width: parent.clientWidth, height: parent.clientHeight, isSlide: false, scrolls: false };
    return { plot, style, format, theme: themeOf(parent, plot), isHorizontal: liesDown(plot, style), ...room };
  }

  #draw(): void {
    this.#drawn?.chart.dispose();
    this.#drawn = undefined;
    const inPane = this.#drawing();
    if (!inPane || inPane.width < 160 || inPane.height < 90) return this.#sheet.replaceChildren();
    const size = leastSize(inPane);
    const drawing = { ...inPane, ...size, scrolls: size.height > inPane.height };
    const { plot, style } = drawing;
    const paneSize = this.#paneSize();
    const host = element("canvas", "");
    Object.assign(this.#sheet.style, { width: `${size.width}px`, height: `${size.height}px` });
    const chart = init(host, null, { ...size, devicePixelRatio });
    chart.setOption(options(drawing));
    const tooltip = new Tooltip(chart, drawing, this.parent);
    this.#sheet.replaceChildren(host, this.#band, tooltip.mark, tooltip.box);
    this.#drawn = { drawing, chart, tooltip, paneSize };
    this.#endDrag();
    const description = `${plot.kind} chart of ${plot.titles[1]} by ${plot.titles[0]}`;
    this.parent.ariaLabel = style.title ? `${style.title}: ${description}` : description;
  }

  #pixel({ clientX, clientY }: PointerEvent): Pixel {
    const { left, top } = this.#sheet.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #press(event: PointerEvent): void {
    if (event.button !== 0) return;
    this.#dragStart = this.#pixel(event);
    this.#sheet.setPointerCapture(event.pointerId);
  }

  #move(event: PointerEvent): void {
    const tooltip = this.#drawn?.tooltip;
    const box = this.#dragged(event);
    this.#band.hidden = !box;
    tooltip?.show(box ? undefined : tooltip.nearest(this.#pixel(event)));
    if (!box) return;
    const [[left, right], [top, bottom]] = box.pixels;
    const size = { width: `${right - left}px`, height: `${bottom - top}px` };
    Object.assign(this.#band.style, { ...size, translate: `${left}px ${top}px` });
  }

  #release(event: PointerEvent): void {
    const box = this.#dragged(event);
    this.#endDrag();
    if (!box || !this.#drawn) return;
    const { chart, drawing } = this.#drawn;
    const [[left, right], [top, bottom]] = box.pixels;
    const corners = [[left, top], [right, bottom]].map((pixel) => {
      const [first = 0, second = 0] = chart.convertFromPixel({ gridIndex: 0 }, pixel) as number[];
      return oriented(drawing, first, second);
    });
    const first = firstSlot(drawing.plot);
    const [min, max] = extent(corners.map(([x]) => x + first));
    const [least, greatest] = extent(drawing.plot.x);
    // The margins may stand for positions that an earlier zoom has left out.
    const margin = drawing.plot.kind === "Histogram" ? drawing.plot.step / 2 : 0;
    const x: Zoom["x"] = [Math.max(min, least - margin), Math.min(max, greatest + margin)];
    if (x[0] <= x[1]) this.#zoom({ x, y: box.hasHeights ? extent(corners.map(([, y]) => y)) : undefined });
  }

  /** The box that a drag has marked. Only among dots does it bound the heights too. */
  #dragged(event: PointerEvent): { pixels: [Pixel, Pixel]; hasHeights: boolean } | undefined {
    if (!this.#dragStart || !this.#drawn) return undefined;
    const { drawing } = this.#drawn;
    const [from, to] = [this.#dragStart, this.#pixel(event)];
    const [along, across] = oriented(drawing, extent([from[0], to[0]]), extent([from[1], to[1]]));
    if (along[1] - along[0] < LEAST_DRAG) return undefined;
    const hasHeights = drawing.plot.kind === "Scatter" && across[1] - across[0] >= 2 * LEAST_DRAG;
    const whole: Pixel = [0, drawing.isHorizontal ? drawing.width : drawing.height];
    return { pixels: oriented(drawing, along, hasHeights ? across : whole), hasHeights };
  }

  #endDrag(): void {
    this.#dragStart = undefined;
    this.#band.hidden = true;
  }

  #zoom(zoom: Zoom | null): void {
    this.onZoom(JSON.stringify(zoom));
  }

  #key(event: KeyboardEvent): void {
    if (!this.#drawn || event.ctrlKey || event.metaKey || event.altKey) return;
    const { tooltip, drawing } = this.#drawn;
    const { x } = drawing.plot;
    const [at, last] = [tooltip.place ?? -1, x.length - 1];
    const steps = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1, Home: 0, End: last };
    const place = steps[event.key as keyof typeof steps];
    if (place !== undefined) {
      tooltip.show(Math.max(0, Math.min(place, last)), true);
    } else if (event.key === "+") {
      const [min, max] = extent(x);
      const middle = x[at] ?? (min + max) / 2;
      this.#zoom({ x: [(min + middle) / 2, (middle + max) / 2] });
    } else if (event.key === "-") {
      this.#zoom(null);
    } else {
      return;
    }
    event.preventDefault();
  }
}
