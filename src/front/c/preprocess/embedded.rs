//! The headers that are part of sic.

/// Each has its name in `#include`, its name in messages, and its text. Tools take a name in angle brackets for no file's.
pub type Headers = &'static [(&'static str, &'static str, &'static str)];

macro_rules! headers {
    ($folder:literal: $($name:literal),*) => {
        &[$((
            $name,
            concat!("<sic/", $folder, "/", $name, ">"),
            include_str!(concat!("../../../../runtime/c/", $folder, "/", $name)),
        )),*]
    };
}

/// Those that belong to a compiler.
pub const COMPILER: Headers = headers!("compiler":
    "float.h", "iso646.h", "limits.h", "stdalign.h", "stdarg.h", "stdbool.h", "stddef.h", "stdnoreturn.h", "tgmath.h");

/// They stand in for the C library's, on a machine that lacks those.
pub const LIBRARY: Headers = headers!("libc":
    "assert.h", "errno.h", "inttypes.h", "math.h", "stdint.h", "stdio.h", "stdlib.h", "string.h", "time.h");

pub const PREDEFINED: &str = include_str!("../../../../runtime/c/predefined.h");
