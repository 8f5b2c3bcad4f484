import type { Instance } from "./chart-library";
import { type Drawing, firstSlot, hasBars, oriented, percent } from "./chart-model";

export type Pixel = [number, number];

/** Tells the values at one position of a chart. It makes text nodes, never markup. */
export class Tooltip {
  readonly box = element("div", "chart-tooltip");
  readonly mark = element("div", "chart-mark");
  /** The index of the position that it tells of. */
  place?: number;
  #points?: { place: number; pixel: Pixel }[];

  constructor(private readonly chart: Instance, private readonly drawing: Drawing, private readonly viewport: HTMLElement) {
    this.box.role = "tooltip";
    this.box.ariaLive = "polite";
    this.show();
  }

  /** The place of the point that is nearest to a pixel. Bars go by their position alone. */
  nearest([left, top]: Pixel): number | undefined {
    const { plot } = this.drawing;
    const weights = oriented(this.drawing, 1, hasBars(plot) ? 0 : plot.kind === "Scatter" ? 1 : 0.2);
    this.#points ??= plot.x.flatMap((_, place) => this.#pixelsAt(place).map((pixel) => ({ place, pixel })));
    let nearest: number | undefined;
    let least = Infinity;
    for (const { place, pixel } of this.#points) {
      const distance = Math.hypot((pixel[0] - left) * weights[0], (pixel[1] - top) * weights[1]);
      if (distance < least) [nearest, least] = [place, distance];
    }
    return nearest;
  }

  /** Without a place, it hides. With `reveals`, the chart scrolls to the place. */
  show(place?: number, reveals = false): void {
    const { box, mark, viewport } = this;
    const { plot, format, isHorizontal } = this.drawing;
    this.place = place;
    box.hidden = mark.hidden = place === undefined;
    if (place === undefined) return;
    const label = plot.labels[place] ?? "";
    box.replaceChildren(element("strong", "", format(plot.x_column, label, false) ?? label), ...this.#lines(place));

    const outermost = (a: Pixel, b: Pixel) => ((isHorizontal ? b[0] > a[0] : b[1] < a[1]) ? b : a);
    const [left, top] = this.#pixelsAt(place).reduce(outermost);
    mark.style.translate = `${left}px ${top}px`;
    if (reveals) mark.scrollIntoView({ block: "nearest", inline: "nearest" });
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = viewport;
    const beside = left - scrollLeft > clientWidth / 2 ? left - box.offsetWidth - 14 : left + 14;
    const above = Math.min(top - box.offsetHeight / 2, scrollTop + clientHeight - box.offsetHeight);
    box.style.translate = `${Math.max(beside, scrollLeft)}px ${Math.max(above, scrollTop)}px`;
  }

  /** A value as a share or in its column's format, and then with every digit. */
  #lines(place: number): (Node | string)[] {
    const { plot, format } = this.drawing;
    return plot.series.flatMap(({ name, column, y, texts }, index) => {
      const exact = texts[place];
      if (!exact) return [];
      const formatted = (column !== null && format(column, exact, false)) || exact;
      const [shown, detail] = plot.stacking === "Percent" ? [percent.format(y[place] ?? 0), formatted] : [formatted, exact];
      const line = element("p", "", element("span", "truncate", name), " ", element("b", "", shown));
      if (detail !== shown) line.append(" ", element("small", "", detail));
      line.style.setProperty("--tint", `var(--series-${index + 1})`);
      return [" ", line];
    });
  }

  /** Where the points of a place are drawn. */
  #pixelsAt(place: number): Pixel[] {
    const { plot } = this.drawing;
    const x = (plot.x[place] ?? 0) - firstSlot(plot);
    const heights = plot.series.flatMap(({ y }) => y[place] ?? []);
    const stackTop = (y: number) => heights.filter((other) => other < 0 === y < 0).reduce((sum, other) => sum + other);
    const tops = plot.stacking ? heights.map(stackTop) : heights;
    return tops.map((y) => this.chart.convertToPixel({ gridIndex: 0 }, oriented(this.drawing, x, y)) as Pixel);
  }
}

/** Strings among the children become text. */
export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
