//! What a stress test tells its listener.

use super::outcome::FailingInput;
use super::search::Search;

pub enum Event<'a> {
    /// With no reference and no second variant, only crashes and broken limits can be found.
    NothingToCompare,
    Began(&'a Search),
    BeganAtBounds {
        inputs: usize,
        size: Option<u64>,
        is_sanitized: bool,
    },
    InputTried,
    EveryInputWasTheSame,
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

pub type Listener<'a> = &'a (dyn Fn(Event) + Sync);
