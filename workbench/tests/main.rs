//! The behaviour of the core and the workbench against the fake servers, on a virtual clock,
//! natively and in wasm.

mod catalog;
mod editor;
#[cfg(not(target_arch = "wasm32"))]
mod fuzz_seeds;
mod grid;
mod import;
mod jobs;
mod limits;
mod queries;
mod results;
#[cfg(not(target_arch = "wasm32"))]
mod simulation;
mod support;

// That is where the core runs, and there a long test does not make the page look hung.
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_dedicated_worker);
