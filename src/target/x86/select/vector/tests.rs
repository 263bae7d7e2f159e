//! Runs random code on vectors, some of it with more of them than there are registers, against `eval` on each lane.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use fastrand::Rng;

use crate::ir::{Editor, Function, FunctionId, Inst, Intrinsic, Lanes, Op, Referent, Type, Value, eval, id, index};
use crate::options::{Emit, OptLevel, Options, Processor};
use crate::pipeline::{Failure, Goal, Pipeline, Unit, refuse_imports};
use crate::support::crew::Crew;
use crate::support::source::{Problem, Source};
use crate::support::timing::Meter;
use crate::target::x86::select::vectors;
use crate::target::{Backend, Capabilities, CodeLimit, Compiled, Context, InstructionSet, Vectors, x86};

const FUNCTIONS: usize = 400;
const INPUT_BYTES: usize = 256;
const MOST_STEPS: usize = 120;
/// Results lie this far apart, so that a store of too much shows.
const RESULT_BYTES: usize = 40;
const OUTPUT_BYTES: usize = MOST_STEPS * RESULT_BYTES;

/// Bytes with many zeros and ones, so that lanes are often equal, extreme or NaNs.
fn input() -> Vec<u8> {
    let mut random = Rng::with_seed(0);
    (0..INPUT_BYTES).map(|_| [0, 0, 0xFF, 0x80, 0x40, random.u8(..), random.u8(..)][random.usize(..7)]).collect()
}

/// Gives the first functions random bodies, and keeps what each must write.
#[derive(Default)]
struct Filling {
    generator: x86::Generator,
    expected: Vec<Vec<u8>>,
}

impl Backend for Filling {
    const CODE_LIMIT: Option<CodeLimit> = None;

    fn capabilities(instruction_set: InstructionSet) -> Capabilities {
        x86::Generator::capabilities(instruction_set)
    }

    fn clear(&mut self) {}

    fn compile(
        &mut self,
        context: &Context,
        id: FunctionId,
        function: &mut Function,
        meter: &mut Meter,
    ) -> Result<u32, Problem> {
        if index(id) < FUNCTIONS {
            self.expected.push(Writer::fill(function, vectors(context.instruction_set), index(id) as u64));
        }
        self.generator.compile(context, id, function, meter)
    }

    fn size_of(&self, body: u32) -> usize {
        self.generator.size_of(body)
    }

    fn for_each_reference(&self, body: u32, visit: impl FnMut(Referent)) {
        self.generator.for_each_reference(body, visit);
    }
}

/// A vector, and those of its bytes that mean something.
type Known = (Value, Vec<u8>);

struct Writer<'a> {
    function: &'a mut Function,
    editor: Editor,
    end: Value,
    target: Vectors,
    random: Rng,
    input: Vec<u8>,
    live: Vec<Known>,
    output: Vec<u8>,
}

fn lanes_of(bytes: &[u8], lanes: Lanes) -> Vec<u64> {
    (0..lanes.count.into())
        .map(|at: usize| eval::read(lanes.ty, bytes, at * lanes.ty.size() as usize).unwrap())
        .collect()
}

fn bytes_of(ty: Type, lanes: &[u64]) -> Vec<u8> {
    lanes.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(ty.size() as usize)).collect()
}

