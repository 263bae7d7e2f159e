//! Dense side tables, indexed by arena ids.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use bitvec::vec::BitVec;
use la_arena::{Idx, RawIdx};

/// The id at `index` in an arena.
#[inline(always)]
pub const fn id<T>(index: u32) -> Idx<T> {
    Idx::from_raw(RawIdx::from_u32(index))
}

/// The position of `id` in its arena.
#[inline(always)]
pub const fn index<T>(id: Idx<T>) -> usize {
    id.into_raw().into_u32() as usize
}

/// Makes `bits` hold `len` zeros, keeping its memory.
pub fn reset_bits(bits: &mut BitVec, len: usize) {
    bits.clear();
    bits.resize(len, false);
}

/// Pushes `item` if it is wanted. It takes no branch, for a choice that follows no pattern.
#[inline(always)]
pub fn push_if<T: Copy>(list: &mut Vec<T>, item: T, is_wanted: bool) {
    let len = list.len();
    list.push(item);
    list.truncate(len + usize::from(is_wanted));
}

/// A `V` for every `K`. Unlike `la_arena::ArenaMap` it holds no `Option`s.
#[derive(Debug)]
pub struct Table<K, V> {
    values: Vec<V>,
    key: PhantomData<fn(K)>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Table { values: Vec::new(), key: PhantomData }
    }
}

impl<K, V: Clone> Clone for Table<K, V> {
    fn clone(&self) -> Self {
        Table { values: self.values.clone(), key: PhantomData }
    }
}

impl<K, V: Clone> Table<K, V> {
    /// Makes the table hold `len` copies of `value`, keeping its memory.
    pub fn reset(&mut self, len: usize, value: V) {
        self.values.clear();
        self.values.resize(len, value);
    }
}

/// A table of things by their own ids serves as an arena. Unlike `la_arena::Arena` it can be filled in bulk.
impl<T> Table<T, T> {
    #[inline(always)]
    pub fn alloc(&mut self, value: T) -> Idx<T> {
        let new = id(self.values.len() as u32);
        self.values.push(value);
        new
    }

    #[inline(always)]
    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.values.iter()
    }

    #[inline(always)]
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (Idx<T>, &T)> {
        self.values.iter().enumerate().map(|(at, value)| (id(at as u32), value))
    }
}

impl<K, V> Deref for Table<K, V> {
    type Target = Vec<V>;

    fn deref(&self) -> &Vec<V> {
        &self.values
    }
}

impl<K, V> DerefMut for Table<K, V> {
    fn deref_mut(&mut self) -> &mut Vec<V> {
        &mut self.values
    }
}

impl<K, V> Index<Idx<K>> for Table<K, V> {
    type Output = V;

    #[inline(always)]
    fn index(&self, key: Idx<K>) -> &V {
        &self.values[index(key)]
    }
}

impl<K, V> IndexMut<Idx<K>> for Table<K, V> {
    #[inline(always)]
    fn index_mut(&mut self, key: Idx<K>) -> &mut V {
        &mut self.values[index(key)]
    }
}
