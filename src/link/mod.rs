//! Native output. A program's compiled functions make one [`Image`]. That is written as an object, or is
//! [linked](linked::Linked), perhaps with other [inputs](input), for a file or for memory.

pub mod archive;
pub mod code;
mod dwarf;
pub mod dynamic;
pub mod elf;
mod glue;
pub mod image;
pub mod input;
pub mod linked;
mod part;
mod paths;
pub mod section;
pub mod stream;

pub use glue::handler_registration;
pub use image::Image;