impl Writer<'_> {
    fn fill(function: &mut Function, target: Vectors, seed: u64) -> Vec<u8> {
        let mut editor = Editor::default();
        function.form.leave_lowered();
        editor.normalise(function);
        let (end, random) = (function.blocks[Function::ENTRY].terminator(), Rng::with_seed(seed));
        let mut writer =
            Writer { function, editor, end, target, random, input: input(), live: Vec::new(), output: Vec::new() };
        for _ in 0..writer.random.usize(..MOST_STEPS) {
            let Some(result) = writer.step() else { continue };
            if writer.random.u8(..4) == 0 { writer.store(result) } else { writer.live.push(result) }
        }
        while let Some(result) = writer.live.pop() {
            writer.store(result);
        }
        let ignored = writer.global(0);
        writer.add(Inst::new_intrinsic(Intrinsic::EndVectors, Type::Void, ignored));
        writer.editor.commit(writer.function);
        writer.output
    }

    fn add(&mut self, inst: Inst) -> Value {
        self.editor.insert(self.function, self.end, inst)
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.add(Inst::constant(ty, bits))
    }

    fn global(&mut self, number: u32) -> Value {
        self.add(Inst::read::<crate::ir::Global>(Op::GlobalAddress, Type::Ptr, id(number)))
    }

    fn number_type(&mut self) -> Type {
        let types: Vec<Type> =
            Type::ALL.into_iter().filter(|ty| ty.is_number()).chain([Type::F32, Type::F64]).collect();
        self.random.choice(types).unwrap()
    }

    /// A load of at least `bytes`, as yet with no lanes, and the bytes from there on.
    fn element(&mut self, ty: Type, bytes: u32) -> (Inst, Vec<u8>) {
        let at = self.random.usize(..(INPUT_BYTES - bytes as usize) / ty.size() as usize);
        let load = Inst::binary(Op::LoadElement, ty, self.global(0), self.constant(Type::I32, at as u64));
        (load, self.input[at * ty.size() as usize..][..bytes as usize].to_vec())
    }

    fn operand(&mut self, lanes: Lanes) -> (Value, Vec<u64>) {
        let fit: Vec<usize> =
            (0..self.live.len()).filter(|&at| self.live[at].1.len() >= lanes.bytes() as usize).collect();
        let (value, bytes) = match self.random.choice(fit).filter(|_| self.random.u8(..3) != 0) {
            Some(at) if self.random.u8(..3) == 0 => self.live.swap_remove(at),
            Some(at) => self.live[at].clone(),
            None => {
                let loaded = Lanes { count: lanes.count.max((Lanes::FEWEST_BYTES / lanes.ty.size()) as u8), ..lanes };
                let (load, bytes) = self.element(lanes.ty, loaded.bytes());
                (self.add(load.on_lanes(loaded)), bytes)
            }
        };
        (value, lanes_of(&bytes, lanes))
    }

    fn step(&mut self) -> Option<Known> {
        let (ty, other) = (self.number_type(), self.number_type());
        let count = (self.target.bytes / ty.size()) >> self.random.u32(..6).saturating_sub(2);
        let lanes = Lanes { ty, count: count.max(1) as u8 };
        let (inst, results) = match self.random.u8(..10) {
            0 => self.filled(lanes),
            1 if count > 1 => {
                let ((vector, all), half) = (self.operand(lanes), Lanes { count: lanes.count / 2, ..lanes });
                (
                    Inst::new_intrinsic(Intrinsic::UpperHalf, ty, vector).on_lanes(half),
                    all[half.count.into()..].to_vec(),
                )
            }
            2..5 if other != ty && (self.target.converts)(other, ty) => {
                let from = Lanes { ty: other, count: lanes.count.min((self.target.bytes / other.size()) as u8) };
                let (vector, inputs) = self.operand(from);
                let results: Vec<u64> = inputs.iter().map(|&bits| eval::convert(other, ty, bits)).collect();
                (Inst::convert_lanes(vector, other, from.of(ty)), without_nans(ty, results)?)
            }
            _ => self.arithmetic(lanes)?,
        };
        Some((self.add(inst), bytes_of(ty, &results)))
    }

    fn filled(&mut self, lanes: Lanes) -> (Inst, Vec<u64>) {
        let (load, bytes) = self.element(lanes.ty, lanes.ty.size());
        let bits = eval::read(lanes.ty, &bytes, 0).unwrap();
        let scalar = if self.random.bool() { self.add(load) } else { self.constant(lanes.ty, bits) };
        (Inst::unary(Op::Convert, lanes.ty, scalar).on_lanes(lanes), vec![bits; lanes.count.into()])
    }

    fn arithmetic(&mut self, lanes: Lanes) -> Option<(Inst, Vec<u64>)> {
        let ty = lanes.ty;
        let op = self.random.choice(Op::ALL.into_iter().filter(|&op| (self.target.has)(op, ty)).collect::<Vec<_>>())?;
        let (left, lefts) = self.operand(lanes);
        if op.is_unary() {
            let results = lefts.iter().map(|&bits| eval::unary(op, ty, ty, bits)).collect();
            return Some((Inst::unary(op, ty, left).on_lanes(lanes), without_nans(ty, results)?));
        }
        let (right, rights) = if matches!(op, Op::ShiftLeft | Op::ShiftRight) {
            let count = self.random.u64(..u64::from(ty.bits()));
            (self.constant(Type::I32, count), vec![count; lefts.len()])
        } else {
            self.operand(lanes)
        };
        let holds = |op, left, right| eval::binary(op, ty, left, right) == Some(1);
        let results = lefts.iter().zip(rights).map(|(&left, right)| match op {
            Op::And | Op::Or | Op::Xor => eval::binary(op, Type::U64, left, right).unwrap(),
            Op::Min | Op::Max if holds(if op == Op::Min { Op::Less } else { Op::Greater }, left, right) => left,
            Op::Min | Op::Max => right,
            _ if op.is_comparison() => u64::from(holds(op, left, right)).wrapping_neg(),
            _ => eval::binary(op, ty, left, right).unwrap(),
        });
        let rounds = matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div);
        let results = if rounds { without_nans(ty, results.collect())? } else { results.collect() };
        Some((Inst::binary(op, ty, left, right).on_lanes(lanes), results))
    }

    /// Stores all of it, or else its first lane in a wider type.
    fn store(&mut self, (vector, bytes): Known) {
        let (ty, base) = (self.number_type(), self.global(1));
        let lanes = Lanes { ty, count: (bytes.len() / ty.size() as usize) as u8 };
        let (value, stored, mut bytes) = if !lanes.is_some() {
            return self.store((vector, bytes));
        } else if lanes.bytes() >= Lanes::FEWEST_BYTES && self.random.u8(..4) != 0 {
            (vector, lanes, bytes)
        } else {
            let first = self.add(Inst::unary(Op::Convert, ty, vector).on_lanes(lanes).with_type(ty));
            let (wide, bits) = (if ty.is_float() { ty } else { Type::I64 }, lanes_of(&bytes, lanes)[0]);
            let value = if ty == wide { first } else { self.add(Inst::unary(Op::Convert, wide, first)) };
            (value, Lanes { ty: wide, count: 0 }, bytes_of(wide, &[bits]))
        };
        let at = self.constant(Type::I32, self.output.len() as u64 / u64::from(stored.ty.size()));
        let store = Inst::ternary(Op::StoreElement, Type::Void, base, at, value);
        self.add(if stored.is_some() { store.on_lanes(stored) } else { store });
        bytes.resize(RESULT_BYTES, 0);
        self.output.extend(bytes);
    }
}

