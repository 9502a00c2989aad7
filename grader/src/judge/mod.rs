//! Turns facts into verdicts. Nothing here touches a file or a process.

mod conclude;
mod score;

pub use conclude::conclude;
