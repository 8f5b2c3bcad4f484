#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| jobdeck_fuzz::values::read(text));
