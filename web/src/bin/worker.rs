//! The worker's binary.

fn main() {
    jobdeck_web::worker::start();
}
