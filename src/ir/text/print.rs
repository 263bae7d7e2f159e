//! Prints a function.

use std::fmt::{self, Display, Write};

use foldhash::HashMap;

use super::print_declarations::{shape, signature};
use super::spelling::{BLOCK_KINDS, Constant, MachineName, built_in_name};
use crate::ir::{
    BlockId, Function, FunctionId, Inst, Linkage, Module, Name, Op, RuntimeFunction, StringId, Table, Type, Value,
    Variable, VariableId, index,
};
use crate::support::source::Sources;

/// A string with more bytes is not spelled out at each use.
const LONGEST_IN_PLACE: usize = 80;

/// Appends one function, for a person to read. A long string is cut short.
pub fn dump_function(module: &Module, sources: &Sources, id: FunctionId, function: &Function, text: &mut String) {
    print_function(module, sources, id, function, text, &mut |string, text| {
        let _ = write!(text, "{}...", quoted(&module.strings.read(sources).bytes(string)[..LONGEST_IN_PLACE]));
    });
}

pub fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| write!(f, "\"{}\"", bytes.escape_ascii()))
}

/// Appends the text of one function. `refer` is called where a long string belongs.
pub fn print_function<'a>(
    module: &'a Module,
    sources: &'a Sources,
    id: FunctionId,
    function: &'a Function,
    text: &mut String,
    refer: &'a mut dyn FnMut(StringId, &mut String),
) {
    let mut printer = Printer {
        module,
        sources,
        function,
        refer,
        temporaries: Table::default(),
        variables: Table::default(),
        namesakes: HashMap::default(),
    };
    printer.number_temporaries();
    printer.name_parameters(id);
    printer.function(id, text).expect("a `String` takes any text");
}

#[derive(Clone, Copy)]
enum VariableName<'a> {
    /// A name, and how many variables had it before.
    Numbered(&'a str, u32),
    Machine(MachineName<'a>),
}

impl Display for VariableName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            VariableName::Numbered(name, 0) => f.write_str(name),
            VariableName::Numbered(name, number) => write!(f, "{name}.{number}"),
            VariableName::Machine(name) => name.fmt(f),
        }
    }
}

struct Printer<'a> {
    module: &'a Module,
    sources: &'a Sources,
    function: &'a Function,
    refer: &'a mut dyn FnMut(StringId, &mut String),
    temporaries: Table<Inst, Option<u32>>,
    /// Variables are named as they first appear, so that the text does not depend on their ids.
    variables: Table<Variable, Option<VariableName<'a>>>,
    namesakes: HashMap<&'a str, u32>,
}

impl<'a> Printer<'a> {
    fn number_temporaries(&mut self) {
        let mut numbers = 0..;
        let number = |inst: &Inst| (inst.op != Op::Nop && inst.ty != Type::Void).then(|| numbers.next()).flatten();
        self.temporaries.extend(self.function.insts.values().map(number));
    }

    fn name_parameters(&mut self, id: FunctionId) {
        for parameter in self.module.parameters_of(id) {
            let name = MachineName::of(parameter.kind, parameter.name.text(self.sources));
            let name = name.map_or_else(|| self.fresh_name(parameter.name), VariableName::Machine);
            self.variables.push(Some(name));
        }
        self.variables.resize(self.function.variables.len(), None);
    }

