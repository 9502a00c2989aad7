//! Answers that a source may have written itself.
//!
//! A program that opens `ride.out` replaces that file whenever it is run by hand, and would then be
//! compared with itself. No file shows who wrote it. But a download, a copy or a clone writes an input
//! and its answer together, and a run writes the output alone.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::text::{self, a_few, typed};
use crate::model::plan::{Case, Diagnostics, Solution, Task};
use crate::problem::listing::name_of;

/// A zip keeps its files' times no closer than this.
const TOGETHER: Duration = Duration::from_secs(2);

/// Takes from each case an answer that a source names, and that was written after its input.
pub fn disown(cases: &mut [Case], solutions: &[Solution], diagnostics: &mut Diagnostics) {
    let is_comment = |line: &&str| ["//", "# "].iter().any(|sign| line.starts_with(sign));
    let code = code_of(solutions);
    let lines = code.lines().map(str::trim_start);
    let strings = Strings::of(lines.filter(|line| !is_comment(line)));
    let mut outputs = Vec::new();
    for Case { input, answer, .. } in cases {
        outputs.extend(answer.take_if(|answer| strings.name(answer) && is_later(answer, input)));
    }
    let remedy = remedy(&outputs);
    diagnostics.pass_over(outputs, |files| {
        format!("{files} is not taken for an answer, since the source writes that file when it is run by hand; {remedy}")
    });
}

/// The task's answers that came with their inputs, and may have been outputs before that.
pub fn doubted(task: &Task) -> Vec<PathBuf> {
    let code = code_of(&task.solutions);
    let strings = Strings::of(code.lines());
    let makes_up_name = code.contains(".out\"") || code.contains(".out'");
    let is_output = |answer: &Path| {
        (task.solutions.iter())
            .any(|solution| answer.ends_with(task.files(solution.usaco_name.as_deref()).output))
    };
    let answers = task.cases.iter().filter_map(|case| case.answer.as_deref());
    let doubted =
        answers.filter(|answer| strings.name(answer) || makes_up_name && is_output(answer));
    doubted.map(Path::to_owned).collect()
}

pub fn mention(doubted: &[PathBuf], diagnostics: &mut Diagnostics) {
    if !doubted.is_empty() {
        diagnostics.note(format!(
            "the source may itself have written {}, and a pass would then show only that its output has not changed; {}",
            a_few(doubted.iter().map(|path| typed(path))),
            remedy(doubted)
        ));
    }
}

fn remedy(outputs: &[PathBuf]) -> String {
    let Some(first) = outputs.first() else {
        return String::new();
    };
    let name = name_of(first);
    let (before, after) = name.rsplit_once("out").unwrap_or_default();
    let safe = first.with_file_name(format!("{before}ans{}", after.trim_start_matches("put")));
    format!("save the answer as {}", typed(&safe))
}

fn code_of(solutions: &[Solution]) -> String {
    let sources = solutions.iter().map(|solution| solution.source.path());
    Vec::from_iter(sources.flat_map(text::read_lossy)).join("\n")
}

fn is_later(answer: &Path, input: &Path) -> bool {
    let written = |file: &Path| file.metadata().and_then(|about| about.modified()).ok();
    (written(answer).zip(written(input))).is_some_and(|(answer, input)| answer > input + TOGETHER)
}

/// The last part of each path that the code may hold, for each kind of quotation mark.
struct Strings<'a>([HashSet<&'a str>; 2]);

impl<'a> Strings<'a> {
    fn of(lines: impl Iterator<Item = &'a str> + Clone) -> Self {
        Self(['"', '\''].map(|mark| {
            let quoted = (lines.clone()).flat_map(|line| line.split(mark).skip(1).step_by(2));
            quoted
                .flat_map(|path| path.rsplit(['/', '\\']).next())
                .collect()
        }))
    }

    /// Whether the file is an output, and is named whole or as in `"ride" + ".out"`.
    fn name(&self, file: &Path) -> bool {
        let name = name_of(file);
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or_default());
        let has_it = |strings: &HashSet<&str>| {
            strings.contains(&*name) || strings.contains(stem) && strings.contains(extension)
        };
        name.contains("out") && self.0.iter().any(has_it)
    }
}
