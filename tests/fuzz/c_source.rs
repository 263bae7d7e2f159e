//! C source, through the preprocessor alone or through code generation. It can include only sic's own headers.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| sic_fuzz::check_c(text));