    fn fresh_name(&mut self, name: Name) -> VariableName<'a> {
        let name = if name == Name::default() { "tmp" } else { name.text(self.sources) };
        let count = self.namesakes.entry(name).or_default();
        *count += 1;
        VariableName::Numbered(name, *count - 1)
    }

    fn function(&mut self, id: FunctionId, text: &mut String) -> fmt::Result {
        writeln!(text, "{} {{", signature(self.module, self.sources, id))?;
        for &block in &self.function.layout {
            writeln!(text, "{}:", self.block(block))?;
            for at in self.function.blocks[block].values() {
                let inst = self.function.insts[at];
                if inst.op == Op::Nop {
                    continue;
                }
                if matches!(inst.op, Op::Load | Op::Store | Op::Param) && self.variables[inst.variable()].is_none() {
                    self.variables[inst.variable()] =
                        Some(self.fresh_name(self.function.variables[inst.variable()].name));
                    // A store would declare it.
                    if inst.op != Op::Store {
                        writeln!(text, "    let {}: {}", self.variable(inst.variable()), inst.ty)?;
                    }
                }
                text.push_str("    ");
                if inst.ty != Type::Void {
                    write!(text, "{} = ", self.value(at))?;
                }
                self.instruction(inst, text)?;
                text.push('\n');
            }
        }
        text.write_str("}\n")
    }

    fn instruction(&mut self, inst: Inst, text: &mut String) -> fmt::Result {
        let function = self.function;
        text.push_str(if inst.op == Op::Intrinsic { inst.intrinsic().name() } else { inst.op.name() });
        if inst.lanes.is_some() {
            write!(text, " {}", inst.lanes)?;
        } else if matches!(inst.op, Op::Convert | Op::LoadElement | Op::Phi | Op::Intrinsic) && inst.ty != Type::Void {
            write!(text, " {}", inst.ty)?;
        }
        let mut list = List { text, separator: " " };
        inst.operands().try_for_each(|operand| list.add(self.value(operand)))?;
        match inst.op {
            Op::Const => write!(text, "_{} {}", inst.ty, Constant(inst.ty, inst.bits())),
            Op::Load | Op::Store | Op::Param => list.add(self.variable(inst.variable())),
            Op::LoadGlobal | Op::StoreGlobal | Op::GlobalAddress => {
                list.add(self.module.globals[inst.global()].name.text(self.sources))
            }
            Op::Element => list.add(inst.element_size()),
            Op::Copy => list.add(shape(self.module, self.sources, inst.shape())),
            Op::ArrayAddress => {
                list.add(inst.array_offset())?;
                list.add(inst.array_size())?;
                if inst.array_number() == 0 { Ok(()) } else { list.add(inst.array_number()) }
            }
            Op::StringAddress => self.string(inst.string(), text),
            Op::FunctionAddress => list.add(self.callee(inst.callee())),
            Op::Phi => function.phi_inputs[inst.run()].iter().try_for_each(|input| {
                list.add(format_args!("{}: {}", self.block(input.from), self.value(input.value)))
            }),
            Op::Call | Op::TailCall | Op::Syscall | Op::CallAddress => {
                if matches!(inst.op, Op::Call | Op::TailCall) {
                    list.add(self.callee(inst.callee()))?;
                }
                text.push('(');
                let mut list = List { text, separator: "" };
                function.arguments[inst.run()].iter().try_for_each(|&argument| list.add(self.value(argument)))?;
                text.write_char(')')
            }
            Op::Jump => list.add(self.block(inst.target())),
            Op::Branch => list.add(self.block(inst.target())).and_then(|()| list.add(self.block(inst.other_target()))),
            Op::Switch => {
                let Some((default, cases)) = function.cases[inst.run()].split_last() else { return Ok(()) };
                for case in cases {
                    let number = Constant(function.ty(inst.condition()), case.bits);
                    list.add(format_args!("{number}: {}", self.block(case.target)))?;
                }
                list.add(format_args!("else: {}", self.block(default.target)))
            }
            _ => Ok(()),
        }
    }

    fn string(&mut self, string: StringId, text: &mut String) -> fmt::Result {
        text.push(' ');
        let strings = self.module.strings.read(self.sources);
        if strings.bytes(string).len() <= LONGEST_IN_PLACE {
            return write!(text, "{}", quoted(strings.bytes(string)));
        }
        // `refer` may take the lock too.
        drop(strings);
        (self.refer)(string, text);
        Ok(())
    }

    fn value(&self, value: Value) -> impl Display {
        // A dump of broken IR shows where it is broken.
        let number = self.temporaries.get(index(value)).copied().flatten();
        fmt::from_fn(move |f| match number {
            Some(number) => write!(f, "%t{number}"),
            None => f.write_str("%undefined"),
        })
    }

    fn variable(&self, variable: VariableId) -> VariableName<'a> {
        self.variables[variable].expect("a variable is named before it is printed")
    }

    fn block(&self, block: BlockId) -> impl Display {
        let kind = self.function.blocks[block].kind;
        let name = BLOCK_KINDS.iter().find(|known| known.0 == kind).map_or("block", |known| known.1);
        fmt::from_fn(move |f| match index(block).checked_sub(1) {
            Some(number) => write!(f, "{name}{number}"),
            None => f.write_str("entry"),
        })
    }

    fn callee(&self, id: FunctionId) -> &'a str {
        if self.module.functions[id].linkage == Linkage::Indirect {
            return "by.address";
        }
        let runtime = RuntimeFunction::ALL.into_iter().find(|&function| self.module.runtime(function) == Some(id));
        runtime.and_then(built_in_name).unwrap_or_else(|| self.module.functions[id].name.text(self.sources))
    }
}

/// Writes items with commas between them.
struct List<'a> {
    text: &'a mut String,
    separator: &'static str,
}

impl List<'_> {
    fn add(&mut self, item: impl Display) -> fmt::Result {
        write!(self.text, "{}{item}", std::mem::replace(&mut self.separator, ", "))
    }
}
