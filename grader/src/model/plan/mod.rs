//! What to judge and by which rules, whether it came from a project, a package or flags.

mod applied;
mod diagnostics;
mod people;
mod recipe;
mod source;
mod validation;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::terms::{Expectation, Goal, LimitSettings, Scoring};
use crate::shape::Shape;
pub use applied::{AppliedRule, AppliedRules, Authority, RuleKey};
pub use diagnostics::{Diagnostics, TaskError};
pub use people::{Class, Entrant, People};
pub use recipe::{Call, InputStep, Outlet, TestRecipe};
pub use source::{Answers, Bundle, CargoBin, Source};
pub use validation::{InputValidator, Validation, ValidatorArgs};

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Each task has at least one solution.
    pub tasks: Vec<Task>,
    /// The runs from which the time limits of the tasks of these names must first be derived.
    pub calibrations: Vec<Task>,
    /// The folders and files that hold answers, for the sandbox to hide.
    pub case_folders: Vec<PathBuf>,
    /// The folders in which a source's own tests lie, or may appear.
    pub searched_folders: Vec<PathBuf>,
    /// The folders of the packages. The checkers and other helpers in them are confined.
    pub packages: Vec<PathBuf>,
    /// The files of packages that the tasks' rules and cases come from.
    pub package_files: Vec<PathBuf>,
    /// One line on the tests that were found beside the sources.
    pub found: Option<String>,
    /// Nobody's solution may be built from the files of another of these.
    pub people: People,
    /// Present when the run ranks several people.
    pub class: Option<Class>,
    pub diagnostics: Diagnostics,
}

