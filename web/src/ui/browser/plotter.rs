//! The chart of `web/js/chart.ts`.

use jobdeck_core::{Error, Result};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Element;

#[wasm_bindgen(raw_module = "./bundles/chart.js")]
extern "C" {
    type Chart;

    #[wasm_bindgen(constructor)]
    fn new(parent: &Element) -> Chart;
    #[wasm_bindgen(method)]
    fn show(this: &Chart, plot: &str) -> js_sys::Promise;
    #[wasm_bindgen(method)]
    fn picture(this: &Chart) -> Option<String>;
    #[wasm_bindgen(method)]
    fn destroy(this: &Chart);
}

pub struct Plotter(Chart);

impl Plotter {
    pub fn new(parent: &Element) -> Self {
        Self(Chart::new(parent))
    }

    /// Draws a plot, given as JSON.
    pub fn show(&self, plot: &str) -> impl Future<Output = Result<()>> + use<> {
        let drawn = JsFuture::from(self.0.show(plot));
        let failed = "The chart could not be drawn. Check your network, and reload the page.";
        async move { drawn.await.map(drop).map_err(|_| Error::Stopped(failed.into())) }
    }

    /// The address of a PNG of what is drawn.
    pub fn picture(&self) -> Option<String> {
        self.0.picture()
    }
}

impl Drop for Plotter {
    fn drop(&mut self) {
        self.0.destroy();
    }
}
