//! Wall time and timers.

use std::time::Duration;

use futures::{FutureExt, future::LocalBoxFuture};
use gloo_timers::future::TimeoutFuture;
use jobdeck_core::{Millis, port::Clock};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./bundles/turns.js")]
extern "C" {
    #[wasm_bindgen(js_name = nextTask)]
    async fn next_task();
}

pub struct BrowserClock;

impl Clock for BrowserClock {
    fn now(&self) -> Millis {
        js_sys::Date::now() as Millis
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        // A timer that is set for longer than `i32::MAX` fires at once.
        match duration.as_nanos().div_ceil(1_000_000).min(i32::MAX as u128) {
            0 => next_task().boxed_local(),
            millis => TimeoutFuture::new(millis as u32).boxed_local(),
        }
    }
}
