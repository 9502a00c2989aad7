//! What happens at a line, and the words for it.

use std::fmt::{self, Display, Formatter};

use crate::base::text::clipped;
use crate::os::{End, Wait};

/// A program's message is cut to this length.
const LONGEST_MESSAGE: usize = 160;

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// All that is known is how the program ended.
    End(End),
    Index {
        index: i128,
        /// The kind of container, such as `vector`.
        container: String,
        length: u64,
    },
    /// Undefined behaviour, as a check has put it.
    Undefined(String),
    /// A check has failed, and the build cannot say which check.
    Trapped,
    /// An assertion has failed, with this condition.
    Assertion(String),
    Exception {
        kind: String,
        message: String,
    },
    Panic(String),
    Recursion,
    /// The interpreter crashed, and the program raised nothing.
    Interpreter,
    /// This line made the call that led to the line shown before it.
    Caller,
    /// The program went on after this cause.
    Earlier(Box<Cause>),
    /// A share of the samples, from 0 to 100.
    Time(usize),
    Waiting(Wait, usize),
}

impl Cause {
    /// Whether the cause is at one column. A share of time is not, since samples fall all over a
    /// line.
    pub fn has_column(&self) -> bool {
        !matches!(self, Self::Time(_) | Self::Waiting(..))
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self, Self::Undefined(_) | Self::Index { .. })
    }

    /// The program itself chose to end.
    pub fn is_deliberate(&self) -> bool {
        matches!(self, Self::Assertion(_) | Self::Exception { .. })
    }
}

impl Display for Cause {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let cut = |text: &str| clipped(text, LONGEST_MESSAGE);
        match self {
            Self::End(End::NullPointer) => write!(f, "a null pointer is used"),
            Self::End(End::BadAddress) => write!(f, "it touches memory that is not its own"),
            Self::End(End::FullStack) => write!(f, "this function's variables overflow the stack"),
            Self::End(End::Division) => write!(f, "division by zero"),
            Self::End(End::Abort) => write!(f, "it aborts"),
            Self::End(End::Trap) => write!(f, "it reaches an illegal instruction"),
            Self::End(End::Exit(code)) => write!(f, "it exits with {code}"),
            Self::Index {
                index,
                container,
                length,
            } => {
                let side = if *index < 0 { "before" } else { "past" };
                let is_vowel = container.starts_with(['a', 'e', 'i', 'o', 'u']);
                let (article, container) = (if is_vowel { "an" } else { "a" }, cut(container));
                match length {
                    0 => write!(f, "index {index} is used in an empty {container}"),
                    _ => write!(
                        f,
                        "index {index} is {side} {article} {container} of {length}"
                    ),
                }
            }
            Self::Undefined(words) => write!(f, "{}", cut(words)),
            Self::Trapped => write!(f, "undefined behaviour, such as an overflow or a bad index"),
            Self::Assertion(condition) if condition.is_empty() => write!(f, "an assertion fails"),
            Self::Assertion(condition) => write!(f, "an assertion fails: {}", cut(condition)),
            Self::Exception { kind, message } if message.is_empty() => {
                write!(f, "uncaught {}", cut(kind))
            }
            Self::Exception { kind, message } => {
                write!(f, "uncaught {}", cut(&format!("{kind}: {message}")))
            }
            Self::Panic(message) => write!(f, "it panics: {}", cut(message)),
            Self::Recursion => write!(f, "this recursion is endless or too deep"),
            Self::Interpreter => write!(f, "the interpreter crashes"),
            Self::Caller => write!(f, "called from here"),
            Self::Earlier(cause) => write!(f, "before the crash, {cause}"),
            Self::Time(share) => write!(f, "{share}% of the time"),
            Self::Waiting(wait, share) => {
                let what = match wait {
                    Wait::Sleep => "it sleeps",
                    Wait::Input => "it waits for input",
                    Wait::Output => "it waits for its output to be read",
                    Wait::Other => "it waits",
                };
                write!(f, "{what}, {share}% of the time")
            }
        }
    }
}
