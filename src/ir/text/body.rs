//! Reads the body of a function: its blocks, and the names of its variables and temporaries.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Parsed, Token};
use super::declare::{self, Names, redeclared};
use super::spelling::{BLOCK_KINDS, LENGTH};
use crate::ir::verify::Verifier;
use crate::ir::{
    Block, BlockId, BlockKind, Function, FunctionId, Inst, Module, Name, Role, Table, Type, Value, Variable,
    VariableId, id,
};
use crate::support::source::{File, Problem, Sources, Span};

/// A block keeps the number in its name if that is below this or the length of the body. Ids index dense tables.
const MOST_UNUSED_BLOCKS: u32 = 1 << 16;

/// One thread's reader of IR text.
#[derive(Default)]
pub struct Reader {
    function: Function,
    verifier: Verifier,
}

impl Reader {
    /// Adds the declarations of `file` to `module`, and the text of each function to `bodies`: empty for an `extern`.
    pub fn declare(&mut self, file: File, module: &mut Module, bodies: &mut Vec<Span>) -> Result<Names, Problem> {
        declare::declare(file, module, bodies)
    }

    /// Parses and verifies one body. The runtime is declared by now.
    pub fn function(
        &mut self,
        module: &Module,
        sources: &Sources,
        names: &Names,
        id: FunctionId,
        body: Span,
    ) -> Result<&mut Function, Problem> {
        let file = sources.file_at(body.start);
        self.function.clear();
        let mut parser = BodyParser {
            cursor: Cursor::new(file, body),
            module,
            names,
            function: &mut self.function,
            places: Table::default(),
            blocks: FxHashMap::default(),
            variables: FxHashMap::default(),
            temporaries: FxHashMap::default(),
            phi_values: Vec::new(),
        };
        parser.declare_parameters(file, id);
        parser.declare_blocks(body.len.max(MOST_UNUSED_BLOCKS))?;
        parser.lines()?;
        let places = parser.places;
        self.verifier.verify(module, id, &self.function).map_err(|violation| {
            Problem::new(violation.at.map_or(module.functions[id].name.span(), |at| places[at]), violation.message)
        })?;
        Ok(&mut self.function)
    }
}

pub struct BodyParser<'a> {
    pub cursor: Cursor<'a>,
    pub module: &'a Module,
    pub names: &'a Names,
    pub function: &'a mut Function,
    /// Where each instruction's opcode is.
    places: Table<Inst, Span>,
    blocks: FxHashMap<&'a [u8], BlockId>,
    variables: FxHashMap<Cow<'a, [u8]>, VariableId>,
    temporaries: FxHashMap<&'a [u8], Value>,
    /// The value of each phi input, which may be defined further down.
    pub phi_values: Vec<Token<'a>>,
}

impl<'a> BodyParser<'a> {
    fn declare_parameters(&mut self, file: File<'a>, id: FunctionId) {
        for parameter in self.module.parameters_of(id) {
            let name = file.slice(parameter.name.span());
            let key =
                if parameter.role == Role::Length { [name, LENGTH.as_bytes()].concat().into() } else { name.into() };
            self.add_variable(key, parameter.name, parameter.ty);
        }
        self.function.parameter_count = self.function.variables.len() as u32;
        self.function.result = self.module.functions[id].result;
    }

    fn add_variable(&mut self, key: Cow<'a, [u8]>, name: Name, ty: Type) -> VariableId {
        let size = ty.size().max(4);
        let offset = self.function.variable_bytes.next_multiple_of(size);
        self.function.variable_bytes = offset + size;
        let variable = self.function.variables.alloc(Variable::new(name, ty, offset));
        self.variables.insert(key, variable);
        variable
    }

    /// The suffix only tells namesakes apart, and the printer chooses its own.
    fn declare_variable(&mut self, name: Token<'a>, ty: Type) -> VariableId {
        let len = name.text.iter().take_while(|&&byte| byte != b'.').count() as u32;
        self.add_variable(name.text.into(), Name::borrowed(Span { len, ..name.span }), ty)
    }

    /// Gives each label its block: the one that would print under that name, or else the first free one.
    fn declare_blocks(&mut self, number_limit: u32) -> Parsed<()> {
        let mut cursor = self.cursor.clone();
        cursor.skip_blank_lines();
        if let Some(entry) = take_label(&mut cursor) {
            self.blocks.insert(entry.text, Function::ENTRY);
        }
        let mut labels = Vec::new();
        while !cursor.is_finished() {
            if cursor.take().is("\n") {
                labels.extend(take_label(&mut cursor));
            }
        }

        let mut kinds = vec![Some(BlockKind::Entry)];
        let mut claim = |place: usize, kind| {
            kinds.resize(kinds.len().max(place + 1), None);
            kinds[place].is_none().then(|| kinds[place] = Some(kind)).map(|()| id(place as u32))
        };
        let wishes = labels.iter().map(|label| {
            let (kind, number) = kind_and_number(label.as_str());
            (kind, number.filter(|&number| number < number_limit).and_then(|number| claim(number as usize + 1, kind)))
        });
        let mut free = 1..;
        for (label, (kind, block)) in labels.iter().zip(wishes.collect::<Vec<_>>()) {
            let block = block.or_else(|| free.find_map(|place| claim(place, kind))).expect("some block is free");
            if self.blocks.insert(label.text, block).is_some() {
                return Err(redeclared(*label));
            }
        }
        // Without a label, the entry has its usual name.
        self.blocks.entry(b"entry").or_insert(Function::ENTRY);
        for kind in kinds {
            self.function.blocks.alloc(Block { start: 0, end: 0, kind: kind.unwrap_or(BlockKind::Other) });
        }
        Ok(())
    }

