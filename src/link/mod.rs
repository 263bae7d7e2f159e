//! Native output. Compiled functions are linked into one [`Image`], which the writers of each format read.

pub mod archive;
pub mod code;
mod dwarf;
pub mod elf;
pub mod image;
mod paths;
pub mod section;
pub mod stream;

pub use image::Image;
