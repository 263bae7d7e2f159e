//! `switch-tables`: a switch that only chooses among constants reads them from a table.

use smallvec::SmallVec;

use crate::ir::{BlockId, Case, Cfg, Editor, Function, Inst, Module, Op, Type, Value};
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;

const FEWEST_CASES: usize = 3;
/// A table may have this many entries for each case.
const SPARSENESS: u64 = 8;
const MOST_TABLES: usize = 4;
/// Each phi of the join is looked up for each case.
const MOST_PHIS: usize = 32;
/// More tables of every byte in one function would crowd the cache.
const MOST_BYTE_LOOKUPS: usize = 16;

#[derive(Default)]
pub struct Scratch {
    bytes: Vec<u8>,
}

/// Where a case leads, once past a block that does nothing: to the phis of a join, or out of the function.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Join(BlockId),
    Return,
}

/// The values that a switch chooses: phis, or else the result.
type Results = SmallVec<[Option<Value>; MOST_TABLES]>;

struct Lookup {
    head: BlockId,
    /// The block of a case, which is to do the look-up for all.
    arm: BlockId,
    results: Results,
    reach: Reach,
}

/// Which values of the subject a table holds.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// Those from the first case to the last. The others branch to the default.
    Cases,
    /// The default has constants too, in one more entry, so there is no branch.
    CasesAndDefault,
    /// The subject is a byte, and needs no test at all. Only a loop is worth so large a table.
    EveryByte,
}

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    analyses: &mut Analyses,
    scratch: &mut Scratch,
    module: &Module,
) {
    if function.cases.is_empty() {
        return;
    }
    let has_loops = analyses.need_loops(editor, function);
    let mut byte_lookups = 0;
    for at in 0..function.layout.len() {
        let head = function.layout[at];
        let may_be_large = has_loops && byte_lookups < MOST_BYTE_LOOKUPS && analyses.loops.around(head).is_some();
        if let Some(lookup) = Lookup::at(function, &analyses.cfg, head, may_be_large) {
            byte_lookups += usize::from(lookup.reach == Reach::EveryByte);
            let anchor = function.blocks[lookup.head].terminator();
            lookup.emit(&mut Emitter { editor, function, anchor }, module, &mut scratch.bytes);
        }
    }
    editor.commit_if_changed(function);
}

/// The end that the edge from `head` to `target` has, and the block that it comes there from.
fn follow(function: &Function, head: BlockId, target: BlockId) -> (End, BlockId) {
    /// Removed instructions that may lie in a block that does nothing.
    const MOST_NOPS: usize = 8;
    let (block, exit) = (function.blocks[target], function.terminator(target));
    let is_empty =
        block.values().len() <= MOST_NOPS && block.values().rev().skip(1).all(|it| function.insts[it].op == Op::Nop);
    match exit.op {
        Op::Jump if is_empty => (End::Join(exit.target()), target),
        Op::Return if is_empty => (End::Return, target),
        _ => (End::Join(target), head),
    }
}

fn value_of(function: &Function, result: Option<Value>, from: BlockId) -> Value {
    result.map_or_else(|| function.terminator(from).operand(), |phi| function.phi_input(phi, from))
}

/// Whether `value` is an unsigned byte, or one that was widened.
fn is_byte(function: &Function, value: Value) -> bool {
    let inst = function.insts[value];
    inst.ty == Type::U8 || (inst.op == Op::Convert && inst.ty.size() > 1 && function.ty(inst.operand()) == Type::U8)
}

