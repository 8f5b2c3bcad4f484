import { heightAxis, NAMED_CATEGORIES, positionAxis, slotFontSize } from "./chart-axes";
import { type Options, widest } from "./chart-library";
import { type Drawing, fontSize, oriented, printable } from "./chart-model";
import { seriesOptions } from "./chart-series";

const LEGEND_GAP = 12;
const LEGEND_ICON = 10;

export function options(drawing: Drawing): Options {
  const { plot, style, theme, width, height, isSlide } = drawing;
  const { margin, legendTop, top, bottom } = frameOf(drawing);
  const size = fontSize(drawing);
  const line = { width: width - 2 * margin, overflow: "truncate", ellipsis: "…" };
  const title = {
    text: printable(style.title),
    top: margin,
    textStyle: { ...line, color: theme.strong, fontSize: size * 1.5, fontWeight: 600 },
  };
  const notes = {
    text: plot.notes.map(printable).join("\n"),
    bottom: margin / 2,
    textStyle: { ...line, color: theme.text, fontSize: size - 2, lineHeight: size + 2, fontWeight: 400 },
  };
  const [along, across] = oriented(drawing, width - 2 * margin - 5 * size, height - top - bottom - 4 * size);
  const [xAxis, yAxis] = oriented(drawing, positionAxis(drawing, along), heightAxis(drawing, across));
  return {
    animation: false,
    backgroundColor: theme.surface,
    textStyle: { fontFamily: theme.font },
    title: (isSlide ? [title, notes] : [title]).map((text) => ({ left: margin, padding: 0, ...text })),
    legend: {
      show: plot.has_legend,
      top: legendTop,
      left: margin,
      width: width - 2 * margin,
      padding: 0,
      selectedMode: false,
      icon: "roundRect",
      itemWidth: LEGEND_ICON,
      itemHeight: LEGEND_ICON,
      itemGap: LEGEND_GAP,
      textStyle: { color: theme.text, fontSize: size + 1 },
      formatter: (index: string) => printable(plot.series[Number(index)]?.short_name ?? ""),
    },
    grid: { left: margin, right: margin + size, top, bottom, outerBoundsMode: "same", outerBoundsContain: "all" },
    xAxis,
    yAxis,
    series: plot.series.map((series, index) => seriesOptions(drawing, series, index, Math.min(size - 1, slotFontSize(drawing, along)))),
  };
}

/** The least size at which each bar can have its name. A smaller pane scrolls. */
export function leastSize(drawing: Drawing): { width: number; height: number } {
  const { plot, width, height, isHorizontal } = drawing;
  const count = plot.axis.type === "Category" ? (plot.axis.names[0]?.length ?? 0) : 0;
  if (count > NAMED_CATEGORIES) return { width, height };
  if (!isHorizontal) return { width: Math.max(width, count * 11 + 80), height };
  const { top, bottom } = frameOf(drawing);
  const slot = Math.max(15, plot.stacking ? 0 : 6 * plot.series.length);
  return { width, height: Math.max(height, count * slot + top + bottom + 48) };
}

/** What the title, the legend and the notes leave for the axes. */
function frameOf(drawing: Drawing) {
  const { plot, style, isSlide } = drawing;
  const size = fontSize(drawing);
  const margin = isSlide ? 28 : 10;
  const legendTop = margin + (style.title ? size * 2.4 : 0);
  const top = legendTop + legendLines(drawing, drawing.width - 2 * margin) * (size + 1 + LEGEND_GAP);
  const bottom = isSlide ? margin + plot.notes.length * (size + 2) : 4;
  return { margin, legendTop, top, bottom };
}

function legendLines(drawing: Drawing, room: number): number {
  const { plot, theme } = drawing;
  if (!plot.has_legend) return 0;
  let [lines, used] = [1, 0];
  for (const { short_name } of plot.series) {
    const width = widest([printable(short_name)], fontSize(drawing) + 1, theme.font) + LEGEND_ICON + 5;
    if (used > 0 && used + width > room) [lines, used] = [lines + 1, 0];
    used += width + LEGEND_GAP;
  }
  return lines;
}
