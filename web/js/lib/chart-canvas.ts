import uPlot from "uplot";
import { hasBars, type Plot, themeOf } from "./chart-model";
import { options } from "./chart-options";

/** A plot that follows the size of its element and the page's theme, with a tooltip. */
export class Canvas {
  readonly #tooltip = element("div", "chart-tooltip");
  readonly #mark = element("div", "chart-mark");
  readonly #stop = new AbortController();
  readonly #sizes = new ResizeObserver(() => this.#follow());
  readonly #themes = new MutationObserver(() => this.#draw());
  #plot?: Plot;
  #chart?: uPlot;
  /** The place that the tooltip tells of. */
  #place?: number;

  constructor(private readonly parent: HTMLElement) {
    const { signal } = this.#stop;
    this.#tooltip.role = "tooltip";
    this.#tooltip.ariaLive = "polite";
    this.#sizes.observe(parent);
    this.#themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw(), { signal });
    parent.addEventListener("pointermove", (event) => this.#tell(this.#nearest(event)), { signal });
    parent.addEventListener("pointerleave", () => this.#tell(), { signal });
    parent.addEventListener("blur", () => this.#tell(), { signal });
    parent.addEventListener("keydown", (event) => this.#step(event), { signal });
  }

  show(plot: Plot): void {
    this.#plot = plot;
    this.#draw();
  }

  destroy(): void {
    this.#stop.abort();
    this.#sizes.disconnect();
    this.#themes.disconnect();
    this.#chart?.destroy();
  }

  #follow(): void {
    const { clientWidth, clientHeight } = this.parent;
    if (clientWidth !== this.#chart?.width || clientHeight !== this.#chart.height) this.#draw();
  }

  #draw(): void {
    const { parent } = this;
    const plot = this.#plot;
    this.#chart?.destroy();
    this.#chart = undefined;
    if (!plot || parent.clientWidth < 160 || parent.clientHeight < 90) return;
    const settings = options(plot, themeOf(parent, plot), parent.clientWidth, parent.clientHeight);
    this.#chart = new uPlot(settings, [plot.x, ...plot.series.map(({ y }) => y)], parent);
    this.#chart.over.append(this.#mark, this.#tooltip);
    parent.ariaLabel = `${plot.kind} chart of ${plot.titles[1]} by ${plot.titles[0]}`;
    this.#tell();
  }

  /** The place of the point that is nearest to the pointer. */
  #nearest({ clientX, clientY }: PointerEvent): number | undefined {
    const [plot, chart] = [this.#plot, this.#chart];
    if (!plot || !chart) return undefined;
    const { left, top } = chart.over.getBoundingClientRect();
    const upright = hasBars(plot) ? 0 : plot.kind === "Line" ? 0.2 : 1;
    let [nearest, least] = [0, Infinity];
    for (const { y } of plot.series) {
      for (const [place, height] of y.entries()) {
        if (height === null) continue;
        const across = chart.valToPos(plot.x[place] ?? 0, "x") + left - clientX;
        const distance = Math.hypot(across, (chart.valToPos(height, "y") + top - clientY) * upright);
        if (distance < least) [nearest, least] = [place, distance];
      }
    }
    return nearest;
  }

  #step(event: KeyboardEvent): void {
    const [at, last] = [this.#place ?? -1, (this.#plot?.x.length ?? 0) - 1];
    const place = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (place === undefined) return;
    event.preventDefault();
    this.#tell(Math.max(0, Math.min(place, last)));
  }

  #tell(place?: number): void {
    const [plot, chart, tooltip, mark] = [this.#plot, this.#chart, this.#tooltip, this.#mark];
    this.#place = place;
    tooltip.hidden = mark.hidden = place === undefined;
    if (!plot || !chart || place === undefined) return;
    const lines = plot.series.flatMap(({ name, texts }, at) => {
      const text = texts[place];
      if (!text) return [];
      const line = element("p", "", element("span", "truncate", name), " ", element("b", "", text));
      line.style.setProperty("--tint", `var(--series-${at + 1})`);
      return [line];
    });
    tooltip.replaceChildren(element("strong", "", plot.labels[place] ?? ""), " ", ...lines);

    const left = chart.valToPos(plot.x[place] ?? 0, "x");
    const top = Math.min(...plot.series.flatMap(({ y }) => y[place] ?? []).map((y) => chart.valToPos(y, "y")));
    const beside = left > chart.over.clientWidth / 2 ? left - tooltip.offsetWidth - 14 : left + 14;
    const above = Math.min(top - tooltip.offsetHeight / 2, chart.over.clientHeight - tooltip.offsetHeight);
    mark.style.translate = `${left}px ${top}px`;
    tooltip.style.translate = `${beside}px ${Math.max(above, 0)}px`;
  }
}

/** Strings among the children become text, never markup. */
function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
