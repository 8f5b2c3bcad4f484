//! The page. It only draws: everything else is asked of the worker through [`Backend`].

mod backend;
pub mod browser;
pub mod kit;
#[cfg(test)]
mod testing;

pub use self::backend::{Backend, Inbox, Outbox};

/// Draws the page.
pub fn start() {
    leptos::mount::mount_to_body(|| "Jobdeck");
}
