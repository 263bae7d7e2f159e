//! Where each function and each piece of data lies within its section.

use rustc_hash::FxHashMap;

use super::constants::{Constants, join};
use crate::ir::{Declaration, FunctionId, Global, GlobalId, Linkage, Module, StringId, Table};
use crate::link::code::{FunctionCode, Relocation, Symbol};
use crate::support::output::WriteError;
use crate::support::source::{Problem, Sources, Span};
use crate::target::x86::Generator;
use crate::target::{Body, Compiled};

/// What 32-bit displacements span, less room for headers and the gaps between segments.
const MAX_IMAGE_BYTES: u64 = (1 << 31) - (1 << 20);

/// The alignment of each section of data.
pub const DATA_ALIGNMENT: u64 = 16;

/// The sections that code refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Text,
    /// Masks, constants, strings, then constant tables.
    ReadOnly,
    Data,
    Zeros,
}

impl Area {
    pub const ALL: [Area; 4] = [Area::Text, Area::ReadOnly, Area::Data, Area::Zeros];

    pub fn name(self) -> &'static str {
        [".text", ".rodata", ".data", ".bss"][self as usize]
    }

    fn of(global: &Global) -> Area {
        match (global.data.is_empty(), global.writable) {
            (true, _) => Area::Zeros,
            (false, true) => Area::Data,
            (false, false) => Area::ReadOnly,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Place {
    pub area: Area,
    pub offset: u32,
}

/// Everything is placed in an order that comes from the source, never from which thread compiled it.
pub struct Layout<'a> {
    pub module: &'a Module,
    pub sources: &'a Sources,
    pub bodies: &'a [Body],
    backends: &'a [Generator],
    /// For a function with a body, its offset in the text. For one without, its index in `imports`.
    pub positions: Table<Declaration, u32>,
    /// The functions without a body that are referred to.
    pub imports: Vec<FunctionId>,
    /// How many references are not to code of the program's own.
    pub outward_references: usize,
    pub masks: Vec<u64>,
    pub constants: Constants,
    /// One literal for each distinct string.
    pub strings: Vec<StringId>,
    /// For each literal, its offset from the first string.
    string_offsets: FxHashMap<StringId, u32>,
    /// `None` for a global that nothing refers to.
    globals: Table<Global, Option<Place>>,
    sizes: [u64; Area::ALL.len()],
    pub text_alignment: u64,
}

impl<'a> Layout<'a> {
    pub fn new(compiled: &Compiled<'a, Generator>) -> Result<Self, WriteError> {
        let &Compiled { module, sources, backends, bodies } = compiled;
        let mut layout = Layout {
            module,
            sources,
            bodies,
            backends,
            positions: Table::default(),
            imports: Vec::new(),
            outward_references: 0,
            masks: Vec::new(),
            constants: constants(compiled),
            strings: Vec::new(),
            string_offsets: FxHashMap::default(),
            globals: Table::default(),
            sizes: [0; Area::ALL.len()],
            text_alignment: 16,
        };
        layout.positions.reset(module.functions.len(), u32::MAX);
        layout.globals.reset(module.globals.len(), None);
        layout.place_code();
        layout.place_globals();
        if layout.sizes.iter().sum::<u64>() > MAX_IMAGE_BYTES {
            let name = bodies.first().map_or(Span::default(), |body| module.functions[body.function].name.span());
            let problem = Problem::new(name, "the program's code and data take more than 2 GiB");
            return Err(WriteError::Limit(problem.with_help("split it into several shared libraries")));
        }
        Ok(layout)
    }

    /// Places the functions, and collects what they refer to.
    fn place_code(&mut self) {
        let (mut text_size, mut strings_size) = (0_u64, 0);
        let table = self.module.strings.read();
        let mut distinct_strings = FxHashMap::default();
        for body in self.bodies {
            let code = self.code(body);
            self.text_alignment = self.text_alignment.max(code.alignment.into());
            text_size = text_size.next_multiple_of(code.alignment.max(1).into());
            self.positions[body.function] = text_size as u32;
            text_size += code.bytes.len() as u64;
            for relocation in code.relocations {
                match relocation.symbol {
                    Symbol::Function(function) if self.module.functions[function].has_body() => continue,
                    Symbol::Function(function) | Symbol::Got(function) => self.import(function),
                    Symbol::Global(global) => self.globals[global] = Some(Place { area: Area::Zeros, offset: 0 }),
                    Symbol::Constant(_) => {}
                    // There are only the few that negate and take absolute values.
                    Symbol::Mask(halves) if self.masks.contains(&join(halves)) => {}
                    Symbol::Mask(halves) => self.masks.push(join(halves)),
                    Symbol::String(literal) => {
                        self.string_offsets.entry(literal).or_insert_with(|| {
                            let bytes = table.bytes(literal);
                            *distinct_strings.entry(bytes).or_insert_with_key(|bytes| {
                                self.strings.push(literal);
                                strings_size += bytes.len() as u32;
                                strings_size - bytes.len() as u32
                            })
                        });
                    }
                }
                self.outward_references += 1;
            }
        }
        self.sizes[Area::Text as usize] = text_size;
        self.sizes[Area::ReadOnly as usize] = self.strings_start() as u64 + u64::from(strings_size);
    }

    fn import(&mut self, function: FunctionId) {
        if self.positions[function] == u32::MAX {
            self.positions[function] = self.imports.len() as u32;
            self.imports.push(function);
        }
    }

    fn place_globals(&mut self) {
        for (id, global) in self.module.globals.iter() {
            if let Some(place) = &mut self.globals[id] {
                let area = Area::of(global);
                let offset = self.sizes[area as usize].next_multiple_of(alignment(global));
                self.sizes[area as usize] = offset + u64::from(global.size());
                *place = Place { area, offset: offset as u32 };
            }
        }
    }

    pub fn size(&self, area: Area) -> u64 {
        self.sizes[area as usize]
    }

    #[inline]
    pub fn code(&self, body: &Body) -> FunctionCode<'a> {
        self.backends[body.backend as usize].code.function(body.number)
    }

    /// The globals that are referred to, in the order of their offsets within each area.
    pub fn globals(&self) -> impl Iterator<Item = (GlobalId, Place)> {
        self.module.globals.iter().filter_map(|(id, _)| Some((id, self.globals[id]?)))
    }

    /// The functions that other objects can call.
    pub fn exports(&self) -> impl Iterator<Item = &'a Body> {
        self.bodies.iter().filter(|body| self.module.functions[body.function].linkage == Linkage::Exported)
    }

    pub fn name(&self, function: FunctionId) -> &'a [u8] {
        self.module.functions[function].name.bytes(self.sources)
    }

    /// The offset from the first string of the one that `literal` stands for.
    pub fn string_offset(&self, literal: StringId) -> u32 {
        self.string_offsets[&literal]
    }

    /// Where `symbol` is, unless it is imported. `unseen` is as for [`Constants::number`].
    #[inline(always)]
    pub fn place(&self, symbol: Symbol, unseen: &mut usize) -> Option<Place> {
        let offset = match symbol {
            Symbol::Function(function) if self.module.functions[function].has_body() => {
                return Some(Place { area: Area::Text, offset: self.positions[function] });
            }
            Symbol::Function(_) | Symbol::Got(_) => return None,
            Symbol::Global(global) => return self.globals[global],
            Symbol::Mask(halves) => 16 * self.masks.iter().take_while(|&&mask| mask != join(halves)).count(),
            Symbol::Constant(halves) => 16 * self.masks.len() + 8 * self.constants.number(join(halves), unseen),
            Symbol::String(literal) => self.strings_start() + self.string_offset(literal) as usize,
        };
        Some(Place { area: Area::ReadOnly, offset: offset as u32 })
    }

    fn strings_start(&self) -> usize {
        16 * self.masks.len() + 8 * self.constants.values().len()
    }
}

fn constants(&Compiled { backends, bodies, .. }: &Compiled<Generator>) -> Constants {
    let constant = |relocation: &Relocation| match relocation.symbol {
        Symbol::Constant(halves) => Some(join(halves)),
        _ => None,
    };
    let limit = backends.iter().flat_map(|backend| &backend.code.relocations).filter_map(constant).count();
    let bodies = if limit == 0 { &[] } else { bodies };
    let relocations =
        bodies.iter().flat_map(|body| backends[body.backend as usize].code.function(body.number).relocations);
    Constants::new(relocations.filter_map(constant), limit)
}

pub fn alignment(global: &Global) -> u64 {
    if global.size() >= 16 { DATA_ALIGNMENT } else { global.ty.size().max(1).into() }
}
