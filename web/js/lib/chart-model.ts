/** The core's `Plot`. */
export interface Plot {
  kind: "Line" | "Bar" | "Scatter" | "Histogram";
  axis: { type: "Number" | "Category" } | { type: "Time"; zone: string };
  titles: [string, string];
  x: number[];
  labels: string[];
  step: number;
  series: { name: string; y: (number | null)[]; texts: (string | null)[] }[];
}

export interface Theme {
  font: string;
  surface: string;
  text: string;
  grid: string;
  series: string[];
}

/** A canvas knows no CSS variables, so the browser resolves each on an element. */
export function themeOf(parent: HTMLElement, plot: Plot): Theme {
  const colour = (token: string) => {
    parent.style.color = `var(--${token})`;
    return getComputedStyle(parent).color;
  };
  const theme = {
    font: getComputedStyle(parent).fontFamily,
    surface: colour("surface"),
    text: colour("text-muted"),
    grid: colour("border-subtle"),
    series: plot.series.map((_, at) => colour(`series-${at + 1}`)),
  };
  parent.style.color = "";
  return theme;
}

export const hasBars = (plot: Plot) => plot.kind === "Bar" || plot.kind === "Histogram";

/** Where the bar of a series begins, from the middle of its place, and its width. */
export function barOf(plot: Plot, series: number): { offset: number; width: number } {
  const room = plot.step * (plot.kind === "Bar" ? 0.76 : 0.94);
  const width = room / plot.series.length;
  return { offset: series * width - room / 2, width };
}
