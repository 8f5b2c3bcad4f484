//! The worker's ports and the Local engine, in a real browser.

#![cfg(target_arch = "wasm32")]

#[path = "../../../native/tests/conformance/cases.rs"]
mod cases;
mod local_conformance;
mod local_jobs;
mod local_oracle;
mod local_types;
mod ports;
mod tab;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
