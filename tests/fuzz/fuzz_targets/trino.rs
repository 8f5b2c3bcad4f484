#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| jobdeck_fuzz::replies::query("trino", bytes));
