//! IR text, through code generation.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| sic_fuzz::check("input.sir", text));
