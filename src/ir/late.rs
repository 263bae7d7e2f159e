//! Declarations that a body makes, and that are therefore added while threads share the module.
//!
//! Their ids follow all the others, in an order that depends on the threads. So no output may depend on such an id.

use std::ops::{Index, IndexMut, Range};
use std::sync::OnceLock;

use la_arena::Idx;

use super::{id, index};

/// An arena that threads may add to, once nothing more is added to it otherwise.
#[derive(Debug)]
pub struct Declarations<T> {
    early: Vec<T>,
    late: boxcar::Vec<OnceLock<T>>,
}

impl<T> Default for Declarations<T> {
    fn default() -> Self {
        Declarations { early: Vec::new(), late: boxcar::Vec::new() }
    }
}

impl<T> Declarations<T> {
    pub(super) fn clear(&mut self) {
        self.early.clear();
        self.late.clear();
    }

    #[inline]
    pub fn alloc(&mut self, value: T) -> Idx<T> {
        self.early.push(value);
        id(self.early.len() as u32 - 1)
    }

    /// The id of a late one, which must be given its value before anything looks it up.
    pub fn reserve_late(&self) -> Idx<T> {
        id((self.early.len() + self.late.push(OnceLock::new())) as u32)
    }

    /// Only the first call for each id counts.
    pub(super) fn define_late(&self, id: Idx<T>, make: impl FnOnce() -> T) {
        self.late[index(id) - self.early.len()].get_or_init(make);
    }

    #[inline]
    pub fn is_late(&self, id: Idx<T>) -> bool {
        index(id) >= self.early.len()
    }

    /// `None` for a late one that has no value yet.
    pub fn get(&self, id: Idx<T>) -> Option<&T> {
        self.early.get(index(id)).or_else(|| self.late[index(id) - self.early.len()].get())
    }

    /// More than any id, the late ones included.
    pub fn len(&self) -> usize {
        self.early.len() + self.late.count()
    }

    /// All but the late ones.
    pub fn iter(&self) -> impl Iterator<Item = (Idx<T>, &T)> + Clone {
        (0..).map(id).zip(&self.early)
    }

    /// All but the late ones.
    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.early.iter()
    }

    #[cold]
    fn late(&self, id: Idx<T>) -> &T {
        self.late[index(id) - self.early.len()].get().expect("a late declaration is defined before it is used")
    }
}

impl<T> Index<Idx<T>> for Declarations<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: Idx<T>) -> &T {
        self.early.get(index(id)).unwrap_or_else(|| self.late(id))
    }
}

impl<T> IndexMut<Idx<T>> for Declarations<T> {
    fn index_mut(&mut self, id: Idx<T>) -> &mut T {
        &mut self.early[index(id)]
    }
}

/// The runs of a pool that late declarations own.
#[derive(Debug)]
pub(super) struct LateRuns<T>(boxcar::Vec<Box<[T]>>);

impl<T> Default for LateRuns<T> {
    fn default() -> Self {
        LateRuns(boxcar::Vec::new())
    }
}

impl<T: Copy> LateRuns<T> {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Unless it is empty, the run ends beyond any pool, and starts at its number here.
    pub fn add(&self, items: &[T]) -> Range<u32> {
        if items.is_empty() { 0..0 } else { self.0.push(items.into()) as u32..u32::MAX }
    }

    /// The items of `run`, whether they are here or in `pool`.
    #[inline]
    pub fn get<'a>(&'a self, pool: &'a [T], run: &Range<u32>) -> &'a [T] {
        pool.get(run.start as usize..run.end as usize).unwrap_or_else(|| self.late(run))
    }

    #[cold]
    fn late(&self, run: &Range<u32>) -> &[T] {
        &self.0[run.start as usize]
    }
}
