/** The core's `Plot`. */
export interface Plot {
  kind: "Line" | "Area" | "Bar" | "Scatter" | "Histogram";
  stacking: "Values" | "Percent" | null;
  log_scale: boolean;
  axis:
    | { type: "Number"; is_whole: boolean }
    | { type: "Time"; ticks: Tick[][] }
    | { type: "Steps"; first: number; ticks: Tick[] }
    | { type: "Category"; first: number; names: string[][] };
  x_column: number;
  titles: [string, string];
  x: number[];
  labels: string[];
  step: number;
  series: Series[];
  has_legend: boolean;
  is_whole: boolean;
  notes: string[];
}

export interface Tick {
  x: number;
  text: string;
  value: string;
}

export interface Series {
  name: string;
  short_name: string;
  column: number | null;
  y: (number | null)[];
  texts: (string | null)[];
  gaps: number[];
}

/** The core's `ChartStyle`. */
export interface Style {
  title: string;
  axis_titles: [string, string];
  horizontal: boolean | null;
  value_labels: boolean;
}

/** The core's `Zoom`. */
export interface Zoom {
  x: [number, number];
  y?: [number, number];
}

/** Rewrites an exact text in its column's format, if that has one. A tick is never rounded. */
export type Formatter = (column: number, text: string, isTick: boolean) => string | undefined;
/** Is given a `Zoom` as JSON, or `null` for the whole chart. */
export type ZoomListener = (zoom: string) => void;

export interface Theme {
  font: string;
  surface: string;
  strong: string;
  text: string;
  grid: string;
  axis: string;
  series: string[];
}

/** All that a picture of a plot depends on. */
export interface Drawing {
  plot: Plot;
  style: Style;
  theme: Theme;
  format: Formatter;
  isHorizontal: boolean;
  /** A slide has larger text, carries the notes and cannot scroll. */
  isSlide: boolean;
  /** It is taller than its pane. */
  scrolls: boolean;
  width: number;
  height: number;
}

/** A canvas knows no CSS variables, so the browser resolves each on an element. */
export function themeOf(parent: HTMLElement, plot: Plot): Theme {
  const colour = (token: string) => {
    parent.style.color = `var(--${token})`;
    return getComputedStyle(parent).color;
  };
  const theme = {
    // ECharts writes it into an SVG attribute as it is.
    font: getComputedStyle(parent).fontFamily.replaceAll('"', "'"),
    surface: colour("surface"),
    strong: colour("text"),
    text: colour("text-muted"),
    grid: colour("border-subtle"),
    axis: colour("border-strong"),
    series: plot.series.map((_, at) => colour(`series-${at + 1}`)),
  };
  parent.style.color = "";
  return theme;
}

export const hasBars = (plot: Plot) => plot.kind === "Bar" || plot.kind === "Histogram";

/** ECharts numbers the slots that are shown from 0. */
export const firstSlot = ({ axis }: Plot) => ("first" in axis ? axis.first : 0);

export const fontSize = ({ isSlide }: Drawing) => (isSlide ? 16 : 11);

/** A position and a height as ECharts' x and y, or the other way round. */
export const oriented = <T>({ isHorizontal }: Drawing, first: T, second: T): [T, T] =>
  isHorizontal ? [second, first] : [first, second];

/** Text on one line, without the characters that XML cannot hold. */
export const printable = (text: string) => text.replaceAll(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, " ");

export const percent = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });
