#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| jobdeck_fuzz::files::import("a.packed", bytes));
