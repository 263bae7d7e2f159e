//! What a static object starts as.

use std::collections::BTreeMap;

use super::types::Member;
use crate::ir::GlobalId;

/// What has an address that is known before the program runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Static {
    Entity(u32),
    Local(GlobalId),
    /// By its number among the [`Strings`](super::tables::Strings).
    String(u32),
}

/// Beyond its bytes, it holds zeros.
#[derive(Clone, Default)]
pub struct FirstValue {
    pub bytes: Vec<u8>,
    /// By their offsets, each with what is added to it.
    pub pointers: BTreeMap<u32, (Static, i32)>,
}

impl FirstValue {
    pub fn is_zero(&self) -> bool {
        self.pointers.is_empty() && self.bytes.iter().all(|&byte| byte == 0)
    }

    /// Those bytes, with no pointer in them any longer.
    #[inline]
    pub fn overwrite(&mut self, offset: u32, size: u32) -> &mut [u8] {
        let (start, end) = (offset as usize, (offset + size) as usize);
        if start < self.bytes.len() && size > 0 {
            self.pointers.extract_if(offset.saturating_sub(7)..offset + size, |_, _| true).for_each(drop);
        }
        self.bytes.resize(self.bytes.len().max(end), 0);
        &mut self.bytes[start..end]
    }

    pub fn set_bits(&mut self, Member { offset, first_bit, width, .. }: Member, bits: u64) {
        let (mask, bits) = ((u128::MAX >> (128 - width)) << first_bit, u128::from(bits) << first_bit);
        let bytes = self.overwrite(offset, u32::from(first_bit + width).div_ceil(8));
        for (byte, (mask, bits)) in bytes.iter_mut().zip(mask.to_le_bytes().into_iter().zip(bits.to_le_bytes())) {
            *byte = *byte & !mask | bits & mask;
        }
    }

    /// Puts the first `size` bytes of `source` at `offset`.
    pub fn copy_from(&mut self, source: &FirstValue, offset: u32, size: u32) {
        let (bytes, given) = (self.overwrite(offset, size), source.bytes.len().min(size as usize));
        bytes[..given].copy_from_slice(&source.bytes[..given]);
        bytes[given..].fill(0);
        self.pointers.extend(source.pointers.range(..size).map(|(at, pointer)| (offset + at, *pointer)));
    }

    /// Copies `size` bytes to a later place that they do not reach.
    pub fn copy_within(&mut self, from: u32, to: u32, size: u32) {
        self.overwrite(to, size);
        self.bytes.copy_within(from as usize..(from + size) as usize, to as usize);
        let pointers: Vec<_> =
            self.pointers.range(from..from + size).map(|(at, pointer)| (at - from + to, *pointer)).collect();
        self.pointers.extend(pointers);
    }
}
