//! The flags of gcc that `sic-cc` knows and does not act on.
//!
//! Each list is of words. One that ends in `*` stands for any flag that starts so.

use crate::driver::failure::Failure;

/// Warnings, and how messages look.
const MESSAGES: &str = "-W* -w -pedantic -pedantic-errors -fdiagnostics-* -fno-diagnostics-* -fcolor-diagnostics \
    -fno-color-diagnostics -fmessage-length=* -fmax-errors=* -ferror-limit=* -ftrack-macro-expansion* -Qunused-arguments";

/// The processors that the code may assume, or be tuned for.
const PROCESSORS: &str = "-m64 -mtune=* -mfpmath=sse -mcmodel=small -mmmx -msse -msse2 -msse3 -mssse3 -msse4* \
    -mavx* -mno-avx* -mfma -mno-fma -mbmi* -mpopcnt -mf16c -maes -mpclmul -mcx16 -mred-zone -mtls-dialect=* \
    -mprefer-vector-width=* -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer";

const HARDENING: &str = "-fstack-protector* -fno-stack-protector -fstack-clash-protection -fno-stack-clash-protection \
    -fcf-protection* -fno-sanitize* -specs=/usr/lib/rpm/*";

/// What sic does anyway, and what has no bearing on the result.
const AS_IT_IS: &str = "-pipe -fwrapv -fsigned-char -fno-unsigned-char -fsigned-bitfields -fno-common -fno-short-enums \
    -fno-short-wchar -fhosted -fno-trapv -fno-openmp -fno-gnu89-inline -fno-rounding-math -fno-semantic-interposition \
    -fdollars-in-identifiers -ffp-contract=* -fexcess-precision=* -finput-charset=UTF-8 -fexec-charset=UTF-8 \
    -fpch-preprocess -frandom-seed=* -fpermissive -flto* -fno-lto -gz* -gno-* -grecord-gcc-switches -gstrict-dwarf \
    -gcolumn-info -fdebug-types-section";

/// Each is `-fNAME` or `-fno-NAME`, and at most permits or tunes an optimisation.
const SWITCHES: &str = "pic PIC pie PIE plt strict-aliasing strict-overflow delete-null-pointer-checks fast-math \
    math-errno finite-math-only unsafe-math-optimizations associative-math reciprocal-math signed-zeros trapping-math \
    omit-frame-pointer exceptions unwind-tables asynchronous-unwind-tables function-sections data-sections ident \
    inline* unroll* peel-loops tree-* ipa-* vectorize slp-vectorize vect-cost-model* align-* gcse* crossjumping \
    optimize-sibling-calls jump-tables merge-constants merge-all-constants reorder-* schedule-insns* strength-reduce \
    expensive-optimizations var-tracking* fat-lto-objects use-linker-plugin openmp-simd visibility-inlines-hidden \
    strict-flex-arrays* stack-check";

/// These would change what a program means, or what is written.
const REFUSED: &str = "-m16 -m32 -mx32 -mabi=* -mcmodel=* -mfpmath=* -masm=* -mno-* -mlong-double-* -mms-bitfields \
    -mgeneral-regs-only -mstackrealign -fopenmp* -fopenacc -funsigned-* -fno-signed-* -fshort-* -fpack-struct* -fcommon \
    -fsanitize* -ftrapv -fno-wrapv -frounding-math -fsignaling-nans -fsingle-precision-constant -fgnu89-inline \
    -fms-extensions -fplan9-extensions -fsemantic-interposition -fvisibility=* -fpcc-struct-return -fexec-charset=* \
    -finput-charset=* -fmacro-prefix-map=* -ftrivial-auto-var-init=* -fsplit-stack -finstrument-functions \
    -fprofile-* -ftest-coverage --coverage -p -pg -gsplit-dwarf -std=* -r -C -CC -MG -dD -undef -imacros* -trigraphs \
    -traditional* -save-temps* -specs=* --sysroot* -isysroot* -target --target=*";

/// Accepts a flag that has no effect, and refuses any other.
pub fn ignore(flag: &str) -> Result<(), Failure> {
    let switch = flag.strip_prefix("-fno-").or(flag.strip_prefix("-f"));
    let lists = [MESSAGES, AS_IT_IS, PROCESSORS, HARDENING];
    if switch.is_some_and(|name| is_in(SWITCHES, name)) || lists.iter().any(|list| is_in(list, flag)) {
        Ok(())
    } else if is_in(REFUSED, flag) {
        Err(Failure::Usage(format!("`{flag}` is not supported")))
    } else {
        Err(Failure::Usage(format!("unrecognized command-line option `{flag}`")))
    }
}

pub fn is_in(list: &str, word: &str) -> bool {
    let fits = |pattern: &str| pattern.strip_suffix('*').map_or(pattern == word, |start| word.starts_with(start));
    list.split_ascii_whitespace().any(fits)
}
