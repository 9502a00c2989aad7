//! Where a program was, as tracing and its debug information tell.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What to learn from a run, at the cost of true figures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Tracing {
    /// The files and the memory that the program failed to get, and the stack's depth at a fault.
    Calls,
    /// The program's stack as it crashed, or exited with a failure.
    Ending,
    /// The stack at the ending, and also every few milliseconds.
    Samples,
}

/// The innermost frames that lie in the program's own executable, inlined ones included.
#[derive(Clone, Debug)]
pub struct Stack {
    pub moment: Moment,
    /// The innermost comes first.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Frame {
    pub file: PathBuf,
    /// Lines count from 1. The line is 0 for code that the optimiser has made out of several lines.
    pub line: u32,
    pub column: Option<u32>,
    pub function: Option<String>,
}

/// What the program was doing when its stack was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Moment {
    Running,
    Waiting(Wait),
    Ending(End),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wait {
    Sleep,
    Input,
    Output,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum End {
    NullPointer,
    BadAddress,
    FullStack,
    Division,
    Abort,
    /// An instruction that a compiler puts where no program should get to.
    Trap,
    Exit(u8),
}
