//! The `sic-cc` command.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: sic::driver::Allocator = sic::driver::Allocator;

fn main() -> ExitCode {
    sic::driver::cc_main()
}
