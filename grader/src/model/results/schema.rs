//! A report, its solutions and their cases.

use serde::{Deserialize, Serialize};

use super::explanation::{Explanation, Location};
use super::growth::Growth;
use super::note::Note;
use super::score_rank::ScoreRank;
use crate::base::terms::{Expectation, Goal, Objective, Reason, Scoring, Verdict};
use crate::model::plan::{Class, TaskError};

pub const SCHEMA: u32 = 1;
/// Starts a `plan_hash`, and goes up whenever plans are hashed in another way. Only hashes with the
/// same mark can be compared. Those of the first release have none.
pub const PLAN_HASH_METHOD: &str = "3-";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    pub grader_version: String,
    /// False when anything left cases unjudged.
    pub complete: bool,
    pub interrupted: bool,
    pub machine: Machine,
    /// The layers that confined the solutions.
    pub sandbox: Vec<String>,
    /// Covers the selected solutions, cases and rules of the whole run, so all its shards share it.
    pub plan_hash: String,
    /// The flags that shaped the verdicts, to repeat in a rerun.
    pub flags: Vec<String>,
    /// Limits were overridden or only some cases ran, so no failure is required.
    pub failures_waived: bool,
    /// No `--case` narrowed the run, so scores can be given.
    pub all_cases: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    pub notices: Vec<String>,
    /// The tasks that could not be judged at all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<TaskError>,
    pub solutions: Vec<SolutionResult>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Vec<Timing>>,
    /// From `compare` of an optimisation task.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score_comparison: Option<Vec<ScoreRank>>,
    /// From `compare` at rising sizes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub growth: Option<Vec<Growth>>,
    /// The largest size that the shape allows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub growth_bound: Option<u64>,
    /// What differs from `--baseline`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Vec<Change>>,
    /// Who is ranked, and on which tasks, when the sources are several people's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<Class>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub os: String,
    pub arch: String,
    pub cpu: String,
    pub cores: usize,
    pub jobs: usize,
}

/// Shards hold consecutive stretches of the solutions; a solution may straddle several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1 to `count`.
    pub index: usize,
    pub count: usize,
    /// How many cases this shard holds, over all its solutions.
    pub runs: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SolutionResult {
    pub task: String,
    pub name: String,
    pub verdict: Verdict,
    pub expected: Vec<Verdict>,
    pub as_expected: bool,
    /// A flag changed how the solution is judged, so no failure is required of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failures_waived: bool,
    /// How the expectation was missed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unmet: Option<String>,
    /// What the solution as a whole lacks, of all that is expected.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shortfalls: Vec<Shortfall>,
    /// With `--only-new`, the baseline's shortfalls, if the solution missed its expectation there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shortfalls_in_baseline: Option<Vec<Shortfall>>,
    /// The compiler's words for CE, or the cause of a SKIP.
    #[serde(rename = "message")]
    pub why_not_run: Option<String>,
    /// What the compiler said of a build that succeeded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warnings: Option<String>,
    pub notes: Vec<Note>,
    /// The source's path, relative to the root when it is inside.
    pub source: String,
    /// The FILTER that selects the solution, when that is not `<task>/<name>`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    /// The name of the person in whose folder the source lies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub person: Option<String>,
    pub source_hash: String,
    /// Covers the program as it was built and run: its sources, libraries, compiler and flags.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build_hash: Option<String>,
    pub language: String,
    pub limits: EffectiveLimits,
    pub expectation: Expectation,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scoring: Option<Scoring>,
    /// Which way the cases' `objective` is better.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<Goal>,
    /// Covers the sources of the programs that give an optimisation task's scores.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scorer_hash: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_score: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
    pub cases: Vec<CaseResult>,
}

/// What an expectation asks of a solution as a whole, and the solution lacks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shortfall {
    Verdict,
    Score,
    Message,
}

/// The limits after `time_factor` and `memory_allowance_kb` of the language were applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EffectiveLimits {
    pub time_ms: f64,
    pub wall_ms: f64,
    pub memory_kb: u64,
    pub stack_kb: u64,
    pub output_kb: u64,
    pub time_factor: f64,
    pub memory_allowance_kb: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    pub score: f64,
    pub max_score: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: String,
    /// The place among the task's selected cases, from 1.
    pub number: usize,
    pub verdict: Verdict,
    pub reason: Option<Reason>,
    pub message: Option<String>,
    pub cpu_ms: Option<f64>,
    pub wall_ms: Option<f64>,
    pub memory_kb: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<u64>,
    /// Covers the input and the answer, as a solution and a checker see them.
    pub hash: String,
    /// The first run was a narrow TLE beside other jobs, and these are the figures of a second run,
    /// alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rerun_alone: bool,
    /// The result comes from an earlier run with the same key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
    /// With `--only-new`, the baseline has this very failure.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_baseline: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub award: Option<Award>,
    /// The raw score in an optimisation task. It is 0 for a run that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub objective: Option<Objective>,
    /// Which of the expected messages a Kattis validator gave. Without this, `message` tells.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub messages_found: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<Details>>,
    /// The first line of the explanation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
}

