//! The limit on code, with a back end whose limit is quick to reach.

use super::{Failure, Goal, Pipeline, Unit, refuse_imports};
use crate::ir::{Function, FunctionId, Op, Referent};
use crate::options::{Emit, OptLevel, Options};
use crate::support::crew::Crew;
use crate::support::source::{Problem, Source};
use crate::support::timing::Meter;
use crate::target::{Backend, Capabilities, CodeLimit, Context, InstructionSet, x86};

const LIMIT: usize = 10;

/// Each function takes one byte, and is kept as the list of its callees.
#[derive(Default)]
struct Tiny(Vec<Vec<FunctionId>>);

impl Backend for Tiny {
    const CODE_LIMIT: Option<CodeLimit> = Some(CodeLimit { bytes: LIMIT as u64, error: |at| Problem::new(at, "full") });

    fn capabilities(instruction_set: InstructionSet) -> Capabilities {
        x86::Generator::capabilities(instruction_set)
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn compile(&mut self, _: &Context, _: FunctionId, function: &mut Function, _: &mut Meter) -> Result<u32, Problem> {
        let calls = function.insts.values().filter(|inst| inst.op.is_among(&[Op::Call, Op::TailCall]));
        self.0.push(calls.map(|call| call.callee()).collect());
        Ok(self.0.len() as u32 - 1)
    }

    fn size_of(&self, _: u32) -> usize {
        1
    }

    fn for_each_reference(&self, body: u32, visit: impl FnMut(Referent)) {
        self.0[body as usize].iter().copied().map(Referent::Function).for_each(visit);
    }
}

/// Builds 100 functions, each in a batch of its own, and `last`. It gives how many functions are to be written, or
/// else the error, and how many were compiled.
fn build(last: &str, opt_level: OptLevel) -> (Result<usize, String>, usize) {
    let gap = " ".repeat(1 << 16);
    let functions: String = (0..100).map(|number| format!("fn f{number}() {{{gap}}}\n")).collect();
    let options = Options { opt_level, threads: 1, ..Options::default() };
    let mut unit = Unit::new(&options);
    Crew::unmetered(1, |crew| unit.load(Source::new("test.si", functions + last), &mut refuse_imports, crew));
    let (mut pipeline, mut backends) = (Pipeline::new(&options).unwrap(), Vec::<Tiny>::new());
    let goal = Goal::of(Emit::Object, &unit, &options, false);
    let result = match pipeline.build(&mut unit, &options, goal, &mut Default::default(), &mut backends) {
        Ok(()) => Ok(pipeline.compiled(&unit, &backends).bodies.len()),
        Err(Failure::Problems(problems)) => Err(problems[0].message.to_string()),
        Err(Failure::Internal(place)) => Err(place),
    };
    (result, backends[0].0.len())
}

#[test]
fn too_much_code_is_refused_as_the_limit_is_passed() {
    let calls: String = (0..100).map(|number| format!("f{number}();")).collect();
    assert_eq!(build(&format!("pub fn all() {{ {calls} }}"), OptLevel::O1), (Err("full".into()), LIMIT + 2));
}

#[test]
fn dead_code_does_not_count() {
    assert_eq!(build("pub fn some() { f3(); f50(); }", OptLevel::O1), (Ok(3), LIMIT + 3));
}

#[test]
fn a_function_that_is_compiled_late_still_inlines() {
    assert_eq!(build("pub fn some() { f3(); f50(); }", OptLevel::O2), (Ok(1), LIMIT + 2));
}

#[test]
fn an_error_past_the_limit_is_reported() {
    assert_eq!(build("fn wrong() { f100(); }", OptLevel::O1).0, Err("unknown function `f100`".into()));
}
