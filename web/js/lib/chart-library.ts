// The parts of ECharts that are used. No other part is bundled.

import { BarChart, type BarSeriesOption, LineChart, type LineSeriesOption, ScatterChart, type ScatterSeriesOption } from "echarts/charts";
import { GridSimpleComponent, LegendPlainComponent, TitleComponent } from "echarts/components";
import { format, use } from "echarts/core";
import { LabelLayout } from "echarts/features";
import { CanvasRenderer, SVGRenderer } from "echarts/renderers";

use([BarChart, LineChart, ScatterChart, GridSimpleComponent, LegendPlainComponent, TitleComponent]);
use([LabelLayout, CanvasRenderer, SVGRenderer]);

export { type EChartsCoreOption as Options, type EChartsType as Instance, init } from "echarts/core";
export type SeriesOptions = BarSeriesOption | LineSeriesOption | ScatterSeriesOption;

/** The width of the widest of some texts. */
export const widest = (texts: string[], size: number, family: string) =>
  Math.max(0, ...texts.map((text) => format.getTextRect(text, `${size}px ${family}`).width));
