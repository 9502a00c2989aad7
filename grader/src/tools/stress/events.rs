//! What a stress test tells its listener.

use super::Settings;
use super::failure::FailingInput;

pub enum Event<'a> {
    /// With no reference and no second variant, only crashes and broken limits can be found.
    NothingToCompare,
    /// The variant gives no answers, for this fault on the task's cases.
    OpponentDropped {
        name: &'a str,
        fault: &'a str,
    },
    Began(&'a Settings),
    Searching {
        inputs: usize,
    },
    BeganHard {
        inputs: usize,
        size: Option<u64>,
        pass: HardPass,
    },
    HardInputTried,
    /// Above this size the answers were too slow, or the reference had this fault.
    SizeLowered {
        size: u64,
        fault: Option<&'a str>,
    },
    ValuesLowered,
    NoSanitizers(&'a str),
    Found(&'a FailingInput),
    SeedDoesNotRepeat,
    Shrinking {
        bytes: u64,
    },
    ShrinkingRanOutOfTime,
    ShapeWouldHelp,
    /// This is sent before the input is saved, so that the user sees the input even if its folder
    /// cannot be written.
    Shrunk(&'a FailingInput),
}

/// What the hard inputs are held to.
#[derive(Clone, Copy, PartialEq)]
pub enum HardPass {
    Limits,
    Sanitizers,
    Answers,
}

pub type Listener<'a> = &'a (dyn Fn(Event) + Sync);