    fn lines(&mut self) -> Parsed<()> {
        self.cursor.skip_blank_lines();
        take_label(&mut self.cursor);
        self.function.layout.push(Function::ENTRY);
        loop {
            self.cursor.skip_blank_lines();
            let place = self.cursor.next.span;
            if self.cursor.next.is("}") {
                self.end_block(place)?;
                break;
            } else if let Some(label) = take_label(&mut self.cursor) {
                self.end_block(place)?;
                let block = self.named_block(label)?;
                self.function.blocks[block].start = self.function.insts.len() as u32;
                self.function.layout.push(block);
            } else if self.cursor.eat("let") {
                self.let_line().and_then(|()| self.cursor.end_line())?;
            } else {
                self.instruction_line().and_then(|()| self.cursor.end_line())?;
            }
        }
        for (position, &name) in self.phi_values.iter().enumerate() {
            let value = self.temporaries.get(name.text).ok_or_else(|| name.problem("unknown temporary ", ""))?;
            self.function.phi_inputs[position].value = *value;
        }
        Ok(())
    }

    /// Ends the current block where the text at `place` begins.
    fn end_block(&mut self, place: Span) -> Parsed<()> {
        let function = &mut *self.function;
        let block = &mut function.blocks[*function.layout.last().expect("the entry is open from the start")];
        block.end = function.insts.len() as u32;
        if block.start < block.end && function.insts[block.terminator()].op.is_terminator() {
            return Ok(());
        }
        Err(Problem::new(place, "the block above does not end with a terminator")
            .with_help("end it with `jump`, `branch`, `switch`, `return`, `tail_call` or `unreachable`"))
    }

    fn let_line(&mut self) -> Parsed<()> {
        let name = self.cursor.name()?;
        if self.variables.contains_key(name.text) {
            return Err(redeclared(name));
        }
        self.cursor.expect(":")?;
        let ty = self.cursor.value_type()?;
        self.declare_variable(name, ty);
        Ok(())
    }

    fn instruction_line(&mut self) -> Parsed<()> {
        let result = self.cursor.next.is_temporary().then(|| self.cursor.take());
        if result.is_some() {
            self.cursor.expect("=")?;
        }
        let opcode = self.cursor.next;
        let inst = self.instruction()?;
        let value = self.function.insts.alloc(inst);
        self.places.push(opcode.span);
        match result {
            Some(_) if inst.ty == Type::Void => Err(opcode.problem("this ", " has no result to name")),
            Some(name) if self.temporaries.insert(name.text, value).is_some() => {
                Err(name.problem("", " is already defined"))
            }
            _ => Ok(()),
        }
    }

    pub fn temporary(&mut self) -> Parsed<Token<'a>> {
        self.cursor.accept("a temporary such as `%t0`", |token| token.is_temporary().then_some(token))
    }

    pub fn value(&mut self) -> Parsed<Value> {
        let name = self.temporary()?;
        self.temporaries.get(name.text).copied().ok_or_else(|| name.problem("", " is not defined above this use"))
    }

    pub fn block(&mut self) -> Parsed<BlockId> {
        let name = self.cursor.name()?;
        self.named_block(name)
    }

    fn named_block(&self, name: Token) -> Parsed<BlockId> {
        self.blocks.get(name.text).copied().ok_or_else(|| name.problem("unknown block ", ""))
    }

    /// Reads a variable's name. A store, which gives the type `stored`, declares it if it is new.
    pub fn variable(&mut self, stored: Option<Type>) -> Parsed<VariableId> {
        let name = self.cursor.name()?;
        let known = self.variables.get(name.text).copied();
        let variable = known.or_else(|| stored.map(|ty| self.declare_variable(name, ty))).ok_or_else(|| {
            name.problem("unknown variable ", "").with_help("store to it above, or declare it, as in `let x: int`")
        })?;
        self.function.variables[variable].weight += 1;
        Ok(variable)
    }
}

fn take_label<'a>(cursor: &mut Cursor<'a>) -> Option<Token<'a>> {
    let mut ahead = cursor.clone();
    let name = ahead.take();
    (name.is_name() && ahead.eat(":")).then(|| {
        *cursor = ahead;
        name
    })
}

fn kind_and_number(label: &str) -> (BlockKind, Option<u32>) {
    let name = label.trim_end_matches(|character: char| character.is_ascii_digit());
    match BLOCK_KINDS.iter().find(|known| known.1 == name) {
        Some(&(kind, _)) => (kind, label[name.len()..].parse().ok()),
        None => (BlockKind::Other, None),
    }
}