/// Which NaN a computation gives is left open.
fn without_nans(ty: Type, results: Vec<u64>) -> Option<Vec<u64>> {
    results.iter().all(|&bits| !ty.is_float() || !eval::float_value(ty, bits).is_nan()).then_some(results)
}

fn check(processor: Processor) {
    let mut source =
        format!("let source: [byte; {INPUT_BYTES}] = {:?};\nlet results: [byte; {OUTPUT_BYTES}];\n", input());
    source.extend((0..FUNCTIONS).map(|number| format!("fn f{number}() {{}}\n")));
    source += "fn show() { for (i in 0..len(results)) { if (results[i] != 0) { out(i * 256 + results[i] as int); }";
    source += " results[i] = 0; } out(-1); }\nfn main(): int {\n";
    source.extend((0..FUNCTIONS).map(|number| format!("f{number}(); show();\n")));
    source += "return 0; }";

    let options = Options { opt_level: OptLevel::O2, passes: Some(Vec::new()), processor, ..Options::default() };
    let mut unit = Unit::new(&options);
    Crew::unmetered(1, |crew| unit.load(Source::new("test.si", source), &mut refuse_imports, crew));
    let (mut pipeline, mut backends) = (Pipeline::new(&options).unwrap(), Vec::<Filling>::new());
    let goal = Goal::of(Emit::Executable, &unit, &options, false);
    match pipeline.build(&mut unit, &options, goal, &mut Default::default(), &mut backends) {
        Ok(()) => {}
        Err(Failure::Problems(problems)) => panic!("{}", problems[0].message),
        Err(Failure::Internal(place)) => panic!("{place}"),
    }
    let Compiled { module, sources, bodies, .. } = pipeline.compiled(&unit, &backends);
    let compiled = Compiled { module, sources, bodies, backends: std::slice::from_ref(&backends[0].generator) };
    let mut executable = Vec::new();
    assert!(
        Crew::unmetered(1, |crew| x86::output::write_executable(&compiled, &options, crew, &mut executable)).is_ok()
    );

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("vectors");
    std::fs::write(&path, executable).unwrap();
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
    let output = run(&path);
    assert!(output.status.success(), "{}", output.status);
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(printed.matches("-1\n").count(), FUNCTIONS);
    for (seed, (printed, expected)) in printed.split("-1\n").zip(&backends[0].expected).enumerate() {
        let expected = expected.iter().enumerate().filter(|&(_, &byte)| byte != 0);
        let expected: String = expected.map(|(at, &byte)| format!("{}\n", at * 256 + usize::from(byte))).collect();
        assert!(printed == expected, "the function of seed {seed} is wrong");
    }
}

/// A child that another test has just started may hold the new file open for a moment.
fn run(path: &std::path::Path) -> std::process::Output {
    loop {
        match Command::new(path).output() {
            Err(error) if error.kind() == std::io::ErrorKind::ExecutableFileBusy => std::thread::yield_now(),
            output => return output.unwrap(),
        }
    }
}

#[test]
fn vectors_are_right_at_v2() {
    check(Processor::X86_64V2);
}

#[test]
fn vectors_are_right_at_v3() {
    if InstructionSet::native() < InstructionSet::V3 {
        return eprintln!("skipped: this processor lacks x86-64-v3");
    }
    check(Processor::X86_64V3);
}
