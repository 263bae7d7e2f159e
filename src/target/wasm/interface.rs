//! The sections that come before the code: types, imports, functions, memory, globals and exports.

use foldhash::HashMap;
use wasm_encoder::{
    ConstExpr, EntityType, ExportKind, ExportSection, FunctionSection, GlobalSection, GlobalType, ImportSection,
    MemorySection, MemoryType, TypeSection, ValType,
};

use super::entries::Entries;
use super::generator::Generator;
use super::layout::Layout;
use super::limits;
use super::memory_map::{MEMORY_START, STACK_POINTER};
use super::opcode::NumType;
use crate::ir::{FunctionId, Linkage, Module, RuntimeFunction, Type};
use crate::support::source::{Problem, Span};
use crate::target::Compiled;

const PAGE_BYTES: u32 = 1 << 16;

/// The module's bytes up to its code section.
pub fn head(compiled: &Compiled<Generator>, layout: &Layout, entries: &Entries) -> Result<Vec<u8>, Problem> {
    let module = compiled.module;
    let mut types = Types::default();
    let mut interface = Interface { module, size: 0 };

    let mut imports = ImportSection::new();
    for import in &layout.imports {
        imports.import(import.module, import.name, EntityType::Function(types.index(module, import.function)));
        interface.add(import.function, limits::IMPORTS, imports.len())?;
    }

    let (globals, mut own_exports) = globals(layout);
    own_exports.push(("memory", ExportKind::Memory, 0));
    if let Some(start) = module.runtime(RuntimeFunction::Start) {
        own_exports.push(("_start", ExportKind::Func, layout.indices[start]));
    }
    let mut exports = ExportSection::new();
    own_exports.iter().for_each(|&(name, kind, index)| _ = exports.export(name, kind, index));

    let mut functions = FunctionSection::new();
    let first_entry = layout.imports.len() + compiled.bodies.len();
    for body in compiled.bodies {
        let (declaration, index) = (&module.functions[body.function], layout.indices[body.function]);
        limits::FUNCTIONS.check(index as usize + 1, error_span(module, body.function))?;
        functions.function(types.index(module, body.function));
        if declaration.linkage == Linkage::Exported {
            let name = declaration.name.text(compiled.sources);
            if own_exports.iter().any(|export| export.0 == name) {
                let message = format!("this WebAssembly module already exports `{name}`");
                return Err(
                    Problem::new(declaration.name.span(), message).with_help("rename the function, or remove `pub`")
                );
            }
            let entry = entries.exports.binary_search(&body.function).map(|at| (first_entry + at) as u32);
            exports.export(name, ExportKind::Func, entry.unwrap_or(index));
            interface.add(body.function, limits::EXPORTS, exports.len())?;
        }
    }
    for (index, &export) in (first_entry..).zip(&entries.exports) {
        limits::FUNCTIONS.check(index + 1, error_span(module, export))?;
        functions.function(types.index(module, export));
    }

    let mut memories = MemorySection::new();
    let minimum = layout.memory.heap_base.div_ceil(PAGE_BYTES).into();
    memories.memory(MemoryType { minimum, maximum: None, memory64: false, shared: false, page_size_log2: None });

    let mut head = wasm_encoder::Module::new();
    head.section(&types.section).section(&imports).section(&functions);
    head.section(&memories).section(&globals).section(&exports);
    Ok(head.finish())
}

/// Where to report a limit that `function` passes. For the runtime, which the user cannot see, the program's start.
pub fn error_span(module: &Module, function: FunctionId) -> Span {
    let declaration = &module.functions[function];
    let is_runtime = matches!(declaration.linkage, Linkage::Runtime | Linkage::RuntimeImport);
    if is_runtime { Span::default() } else { declaration.name.span() }
}

fn globals(layout: &Layout) -> (GlobalSection, Vec<(&'static str, ExportKind, u32)>) {
    let (mut section, mut exports) = (GlobalSection::new(), Vec::new());
    let mut add = |name, mutable, address: u32| {
        exports.push((name, ExportKind::Global, section.len()));
        let ty = GlobalType { val_type: ValType::I32, mutable, shared: false };
        section.global(ty, &ConstExpr::i32_const(address as i32));
    };
    // It comes first, so that the code knows its index.
    const { assert!(STACK_POINTER == 0) };
    if layout.memory.has_stack {
        add("__stack_pointer", true, MEMORY_START);
    }
    add("__heap_base", false, layout.memory.heap_base);
    (section, exports)
}

/// Checks the limits on what crosses to the host.
struct Interface<'a> {
    module: &'a Module,
    size: usize,
}

impl Interface<'_> {
    /// `function` is the `count`th of its kind.
    fn add(&mut self, function: FunctionId, kind: limits::Limit, count: u32) -> Result<(), Problem> {
        let declaration = &self.module.functions[function];
        let parameters = self.module.argument_types(function).count();
        let span = error_span(self.module, function);
        self.size += limits::PARTS_PER_FUNCTION + parameters + usize::from(declaration.result != Type::Void);
        kind.check(count as usize, span)?;
        limits::NAME_BYTES.check(declaration.name.span().len as usize, span)?;
        limits::PARAMETERS.check(parameters, span)?;
        limits::INTERFACE_SIZE.check(self.size, span)
    }
}

/// The distinct types of functions.
#[derive(Default)]
struct Types {
    section: TypeSection,
    /// By the parameters, then the result.
    indices: HashMap<Vec<Option<NumType>>, u32>,
    key: Vec<Option<NumType>>,
}

impl Types {
    fn index(&mut self, module: &Module, function: FunctionId) -> u32 {
        let result = Some(module.functions[function].result).filter(|&ty| ty != Type::Void).map(NumType::of);
        let parameters = || module.argument_types(function).take(limits::PARAMETERS.most).map(NumType::of);
        self.key.clear();
        self.key.extend(parameters().map(Some).chain([result]));
        if let Some(&index) = self.indices.get(&self.key) {
            return index;
        }
        let index = self.section.len();
        self.section.ty().function(parameters().map(value_type).collect::<Vec<_>>(), result.map(value_type));
        self.indices.insert(self.key.clone(), index);
        index
    }
}

fn value_type(num_type: NumType) -> ValType {
    match num_type {
        NumType::I32 => ValType::I32,
        NumType::I64 => ValType::I64,
        NumType::F32 => ValType::F32,
        NumType::F64 => ValType::F64,
    }
}
