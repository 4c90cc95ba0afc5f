//! Tests at library level, and through the executable. They are one program, which links once.

mod cli;
pub mod support;
