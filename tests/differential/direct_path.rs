//! The direct path gives the IR and the errors that the parser and the checker give.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use sic::{Compiler, Emit, FileLoader, OptLevel, Options, Source};

use crate::campaign;
use crate::common::{case, env_number, expect_none};

/// How many instructions each path lowered.
#[derive(Default)]
struct Shares {
    direct: u64,
    general: u64,
}

#[test]
fn generated_programs_are_lowered_alike_without_it() {
    let mut shares = Shares::default();
    expect_none((0..env_number("SIC_SEEDS", 300)).filter_map(|seed| {
        let before = shares.direct;
        let difference = compare(&format!("seed{seed}.si"), campaign::sample(seed).0.as_bytes(), &mut shares);
        difference.or_else(|| (shares.direct == before).then(|| format!("seed {seed}: the direct path did not run")))
    }));
    // Each path must hand over to the other often.
    let Shares { direct, general } = shares;
    assert!(direct * 10 > general && general * 10 > direct, "{direct} direct instructions, and {general} others");
}

#[test]
fn every_case_is_lowered_alike_without_it() {
    let mut shares = Shares::default();
    expect_none(case::all().iter().filter_map(|case| compare(case.path.to_str().unwrap(), &case.source, &mut shares)));
    assert!(shares.direct > 0);
}

/// -O0 shows the instructions, and -O1 that both paths list all that may fold or is unused. In regions,
/// they must also import in the same order.
fn compare(name: &str, text: &[u8], shares: &mut Shares) -> Option<String> {
    [(OptLevel::O0, 0), (OptLevel::O1, 0), (OptLevel::O1, 5)].into_iter().find_map(|level| {
        let mut switched_off = Shares::default();
        let (with, without) =
            (lower(name, text, level, true, shares), lower(name, text, level, false, &mut switched_off));
        assert_eq!(switched_off.direct, 0, "{name}: the switch did not turn the direct path off");
        (with != without).then(|| format!("{name} at {level:?}:\n{with}\nbut without the direct path:\n{without}"))
    })
}

/// The IR as text, or else the errors. A hash of the object follows, since the text omits variables' weights.
fn lower(
    name: &str,
    text: &[u8],
    (level, region_size): (OptLevel, u32),
    direct_path: bool,
    shares: &mut Shares,
) -> String {
    let mut options = Options::default();
    (options.opt_level, options.direct_path, options.timings, options.verify_each) = (level, direct_path, true, true);
    options.region_size = region_size.try_into().ok();
    let mut compiler = Compiler::new(options).unwrap();
    let mut program = compiler.open(Source::new(name, text.to_vec()), &mut FileLoader::default()).unwrap();
    let (mut ir, mut object) = (Vec::new(), Vec::new());
    let written = program.write(Emit::Ir, &mut ir).and_then(|()| program.write(Emit::Object, &mut object));
    for phase in program.take_timings().unwrap().passes {
        match phase.name {
            "parse-and-lower" => shares.direct += phase.items_out,
            "check-and-lower" => shares.general += phase.items_out,
            _ => {}
        }
    }
    match written {
        Ok(()) => format!("{}// object {:x}", String::from_utf8(ir).unwrap(), FxBuildHasher.hash_one(object)),
        Err(sic::Error::Program(diagnostics)) => diagnostics.iter().map(|it| it.render(false)).collect(),
        Err(error) => panic!("{name}: {error}"),
    }
}