/// Points from a checker.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Award {
    /// A Kattis package's `score.txt`.
    Points(f64),
    /// From 0 to 1: a checker's points over its `max_points`, or Kattis's `score_multiplier.txt`.
    Share(f64),
}

/// What helps to understand a run. Every part is bounded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    /// The input, when it is short.
    pub input: Option<String>,
    /// Where the output first differs, from 1.
    pub line: Option<u64>,
    pub column: Option<u64>,
    pub diff: Vec<DiffLine>,
    /// The end of standard error.
    pub stderr: Option<String>,
    pub transcript: Option<String>,
    /// Where the whole output was kept.
    pub output_path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr_path: Option<String>,
    /// The start of the output, when it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffLine {
    pub side: Side,
    /// In the answer for `Side::Expected`, otherwise in the output. Absent for `Side::Gap`.
    pub line: Option<u64>,
    /// With whitespace made visible where it matters.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Both,
    Expected,
    Actual,
    /// Says what was left out.
    Gap,
}

/// One variant in `grader compare`. The list is sorted, fastest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub name: String,
    /// Time over the fastest variant's, with its 95% interval.
    pub ratio: f64,
    pub ratio_low: f64,
    pub ratio_high: f64,
    /// The data tell this variant apart from the fastest.
    pub distinct: bool,
    /// The first faster variant that the data cannot tell this one from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tied_with: Option<String>,
    /// CPU time for one pass over all the cases.
    pub median_ms: f64,
    pub memory_kb: u64,
    /// The variant breaks the memory limit, and was timed without that limit.
    pub memory_lifted: bool,
    pub rounds: usize,
    /// The median for each case, in the order of the solution's `cases`.
    pub case_ms: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Change {
    /// `<task>/<variant>`.
    pub solution: String,
    pub case: Option<String>,
    /// The change fails the gate.
    pub regression: bool,
    pub message: String,
}

/// What a run comes to.
pub enum Outcome {
    /// Something was judged, and every solution met its expectation.
    Met,
    Unmet,
    CouldNotJudge,
}

impl Report {
    pub fn regressions(&self) -> impl Iterator<Item = &Change> {
        self.baseline.iter().flatten().filter(|c| c.regression)
    }

    pub fn outcome(&self) -> Outcome {
        let solutions = || self.solutions.iter();
        let judged_nothing =
            solutions().all(|s| s.verdict == Verdict::Skipped) && self.shard.is_none();
        if judged_nothing
            || self.interrupted
            || !self.errors.is_empty()
            || solutions().any(SolutionResult::has_judge_error)
        {
            Outcome::CouldNotJudge
        } else if solutions().any(SolutionResult::fails_the_gate)
            || self.regressions().next().is_some()
        {
            Outcome::Unmet
        } else if solutions().any(SolutionResult::has_unanswered_case) {
            Outcome::CouldNotJudge
        } else {
            Outcome::Met
        }
    }
}

impl SolutionResult {
    pub fn full_name(&self) -> String {
        format!("{}/{}", self.task, self.name)
    }

    pub fn has_judge_error(&self) -> bool {
        let mut verdicts = self.cases.iter().map(|case| case.verdict);
        self.verdict == Verdict::JudgeError || verdicts.any(|v| v == Verdict::JudgeError)
    }

    pub fn has_unanswered_case(&self) -> bool {
        self.cases.iter().any(CaseResult::is_unanswered)
    }

    pub fn passes(&self) -> usize {
        let is_pass = |case: &&CaseResult| case.verdict == Verdict::Accepted;
        self.cases.iter().filter(is_pass).count()
    }

    pub fn first_failure(&self) -> Option<&CaseResult> {
        self.cases.iter().find(|case| case.verdict.is_failure())
    }

    pub fn slowest_ms(&self) -> Option<f64> {
        (self.cases.iter().filter_map(|case| case.cpu_ms)).reduce(f64::max)
    }

    pub fn total_ms(&self) -> Option<f64> {
        (self.cases.iter().filter_map(|case| case.cpu_ms)).reduce(|sum, ms| sum + ms)
    }

    pub fn peak_kb(&self) -> Option<u64> {
        self.cases.iter().filter_map(|case| case.memory_kb).max()
    }
}

impl CaseResult {
    /// Whether the case ran well, and had no answer to judge its output by.
    pub fn is_unanswered(&self) -> bool {
        self.verdict == Verdict::Skipped && self.cpu_ms.is_some()
    }

    /// Adds clauses, such as hints, to the message.
    pub fn add_clauses(&mut self, clauses: impl IntoIterator<Item = impl ToString>) {
        let added = clauses.into_iter().map(|clause| clause.to_string());
        let all = self.message.take().into_iter().chain(added);
        self.message = all.reduce(|earlier, next| format!("{earlier}; {next}"));
    }

    /// A case with no figures.
    pub fn not_run(name: &str, number: usize, verdict: Verdict) -> Self {
        Self {
            name: name.to_owned(),
            number,
            verdict,
            ..Self::default()
        }
    }
}
