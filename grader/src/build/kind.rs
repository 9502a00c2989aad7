//! The kinds of build that a solution can have, and how each differs from the plain one.

use super::jvm;
use crate::model::language::{Family, Language};

const MAPPING_IN_C: [&str; 3] = [
    "-g",
    // A call at the end of a function keeps its frame, so that endless recursion is no mere loop.
    "-fno-optimize-sibling-calls",
    // Where there are checks, the run's options decide whether an overflow stops the program.
    "-fsanitize-recover=signed-integer-overflow,shift",
];
/// These checks need no library.
const TRAPS: [&str; 3] = [
    "-g",
    "-fsanitize=signed-integer-overflow,shift,bounds",
    TRAP_ON_ERROR,
];
pub(super) const TRAP_ON_ERROR: &str = "-fsanitize-undefined-trap-on-error";
/// Among any language's flags, this takes back the definitions of `ONLINE_JUDGE` before it.
pub(super) const NOT_ONLINE_JUDGE: &str = "-UONLINE_JUDGE";

/// Helpers are always built plainly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
pub enum BuildKind {
    #[default]
    Plain,
    /// For `--sanitize`.
    Sanitized,
    /// For `--debug` and for a debugger. It is the only kind without `ONLINE_JUDGE`.
    Debug,
    /// The plain program, with debug information.
    Mapped,
    /// The mapped program, with the checks that leave it fast enough for any case.
    Checked,
    /// The checked program, unoptimised and with checks that can change a program's complexity.
    FullyChecked,
    /// The nearest thing to a fully checked program, for a C or C++ compiler whose sanitizers are
    /// not installed.
    Trapping,
}

impl BuildKind {
    pub fn has_checks(self) -> bool {
        !matches!(self, Self::Plain | Self::Mapped)
    }

    pub fn is_optimised(self) -> bool {
        !matches!(self, Self::Debug | Self::FullyChecked | Self::Trapping)
    }

    /// All of a compiler's flags, given those of the plain build.
    pub(super) fn flags(self, language: &Language, mut flags: Vec<String>) -> Vec<String> {
        let (mapping, full_checks): (&[&str], &[&str]) = match language.family() {
            Some(Family::C) => (&MAPPING_IN_C, &["-O0", "-D_GLIBCXX_DEBUG"]),
            // A panic that aborts leaves its stack to be read.
            Some(Family::Rust) => (
                &["-Cdebuginfo=1", "-Cstrip=none", "-Cpanic=abort"],
                &["-Copt-level=0"],
            ),
            _ => (&[], &[]),
        };
        if language.family() == Some(Family::C) && self != Self::Plain {
            // `-s` strips debug information, and the sanitizers cannot be linked with `-static`.
            flags.retain(|flag| flag != "-s" && !(flag == "-static" && self.has_checks()));
        }
        let owned = |words: &[&str]| Vec::from_iter(words.iter().map(|&word| word.to_owned()));
        let checks = language.sanitize_flags.clone();
        let flags = settled(&match self {
            Self::Plain => flags,
            Self::Sanitized => [flags, checks].concat(),
            Self::Debug => [without_online_judge(&flags), language.debug_flags.clone()].concat(),
            Self::Mapped => [flags, owned(mapping)].concat(),
            Self::Checked => [flags, checks, owned(mapping)].concat(),
            Self::FullyChecked => [flags, checks, owned(mapping), owned(full_checks)].concat(),
            Self::Trapping => [flags, owned(&TRAPS), owned(full_checks)].concat(),
        });
        match language.family() {
            Some(Family::C) => as_on_x86(std::env::consts::ARCH, flags),
            _ => flags,
        }
    }

    /// The command that runs a program.
    pub(super) fn run_template(self, language: &Language, flags: &[String]) -> Vec<String> {
        if self != Self::Debug && !flags.iter().any(|flag| flag == NOT_ONLINE_JUDGE) {
            return language.run.clone();
        }
        let mut words = without_online_judge(&language.run);
        if language.is_jvm() && self == Self::Debug {
            jvm::add_debug_options(&mut words);
        }
        words
    }

