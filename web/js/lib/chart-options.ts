import uPlot from "uplot";
import { barOf, hasBars, type Plot, type Theme } from "./chart-model";

type LegendItem = { text: string; left: number; top: number };

const LEGEND_INDENT = 32;
const LEGEND_LINE = 18;
const CHARACTER_WIDTH = 6.5;

/** For each least step between ticks, in seconds: a tick's text, and what to add at a new year. */
const TIME_TICKS = [
  [365 * 86_400, "{YYYY}", null, null, null, null, null, null, 1],
  [28 * 86_400, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [86_400, "{MMM} {D}", "\n{YYYY}", null, null, null, null, null, 1],
  [60, "{HH}:{mm}", "\n{YYYY}-{MM}-{DD}", null, "\n{MM}-{DD}", null, null, null, 1],
  [1, "{HH}:{mm}:{ss}", "\n{YYYY}-{MM}-{DD}", null, "\n{MM}-{DD}", null, null, null, 1],
  [0.001, ":{ss}.{fff}", "\n{YYYY}-{MM}-{DD} {HH}:{mm}", null, null, null, "\n{HH}:{mm}", null, 1],
];

const shorten = (text: string, most: number) => {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, Math.max(most - 1, 1)).join("")}…` : text;
};

/** Years such as 2024 get no comma, and round millions are short. */
const numbers = (_: uPlot, ticks: number[]) => {
  const useGrouping = ticks.some((tick) => Math.abs(tick) >= 10_000);
  const notation = ticks.every((tick) => tick % 100_000 === 0) ? "compact" : "standard";
  const format = new Intl.NumberFormat("en", { useGrouping, notation, maximumSignificantDigits: 15 });
  return ticks.map((tick) => format.format(tick + 0));
};

export function options(plot: Plot, theme: Theme, width: number, height: number): uPlot.Options {
  const { axis } = plot;
  const legend = legendOf(plot, theme, width);
  const ticks = bottomTicks(plot, width);
  const look = (label: string, room: number): uPlot.Axis => ({
    label: shorten(label, Math.floor(room / CHARACTER_WIDTH)),
    labelSize: 20,
    labelFont: `500 12px ${theme.font}`,
    font: `11px ${theme.font}`,
    stroke: theme.text,
    grid: { stroke: theme.grid, width: 1 },
    ticks: { stroke: theme.grid, width: 1, size: 4 },
  });
  const widest = (_: uPlot, texts: string[] | null) =>
    16 + CHARACTER_WIDTH * Math.max(2, ...(texts ?? []).map((text) => text.length));
  const fromZero: uPlot.Range.Function = (_, min, max) =>
    uPlot.rangeNum(Math.min(min, 0), Math.max(max, 0), 0.1, true);
  return {
    width,
    height,
    padding: [(legend.at(-1)?.top ?? 0) + 16, 28, 4, ticks.rotate ? 32 : 8],
    legend: { show: false },
    // Zooming would magnify the thinned points. A filter on the rows brings the detail instead.
    cursor: { show: false },
    ...(axis.type === "Time" && { tzDate: (time) => uPlot.tzDate(new Date(time * 1000), axis.zone) }),
    scales: { x: { time: axis.type === "Time", range: () => bottomRange(plot) }, y: hasBars(plot) ? { range: fromZero } : {} },
    axes: [
      { ...look(plot.titles[0], width), ...ticks },
      { ...look(plot.titles[1], height - 40), values: numbers, size: widest },
    ],
    series: [{}, ...theme.series.map((colour, at) => series(plot, colour, at))],
    hooks: { drawClear: [(chart) => paintBackground(chart, theme)], draw: [(chart) => paintLegend(chart, legend, theme)] },
  };
}

function bottomRange(plot: Plot): uPlot.Range.MinMax {
  const [min = 0, max = 0] = [plot.x[0], plot.x.at(-1)];
  const alone = plot.axis.type === "Time" ? 86_400 : Math.abs(min) / 10 || 1;
  const margin = hasBars(plot) ? plot.step * 0.6 : (max - min) * 0.01 || alone;
  return [min - margin, max + margin];
}

function bottomTicks({ axis, x, labels }: Plot, width: number): uPlot.Axis {
  if (axis.type === "Time") return { values: TIME_TICKS, size: 40, space: 70 };
  if (axis.type === "Number") {
    const longest = Math.max(Math.abs(x[0] ?? 0), Math.abs(x.at(-1) ?? 0)).toLocaleString("en").length;
    return { values: numbers, size: 26, space: Math.max(70, longest * CHARACTER_WIDTH + 20) };
  }
  const room = (width - 110) / x.length;
  const longest = Math.min(22, Math.max(...labels.map((label) => label.length)));
  const isLevel = longest * CHARACTER_WIDTH < room;
  const every = isLevel ? 1 : Math.ceil(15 / room);
  return {
    splits: () => x.filter((place) => place % every === 0),
    values: (_, places) => places.map((place) => shorten(labels[place]?.replaceAll("\n", " ") ?? "", 22)),
    space: 0.01,
    rotate: isLevel ? 0 : 45,
    size: isLevel ? 26 : 20 + longest * CHARACTER_WIDTH * 0.62,
    grid: { show: false },
  };
}

function series(plot: Plot, colour: string, at: number): uPlot.Series {
  if (hasBars(plot)) {
    const { offset, width } = barOf(plot, at);
    const x0 = { unit: 1, values: () => plot.x.map((place) => place + offset) };
    const size = { unit: 1, values: () => [width] };
    return { fill: colour, width: 0, points: { show: false }, paths: uPlot.paths.bars?.({ disp: { x0, size } }) };
  }
  const count = plot.series[at]?.y.filter((y) => y !== null).length ?? 0;
  const points = { fill: colour, width: 0, size: count > 2000 ? 3.5 : 6 };
  return plot.kind === "Scatter"
    ? { stroke: colour, alpha: 0.7, paths: () => null, points: { ...points, show: true } }
    : { stroke: colour, width: count > 500 ? 1 : 2, spanGaps: true, points: { ...points, show: count <= 60 } };
}

// The background and the legend are on the canvas, so that a picture of it has them.

function paintBackground({ ctx }: uPlot, theme: Theme): void {
  ctx.save();
  ctx.fillStyle = theme.surface;
  ctx.fillRect(0, 0, ctx.canvas.width, ctx.canvas.height);
  ctx.restore();
}

/** Where each name goes. They wrap, so that long ones can still be told apart. */
function legendOf(plot: Plot, theme: Theme, width: number): LegendItem[] {
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  if (plot.series.length < 2 || !ruler) return [];
  ruler.font = `12px ${theme.font}`;
  let [left, top] = [LEGEND_INDENT, LEGEND_LINE];
  return plot.series.map(({ name }) => {
    const text = shorten(name, 32);
    const size = ruler.measureText(text).width + 30;
    if (left > LEGEND_INDENT && left + size > width) [left, top] = [LEGEND_INDENT, top + LEGEND_LINE];
    left += size;
    return { text, left: left - size, top };
  });
}

function paintLegend({ ctx }: uPlot, legend: LegendItem[], theme: Theme): void {
  ctx.save();
  ctx.scale(uPlot.pxRatio, uPlot.pxRatio);
  Object.assign(ctx, { font: `12px ${theme.font}`, textAlign: "left", textBaseline: "middle" });
  for (const [at, { text, left, top }] of legend.entries()) {
    ctx.fillStyle = theme.series[at] ?? theme.text;
    ctx.fillRect(left, top - 5, 9, 9);
    ctx.fillStyle = theme.text;
    ctx.fillText(text, left + 14, top);
  }
  ctx.restore();
}
