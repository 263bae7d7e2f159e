//! Which instructions native code may use.

use crate::options::Processor;

/// A level of the x86-64 psABI.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum InstructionSet {
    V2,
    V3,
}

impl InstructionSet {
    /// `is_loaded` says that the code is to run in this process.
    pub fn of(processor: Processor, is_loaded: bool) -> InstructionSet {
        match processor {
            Processor::Automatic if is_loaded => InstructionSet::native(),
            Processor::Automatic | Processor::X86_64V2 => InstructionSet::V2,
            Processor::X86_64V3 => InstructionSet::V3,
            Processor::Native => InstructionSet::native(),
        }
    }

    /// The highest that this processor and its system can run.
    pub fn native() -> InstructionSet {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") {
                return InstructionSet::V3;
            }
        }
        InstructionSet::V2
    }
}
