//! A verdict on one run, with its grounds and their words.

use std::time::Duration;

use derive_more::Display;

use crate::base::terms::{Objective, Reason, Verdict};
use crate::base::text::units::{show_size, show_time};
use crate::model::results::Award;
use crate::os::{Crash, Overflow, describe_crash};

#[derive(Clone, Debug, PartialEq, Display)]
pub enum Finding {
    #[display("{said}")]
    Accepted {
        said: String,
        award: Option<Award>,
        objective: Option<Objective>,
    },
    Mismatch(String),
    #[display("the folder has no answer to it")]
    NoAnswer,
    #[display("{said}")]
    Rejected {
        said: String,
        award: Option<Award>,
    },
    #[display("over the CPU time limit of {}, and stopped", show_time(*_0))]
    StoppedForCpu(Duration),
    #[display("took {}, over the CPU time limit of {}", show_time(*used), show_time(*limit))]
    OverCpu {
        used: Duration,
        limit: Duration,
    },
    #[display("over the wall time limit of {}{}", show_time(*limit), if *was_idle { IDLE } else { "" })]
    OverWall {
        limit: Duration,
        was_idle: bool,
    },
    #[display("{}", sign.words(&show_size(*limit)))]
    OverMemory {
        limit: u64,
        sign: MemorySign,
    },
    #[display("{}", overflow_words(*overflow, &show_size(*limit)))]
    OverOutput {
        limit: u64,
        overflow: Overflow,
    },
    #[display("{how}{}", quoted(said))]
    Crashed {
        how: Failure,
        said: String,
    },
    #[display("the {_0} {_1}{}", quoted(_2))]
    HelperFailed(HelperKind, HelperFault, String),
    /// The interactor most likely could not cope with the end of its input.
    #[display("{_0}\nbefore that, the solution got {_1}")]
    BothFailed(Box<Finding>, Verdict),
    #[display("its stack was cut off at {}, short of the limit of {}, by `ulimit -Hs` or by this machine's size", show_size(*allowed), show_size(*wanted))]
    StackCutOff {
        allowed: u64,
        wanted: u64,
    },
}

const IDLE: &str = "; it was idle, not computing: asleep, deadlocked or waiting for input";

#[derive(Clone, Debug, PartialEq)]
pub enum MemorySign {
    Stopped,
    Used(u64),
    StackGrew,
    StackOverflowed,
    AskedFor(u64),
    StaticData(u64),
    RuntimeSaid(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Display)]
pub enum Failure {
    #[display("exit code {_0}")]
    ExitCode(i32),
    #[display("killed by {}", describe_crash(*_0))]
    Crash(Crash),
    #[display("stack overflow: over the stack limit of {}", show_size(*_0))]
    OverStackLimit(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Display)]
#[display(rename_all = "lowercase")]
pub enum HelperKind {
    Checker,
    Interactor,
}

/// A fault's words follow the helper's name in a sentence.
#[derive(Clone, Debug, PartialEq, Display)]
pub enum HelperFault {
    #[display("ran past its {_0} limit")]
    OverLimit(&'static str),
    #[display("was killed by {}", describe_crash(*_0))]
    Crash(Crash),
    #[display("crashed")]
    UncaughtError,
    #[display("reported a fault of the jury's")]
    JuryFault,
    #[display("exited with code 7, but printed no `points N` on standard error")]
    NoPoints,
    #[display("exited with code {_0}, which testlib's protocol does not have")]
    UnknownTestlibCode(i32),
    #[display("exited with code {_0}, where Kattis's protocol wants 42 or 43")]
    UnknownKattisCode(i32),
    #[display("exited with code {_0}, where CMS's protocol wants 0")]
    UnknownCmsCode(i32),
    #[display(
        "printed a score on standard output, as checkers for the IOI and CMS do; `--protocol cms` reads that"
    )]
    ScoreOnStdout,
    #[display(
        "printed `Score = 0`, as a heuristic contest's scorer does for an invalid output; `--protocol ahc` reads that"
    )]
    ScoreLine,
    #[display("called the output wrong but exited with 0, which means AC; make it exit with 1")]
    RejectionInWords,
    #[display(
        "refused its arguments; `--protocol` says how it is called: testlib, kattis, cms or ahc"
    )]
    WrongArguments,
    #[display("printed no line `Score = N`")]
    NoScoreLine,
    #[display(
        "accepted the output and gave no score, as testlib's `quitp`, Kattis's score.txt or `--protocol ahc` would"
    )]
    NoObjective,
    #[display(
        "left a result for a checker, and there is neither a checker nor an answer; add one, or pass `--any-answer` if every result is right"
    )]
    UnjudgedResult,
    #[display("wrote nextpass.in, but this is no multi-pass problem")]
    NotMultiPass,
    #[display("asked for more than the {_0} passes that `validation_passes` allows")]
    TooManyPasses(usize),
    #[display("rejected the output, yet wrote nextpass.in")]
    PassAfterRejection,
    #[display("wrote both score.txt and score_multiplier.txt")]
    TwoScores,
    #[display("awarded `{_0}`, which is not a number")]
    NotANumber(String),
    #[display("awarded {points}, outside 0 to {most}; `max_points` sets its scale")]
    PointsOutOfRange { points: f64, most: f64 },
    #[display("awarded {_0}, outside 0 to 1")]
    MultiplierOutOfRange(f64),
}

