#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| jobdeck_fuzz::texts::header(text));
