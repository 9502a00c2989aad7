//! Lets a compiler that lacks a standard or the sanitizers build with the nearest thing that it has.
//! Editors for Windows still come with GCC 4.9 to 8, and Homebrew's GCC may have no sanitizers.

use std::ffi::OsString;

use super::kind::{BuildKind, TRAP_ON_ERROR};
use crate::model::results::COMPILER_LACKS;
use crate::os::Execution;

/// Each list goes from newer standards to older ones. A standard's draft name follows its own.
const STANDARDS: [(&str, &[&str]); 5] = [
    ("-std=gnu++", &["23", "2b", "20", "2a", "17", "14"]),
    ("-std=c++", &["23", "2b", "20", "2a", "17", "14"]),
    ("-std=gnu", &["23", "2x", "17", "11"]),
    ("-std=c", &["23", "2x", "17", "11"]),
    ("--edition=", &["2024", "2021"]),
];
/// How GCC, Clang and rustc begin to say that they do not know a standard.
const REFUSALS: [&str; 3] = ["unrecognized command", "invalid value", "`--edition` must"];
/// How linkers name the sanitizers' libraries when those are missing.
const SANITIZER_LIBRARIES: [&str; 4] = ["-lasan", "libasan", "'asan'", "libclang_rt.asan"];

pub struct Substitutes {
    standard: Option<Standard>,
    sanitizers: Sanitizers,
}

struct Standard {
    flag: &'static str,
    asked_for: &'static str,
    /// The versions that are left to try. The first is in use.
    left: &'static [&'static str],
}

#[derive(PartialEq)]
enum Sanitizers {
    /// The build has none, or `--explain` chooses what to do without them.
    Unchanged,
    Wanted,
    ReplacedByTraps,
}

impl Substitutes {
    pub fn new(flags: &[String], kind: BuildKind) -> Self {
        let standard = |given: &String| {
            STANDARDS.into_iter().find_map(|(flag, versions)| {
                let version = given.strip_prefix(flag)?;
                let left = &versions[versions.iter().position(|known| *known == version)?..];
                let asked_for = left[0];
                Some(Standard {
                    flag,
                    asked_for,
                    left,
                })
            })
        };
        Self {
            standard: flags.iter().find_map(standard),
            sanitizers: match kind {
                BuildKind::Sanitized | BuildKind::Debug => Sanitizers::Wanted,
                _ => Sanitizers::Unchanged,
            },
        }
    }

    pub fn apply(&self, args: &mut Vec<OsString>) {
        if let Some(standard) = &self.standard {
            let asked_for = standard.as_asked_for();
            for arg in args.iter_mut().filter(|arg| **arg == *asked_for) {
                *arg = standard.in_use().into();
            }
        }
        if self.sanitizers == Sanitizers::ReplacedByTraps {
            args.retain(|arg| !arg.as_encoded_bytes().starts_with(b"-fsanitize="));
            args.extend(["-fsanitize=undefined", TRAP_ON_ERROR].map(OsString::from));
        }
    }

    /// Does without what the compiler has just said that it lacks. False if it said no such thing.
    pub fn step_back(&mut self, failure: &Execution) -> bool {
        let lacks_libraries = || failure.stderr.line_with(&SANITIZER_LIBRARIES).is_some();
        if self.sanitizers == Sanitizers::Wanted && lacks_libraries() {
            self.sanitizers = Sanitizers::ReplacedByTraps;
            return true;
        }
        let (Some(standard), Some(refusal)) =
            (&mut self.standard, failure.stderr.line_with(&REFUSALS))
        else {
            return false;
        };
        let is_unknown = refusal.contains(&standard.in_use())
            || refusal.contains(&format!("was `{}`", standard.left[0]));
        let can_step = is_unknown && standard.left.len() > 1;
        standard.left = &standard.left[usize::from(can_step)..];
        can_step
    }

    /// Lines for the end of the compiler's words, which say what was used in place of what.
    pub fn remarks(&self) -> String {
        let older =
            (self.standard.iter()).filter(|standard| standard.left[0] != standard.asked_for);
        let older = older.map(|standard| {
            let (asked_for, used) = (standard.as_asked_for(), standard.in_use());
            format!("{asked_for}, so {used} was used")
        });
        let traps = (self.sanitizers == Sanitizers::ReplacedByTraps).then(|| {
            "the sanitizers, so undefined behaviour stops the program with no message, and a bad \
             pointer may go unseen"
                .to_owned()
        });
        (older.chain(traps))
            .map(|lack| format!("\n{COMPILER_LACKS}{lack}"))
            .collect()
    }
}

impl Standard {
    fn as_asked_for(&self) -> String {
        format!("{}{}", self.flag, self.asked_for)
    }

    fn in_use(&self) -> String {
        format!("{}{}", self.flag, self.left[0])
    }
}