    /// The keys of Cargo's release profile that this kind changes, as variables.
    pub(super) fn cargo_profile(self) -> Vec<(&'static str, &'static str)> {
        let mut profile = Vec::new();
        if self.has_checks() {
            profile.push(("CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS", "true"));
            profile.push(("CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS", "true"));
        }
        if !matches!(self, Self::Plain | Self::Sanitized) {
            let detail = if self == Self::Debug { "2" } else { "1" };
            profile.push(("CARGO_PROFILE_RELEASE_DEBUG", detail));
            profile.push(("CARGO_PROFILE_RELEASE_STRIP", "none"));
            profile.push(("CARGO_PROFILE_RELEASE_SPLIT_DEBUGINFO", "off"));
            profile.push(("CARGO_PROFILE_RELEASE_PANIC", "abort"));
        }
        if !self.is_optimised() {
            profile.push(("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"));
            profile.push(("CARGO_PROFILE_RELEASE_LTO", "off"));
        }
        profile
    }
}

/// Whether a flag chooses the standard of C or C++, or Rust's edition.
pub fn names_standard(flag: &str) -> bool {
    flag.starts_with("-std=") || flag.starts_with("--edition")
}

/// Drops the flags that later ones overrule. rustc refuses two editions, and cannot take a `--cfg` back.
fn settled(flags: &[String]) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    for flag in flags {
        let flag = match kept.pop_if(|earlier| earlier == "--edition") {
            Some(_) => format!("--edition={flag}"),
            None => flag.clone(),
        };
        if names_standard(&flag) {
            kept.retain(|earlier| !names_standard(earlier));
        } else if flag == NOT_ONLINE_JUDGE {
            kept = without_online_judge(&kept);
        }
        kept.push(flag);
    }
    kept
}

/// Judges run on x86. Arm has an unsigned `char`, rounds `a * b + c` only once, and divides by zero
/// without a fault.
fn as_on_x86(processor: &str, flags: Vec<String>) -> Vec<String> {
    if processor != "aarch64" {
        return flags;
    }
    let mut first = vec!["-fsigned-char", "-ffp-contract=off"];
    // The sanitizers report a division by zero themselves, and a trap would silence their messages.
    if !flags.iter().any(|flag| flag.starts_with("-fsanitize=")) {
        first.extend(["-fsanitize=integer-divide-by-zero", TRAP_ON_ERROR]);
    }
    first.into_iter().map(str::to_owned).chain(flags).collect()
}

/// Each compiler has its own way to define `ONLINE_JUDGE`, in one word or in two.
fn without_online_judge(words: &[String]) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    for word in words {
        let lower = word.to_ascii_lowercase();
        let before = (lower.split_once("online_judge"))
            .filter(|(_, after)| after.is_empty() || after.starts_with('='));
        match before.map(|(before, _)| before) {
            Some("-d" | "-define:" | "-d:" | "--cfg=") => {}
            Some("")
                if kept
                    .pop_if(|flag| flag == "-D" || flag == "--cfg")
                    .is_some() => {}
            _ => kept.push(word.clone()),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(String::from).collect()
    }

    #[test]
    fn a_later_flag_overrules_a_standard_or_the_judges_definition() {
        let flags =
            "--edition 2018 --cfg=online_judge -UONLINE_JUDGE --cfg=ONLINE_JUDGE --edition=2024";
        assert_eq!(
            super::settled(&words(flags)),
            words("-UONLINE_JUDGE --cfg=ONLINE_JUDGE --edition=2024")
        );
    }

    #[test]
    fn on_arm_a_division_by_zero_traps_unless_a_sanitizer_reports_it() {
        let on = |processor, flags| super::as_on_x86(processor, words(flags)).join(" ");
        assert_eq!(on("x86_64", "-O2"), "-O2");
        assert_eq!(
            on("aarch64", "-O2"),
            "-fsigned-char -ffp-contract=off -fsanitize=integer-divide-by-zero \
             -fsanitize-undefined-trap-on-error -O2"
        );
        assert_eq!(
            on("aarch64", "-fsanitize=undefined"),
            "-fsigned-char -ffp-contract=off -fsanitize=undefined"
        );
    }

    #[test]
    fn only_the_judges_own_definition_goes() {
        let words = "-O2 -DONLINE_JUDGE -D ONLINE_JUDGE=1 --cfg online_judge --cfg=online_judge \
                     -define:ONLINE_JUDGE -D N=1 -DONLINE_JUDGE_2 -Ionline_judge";
        let words = Vec::from_iter(words.split(' ').map(String::from));
        assert_eq!(
            super::without_online_judge(&words).join(" "),
            "-O2 -D N=1 -DONLINE_JUDGE_2 -Ionline_judge"
        );
    }
}
