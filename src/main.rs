//! The `sic` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    sic::driver::main()
}
