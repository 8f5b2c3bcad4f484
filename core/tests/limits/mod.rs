//! The limits of `docs/limits.md`, each tried at its size and just past it.

mod editor;
mod import;
