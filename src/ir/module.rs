//! What a program declares: everything about it but the bodies of its functions.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use la_arena::Idx;

use super::late::{Declarations, LateRuns};
use super::{Convention, Name, Parameter, RuntimeFunction, ShapeId, Shapes, StringId, Strings, Type};

pub type FunctionId = Idx<Declaration>;
pub type GlobalId = Idx<Global>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Private,
    /// Defined here, for other objects to call.
    Exported,
    /// Defined by another object, or by this one if another may take its place. It may also be data, which is then known
    /// only by its `FunctionAddress`.
    Imported,
    /// Just a signature. The last argument of a call is the address to call.
    Indirect,
    /// A function of the runtime, which has its own name space.
    Runtime,
    /// An import of the runtime: natively a weak reference to a C function, in WebAssembly a WASI import.
    RuntimeImport,
}

impl Linkage {
    /// Whether another object defines the function, or may call it.
    pub fn is_foreign(self) -> bool {
        !matches!(self, Linkage::Private | Linkage::Runtime)
    }
}

/// What else is said of a function or a global.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits(u8);

impl Traits {
    pub const NONE: Traits = Traits(0);
    /// A definition that gives way to another, or an import that may stay undefined.
    pub const WEAK: Traits = Traits(1);
    /// Only the other objects of one link see it.
    pub const HIDDEN: Traits = Traits(2);
    /// C's `inline`. It is inlined more readily and, if it is private and nothing reaches it, is left out whatever the passes.
    pub const INLINE: Traits = Traits(4);
    pub const NEVER_INLINED: Traits = Traits(8);

    pub fn has(self, other: Traits) -> bool {
        self.0 & other.0 != 0
    }

    #[must_use]
    pub fn with_if(self, other: Traits, is_wanted: bool) -> Traits {
        Traits(self.0 | if is_wanted { other.0 } else { 0 })
    }
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Name,
    pub linkage: Linkage,
    pub traits: Traits,
    /// A run of [`Module::parameters`].
    pub parameters: Range<u32>,
    pub result: Type,
    /// `Void`, unless a record comes back in two pieces.
    pub second_result: Type,
}

impl Declaration {
    pub fn has_body(&self) -> bool {
        !matches!(self.linkage, Linkage::Imported | Linkage::Indirect | Linkage::RuntimeImport)
    }
}

/// Named data: a variable, or a read-only table.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: Name,
    /// The type of the scalar, or of each element. Records and nested arrays count as arrays of [words](Shapes::words).
    pub ty: Type,
    /// The number of elements, if it is an array.
    pub len: Option<u32>,
    pub writable: bool,
    /// Whether the runtime declares it, in its own name space.
    pub in_runtime: bool,
    /// Whether other objects may refer to it.
    pub is_exported: bool,
    pub traits: Traits,
    /// It may be given more.
    pub alignment: u32,
    /// A run of [`Module::pointers`], by ascending offset. Only a writable global has any.
    pub pointers: Range<u32>,
    /// Its first value, little-endian, as a run of [`Module::data`]. Empty for zeros.
    pub data: Range<u32>,
}

/// What has an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Function(FunctionId),
    Global(GlobalId),
    String(StringId),
}

/// Eight bytes of a global that start as an address.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub offset: u32,
    pub referent: Referent,
    pub addend: i32,
}

impl Global {
    /// A private one that holds zeros.
    pub fn new(name: Name, ty: Type, len: Option<u32>, writable: bool) -> Global {
        let (in_runtime, is_exported, traits, alignment) = (false, false, Traits::NONE, ty.size().max(1));
        Global { name, ty, len, writable, in_runtime, is_exported, traits, alignment, pointers: 0..0, data: 0..0 }
    }

    pub fn size(&self) -> u32 {
        self.ty.size() * self.len.unwrap_or(1)
    }
}

