//! What C runs as it is loaded and unloaded: constructors, destructors, and the functions that it gives to `atexit`.

use std::ptr;

use super::error::CallError;
use super::function::Loaded;
use super::guard;
use super::value::Word;
use crate::link::section::SectionId;
use crate::target::x86::abi::ARGUMENT_REGISTER_COUNT;

impl Loaded {
    pub fn construct(&self) -> Result<(), CallError> {
        self.pages.functions_in(SectionId::InitArray).into_iter().try_for_each(|function| self.run(function))
    }

    #[expect(unsafe_code, reason = "calling machine code")]
    fn run(&self, function: usize) -> Result<(), CallError> {
        // glibc passes a constructor the arguments of `main`. Here there are none.
        static NO_STRINGS: usize = 0;
        let mut words = [Word::zeroed(); ARGUMENT_REGISTER_COUNT];
        words[1..3].fill(Word::new(ptr::from_ref(&NO_STRINGS).expose_provenance() as u64));
        // SAFETY: whoever loaded the program has vouched for its constructors and destructors.
        self.with_streams_in_order(|| unsafe { guard::call(function, &words) }).map(drop)
    }
}

impl Drop for Loaded {
    /// No one is left to hear of a trap.
    fn drop(&mut self) {
        self.pages.functions_in(SectionId::FiniArray).into_iter().rev().for_each(|function| _ = self.run(function));
    }
}
