//! The worker: the core's ports on the browser's APIs.

/// Answers the page's messages from now on.
pub fn start() {
    console_error_panic_hook::set_once();
}
