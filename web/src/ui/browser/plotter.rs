//! The chart of `web/js/chart.ts`.

use jobdeck_core::{
    Error, Result,
    json::to_json,
    result::{ChartStyle, Zoom},
};
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Element;

type Formatter = Closure<dyn Fn(usize, String, bool) -> Option<String>>;
type ZoomListener = Closure<dyn Fn(String)>;

#[wasm_bindgen(raw_module = "./bundles/chart.js")]
extern "C" {
    type Chart;

    #[wasm_bindgen(constructor)]
    fn new(parent: &Element, format: &Formatter, on_zoom: &ZoomListener) -> Chart;
    #[wasm_bindgen(method)]
    fn show(this: &Chart, plot: &str, style: &str) -> js_sys::Promise;
    #[wasm_bindgen(method)]
    fn picture(this: &Chart, extension: &str) -> js_sys::Promise;
    #[wasm_bindgen(method)]
    fn copy(this: &Chart) -> js_sys::Promise;
    #[wasm_bindgen(method)]
    fn destroy(this: &Chart);
}

pub struct Plotter {
    chart: Chart,
    _callbacks: (Formatter, ZoomListener),
}

impl Plotter {
    /// `format` is given a column, an exact text and whether that is a tick's.
    pub fn new(
        parent: &Element,
        format: impl Fn(usize, String, bool) -> Option<String> + 'static,
        on_zoom: impl Fn(Option<Zoom>) + 'static,
    ) -> Self {
        let format = Formatter::new(format);
        let on_zoom = ZoomListener::new(move |zoom: String| {
            if let Ok(zoom) = serde_json::from_str(&zoom) {
                on_zoom(zoom);
            }
        });
        Self { chart: Chart::new(parent, &format, &on_zoom), _callbacks: (format, on_zoom) }
    }

    /// Draws a plot, given as JSON.
    pub fn show(&self, plot: &str, style: &ChartStyle) -> impl Future<Output = Result<()>> + use<> {
        let drawn = JsFuture::from(self.chart.show(plot, &to_json(style)));
        let failed = "The chart could not be drawn. Check your network, and reload the page.";
        async move { drawn.await.map(drop).map_err(|_| Error::Stopped(failed.into())) }
    }

    /// The address of a slide of what is drawn, as `png` or `svg`.
    pub fn picture(&self, extension: &str) -> impl Future<Output = Result<String>> + use<> {
        let address = JsFuture::from(self.chart.picture(extension));
        let failed = || Error::Invalid("The browser could not make a picture of the chart.".into());
        async move { address.await.ok().and_then(|address| address.as_string()).ok_or_else(failed) }
    }

    /// Puts a slide of what is drawn on the clipboard.
    pub fn copy(&self) -> impl Future<Output = Result<()>> + use<> {
        let copied = JsFuture::from(self.chart.copy());
        let refusal = if window().is_secure_context() {
            "The browser refused to copy. Keep this tab in front and copy again."
        } else {
            "A site on plain HTTP cannot copy a picture. Download it instead."
        };
        async move { copied.await.map(drop).map_err(|_| Error::Invalid(refusal.into())) }
    }
}

impl Drop for Plotter {
    fn drop(&mut self) {
        self.chart.destroy();
    }
}
