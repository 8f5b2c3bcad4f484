//! The core's behaviour against the fake servers, on a virtual clock, natively and in wasm.

mod catalog;
mod editor;
mod grid;
mod import;
mod jobs;
mod results;
#[cfg(not(target_arch = "wasm32"))]
mod simulation;
mod support;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
