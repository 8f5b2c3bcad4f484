//! The page's binary.

fn main() {
    console_error_panic_hook::set_once();
    jobdeck_web::ui::start();
}
