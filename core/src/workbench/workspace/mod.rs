//! What a workbench keeps: its store, the editor tabs, and all of it as one file.

mod closed_tabs;
mod file;
mod import;
mod json_reader;
mod start;
mod tabs;
mod vault;

pub(super) use self::vault::Vault;