impl Plan {
    pub fn must_judge(&self, source: &Source) -> bool {
        let mut solutions = self.tasks.iter().flat_map(|task| &task.solutions);
        solutions.any(|solution| !solution.is_optional && solution.source == *source)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Task {
    pub name: String,
    /// The name without the folders above the problem, where it has any.
    pub short_name: Option<String>,
    pub cases: Vec<Case>,
    /// Where the cases lie, in words.
    pub case_places: String,
    /// The recipe must be carried out before any of the cases is run.
    pub recipe: Option<Arc<TestRecipe>>,
    pub solutions: Vec<Solution>,
    pub limits: LimitSettings,
    /// How to find the time limit when `limits` has none.
    pub derived_time: Option<DerivedTime>,
    /// The time limit was derived from runs on this machine, so `--time-scale` does not apply.
    pub is_timed_here: bool,
    /// One time limit for every language, as in a Kattis package.
    pub ignores_time_factors: bool,
    /// A runtime's own memory counts toward the limit.
    pub ignores_memory_allowances: bool,
    /// The stack limits of some languages, by name, for when `limits` has none.
    pub stacks: BTreeMap<String, u64>,
    pub run: RunKind,
    pub rules: RunRules,
    /// The `NAME` of `NAME.in` and `NAME.out`, when settings give it.
    pub file: Option<String>,
    /// Whole names, which replace `NAME.in` and `NAME.out`.
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// Files and folders to put in the folder of each run.
    pub data: Vec<PathBuf>,
    pub check: CheckKind,
    /// Case files reach programs byte for byte, and not as plain text.
    pub keeps_bytes: bool,
    pub scoring: Option<Scoring>,
    /// Makes the task one of optimisation, whose checker or interactor gives each case a raw score.
    pub goal: Option<Goal>,
    pub shape: Option<Arc<Shape>>,
    /// Where the task's shape is kept, or would be. Nothing is kept in a package.
    pub shape_file: Option<PathBuf>,
    /// What a statement gave, if one was read.
    pub statement: Option<ReadStatement>,
    pub generator: Option<Source>,
    pub validator: Option<Source>,
    pub validation: Validation,
    pub reference: Option<String>,
    pub brute_forces: Vec<BruteForce>,
    pub new_cases: CaseHome,
    /// What a package says of checking an input that is none of its own.
    pub new_case_options: Option<Arc<CaseOptions>>,
    pub applied: AppliedRules,
}

/// A bystander that may become the reference, by passing the cases.
#[derive(Clone, Debug)]
pub struct BruteForce {
    pub name: String,
    /// `A_brute.py` is for problem A, while `brute.py` may be left over from another problem.
    pub names_the_problem: bool,
}

/// What is worth keeping of a statement.
#[derive(Clone, Debug, Default)]
pub struct ReadStatement {
    /// The lines of a shape file that state the rules.
    pub rules: String,
    /// The lines of a shape file that state the shape and its doubts.
    pub shape: Option<String>,
    /// A person must mend the shape before it can be used.
    pub is_draft: bool,
    /// The samples, if they have become the task's cases. They lie in a scratch folder.
    pub samples: Vec<Case>,
}

/// Where a case must be saved for the task to have it next time.
#[derive(Clone, Debug, Default)]
pub struct CaseHome {
    pub folder: PathBuf,
    /// What the case's name must start with, in a folder of sources.
    pub owner: Option<String>,
    /// The task does not read the folder, so only `--cases` judges what is saved there.
    pub is_apart: bool,
}

impl CaseHome {
    pub fn folder(folder: PathBuf) -> Self {
        Self {
            folder,
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug)]
pub enum RunKind {
    /// The solution reads the case, and writes an output.
    Batch(Io),
    /// The solution talks to this interactor, which alone reads the case.
    Interactive(Box<Helper>),
    /// The solution is run again on each new input that the task's Kattis helper writes, up to `most` times in all.
    MultiPass { each: Box<RunKind>, most: usize },
}

/// The ways in which a package's judge treats a run otherwise than the grader would.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct RunRules {
    /// Standard output, standard error and written files share the output limit.
    pub counts_all_output: bool,
    /// A solution may only read its folder.
    pub forbids_writing: bool,
    /// A solution's sources are in its folder, and in its checker's or interactor's.
    pub shows_sources: bool,
    pub is_timed_for_pypy: bool,
}

/// What decides on the output of a run that has ended well.
#[derive(Clone, Debug)]
pub enum CheckKind {
    Comparison(Comparison),
    /// Every checker must accept the output.
    Checkers(Vec<Helper>),
    /// The interactor has decided already.
    Interactor,
    /// A testlib interactor may leave a result to be judged, and there is no checker.
    InteractorsResult,
    /// Several answers may be right and there is no checker, so nothing decides.
    AnyAnswer,
}

impl Default for RunKind {
    fn default() -> Self {
        Self::Batch(Io::Auto)
    }
}

impl Default for CheckKind {
    fn default() -> Self {
        Self::Comparison(Comparison::Lines)
    }
}

impl Task {
    pub fn is_reference(&self, solution: &Solution) -> bool {
        self.reference.as_ref() == Some(&solution.name)
    }

    pub fn takes_any_answer(&self) -> bool {
        matches!(self.check, CheckKind::AnyAnswer)
    }

    /// What the inputs that the shape makes may not meet.
    pub fn doubts(&self) -> &[String] {
        self.shape.as_ref().map_or(&[], |shape| &shape.doubts)
    }

    pub fn checkers(&self) -> &[Helper] {
        match &self.check {
            CheckKind::Checkers(checkers) => checkers,
            _ => &[],
        }
    }

    pub fn interactor(&self) -> Option<&Helper> {
        match self.one_pass() {
            RunKind::Interactive(interactor) => Some(interactor),
            _ => None,
        }
    }

    pub fn io(&self) -> Io {
        match self.one_pass() {
            RunKind::Batch(io) => *io,
            _ => Io::Stdio,
        }
    }

    /// Absent unless the task is multi-pass.
    pub fn most_passes(&self) -> Option<usize> {
        match self.run {
            RunKind::MultiPass { most, .. } => Some(most),
            _ => None,
        }
    }

    fn one_pass(&self) -> &RunKind {
        match &self.run {
            RunKind::MultiPass { each, .. } => each,
            only => only,
        }
    }

    /// Where a solution with this USACO header finds its input, and may leave its output.
    pub fn files(&self, usaco_name: Option<&str>) -> FileNames {
        let usual = self.short_name.as_deref().unwrap_or(&self.name);
        let name = self.file.as_deref().or(usaco_name).unwrap_or(usual);
        FileNames {
            input: (self.input_file.clone()).unwrap_or_else(|| format!("{name}.in")),
            output: (self.output_file.clone()).unwrap_or_else(|| format!("{name}.out")),
        }
    }

    pub fn helpers(&self) -> impl Iterator<Item = &Helper> {
        self.checkers().iter().chain(self.interactor())
    }
}

#[derive(Clone, Debug)]
pub struct FileNames {
    pub input: String,
    pub output: String,
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    /// The path below the task's folder, without the extension. Folders are groups.
    pub name: String,
    pub input: PathBuf,
    /// Absent where a checker or an interactor decides alone, or where `--case` has named the case.
    pub answer: Option<PathBuf>,
    pub options: Option<Arc<CaseOptions>>,
}

/// What a package may set for a group or a single case.
#[derive(Clone, Debug, Default)]
pub struct CaseOptions {
    /// Replaces the task's comparison.
    pub comparison: Option<Comparison>,
    /// For the checker or the interactor.
    pub checker_args: Vec<String>,
    /// The index of the one checker that decides, where not all do.
    pub only_checker: Option<usize>,
    pub solution_args: Vec<String>,
    pub validator_args: ValidatorArgs,
    /// A folder whose files are copied into the working directory.
    pub files: Option<PathBuf>,
    /// The points of a testlib helper that stand for the whole case. They may be 0.
    pub full_points: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Solution {
    /// The variant: the full name is `<task>/<name>`.
    pub name: String,
    pub source: Source,
    pub expectation: Expectation,
    /// Flags have changed how the solution is judged, so its expected failure need not happen.
    pub waives_failures: bool,
    /// No filter selects the solution, which is in the plan only to give answers.
    pub is_bystander: bool,
    /// Nobody asked for the solution, so it is SKIP if its language's tool is missing.
    pub is_optional: bool,
    /// Its slowest run bounds a derived time limit from below.
    pub sets_time_limit: bool,
    /// Why the solution is reported as SKIP and not run.
    pub skip: Option<String>,
    /// The `NAME` of `NAME.in` and `NAME.out`, if it has USACO's header.
    pub usaco_name: Option<String>,
    /// The FILTER that selects the solution, when that is not its full name.
    pub filter: Option<String>,
    /// The flags for the compiler, which follow those of the language.
    pub flags: Vec<String>,
    /// The grader files and headers that the solution is built with, all for its language.
    pub link: Vec<PathBuf>,
}

impl Solution {
    /// A solution that must be AC.
    pub fn new(name: String, source: Source) -> Self {
        Self {
            name,
            source,
            expectation: Expectation::default(),
            waives_failures: false,
            is_bystander: false,
            is_optional: false,
            sets_time_limit: false,
            skip: None,
            usaco_name: None,
            filter: None,
            flags: Vec::new(),
            link: Vec::new(),
        }
    }
}

/// Checks a value for [`Task::file`].
pub fn parse_file_name(name: &str) -> Result<String, String> {
    let stem = name.strip_suffix(".in").unwrap_or(name);
    let is_plain = !stem.is_empty() && stem.len() <= 200 && !stem.contains(['/', '\0']);
    is_plain
        .then(|| stem.to_owned())
        .ok_or_else(|| format!("`{name}` is not a NAME for NAME.in and NAME.out"))
}

/// Checks a value for [`Task::input_file`] or [`Task::output_file`].
pub fn parse_whole_file_name(name: &str) -> Result<String, String> {
    let is_plain =
        !["", ".", ".."].contains(&name) && name.len() <= 200 && !name.contains(['/', '\0']);
    is_plain
        .then(|| name.to_owned())
        .ok_or_else(|| format!("`{name}` is not a file's name without a folder, such as input.txt"))
}

/// A checker or an interactor.
#[derive(Clone, Debug)]
pub struct Helper {
    pub source: Source,
    /// The flags for the compiler, which follow those of the language.
    pub flags: Vec<String>,
    pub protocol: Protocol,
    /// Replaces the default limits for helpers.
    pub limits: LimitSettings,
    /// The points that stand for a whole case. Without it, points are the case's score as they are.
    pub max_points: Option<f64>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, derive_more::Display,
)]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum Protocol {
    Testlib,
    Kattis,
    /// The protocol of the IOI's judge, which is for checkers only.
    Cms,
    /// That of the `vis` and the `tester` of an AtCoder Heuristic Contest.
    Ahc,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, derive_more::Display,
)]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum Io {
    #[default]
    Auto,
    Stdio,
    Files,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Comparison {
    Exact,
    Usaco,
    #[default]
    Lines,
    Tokens(TokenRules),
}

/// The default is plain `tokens`. Kattis's default validator sets `ignore_case`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct TokenRules {
    pub ignore_case: bool,
    pub exact_whitespace: bool,
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
    /// An error of exactly the tolerance passes, as with testlib. Kattis leaves that to rounding.
    pub forgives_rounding: bool,
}

/// The limit is the slowest bounding run times `multiplier`, rounded up to whole steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DerivedTime {
    pub multiplier: f64,
    pub step_seconds: f64,
}
