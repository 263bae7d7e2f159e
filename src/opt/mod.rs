//! The optimiser: a table of passes over one function at a time.
//!
//! The passes are in `quick` (-O1), and `early`, `ssa` and `loops` (-O2); `frame` follows them at every level, and
//! `regions` joins the parts of a long function. They may
//! import `alias`, `analyses`, `emit`, `environment`, `outcome`, `place`, `purity` and each other. The other files manage the passes, and
//! no pass imports them.

mod alias;
mod analyses;
mod early;
mod emit;
mod environment;
mod frame;
mod loops;
mod optimizer;
mod outcome;
mod pass_list;
mod place;
mod purity;
mod quick;
mod regions;
mod ssa;
mod study;
mod table;
mod workspace;

pub use alias::Classes;
pub use environment::{Callees, InlineCandidates};
pub use optimizer::{Optimizer, PassContext};
pub use pass_list::PassList;
pub use purity::PureFunctions;
pub use regions::{SharedFrame, Summary};
pub use study::{Study, Wish, small_size};
pub use table::{DEAD_FUNCTIONS, listing};
