//! The structs that expressions make, which last to the end of their statement.

use super::context::Context;
use super::operand::{Home, Operand};
use super::top_level::MAX_DATA_BYTES;
use super::types::Type;
use crate::ir::{Inst, LocalArray, ShapeId, Shapes};

/// Whether a `record` that crosses a call in memory is worth a copy, which -O2 can then keep in registers.
pub fn suits_registers(shapes: &Shapes, record: ShapeId) -> bool {
    const MOST_LEAVES: usize = 8;
    shapes[record].leaves().is_some_and(|leaves| leaves.len() <= MOST_LEAVES)
}

/// Room for a `shape` that the node `at` needs.
pub fn make_room(cx: &mut Context, at: u32, shape: ShapeId) -> LocalArray {
    let size = cx.shapes().size(shape);
    let fits = u64::from(cx.builder.array_bytes_in_use()) + u64::from(size) <= MAX_DATA_BYTES;
    if !fits {
        too_many_locals(cx, at);
    }
    cx.builder.temporary_array(if fits { size } else { 0 })
}

#[cold]
pub fn too_many_locals(cx: &mut Context, at: u32) {
    let help = "an array whose length is not constant, as in `[T; n]`, may be larger";
    cx.error_with_help(at, "this function's locals take more than 1 GiB", Some(help));
}

/// The `record` that lies in `room`.
pub fn operand(cx: &mut Context, room: LocalArray, record: ShapeId) -> Operand {
    let address = cx.builder.array_address(room);
    Operand { home: Home::Temporary, ..Operand::record(cx.builder, Type::Struct { writable: false, record }, address) }
}

/// Stores the struct `source` at the start of `room`.
pub fn fill(cx: &mut Context, room: LocalArray, source: Operand) {
    if let Type::Struct { record, .. } = source.ty {
        let address = cx.builder.array_address(room);
        cx.builder.add(Inst::copy(address, source.value, record));
    }
}

/// The value that the struct `source` has now, where nothing else can reach it.
pub fn snapshot(cx: &mut Context, source: Operand) -> Operand {
    match source.ty {
        Type::Struct { record, .. } if source.home != Home::Temporary => {
            let room = make_room(cx, source.node, record);
            fill(cx, room, source);
            Operand { node: source.node, first_untyped: source.first_untyped, ..operand(cx, room, record) }
        }
        _ => source,
    }
}
