import { widest } from "./chart-library";
import { type Drawing, fontSize, hasBars, percent, type Plot, printable, type Style, type Tick } from "./chart-model";

/** Up to so many categories each have their name. */
export const NAMED_CATEGORIES = 50;
/** The space that ticks, titles and margins take from the width. */
const SIDE_ROOM = 90;

/** Bars lie down if their names are too long to stand level or to slant, at any size of chart. */
export function liesDown({ kind, axis }: Plot, style: Style): boolean {
  if (kind !== "Bar") return false;
  const names = axis.type === "Category" ? (axis.names[0] ?? []) : [];
  const longest = Math.max(0, ...names.map((name) => name.length));
  return style.horizontal ?? (longest > 14 && longest * names.length > 100);
}

/** The axis of the positions, `length` pixels long. */
export function positionAxis(drawing: Drawing, length: number): object {
  const { plot, isHorizontal } = drawing;
  const { axis } = plot;
  const base = { ...frame(drawing, 0, length), splitLine: { show: false } };
  if (axis.type === "Number") return { ...base, ...numberScale(drawing, axis.is_whole, base.axisLabel) };
  if (axis.type === "Time") return { ...base, ...timeScale(drawing, axis.ticks, base.axisLabel) };
  const labels = axis.type === "Steps" ? stepLabels(drawing, axis.ticks) : categoryLabels(drawing, axis.names, length);
  const { texts, ...look } = labels;
  return {
    ...base,
    type: "category",
    inverse: isHorizontal,
    data: texts.map((_, slot) => String(slot)),
    axisTick: { ...base.axisTick, alignWithLabel: true },
    axisLabel: { ...base.axisLabel, ...look, formatter: (slot: string) => printable(texts[Number(slot)] ?? "") },
  };
}

/** The axis of the heights, `length` pixels long. */
export function heightAxis(drawing: Drawing, length: number): object {
  const { plot, theme, style, isHorizontal, scrolls } = drawing;
  const [least, greatest] = extent(plot.series.flatMap(({ y }) => y.filter((height) => height !== null)));
  const columns = plot.series.map(({ column }) => column);
  const isShare = plot.stacking === "Percent";
  const base = frame(drawing, 1, length);
  const formatter = isShare ? percent.format : numberTicks(drawing, columns, Math.max(-least, greatest));
  const needsRoom = style.value_labels && !plot.stacking;
  const room = isHorizontal ? "10%" : "6%";
  // A bar that began at its own value would have no length.
  const floor = 10 ** (Math.ceil(Math.log10(least)) - 1);
  const logScale = { type: "log", min: floor, startValue: floor };
  const linearScale = {
    type: "value",
    scale: !hasBars(plot) && plot.kind !== "Area",
    minInterval: plot.is_whole ? 1 : 0,
    ...(needsRoom && { boundaryGap: [least < 0 ? room : 0, room] }),
    ...(isShare && { min: least < 0 ? -1 : 0, max: 1, interval: least < 0 ? 0.5 : 0.25 }),
  };
  return {
    ...base,
    ...(plot.log_scale ? logScale : linearScale),
    // Bars that scroll keep their scale at the start.
    ...(scrolls && { position: "top" }),
    splitNumber: Math.max(2, Math.min(6, Math.floor(length / (isHorizontal ? 110 : 45)))),
    axisLine: { show: false, onZero: false },
    axisTick: { show: false },
    splitLine: { lineStyle: { color: theme.grid } },
    axisLabel: { ...base.axisLabel, formatter },
  };
}

export const extent = (numbers: number[]): [number, number] => [
  numbers.reduce((least, number) => Math.min(least, number), Infinity),
  numbers.reduce((greatest, number) => Math.max(greatest, number), -Infinity),
];

function frame(drawing: Drawing, index: 0 | 1, length: number) {
  const { plot, style, theme } = drawing;
  const text = { color: theme.text, fontSize: fontSize(drawing) };
  const title = style.axis_titles[index] || plot.titles[index];
  const lineStyle = { color: theme.axis };
  const lineHeight = text.fontSize + 2;
  return {
    name: printable(index === 1 && plot.log_scale ? `${title} (log scale)` : title),
    nameLocation: "middle",
    // Beyond the labels, of which those of a time axis have two lines.
    nameGap: 12 + lineHeight * (index === 0 && plot.axis.type === "Time" ? 2 : 1),
    nameTruncate: { maxWidth: length, ellipsis: "…" },
    nameTextStyle: { ...text, fontSize: text.fontSize + 1, fontWeight: 500 },
    axisLine: { show: true, onZero: hasBars(plot) && !plot.log_scale, lineStyle },
    axisTick: { show: true, length: 4, lineStyle },
    axisLabel: { ...text, lineHeight, hideOverlap: true },
  };
}

