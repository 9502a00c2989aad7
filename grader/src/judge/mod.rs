//! Turns facts into verdicts. Nothing here touches a file or a process.

pub mod baseline;
mod conclude;
mod fault;
pub mod hints;
mod protocol;
mod score;
pub mod statistics;

use crate::results::{Award, Reason, Verdict};
pub use conclude::conclude;
pub use fault::{Setting, dead_thread, fault};
pub use protocol::{Feedback, accepts, helper_fault, of_dialogue, ruling};

/// A verdict on one run, with its grounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub verdict: Verdict,
    pub reason: Option<Reason>,
    pub message: Option<String>,
    pub award: Option<Award>,
}

impl Finding {
    pub const ACCEPTED: Self = Self {
        verdict: Verdict::Accepted,
        reason: None,
        message: None,
        award: None,
    };

    pub fn new(verdict: Verdict, reason: Reason, message: String) -> Self {
        Self {
            verdict,
            reason: Some(reason),
            message: Some(message),
            award: None,
        }
    }
}
