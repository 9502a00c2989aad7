//! Turns facts into verdicts. Nothing here touches a file or a process.

pub mod ahc;
mod conclude;
mod fault;
mod finding;
pub mod hints;
mod protocol;
mod refusals;
mod score;
mod testlib;

pub use conclude::conclude;
pub use fault::{Conditions, dead_thread, fault};
pub use finding::{Finding, HelperFault, HelperKind};
pub use hints::Hint;
pub use protocol::{Feedback, NextPass, accepts, helper_fault, of_dialogue, ruling, scored};
pub use refusals::with_refusals;
