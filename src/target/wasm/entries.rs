//! Functions that stand between the host and its exports, in a module that may grow memory for its own arrays. Each
//! tells the runtime that a call begins, and what memory the host has passed, so that no array is put there.

use wasm_encoder::Encode;

use super::code::Bytes;
use super::layout::Layout;
use super::opcode;
use crate::ir::{FunctionId, Linkage, Module, ParameterKind, RuntimeFunction, Type};

/// The exports that need an entry, in order, and the index of the runtime's function that the entries call.
pub struct Entries {
    pub exports: Vec<FunctionId>,
    yield_to_host: u32,
}

impl Entries {
    pub fn new(module: &Module, layout: &Layout) -> Entries {
        let Some(yield_to_host) = module.runtime(RuntimeFunction::YieldToHost).and_then(|id| layout.index(id)) else {
            return Entries { exports: Vec::new(), yield_to_host: 0 };
        };
        let exports = module.functions.iter().filter(|(_, function)| function.linkage == Linkage::Exported);
        Entries { exports: exports.map(|(id, _)| id).collect(), yield_to_host }
    }

    /// Their bodies, each after its size.
    pub fn code(&self, module: &Module, layout: &Layout) -> Vec<u8> {
        let (mut code, mut body) = (Vec::new(), Vec::new());
        for &export in &self.exports {
            body.clear();
            self.write_body(module, export, layout.indices[export], |bytes| bytes.append_to(&mut body));
            body.encode(&mut code);
        }
        code
    }

    fn write_body(&self, module: &Module, export: FunctionId, index: u32, mut add: impl FnMut(Bytes)) {
        let (parameters, get) = (module.parameters_of(export), |local| Bytes::indexed(opcode::LOCAL_GET, local));
        // It declares no locals.
        add(Bytes::unsigned(0));
        if module.argument_types(export).all(|ty| ty != Type::Ptr) {
            [Bytes::int(0); 3].into_iter().for_each(&mut add);
            add(Bytes::indexed(opcode::CALL, self.yield_to_host));
        }
        for (local, parameter) in (0..).zip(parameters).filter(|(_, parameter)| parameter.ty == Type::Ptr) {
            add(get(local));
            add(match parameter.kind {
                ParameterKind::Array { len, .. } => len.map_or(get(local + 1), Bytes::int),
                _ => Bytes::int(1),
            });
            add(Bytes::int(module.shapes.size(parameter.shape())));
            add(Bytes::indexed(opcode::CALL, self.yield_to_host));
        }
        (0..parameters.len() as u32).for_each(|local| add(get(local)));
        add(Bytes::indexed(opcode::CALL, index));
        add(Bytes::new([opcode::END]));
    }
}
