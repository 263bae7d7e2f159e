//! SSA construction, and the passes over SSA that need no loops.

mod accesses;
pub mod constant_operands;
pub mod construct;
pub mod dead_code;
pub mod merge_blocks;
pub mod merge_loads;
pub mod propagate_constants;
pub mod range_tests;
pub mod selects;
pub mod simplify;
pub mod switch_tables;
pub mod tail_calls;
