//! How a program is run, confined and measured.

mod machine;
mod memory;
mod portable;
pub mod processes;
pub mod sandbox;
mod streams;
mod time;
