//! What the user can ask for, from whichever button, menu or shortcut.

pub mod explain;
pub mod format;
pub mod navigation;
mod rerun;
pub mod run;
pub mod sharing;
pub mod tabs;
pub mod workspace;

pub use self::rerun::rerun;
