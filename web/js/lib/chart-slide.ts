import { init } from "./chart-library";
import type { Drawing } from "./chart-model";
import { options } from "./chart-options";

const SLIDE = { width: 1280, height: 720 };
/** Makes a PNG of 1920 by 1080 pixels. */
const PIXEL_RATIO = 1.5;

/** Draws a chart anew at the size of a slide, with its notes. */
export async function slide(drawing: Drawing, extension: "png" | "svg"): Promise<Blob> {
  const canvas = document.createElement("canvas");
  const chart =
    extension === "svg"
      ? init(null, null, { ...SLIDE, renderer: "svg", ssr: true })
      : init(canvas, null, { ...SLIDE, devicePixelRatio: PIXEL_RATIO });
  try {
    chart.setOption(options({ ...drawing, ...SLIDE, isSlide: true }));
    if (extension === "svg") return new Blob([chart.renderToSVGString()], { type: "image/svg+xml" });
    const picture = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
    if (!picture) throw new Error("The browser made no picture.");
    return picture;
  } finally {
    chart.dispose();
  }
}
