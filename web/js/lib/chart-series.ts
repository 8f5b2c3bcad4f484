import type { SeriesOptions } from "./chart-library";
import { type Drawing, firstSlot, hasBars, oriented, percent, type Plot, printable, type Series } from "./chart-model";

/** More labels than this would hide the chart. */
const MAX_VALUE_LABELS = 1000;

const small = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const large = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const huge = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

/** A point, with the index of its position in the plot if it has a value. NaN ends a line. */
type Item = { x: number; y: number; place?: number };

export function seriesOptions(drawing: Drawing, series: Series, index: number, labelSize: number): SeriesOptions {
  const { plot, style, theme } = drawing;
  const items = itemsOf(plot, series);
  const count = items.filter(({ place }) => place !== undefined).length;
  const hasLabels = style.value_labels && count <= MAX_VALUE_LABELS;
  const isInside = hasBars(plot) && plot.stacking !== null;
  const label = {
    show: hasLabels,
    color: isInside ? theme.surface : theme.strong,
    fontSize: labelSize,
    lineHeight: labelSize,
    formatter: ({ dataIndex }: { dataIndex: number }) => valueLabel(drawing, series, items[dataIndex]?.place),
  };
  const value = ({ x, y }: Item) => oriented(drawing, x - firstSlot(plot), y);
  const common = {
    // Users' names may repeat, so the legend goes by number.
    name: String(index),
    color: theme.series[index],
    silent: true,
    emphasis: { disabled: true },
    progressive: 0,
    // ECharts stacks the first dimension that is neither a category nor a time.
    ...(plot.stacking && !("first" in plot.axis) && { dimensions: [{ name: "x", type: "time" as const }, "y"] }),
    ...(plot.stacking && { stack: "all" }),
    ...(hasLabels && { labelLayout: { hideOverlap: true } }),
  };
  if (hasBars(plot)) {
    const width = plot.kind === "Bar" ? { barCategoryGap: "24%", barMaxWidth: 96 } : { barCategoryGap: "6%" };
    const position = isInside ? "inside" : "outside";
    return { ...common, ...width, type: "bar", barGap: 0, label: { ...label, position }, data: items.map(value) };
  }
  const dot = (drawing.isSlide ? 1.4 : 1) * (count > 2000 ? 3.5 : 6);
  if (plot.kind === "Scatter") {
    const look = { symbolSize: dot, itemStyle: { opacity: 0.7 }, large: !hasLabels };
    return { ...common, ...look, type: "scatter", label: { ...label, position: "top" }, data: items.map(value) };
  }
  const isMissing = (at: number) => Number.isNaN(items[at]?.y ?? NaN);
  const isMarked = (item: Item, at: number) =>
    item.place !== undefined && (hasLabels || (count <= 60 && !plot.stacking) || (isMissing(at - 1) && isMissing(at + 1)));
  return {
    ...common,
    type: "line",
    symbol: "none",
    symbolSize: dot,
    showAllSymbol: true,
    lineStyle: { width: (drawing.isSlide ? 1.4 : 1) * (count > 500 || plot.stacking ? 1 : 2) },
    ...(plot.kind === "Area" && { areaStyle: { opacity: plot.stacking ? 0.75 : 0.2 } }),
    label: { ...label, position: "top" },
    data: items.map((item, at) => (isMarked(item, at) ? { value: value(item), symbol: "circle" } : value(item))),
  };
}

/** Series that are stacked or stand side by side have an item at every position. */
function itemsOf(plot: Plot, series: Series): Item[] {
  const isStackedArea = plot.kind === "Area" && plot.stacking !== null;
  const gaps = isStackedArea ? sharedGaps(plot) : new Set(series.gaps);
  const items: Item[] = [];
  for (const [place, x] of plot.x.entries()) {
    const y = series.y[place] ?? null;
    if (y !== null) items.push({ x, y, place });
    else if (isStackedArea || hasBars(plot)) items.push({ x, y: isStackedArea ? 0 : NaN });
    if (gaps.has(place)) items.push({ x, y: NaN });
    // A bar is as wide as the least distance between two, which must be that of adjacent bins.
    const isApart = (plot.x[place + 1] ?? x) - x > 1.5 * plot.step;
    if (plot.kind === "Histogram" && isApart) items.push({ x: x + plot.step, y: NaN });
  }
  return items;
}

/** The positions after which no series goes on. */
function sharedGaps(plot: Plot): Set<number> {
  const gaps = new Set(plot.x.slice(1).keys());
  for (const series of plot.series) {
    const [own, last] = [new Set(series.gaps), series.y.findLastIndex((y) => y !== null)];
    let goesOn = false;
    for (const [place, y] of series.y.slice(0, Math.max(last, 0)).entries()) {
      if (y !== null) goesOn = !own.has(place);
      if (goesOn) gaps.delete(place);
    }
  }
  return gaps;
}

function valueLabel({ plot, format }: Drawing, series: Series, place = -1): string {
  const [y, text] = [series.y[place], series.texts[place]];
  if (y === null || y === undefined || !text) return "";
  if (plot.stacking === "Percent") return percent.format(y);
  const plain = Math.abs(y) < 1000 ? small : Math.abs(y) < 1e9 ? large : huge;
  return printable((series.column !== null && format(series.column, text, false)) || plain.format(y));
}