impl Lookup {
    fn at(function: &Function, cfg: &Cfg, head: BlockId, may_be_large: bool) -> Option<Lookup> {
        let switch = Some(function.terminator(head)).filter(|exit| exit.op == Op::Switch)?;
        let (default, cases) =
            function.cases[switch.run()].split_last().filter(|(_, cases)| cases.len() >= FEWEST_CASES)?;
        let is_own = |case: &&Case| {
            follow(function, head, case.target).1 != head
                && cfg.predecessors(case.target) == [head]
                && case.target != default.target
        };
        let arm = cases.iter().find(is_own)?.target;
        let (end, _) = follow(function, head, arm);
        let passes_on = |result, case: &Case| value_of(function, result, follow(function, head, case.target).1);
        let leads_there = |case: &Case| follow(function, head, case.target).0 == end;
        let has_many_phis = matches!(end, End::Join(join) if function.phis(join).nth(MOST_PHIS).is_some());
        if has_many_phis || !cases.iter().all(leads_there) {
            return None;
        }
        let varies = |result| cases.iter().any(|case| passes_on(result, case) != value_of(function, result, arm));
        let mut results = Results::new();
        let mut has_default = leads_there(default);
        let phis = if let End::Join(join) = end { Some(function.phis(join)) } else { None };
        for result in phis.into_iter().flatten().map(Some).chain((end == End::Return).then_some(None)) {
            let is_constant = |case| function.constant(passes_on(result, case)).is_some();
            if cases.iter().all(is_constant) && results.len() < MOST_TABLES {
                has_default = has_default && is_constant(default);
                results.push(result);
            } else if varies(result) {
                return None;
            } else {
                has_default = has_default && passes_on(result, default) == value_of(function, result, arm);
            }
        }
        let span = cases[cases.len() - 1].bits.wrapping_sub(cases[0].bits);
        let reach = match has_default {
            true if may_be_large && is_byte(function, switch.condition()) => Reach::EveryByte,
            true if span < SPARSENESS * cases.len() as u64 => Reach::CasesAndDefault,
            false if span == cases.len() as u64 - 1 => Reach::Cases,
            _ => return None,
        };
        (!results.is_empty()).then_some(Lookup { head, arm, results, reach })
    }

    fn emit(&self, out: &mut Emitter, module: &Module, bytes: &mut Vec<u8>) {
        let (test, switch) = (out.anchor, out.function.terminator(self.head));
        let [first, .., last, default] = out.function.cases[switch.run()] else { unreachable!("it has several cases") };
        let (first, last) = if self.reach == Reach::EveryByte { (0, u8::MAX.into()) } else { (first.bits, last.bits) };
        let (span, ty) = (last.wrapping_sub(first), out.function.ty(switch.condition()).unsigned());
        let offset = out.with_constant(Op::Sub, switch.condition(), first);
        let mut index = out.convert(offset, ty);
        let exit = match self.reach {
            Reach::Cases => Inst::branch(out.with_constant(Op::LessEqual, index, span), self.arm, default.target),
            _ => Inst::jump(self.arm),
        };
        let has_default = self.reach == Reach::CasesAndDefault;
        if has_default && i128::from(span) < ty.max() {
            index = out.with_constant(Op::Min, index, span + 1);
        }
        out.anchor = out.function.blocks[self.arm].terminator();
        for &result in &self.results {
            let ty = self.fill_table(out.function, result, (first, span + u64::from(has_default)), bytes);
            let table = out.add(Inst::string_address(module.strings.intern(bytes)));
            let entry = out.add(Inst::binary(Op::LoadElement, ty, table, index));
            match result {
                Some(phi) => out.function.phi_input_mut(phi, self.arm).value = entry,
                None => out.function.insts[out.anchor] = Inst::unary(Op::Return, Type::Void, entry),
            }
        }
        out.function.insts[test] = exit;
    }

    /// Writes the entries for `first` and the `span` values after it, and returns their type.
    fn fill_table(
        &self,
        function: &Function,
        result: Option<Value>,
        (first, span): (u64, u64),
        bytes: &mut Vec<u8>,
    ) -> Type {
        let switch = function.terminator(self.head);
        let (default, cases) = function.cases[switch.run()].split_last().expect("a switch has a default");
        let constant =
            |case: &Case| function.insts[value_of(function, result, follow(function, self.head, case.target).1)];
        let ty = constant(&cases[0]).ty;
        // A case below zero is no byte's.
        let is_unreached = |case: &&Case| self.reach == Reach::EveryByte && case.bits > span;
        let mut rest = cases.iter().skip_while(is_unreached).peekable();
        bytes.clear();
        for offset in 0..=span {
            let case = rest.next_if(|case| case.bits.wrapping_sub(first) == offset).unwrap_or(default);
            bytes.extend(&constant(case).bits().to_le_bytes()[..ty.size() as usize]);
        }
        ty
    }
}