#[derive(Debug, Default)]
pub struct Module {
    /// The program's functions in source order, then the runtime's.
    pub functions: Declarations<Declaration>,
    pub parameters: Vec<Parameter>,
    /// The functions that return a record, in order. They are few, so a declaration has no room for it.
    pub(super) returned_records: Vec<(FunctionId, ShapeId)>,
    pub shapes: Shapes,
    /// It is set before anything is declared.
    pub convention: Convention,
    pub globals: Declarations<Global>,
    pub data: Vec<u8>,
    pub pointers: Vec<Pointer>,
    pub(super) late_parameters: LateRuns<Parameter>,
    late_data: LateRuns<u8>,
    late_pointers: LateRuns<Pointer>,
    /// What runs as the program is loaded, and as it is unloaded.
    pub constructors: Vec<FunctionId>,
    pub destructors: Vec<FunctionId>,
    /// Whether an address may be kept, made into a number, and read or written as any type. Any function may then be
    /// called by another object, and memory need not be written before it is read.
    pub has_raw_pointers: bool,
    /// Whether it is unspecified what a float converts to, if it is beyond the range of the integer.
    pub has_loose_conversions: bool,
    /// Whether the program may become part of a shared library.
    pub may_be_shared: bool,
    pub strings: Strings,
    pub main: Option<FunctionId>,
    /// Whether no C library starts the program, so that the runtime does.
    pub is_freestanding: bool,
    /// Whether the program is for the compiler's own process.
    pub is_loaded: bool,
    /// A bit for each type that an imported function takes by address; see [`Module::may_lend`].
    pub lent_types: u32,
    /// Whether any parameter is [`OnStack`](super::ParameterKind::OnStack). If not, a back end need not look at their kinds.
    pub has_stack_records: AtomicBool,
    /// By [`RuntimeFunction`]; `None` where the layer has no such function.
    pub runtime: [Option<FunctionId>; RuntimeFunction::ALL.len()],
}

impl Module {
    /// Empties the module, keeping its memory.
    pub fn clear(&mut self) {
        self.functions.clear();
        self.parameters.clear();
        self.returned_records.clear();
        self.shapes.clear();
        self.globals.clear();
        self.data.clear();
        self.strings.clear();
        self.main = None;
        self.pointers.clear();
        self.late_parameters.clear();
        self.late_data.clear();
        self.late_pointers.clear();
        self.constructors.clear();
        self.destructors.clear();
        (self.has_raw_pointers, self.has_loose_conversions) = (false, false);
        self.has_stack_records = false.into();
        self.runtime = Default::default();
    }

    /// Makes the data from `start` on the first value of `global`. Zeros take no room, unless it has pointers.
    pub fn set_data(&mut self, global: GlobalId, start: usize) {
        if self.globals[global].pointers.is_empty() && self.data[start..].iter().all(|&byte| byte == 0) {
            self.data.truncate(start);
        }
        self.globals[global].data = start as u32..self.data.len() as u32;
    }

    /// The first value of `global`; empty for zeros.
    pub fn data_of(&self, global: GlobalId) -> &[u8] {
        self.late_data.get(&self.data, &self.globals[global].data)
    }

    pub fn pointers_of(&self, global: GlobalId) -> &[Pointer] {
        self.late_pointers.get(&self.pointers, &self.globals[global].pointers)
    }

    /// Gives a global that has been [reserved](Declarations::reserve_late) its first value, unless it has one.
    pub fn define_late_global(&self, id: GlobalId, global: Global, data: &[u8], pointers: &[Pointer]) {
        let add = || Global { data: self.late_data.add(data), pointers: self.late_pointers.add(pointers), ..global };
        self.globals.define_late(id, add);
    }

    /// Whether C's rules bind calls of `function`.
    #[inline]
    pub fn is_foreign(&self, function: FunctionId) -> bool {
        self.has_raw_pointers || self.functions[function].linkage.is_foreign()
    }

    pub fn runtime(&self, function: RuntimeFunction) -> Option<FunctionId> {
        self.runtime[function as usize]
    }

    /// The function where the process begins, if the program is freestanding.
    pub fn entry(&self) -> Option<FunctionId> {
        self.runtime(RuntimeFunction::Start).filter(|_| self.is_freestanding)
    }
}
