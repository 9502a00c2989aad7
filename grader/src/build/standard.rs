//! Lets a GCC that is older than the built-in flags build by the newest standard that it knows.
//! Editors for Windows still come with GCC 4.9 to 8.

use std::ffi::OsString;

use crate::os::Execution;

/// Each list starts with a built-in flag, and goes on to older standards.
const FALLBACKS: [&[&str]; 2] = [
    &[
        "-std=gnu++20",
        "-std=gnu++2a",
        "-std=gnu++17",
        "-std=gnu++14",
    ],
    &["-std=gnu17", "-std=gnu11"],
];

/// The standards that are left to try from one of the lists. The first of `left` is in use.
pub struct Standard {
    asked_for: &'static str,
    left: &'static [&'static str],
    /// A later flag names the standard that counts.
    is_overridden: bool,
}

impl Standard {
    pub fn among(flags: &[String]) -> Option<Self> {
        let is_asked_for = |list: &&[&str]| flags.iter().any(|flag| flag == list[0]);
        let left = FALLBACKS.into_iter().find(is_asked_for)?;
        let asked_for = left[0];
        let last = flags.iter().rfind(|flag| flag.starts_with("-std="))?;
        Some(Self {
            asked_for,
            left,
            is_overridden: last != asked_for,
        })
    }

    pub fn apply(&self, args: &mut [OsString]) {
        for arg in args.iter_mut().filter(|arg| *arg == self.asked_for) {
            *arg = self.left[0].into();
        }
    }

    /// Goes back by one standard, if the compiler does not know the present one.
    pub fn step_back(&mut self, failure: &Execution) -> bool {
        let refusal = failure.stderr.line_with(&["unrecognized command"]);
        let is_unknown = refusal.is_some_and(|line| line.contains(self.left[0]));
        let can_step = is_unknown && self.left.len() > 1;
        self.left = &self.left[usize::from(can_step)..];
        can_step
    }

    /// A line for the end of the compiler's words, if an older standard was used.
    pub fn remark(&self) -> Option<String> {
        let (asked_for, used) = (self.asked_for, self.left[0]);
        (used != asked_for && !self.is_overridden)
            .then(|| format!("this compiler lacks {asked_for}, so {used} was used"))
    }
}
