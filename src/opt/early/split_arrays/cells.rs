//! Finds the local arrays that can be split, and their *cells*: the scalars that are accessed in them.
//!
//! Addresses and integers are followed through variables that are stored once, such as the parameters of an inlined call.

use rustc_hash::FxHashMap;

use crate::ir::{Function, Inst, Leaf, Module, Op, Shape, Table, Type, Value, Variable, VariableId, eval, id};

/// A byte of a local array.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    array: u32,
    offset: u32,
}

impl Spot {
    pub fn plus(self, bytes: u32) -> Spot {
        Spot { offset: self.offset + bytes, ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Cell {
    spot: Spot,
    pub ty: Type,
    pub variable: VariableId,
}

#[derive(Clone, Copy)]
enum Known {
    Nothing,
    Integer(u64),
    Address(Spot),
}

#[derive(Clone, Copy)]
struct Held {
    known: Known,
    /// Up to two, which also stands for a variable that cannot be followed.
    stores: u8,
}

#[derive(Clone, Copy)]
struct Array {
    address: Inst,
    can_split: bool,
    /// How many cells its long `Zero`s clear.
    cleared: usize,
}

#[derive(Default)]
pub struct Cells {
    arrays: Vec<Array>,
    /// By the arguments of its address.
    numbers: FxHashMap<[u32; 3], u32>,
    values: Table<Inst, Known>,
    variables: Table<Variable, Held>,
    /// In order, once they are all found.
    cells: Vec<Cell>,
    /// Where each `Zero` starts, and its bytes.
    zeros: Vec<(Spot, u32)>,
}

impl Cells {
    /// Says whether any array can be split.
    pub fn find(&mut self, function: &Function, module: &Module) -> bool {
        self.arrays.clear();
        self.numbers.clear();
        self.cells.clear();
        self.zeros.clear();
        self.count_stores(function);
        self.values.clear();
        for &inst in function.insts.values() {
            let known = self.follow(function, module, inst).unwrap_or(Known::Nothing);
            self.values.push(known);
        }
        // An input may come after its phi.
        for phi in function.insts.values().filter(|inst| inst.op == Op::Phi) {
            function.for_each_operand(*phi, |input| _ = self.require(input, None, 0));
        }
        self.refuse_overlaps();
        self.arrays.iter().any(|array| array.can_split)
    }

    fn count_stores(&mut self, function: &Function) {
        let start = |(id, variable)| Held {
            known: Known::Nothing,
            stores: if function.has_start_value(id) || function.is_shared(variable) { 2 } else { 0 },
        };
        self.variables.clear();
        self.variables.extend(function.variables.iter().map(start));
        for inst in function.insts.values().filter(|inst| inst.op.is_among(&[Op::Load, Op::Store])) {
            let stores = &mut self.variables[inst.variable()].stores;
            *stores = match (inst.op, *stores) {
                (Op::Store, 0) | (Op::Load, 1) => 1,
                _ => 2,
            };
        }
    }

    /// What is known of the result of `inst`.
    fn follow(&mut self, function: &Function, module: &Module, inst: Inst) -> Option<Known> {
        match inst.op {
            Op::Const => return inst.ty.is_integer().then_some(Known::Integer(inst.bits())),
            Op::ArrayAddress if inst.shared_array_offset().is_none() => return Some(self.add_array(inst)),
            Op::Phi => {}
            Op::Load => return Some(self.variables[inst.variable()].known),
            Op::Store if self.variables[inst.variable()].stores == 1 => {
                self.variables[inst.variable()].known = self.values[inst.stored()];
            }
            Op::Element => {
                let spot = self.locate(inst, inst.element_size());
                return self.require(inst.base(), spot, 0).map(Known::Address);
            }
            Op::LoadElement | Op::StoreElement => {
                let ty = if inst.op == Op::LoadElement { inst.ty } else { function.ty(inst.stored_element()) };
                if inst.op == Op::StoreElement {
                    self.require(inst.stored_element(), None, 0);
                }
                let spot = self.require(inst.base(), self.locate(inst, ty.size()), ty.size())?;
                self.cells.push(Cell { spot, ty, variable: id(0) });
            }
            Op::Zero => {
                let bytes = function.constant(inst.byte_count()).and_then(|bytes| u32::try_from(bytes).ok());
                let start = self.require(inst.base(), bytes.and(self.address(inst.base())), bytes.unwrap_or(0))?;
                self.zeros.push((start, bytes?));
            }
            Op::Copy => inst.operands().for_each(|address| _ = self.add_leaves(address, &module.shapes[inst.shape()])),
            op if op.is_binary() && inst.ty.is_integer() => {
                let (left, right) = (self.integer(inst.left())?, self.integer(inst.right())?);
                return eval::binary(op, inst.ty, left, right).map(Known::Integer);
            }
            Op::Convert
                if inst.ty.is_integer()
                    && let Some(bits) = self.integer(inst.operand()) =>
            {
                return Some(Known::Integer(inst.ty.wrap(bits)));
            }
            _ => function.for_each_operand(inst, |operand| _ = self.require(operand, None, 0)),
        }
        None
    }

    fn add_array(&mut self, address: Inst) -> Known {
        let array = *self.numbers.entry(address.words()).or_insert_with(|| {
            self.arrays.push(Array { address, can_split: true, cleared: 0 });
            self.arrays.len() as u32 - 1
        });
        Known::Address(Spot { array, offset: 0 })
    }

    fn add_leaves(&mut self, address: Value, record: &Shape) -> Option<()> {
        let start = self.require(address, record.leaves().and(self.address(address)), record.size)?;
        let cell = |leaf: &Leaf| Cell { spot: start.plus(leaf.offset), ty: leaf.ty, variable: id(0) };
        self.cells.extend(record.leaves()?.iter().map(cell));
        Some(())
    }

    /// Gives `spot` if it has `bytes` after it. If not, the array that `address` points into stays in memory.
    fn require(&mut self, address: Value, spot: Option<Spot>, bytes: u32) -> Option<Spot> {
        let number = self.address(address)?.array;
        let array = &mut self.arrays[number as usize];
        let spot = spot.filter(|spot| u64::from(spot.offset) + u64::from(bytes) <= array.address.array_size().into());
        array.can_split &= spot.is_some();
        spot
    }

    /// No byte may be in two cells, and no cell may be cleared in part.
    fn refuse_overlaps(&mut self) {
        let Cells { arrays, cells, .. } = self;
        cells.retain(|cell| arrays[cell.spot.array as usize].can_split);
        cells.sort_unstable_by_key(|cell| cell.spot);
        // C may read one integer with a sign and without.
        cells.dedup_by_key(|cell| (cell.spot, if cell.ty.is_integer() { cell.ty.unsigned() } else { cell.ty }));
        for &[cell, next] in cells.array_windows() {
            arrays[cell.spot.array as usize].can_split &= cell.end() <= next.spot;
        }
        for &(start, bytes) in &self.zeros {
            let cuts = |edge: Spot| self.cells[..self.first_from(edge)].last().is_some_and(|cell| cell.end() > edge);
            let (is_clean, count) = (!cuts(start) && !cuts(start.plus(bytes)), self.within(start, bytes).len());
            let all = self.within(Spot { offset: 0, ..start }, u32::MAX).len();
            // Clearing many cells again and again would take quadratic code.
            let array = &mut self.arrays[start.array as usize];
            array.cleared += count.saturating_sub(Shape::MOST_LEAVES);
            array.can_split &= is_clean && array.cleared <= all;
        }
    }

    pub fn add_variables(&mut self, function: &mut Function) {
        for cell in self.cells.iter_mut().filter(|cell| self.arrays[cell.spot.array as usize].can_split) {
            cell.variable = function.new_variable(cell.ty);
        }
    }

    /// The room that the other arrays need.
    pub fn remaining_bytes(&self) -> u32 {
        let kept = self.arrays.iter().filter(|array| !array.can_split).map(|array| array.address);
        let end = kept.map(|address| address.array_offset() + address.array_size()).max().unwrap_or(0);
        end.next_multiple_of(Function::ARRAY_ALIGNMENT)
    }

    fn integer(&self, value: Value) -> Option<u64> {
        if let Known::Integer(bits) = self.values[value] { Some(bits) } else { None }
    }

    fn address(&self, value: Value) -> Option<Spot> {
        if let Known::Address(spot) = self.values[value] { Some(spot) } else { None }
    }

    /// Where the base and the index of `inst` lead, among elements of `size` bytes.
    fn locate(&self, inst: Inst, size: u32) -> Option<Spot> {
        let (start, bytes) = (self.address(inst.base())?, self.integer(inst.index())?.checked_mul(size.into())?);
        Some(Spot { offset: start.offset.checked_add(bytes.try_into().ok()?)?, ..start })
    }

    /// Where `value` points, if that is into an array that is split.
    pub fn spot(&self, value: Value) -> Option<Spot> {
        self.address(value).filter(|spot| self.arrays[spot.array as usize].can_split)
    }

    /// The `ty` that `access` loads or stores, if that is in an array that is split.
    pub fn element(&self, access: Inst, ty: Type) -> Option<Cell> {
        self.spot(access.base()).and(self.locate(access, ty.size())).map(|spot| self.cell(spot))
    }

    fn first_from(&self, spot: Spot) -> usize {
        self.cells.partition_point(|cell| cell.spot < spot)
    }

    pub fn cell(&self, spot: Spot) -> Cell {
        self.cells[self.first_from(spot)]
    }

    pub fn within(&self, start: Spot, bytes: u32) -> &[Cell] {
        &self.cells[self.first_from(start)..self.first_from(start.plus(bytes))]
    }
}

impl Cell {
    fn end(self) -> Spot {
        self.spot.plus(self.ty.size())
    }
}
