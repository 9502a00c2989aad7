//! Figures that every report shows, worked out and worded once.

pub mod explanation;
pub mod growth;
pub mod scores;
pub mod standings;
pub mod tables;
pub mod text_block;
pub mod wording;

use crate::base::terms::Verdict;
use crate::model::results::{CaseResult, EffectiveLimits, Report, SolutionResult};

/// A pass that uses more than this share of a limit may fail on another machine.
pub const NEAR: f64 = 0.8;

/// Seconds as USACO prints them: `0.022`.
pub fn seconds(ms: f64) -> String {
    format!("{:.3}", ms / 1000.0)
}

/// About three digits and a unit: `0.31 ms`, `22.1 ms`, `1.25 s`.
pub fn duration(ms: f64) -> String {
    // The bounds are where rounding would add a digit.
    match ms {
        ..9.995 => format!("{ms:.2} ms"),
        ..99.95 => format!("{ms:.1} ms"),
        ..999.5 => format!("{ms:.0} ms"),
        ..9995.0 => format!("{:.2} s", ms / 1000.0),
        _ => format!("{:.1} s", ms / 1000.0),
    }
}

/// `512 KB`, `2.8 MB` or `16.0 MB`, where a megabyte is 2^20 bytes.
pub fn size(kb: u64) -> String {
    match kb {
        ..1024 => format!("{kb} KB"),
        _ => format!("{:.1} MB", kb as f64 / 1024.0),
    }
}

/// A score to four places, with no trailing zeros: `40`, `33.3333`.
pub fn points(score: f64) -> String {
    // Adding zero turns -0, which is the sum of no scores, into 0.
    let fixed = format!("{:.4}", score + 0.0);
    fixed.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Each correct variant's total CPU time over the fastest one's.
///
/// A variant that ran only some of the cases, as in a shard, has no total to compare.
pub fn relative_times(task_solutions: &[SolutionResult]) -> Vec<Option<f64>> {
    let cases = task_solutions.iter().map(|s| s.cases.len()).max();
    let total = |solution: &SolutionResult| {
        let correct = solution.verdict == Verdict::Accepted && Some(solution.passes()) == cases;
        solution
            .total_ms()
            .filter(|&ms| correct && ms > 0.0 && solution.goal.is_none())
    };
    let totals: Vec<_> = task_solutions.iter().map(total).collect();
    let fastest = totals.iter().flatten().copied().reduce(f64::min);
    totals.iter().map(|&ms| Some(ms? / fastest?)).collect()
}

/// The limit that a pass came closest to, and the share that it used, if that is above 80%.
pub fn near_limit(case: &CaseResult, limits: &EffectiveLimits) -> Option<(&'static str, f64)> {
    let time = case.cpu_ms.unwrap_or(0.0) / limits.time_ms;
    let memory = case.memory_kb.unwrap_or(0) as f64 / limits.memory_kb as f64;
    // A solver in an optimisation task means to use nearly all of its time.
    let time = if case.objective.is_some() { 0.0 } else { time };
    [("time", time), ("memory", memory)]
        .into_iter()
        .filter(|&(_, share)| case.verdict == Verdict::Accepted && share > NEAR)
        .max_by(|a, b| a.1.total_cmp(&b.1))
}

/// Whether a case failed in a way that neither its solution's expectation nor a baseline permits.
pub fn is_unexpected(solution: &SolutionResult, case: &CaseResult) -> bool {
    !case.in_baseline && solution.is_forbidden(case)
}

/// The shell command that judges this solution again, on the first case that it should not fail.
pub fn rerun_command(report: &Report, solution: &SolutionResult) -> String {
    if let Some(growths) = &report.growth {
        return growth::rerun_command(report, growths, solution);
    }
    let name = filter_of(solution);
    let failure = solution.cases.iter().find(|c| is_unexpected(solution, c));
    let failure = failure.filter(|case| case.verdict != Verdict::CompileError);
    run_command(name, failure.map(|case| &*case.name), &report.flags)
}

fn filter_of(solution: &SolutionResult) -> String {
    (solution.filter.clone()).unwrap_or_else(|| solution.full_name())
}

pub fn run_command(filter: String, case: Option<&str>, flags: &[String]) -> String {
    let mut options = match case {
        Some(case) if case.starts_with('-') => vec![format!("--case={case}")],
        Some(case) => vec!["--case".to_owned(), case.to_owned()],
        None => Vec::new(),
    };
    options.extend_from_slice(flags);
    let words = if filter.starts_with('-') {
        [options, vec!["--".to_owned(), filter]].concat()
    } else {
        [vec![filter], options].concat()
    };
    format!("grader run {}", crate::base::text::shell_line(words))
}

#[cfg(test)]
mod tests;
