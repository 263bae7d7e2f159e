//! The x86-64 back end: register allocation, instruction selection and encoding.

pub mod code;
pub mod forms;
