//! The limits of `docs/limits.md`, each tried at its size and just past it.

mod catalog;
mod editor;
mod import;
mod jobs;
mod network;
#[cfg(not(target_arch = "wasm32"))]
mod results;
