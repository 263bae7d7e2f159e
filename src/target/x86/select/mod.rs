//! Instruction selection.
//!
//! A *step* is an instruction of the IR that becomes code. `step` selects any of them, wherever its operands are, and
//! knows of a register allocator only what [`allocation`](super::allocation) declares. Each allocator has a walk that
//! feeds it: `lowered` for the quick one, and `scheduled` for the global one.
//!
//! Four kinds of step are selected a second time, in `fast_path`, which the walk over lowered functions tries first.

mod bits;
mod bulk;
mod call;
mod compare;
mod compound;
mod control;
mod convert;
mod detour;
mod fast_path;
mod float;
mod float_select;
mod frame;
mod guard;
mod integer;
mod intrinsic;
mod lowered;
mod memory;
mod operand;
mod pair;
mod prologue;
mod region;
mod scheduled;
mod selector;
mod step;
mod switch;
mod trap;
mod vector;
mod vector_forms;

pub use self::frame::{DEPTH_ABOVE_SHARED, Frame, LEAST_SHARED_BYTES, shared_size};
pub use self::lowered::{StepBatch, select_lowered};
pub use self::scheduled::select_scheduled;
pub use self::selector::{FramedFunction, Scratch};
pub use self::vector_forms::vectors;