/** In the format that all these columns share. Without one, years get no comma and millions are short. */
function numberTicks({ format }: Drawing, columns: (number | null)[], largest: number) {
  const notation = largest >= 1e6 ? "compact" : "standard";
  const options = { useGrouping: largest >= 10_000, maximumSignificantDigits: 15 };
  const [short, whole] = [new Intl.NumberFormat("en", { ...options, notation }), new Intl.NumberFormat("en", options)];
  return (value: number) => {
    const tick = Number(value.toPrecision(15)) + 0;
    const texts = new Set(columns.map((column) => (column === null ? undefined : format(column, String(tick), true))));
    const plain = Number(tick.toPrecision(4)) === tick ? short.format(tick) : whole.format(tick);
    return printable((texts.size === 1 && [...texts][0]) || plain);
  };
}

function numberScale(drawing: Drawing, isWhole: boolean, label: object) {
  const { plot, width } = drawing;
  const [min, max] = extent(plot.x);
  const margin = hasBars(plot) ? plot.step / 2 : 0;
  const namesEach = isWhole && !hasBars(plot) && max > min && max - min <= 31;
  return {
    type: "value",
    scale: true,
    minInterval: isWhole ? 1 : 0,
    splitNumber: Math.max(2, Math.floor(width / (9 * fontSize(drawing)))),
    ...(namesEach ? { min, max, interval: 1 } : { dataMin: min - margin, dataMax: max + margin }),
    axisLabel: { ...label, formatter: numberTicks(drawing, [plot.x_column], Math.max(-min, max)) },
  };
}

/** Takes the densest set of ticks that fits, and whose texts all differ in the column's format. */
function timeScale(drawing: Drawing, sets: Tick[][], label: object) {
  const { plot, theme, format, width } = drawing;
  const [min, max] = extent(plot.x);
  const formatted = sets.map((ticks) => ticks.map((tick) => ({ ...tick, own: format(plot.x_column, tick.value, true) })));
  const fitting = formatted.find((ticks) => {
    const texts = ticks.map(({ own, text }) => own ?? text);
    const repeats = ticks.some(({ own }, at) => own !== undefined && own === ticks[at - 1]?.own);
    return !repeats && ticks.length * (widest(texts, fontSize(drawing), theme.font) + 20) <= width - SIDE_ROOM;
  });
  const alone = plot.labels[0] ?? "";
  const ticks = fitting ?? formatted.at(-1) ?? [{ x: min, text: alone, own: format(plot.x_column, alone, true) }];
  const texts = new Map(ticks.map(({ x, own, text }) => [x, own ?? text]));
  const customValues = [...texts.keys()];
  const margin = hasBars(plot) ? plot.step / 2 : (max - min) / 100 || 1;
  return {
    type: "value",
    min: min - margin,
    max: max + margin,
    axisTick: { show: true, length: 4, lineStyle: { color: theme.axis }, customValues },
    axisLabel: { ...label, customValues, showMinLabel: true, showMaxLabel: true, formatter: (x: number) => texts.get(x) ?? "" },
  };
}

function stepLabels({ plot, format }: Drawing, ticks: Tick[]) {
  return { texts: ticks.map(({ text, value }) => format(plot.x_column, value, false) ?? text) };
}

/** A size of text at which each category of an axis of `length` pixels has room for a line. */
export function slotFontSize(drawing: Drawing, length: number): number {
  const { axis } = drawing.plot;
  const count = axis.type === "Category" ? (axis.names[0]?.length ?? 0) : Infinity;
  if (count > NAMED_CATEGORIES) return fontSize(drawing);
  return Math.max(8, Math.min(fontSize(drawing), Math.floor(length / count) - 1));
}

/** Takes the longest names that fit: level if they can be, or else slanted or upright. */
function categoryLabels(drawing: Drawing, sets: string[][], length: number) {
  const { theme, width, height, isHorizontal } = drawing;
  const whole = sets[0] ?? [];
  const slot = length / whole.length;
  const namesEach = whole.length <= NAMED_CATEGORIES;
  const size = slotFontSize(drawing, length);
  const within = (room: number) => sets.find((names) => widest(names, size, theme.font) <= room) ?? sets.at(-1) ?? [];
  const look = { fontSize: size, interval: namesEach ? 0 : "auto", hideOverlap: !namesEach };
  if (isHorizontal) return { ...look, texts: within(width * 0.4) };
  if (widest(whole, size, theme.font) <= slot - 8) return { ...look, texts: whole };
  const slants = slot >= size * 1.6 || !namesEach;
  return { ...look, rotate: slants ? 40 : 90, texts: within(height * (slants ? 0.45 : 0.3)) };
}
