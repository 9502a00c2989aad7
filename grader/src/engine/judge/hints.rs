//! Likely causes of a failure, from what else is known about the run.

use std::path::PathBuf;

use super::refusals::Refusals;
use crate::base::terms::{MIB, Reason};
use crate::base::text::shell_word;
use crate::model::language::Language;
use crate::model::plan::{FileNames, Io, RuleKey, RunRules, Task};
use crate::os::Execution;

#[derive(derive_more::Display)]
pub enum Hint {
    #[display("`--time 2s` raises this built-in limit")]
    BuiltInTime,
    #[display("`--memory {_0}MB` raises this built-in limit")]
    BuiltInMemory(u64),
    Refused(Refusals),
    #[display(
        "the package lets it write no file; `allow_file_writing: true` in problem.yaml would"
    )]
    MayNotWrite,
    #[display(
        "it ran under CPython, and the limit is meant for PyPy, which is used if `pypy3` is on PATH and can run it"
    )]
    MeantForPypy,
    #[display(
        "if it is written for the task's grader, `--link {}` runs it with that",
        shell_word(_0)
    )]
    Link(String),
    #[display("it wrote no {_0}, and this task does not read standard output")]
    NoOutputFile(String),
    #[display("it {_0}, but this task uses standard input and output")]
    UsedFiles(FileUse),
    #[display("it {_0}, but this task's files are {} and {}{}", _1.input, _1.output, _0.remedy())]
    UsedOtherFiles(FileUse, FileNames),
    #[display(
        "it looked for {name}, which `--data {}` puts where it runs",
        shell_word(path)
    )]
    MissingData {
        name: String,
        path: String,
    },
    OfMismatch(String),
    #[display(
        "here its interpreter has only a few MB of stack, and a judge on Linux may give it more"
    )]
    SmallStack,
    #[display("does it flush each query, and read each reply?")]
    Flush,
    #[display(
        "the dialogue is not shown, since it was too long to record, and a second run went otherwise"
    )]
    DialogueDidNotRepeat,
    #[display("that line is for test {number} of {tests}, which alone is:\n| {}", input.replace('\n', "\n| "))]
    FailingTest {
        number: usize,
        tests: usize,
        input: String,
    },
}

#[derive(derive_more::Display)]
pub enum FileUse {
    #[display("looked for {_0}")]
    Sought(String),
    #[display("wrote {_0}")]
    Wrote(String),
    #[display("looked for {_0} and wrote {_1}")]
    Both(String, String),
}

impl FileUse {
    fn remedy(&self) -> String {
        let (input, output) = match self {
            Self::Sought(input) => (Some(&**input), None),
            Self::Wrote(output) => (None, Some(&**output)),
            Self::Both(input, output) => (Some(&**input), Some(&**output)),
        };
        // No flag can name a file in another folder.
        let input = input.map(|name| name.trim_start_matches("./"));
        if input.is_some_and(|name| name.contains('/')) {
            return String::new();
        }
        let stem = input.and_then(|name| name.strip_suffix(".in"));
        let flags = match stem
            .filter(|stem| output.is_none_or(|name| name == format!("{stem}.out")))
        {
            Some(stem) => format!("--file {}", shell_word(stem)),
            None => {
                // A program that finds no input.txt often stops before it writes.
                let output = output.or((input == Some("input.txt")).then_some("output.txt"));
                let flags = [("--input-file", input), ("--output-file", output)];
                let flags = flags.map(|(flag, name)| Some(format!("{flag} {}", shell_word(name?))));
                Vec::from_iter(flags.into_iter().flatten()).join(" ")
            }
        };
        format!("; `{flags}` changes that")
    }
}

/// What the sandbox kept the program from doing.
pub fn refusals(run: &Execution, language: &Language, rules: RunRules) -> Option<Hint> {
    let refusals = Refusals::of(run, language)?;
    Some(
        match rules.forbids_writing && refusals.are_in_own_folder() {
            true => Hint::MayNotWrite,
            false => Hint::Refused(refusals),
        },
    )
}

pub fn slow_python(reason: Option<Reason>, language: &Language, rules: RunRules) -> Option<Hint> {
    (reason == Some(Reason::Cpu) && rules.is_timed_for_pypy && language.is_built_in("python"))
        .then_some(Hint::MeantForPypy)
}

/// The files that the program could not open, among other words of its runtime's complaint.
pub fn sought(run: &Execution) -> Vec<String> {
    let complaint = run.stderr.line_with(&["No such file"]).unwrap_or_default();
    let missing = run.trace.missing.iter().map(String::as_str);
    (missing
        .chain(complaint.split([' ', '\'', '"', ':']))
        .map(str::to_owned))
    .collect()
}

pub fn looks_like_input(file: &str) -> bool {
    let name = file.to_lowercase();
    [".in", ".inp", "input.txt"]
        .iter()
        .any(|end| name.ends_with(end))
        || name == "in.txt"
}

/// The hint for a program that used other files than the task's, or files where the task has none.
pub fn wrong_files(
    run: &Execution,
    io: Io,
    files: &FileNames,
    provided: &[PathBuf],
) -> Option<Hint> {
    let sought = sought(run).into_iter().find(|file| looks_like_input(file));
    let output = &files.output;
    let wrote_answer = io != Io::Stdio && run.files.iter().any(|file| *file == **output);
    let written = (run.files.iter())
        .find(|file| !wrote_answer && !provided.iter().any(|place| place == *file))
        .map(|file| file.to_string_lossy().into_owned());

    let may_be_answer = |file: &str| run.stdout.len() == 0 || file.to_lowercase().contains("out");
    let deeds = match (sought, written) {
        (Some(sought), Some(written)) => FileUse::Both(sought, written),
        (Some(sought), None) => FileUse::Sought(sought),
        (None, Some(written)) if may_be_answer(&written) => FileUse::Wrote(written),
        _ => return (io == Io::Files && !wrote_answer).then(|| Hint::NoOutputFile(output.clone())),
    };
    Some(match io {
        Io::Stdio => Hint::UsedFiles(deeds),
        _ => Hint::UsedOtherFiles(deeds, files.clone()),
    })
}

/// The hint for a program that broke a default limit, which nobody chose.
pub fn built_in_limit(reason: Reason, task: &Task) -> Option<Hint> {
    let is_built_in = |key| {
        task.applied
            .get(key)
            .is_some_and(|rule| rule.authority.is_built_in())
    };
    let is_of_memory =
        reason == Reason::Memory || reason == Reason::Stack && task.limits.stack.is_none();
    match reason {
        Reason::Cpu if is_built_in(RuleKey::Time) => Some(Hint::BuiltInTime),
        _ if is_of_memory && is_built_in(RuleKey::Memory) => Some(Hint::BuiltInMemory(
            (4 * task.limits.memory? / MIB).max(256),
        )),
        _ => None,
    }
}
