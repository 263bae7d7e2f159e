//! Reads the body of a function: its blocks, and the names of its variables and temporaries.

use std::borrow::Cow;

use foldhash::HashMap;

use super::cursor::{Cursor, Parsed, Token};
use super::declare::{Names, redeclared};
use super::spelling::{BLOCK_KINDS, MachineName};
use crate::ir::verify::Verifier;
use crate::ir::{
    BlockId, BlockKind, Builder, Function, FunctionId, Inst, Module, Name, Table, Type, Value, VariableId, id,
};
use crate::support::source::{File, Problem, Span};

/// A block keeps the number in its name if that is below this or the length of the body. Ids index dense tables.
const MOST_UNUSED_BLOCKS: u32 = 1 << 16;

/// One thread's reader of IR text.
#[derive(Default)]
pub struct Reader {
    builder: Builder,
    verifier: Verifier,
}

impl Reader {
    /// Parses and verifies the function `id`, whose text is `body`. The runtime is declared by now.
    pub fn function(
        &mut self,
        file: File,
        body: Span,
        module: &Module,
        names: &Names,
        id: FunctionId,
    ) -> Parsed<&mut Function> {
        self.builder.begin_function(module, id);
        self.builder.leave_lowered();
        let mut parser = BodyParser {
            cursor: Cursor::new(file, body),
            module,
            names,
            builder: &mut self.builder,
            places: Table::default(),
            blocks: HashMap::default(),
            variables: HashMap::default(),
            temporaries: HashMap::default(),
            phi_values: Vec::new(),
            second_result: Type::Void,
        };
        parser.name_parameters(file, id);
        parser.declare_blocks(body.len.max(MOST_UNUSED_BLOCKS))?;
        parser.lines()?;
        let places = parser.places;
        let function = self.builder.finish();
        self.verifier.verify(module, id, function).map_err(|violation| {
            Problem::new(violation.at.map_or(module.functions[id].name.span(), |at| places[at]), violation.message)
        })?;
        Ok(function)
    }
}

pub struct BodyParser<'a> {
    pub cursor: Cursor<'a>,
    pub module: &'a Module,
    pub names: &'a Names,
    pub builder: &'a mut Builder,
    /// Where each instruction's opcode is.
    places: Table<Inst, Span>,
    blocks: HashMap<&'a [u8], BlockId>,
    variables: HashMap<Cow<'a, [u8]>, VariableId>,
    temporaries: HashMap<&'a [u8], Value>,
    /// Each phi input, and the name of its value, which may be defined further down.
    pub phi_values: Vec<(usize, Token<'a>)>,
    /// That of the latest call.
    pub second_result: Type,
}

impl<'a> BodyParser<'a> {
    fn name_parameters(&mut self, file: File<'a>, function: FunctionId) {
        for (variable, parameter) in (0..).map(id).zip(self.module.parameters_of(function)) {
            let name = if parameter.name == Name::default() { &[] } else { file.slice(parameter.name.span()) };
            let machine_name = MachineName::of(parameter.kind, str::from_utf8(name).unwrap_or_default());
            let key = machine_name.map_or(name.into(), |name| name.to_string().into_bytes().into());
            self.variables.insert(key, variable);
        }
    }

    /// The suffix only tells namesakes apart, and the printer chooses its own.
    fn declare_variable(&mut self, name: Token<'a>, ty: Type) -> VariableId {
        let len = name.text.iter().take_while(|&&byte| byte != b'.').count() as u32;
        let variable = self.builder.declare(Name::borrowed(Span { len, ..name.span }), ty);
        self.variables.insert(name.text.into(), variable);
        variable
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
        for kind in &kinds[1..] {
            self.builder.new_block(kind.unwrap_or(BlockKind::Other));
        }
        Ok(())
    }

    fn lines(&mut self) -> Parsed<()> {
        self.cursor.skip_blank_lines();
        take_label(&mut self.cursor);
        loop {
            self.cursor.skip_blank_lines();
            let place = self.cursor.next.span;
            if self.cursor.next.is("}") {
                self.end_block(place)?;
                break;
            } else if let Some(label) = take_label(&mut self.cursor) {
                self.end_block(place)?;
                let block = self.named_block(label)?;
                self.builder.start(block);
            } else if self.cursor.eat("let") {
                self.let_line().and_then(|()| self.cursor.end_line())?;
            } else {
                self.instruction_line().and_then(|()| self.cursor.end_line())?;
            }
        }
        for &(input, name) in &self.phi_values {
            let value = self.temporaries.get(name.text).ok_or_else(|| name.problem("unknown temporary ", ""))?;
            self.builder.set_phi_value(input, *value);
        }
        Ok(())
    }

    /// Ends the current block where the text at `place` begins.
    fn end_block(&mut self, place: Span) -> Parsed<()> {
        let (block, function) = (self.builder.end_block().expect("a block is always open"), self.builder.function());
        if function.blocks[block].values().last().is_some_and(|last| function.insts[last].op.is_terminator()) {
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
        let value = self.builder.add_unlisted(inst);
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
        self.builder.weigh(variable);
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
