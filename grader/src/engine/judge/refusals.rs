//! Which of the sandbox's refusals may explain a failure, and what would allow them.

use std::fmt;
use std::path::Path;

use crate::model::language::Language;
use crate::os::{Execution, Refusal, Status};

/// How runtimes word a file that they may not open.
const DENIALS: [&str; 4] = [
    "Permission denied",
    "permission denied",
    "\" is denied",
    "AccessDeniedException",
];
/// How runtimes word a call that they may not make.
const PROHIBITIONS: [&str; 2] = ["Operation not permitted", "operation not permitted"];

pub struct Refusals {
    refused: Vec<Refusal>,
    /// The solution's language. Absent for a package's program.
    language: Option<String>,
}

/// What a helper `said` as it failed, and then what the sandbox refused it.
pub fn with_refusals(said: String, run: &Execution) -> String {
    let refused = telling_refusals(run, false);
    if refused.is_empty() || !run.is_of_package {
        return said;
    }
    let language = None;
    let refusals = Refusals { refused, language };
    format!("{said}\n{refusals}").trim_start().to_owned()
}

fn telling_refusals(run: &Execution, is_native: bool) -> Vec<Refusal> {
    // A runtime shrugs off most refused calls, unless it dies or complains.
    let was_hurt =
        matches!(run.status, Status::Crashed(_)) || run.stderr.contains("not implemented");
    let is_telling = |refusal: &&Refusal| match refusal {
        Refusal::Allocation(_) => false,
        _ if is_native => true,
        Refusal::LocalSocket => run.stderr.line_with(&PROHIBITIONS).is_some(),
        Refusal::Call(_) => was_hurt && !refusal.is_routine(),
        _ => !refusal.is_routine(),
    };
    let mut refused = Vec::from_iter(run.refusals.iter().filter(is_telling).cloned());
    if let Some(line) = run.stderr.line_with(&DENIALS)
        && !refused.iter().any(is_file)
    {
        let path = last_path(&line).or(refused.is_empty().then_some("a file"));
        refused.splice(0..0, path.map(|path| Refusal::File(path.to_owned())));
    }
    refused
}

impl Refusals {
    pub fn of(run: &Execution, language: &Language) -> Option<Self> {
        let refused = telling_refusals(run, language.is_native());
        let language = Some(language.name.clone());
        (!refused.is_empty()).then_some(Self { refused, language })
    }

    pub fn are_in_own_folder(&self) -> bool {
        let is_near = |path: &str| Path::new(path).is_relative() && !path.starts_with("..");
        (self.refused.iter()).all(|refusal| matches!(refusal, Refusal::File(path) if is_near(path)))
    }
}

fn is_file(refusal: &Refusal) -> bool {
    matches!(refusal, Refusal::File(_))
}

/// A line may start with the runtime's own path, so the last path in it is taken.
fn last_path(line: &str) -> Option<&str> {
    let mut starts = line.rmatch_indices('/').map(|(start, _)| start);
    let start =
        starts.find(|&start| start == 0 || line[..start].ends_with([' ', '\'', '"', '(']))?;
    let path = line[start..]
        .split(['\'', '"', ',', ':', '(', ')'])
        .next()?;
    Some(path.trim_end())
}

impl fmt::Display for Refusals {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let deeds = Vec::from_iter(self.refused.iter().map(Refusal::to_string)).join(" and ");
        write!(out, "the sandbox refused {deeds}; ")?;
        match &self.language {
            Some(language) if self.refused.iter().any(is_file) => {
                write!(
                    out,
                    "`read` under [languages.{language}] allows reading a file"
                )
            }
            Some(_) => write!(out, "only `--sandbox off` allows that"),
            None => write!(out, "only `--sandbox off` lets a package's program do that"),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_runtimes_complaint_gives_its_path() {
        for line in [
            "PermissionError: [Errno 13] Permission denied: '/etc/a b'",
            "java.io.FileNotFoundException: /etc/a b (Permission denied)",
            "java.nio.file.AccessDeniedException: /etc/a b",
            "Error: EACCES: permission denied, open '/etc/a b'",
            "UnauthorizedAccessException: Access to the path \"/etc/a b\" is denied.",
            "/usr/bin/node: Permission denied:../deps/bss_file.c:67:calling fopen(/etc/a b, rb)",
        ] {
            assert_eq!(super::last_path(line), Some("/etc/a b"), "{line}");
        }
    }
}
