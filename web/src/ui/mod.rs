//! The page's views.

/// Draws the page.
pub fn start() {
    leptos::mount::mount_to_body(|| "Jobdeck");
}
