//! The common functions of libm. They print nothing, and a result depends on the arguments alone.

use crate::ir::{Declaration, Module, Table, index};
use crate::opt::Classes;
use crate::support::source::Sources;

/// A name may also end in `f`.
pub fn has(name: &[u8]) -> bool {
    is_listed(name) || name.strip_suffix(b"f").is_some_and(is_listed)
}

#[rustfmt::skip]
fn is_listed(name: &[u8]) -> bool {
    matches!(name,
        | b"acos" | b"acosh" | b"asin" | b"asinh" | b"atan" | b"atan2" | b"atanh" | b"cbrt" | b"ceil"
        | b"copysign" | b"cos" | b"cosh" | b"erf" | b"erfc" | b"exp" | b"exp2" | b"expm1" | b"fabs"
        | b"fdim" | b"floor" | b"fma" | b"fmax" | b"fmin" | b"fmod" | b"hypot" | b"ldexp" | b"lgamma"
        | b"log" | b"log10" | b"log1p" | b"log2" | b"logb" | b"nearbyint" | b"nextafter" | b"pow"
        | b"remainder" | b"rint" | b"round" | b"sin" | b"sinh" | b"sqrt" | b"tan" | b"tanh" | b"tgamma"
        | b"trunc")
}

/// Marks those that `module` imports as reading nothing. `reads` stays empty if there are none.
pub fn mark_pure(module: &Module, sources: &Sources, reads: &mut Table<Declaration, Option<Classes>>) {
    for (id, function) in module.functions.iter().filter(|(_, it)| !it.has_body() && it.result.is_float()) {
        let name = function.name.bytes(sources);
        // `lgamma` also sets a variable.
        if has(name) && !name.starts_with(b"lgamma") && module.argument_types(id).all(|ty| ty.is_float()) {
            reads.resize(index(id) + 1, None);
            reads[id] = Some(0);
        }
    }
}
