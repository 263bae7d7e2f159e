//! The places of local arrays and records in the frame.

use super::Builder;
use crate::ir::{Function, Inst, Op, Value};

/// A local array or record of the function that is being built.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LocalArray(u32);

impl Builder {
    /// One that lasts to the end of the scope.
    pub fn declare_array(&mut self, size: u32) -> LocalArray {
        let array = self.temporary_array(size);
        self.keep_array(array);
        array
    }

    /// One that lasts until [`Builder::release_temporary_arrays`].
    pub fn temporary_array(&mut self, size: u32) -> LocalArray {
        let offset = self.array_bytes_in_use();
        self.temporary_arrays_end = self.reserve_array(offset, size);
        self.add_array(Inst::array_address(offset, size).with_array_number(self.arrays.len() as u32))
    }

    /// One whose size is not known yet. Its address may be taken until [`Builder::close_array`].
    pub fn open_array(&mut self) -> LocalArray {
        self.add_array(Inst::array_address(0, 0).with_array_number(self.arrays.len() as u32))
    }

    /// Gives it a place to the end of the scope, above all that the code from the instruction `first` on has used.
    pub fn close_array(&mut self, array: LocalArray, size: u32, first: usize) {
        let (open, mut offset) = (self.address_of(array), self.array_bytes_in_use());
        let code = &mut self.function.insts.as_mut_slice()[first..];
        for own in code.iter().filter(|inst| inst.op == Op::ArrayAddress && inst.shared_array_offset().is_none()) {
            offset = offset.max(own.array_offset() + own.array_size().next_multiple_of(Function::ARRAY_ALIGNMENT));
        }
        let closed = Inst::array_address(offset, size).with_array_number(array.0);
        code.iter_mut().filter(|inst| **inst == open).for_each(|inst| *inst = closed);
        self.arrays[array.0 as usize] = closed;
        self.keep_array(array);
    }

    /// Makes the next array lie above all that there have been, since a jump may lead back from its scope to theirs.
    pub fn pass_earlier_arrays(&mut self) {
        self.temporary_arrays_end = self.function.array_bytes;
    }

    pub(super) fn add_array(&mut self, address: Inst) -> LocalArray {
        self.arrays.push(address);
        LocalArray(self.arrays.len() as u32 - 1)
    }

    /// Makes a temporary array last to the end of the scope. So does the room of those before it.
    pub fn keep_array(&mut self, array: LocalArray) {
        let address = self.address_of(array);
        self.frame.arrays = self.reserve_array(address.array_offset(), address.array_size());
    }

    #[inline(always)]
    pub fn release_temporary_arrays(&mut self) {
        self.temporary_arrays_end = 0;
    }

    pub fn array_bytes_in_use(&self) -> u32 {
        self.frame.arrays.max(self.temporary_arrays_end)
    }

    /// Makes room for a local array at `offset`, and returns the offset that is free after it.
    pub fn reserve_array(&mut self, offset: u32, size: u32) -> u32 {
        let end = offset + size.next_multiple_of(Function::ARRAY_ALIGNMENT);
        self.function.array_bytes = self.function.array_bytes.max(end);
        end
    }

    #[inline(always)]
    pub(super) fn address_of(&self, array: LocalArray) -> Inst {
        self.arrays[array.0 as usize]
    }

    #[inline(always)]
    pub fn array_address(&mut self, array: LocalArray) -> Value {
        self.add_unlisted(self.address_of(array))
    }

    /// The array of this region's own that is the `size` bytes at `address`, if that is plain to see.
    pub fn whole_array_at(&self, address: Value, size: u32) -> Option<LocalArray> {
        let inst = self.function.insts[address];
        (inst.op == Op::ArrayAddress && inst.array_size() == size).then(|| LocalArray(inst.array_number()))
    }
}