impl Finding {
    pub const ACCEPTED: Self = Self::Accepted {
        said: String::new(),
        award: None,
        objective: None,
    };

    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Accepted { .. } => Verdict::Accepted,
            Self::Mismatch(_) | Self::NoAnswer | Self::Rejected { .. } => Verdict::WrongAnswer,
            Self::StoppedForCpu(_) | Self::OverCpu { .. } | Self::OverWall { .. } => {
                Verdict::TimeLimit
            }
            Self::OverMemory { .. } => Verdict::MemoryLimit,
            Self::OverOutput { .. } => Verdict::OutputLimit,
            Self::Crashed { .. } => Verdict::RuntimeError,
            Self::HelperFailed(..) | Self::BothFailed(..) | Self::StackCutOff { .. } => {
                Verdict::JudgeError
            }
        }
    }

    pub fn reason(&self) -> Option<Reason> {
        Some(match self {
            Self::Accepted { .. } => return None,
            Self::Mismatch(_) | Self::NoAnswer => Reason::Mismatch,
            Self::Rejected { .. } | Self::HelperFailed(..) | Self::BothFailed(..) => {
                Reason::Checker
            }
            Self::StoppedForCpu(_) | Self::OverCpu { .. } => Reason::Cpu,
            Self::OverWall { .. } => Reason::Wall,
            Self::OverMemory { sign, .. } => match sign {
                MemorySign::StackGrew | MemorySign::StackOverflowed => Reason::Stack,
                _ => Reason::Memory,
            },
            Self::OverOutput { .. } => Reason::Output,
            Self::Crashed { how, .. } => match how {
                Failure::ExitCode(_) => Reason::Exit,
                Failure::Crash(_) => Reason::Signal,
                Failure::OverStackLimit(_) => Reason::Stack,
            },
            Self::StackCutOff { .. } => Reason::Grader,
        })
    }

    pub fn objective(&self) -> Option<Objective> {
        match self {
            Self::Accepted { objective, .. } => *objective,
            _ => None,
        }
    }

    pub fn award(&self) -> Option<Award> {
        match self {
            Self::Accepted { award, .. } | Self::Rejected { award, .. } => *award,
            _ => None,
        }
    }
}

impl MemorySign {
    fn words(&self, limit: &str) -> String {
        let over = format!("over the memory limit of {limit}");
        let cause = match self {
            Self::Stopped => return over + ", and stopped",
            Self::Used(bytes) => return format!("used {}, {over}", show_size(*bytes)),
            Self::StackGrew => return format!("the stack grew past the memory limit of {limit}"),
            Self::StackOverflowed => {
                return format!("stack overflow: the stack reached the memory limit of {limit}");
            }
            Self::AskedFor(bytes) => format!(
                "asked for {} at once, more than the machine has",
                show_size(*bytes)
            ),
            Self::StaticData(bytes) => {
                format!("{} of static data is too large to load", show_size(*bytes))
            }
            Self::RuntimeSaid(words) => format!(
                "ran out of memory ({})",
                words.trim_end_matches(" of ").trim()
            ),
        };
        format!("{cause}; the memory limit is {limit}")
    }
}

fn overflow_words(overflow: Overflow, limit: &str) -> String {
    match overflow {
        Overflow::Stdout => format!("printed more than the output limit of {limit}"),
        Overflow::Stderr => "flooded standard error, past the output limit".to_owned(),
        Overflow::Together => format!(
            "standard output, standard error and files add up to more than the output limit of {limit}"
        ),
        Overflow::Files => {
            format!("its files passed the output limit of {limit}, or number in the thousands")
        }
    }
}

fn quoted(said: &str) -> String {
    [if said.is_empty() { "" } else { ": " }, said].concat()
}
