use super::allocation::Allocation;
use super::location::Location;
use crate::ir::*;
#[derive(Default)]
pub struct GlobalAllocator {}
impl GlobalAllocator {
    pub fn allocate(&mut self, _function: &mut Function, _allocation: &mut Allocation) {
        unimplemented!()
    }
}
pub fn edge_moves(_: &Function, _: &Allocation, _: BlockId, _: BlockId) -> impl Iterator<Item = (Location, Value)> {
    std::iter::empty()
}
