//! Sentences that the saved reports share. They hold users' text, which each format escapes.

use std::collections::HashSet;

use super::{duration, is_unexpected, near_limit, points, size};
use crate::base::terms::Verdict;
use crate::base::text::{count, thousands};
use crate::model::results::{CaseResult, Change, Growth, Report, SolutionResult, Timing};

pub fn clip(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A sign that tells verdicts apart without colour.
pub fn mark(verdict: Verdict) -> char {
    match verdict {
        Verdict::Accepted => '✓',
        Verdict::Skipped => '–',
        Verdict::JudgeError => '!',
        _ => '✗',
    }
}

pub fn tasks(report: &Report) -> impl Iterator<Item = &[SolutionResult]> {
    report.solutions.chunk_by(|a, b| a.task == b.task)
}

/// What differs from the baseline, regressions first, and a sentence on the rest.
pub fn changes(report: &Report) -> Option<(Vec<&Change>, Option<String>)> {
    const ROOM: usize = 200;
    let mut changes: Vec<_> = report.baseline.as_ref()?.iter().collect();
    changes.sort_by_key(|change| !change.regression);
    let footnote = match changes.len() {
        0 => Some("Nothing changed.".to_owned()),
        all if all > ROOM => Some(format!("{} not shown.", count(all - ROOM, "more change"))),
        _ => None,
    };
    changes.truncate(ROOM);
    Some((changes, footnote))
}

pub fn gate(change: &Change) -> &'static str {
    if change.regression {
        "✗ regression"
    } else {
        "noted"
    }
}

/// Why a solution fails the gate, if it does.
pub fn trouble(solution: &SolutionResult) -> Option<String> {
    if solution.has_judge_error() {
        return Some(
            "could not be judged: a checker, a case, the machine or the grader is at fault".into(),
        );
    }
    // The solution's first failure may be an old one, which is not the trouble.
    let new = (solution.first_new_failure()).filter(|case| {
        solution.shortfalls_in_baseline.is_some() && case.verdict != Verdict::CompileError
    });
    solution.fails_the_gate().then(|| match new {
        Some(case) => format!(
            "{} on test {} is not in the baseline",
            case.verdict, case.name
        ),
        None => unmet(solution),
    })
}

fn unmet(solution: &SolutionResult) -> String {
    let plain = || format!("expected {}, got {}", expected(solution), solution.verdict);
    solution.unmet.clone().unwrap_or_else(plain)
}

pub const KNOWN_FAILURES: &str = "Already failing in the baseline";

/// The solutions that `--only-new` lets pass, each with its failure.
pub fn known_failures(report: &Report) -> impl Iterator<Item = (String, String)> {
    (report.solutions.iter())
        .filter(|solution| solution.fails_as_in_baseline())
        .map(|solution| (solution.full_name(), unmet(solution)))
}

pub fn expected(solution: &SolutionResult) -> String {
    let codes: Vec<_> = solution.expected.iter().map(|v| v.code()).collect();
    codes.join(" or ")
}

/// Past a contest's handful of problems, a table for each is more than anyone reads.
pub fn is_archive(tasks: usize) -> bool {
    tasks > 5
}

/// Whether all is well, and the run in one sentence.
pub fn headline(report: &Report) -> (bool, String) {
    let all = &report.solutions;
    let errors = all.iter().filter(|s| s.has_judge_error()).count();
    let unmet = all.iter().filter_map(trouble).count() - errors;
    let regressed = report.regressions().count();
    let judged = all.iter().filter(|s| s.verdict != Verdict::Skipped).count();
    let known = known_failures(report).count();
    let as_before = match known {
        0 => String::new(),
        _ => format!("; {known} failed as in the baseline"),
    };
    let mut culprits = count(all.len(), "solution");
    if unmet < all.len() {
        culprits = format!("{unmet} of {culprits}");
    }
    let faults = [
        report.interrupted.then(|| "Interrupted".to_owned()),
        (!report.errors.is_empty())
            .then(|| format!("{} could not be judged", count(report.errors.len(), "task"))),
        (errors > 0).then(|| format!("{} could not be judged", count(errors, "solution"))),
        (unmet > 0).then(|| format!("{culprits} did not meet expectations")),
        (regressed > 0).then(|| format!("{} against the baseline", count(regressed, "regression"))),
    ];
    let faults: Vec<_> = faults.into_iter().flatten().collect();
    if !faults.is_empty() {
        return (false, faults.join("; ") + &as_before);
    }
    let met = match report.growth.as_deref().map(Growth::sizes) {
        Some(sizes) => format!(
            "{} run at {}",
            count(judged, "variant"),
            count(sizes.len(), "size")
        ),
        None => format!(
            "{} met expectations{as_before}",
            count(judged - known, "solution")
        ),
    };
    match all.len() - judged {
        _ if judged == 0 => (report.shard.is_some(), "Nothing was judged".to_owned()),
        0 => (true, met),
        skipped => (
            !all.iter().any(SolutionResult::has_unanswered_case),
            format!("{met}; {skipped} skipped"),
        ),
    }
}

/// What a reader should know before trusting the rest.
pub fn caveats(report: &Report) -> Vec<String> {
    let mut said = HashSet::new();
    let on_languages = report.solutions.iter().flat_map(on_language);
    let on_languages = on_languages.filter(|remark| said.insert(remark.clone()));
    let on_languages = on_languages
        .map(|remark| format!("Note: {remark}."))
        .collect();
    [gaps(report), report.notices.clone(), on_languages].concat()
}

/// The ways in which the run falls short of judging every case afresh.
pub fn gaps(report: &Report) -> Vec<String> {
    let incomplete = "This run is incomplete: not every case was judged.";
    let waived = "No failure was required: limits were overridden, or only some cases ran.";
    let must_fail = |solution: &SolutionResult| !solution.expected.contains(&Verdict::Accepted);
    let shard = report.shard.map(|shard| {
        let (index, count) = (shard.index, shard.count);
        format!("This is shard {index} of {count}. Required failures are checked on merging.")
    });
    let cases = || report.solutions.iter().flat_map(|solution| &solution.cases);
    let reused = cases().filter(|case| case.cached).count() as u64;
    let gaps = [
        (reused > 0).then(|| {
            format!(
                "Reused from earlier runs: {} of {}.",
                thousands(reused),
                count(cases().count(), "result")
            )
        }),
        (!report.complete).then(|| incomplete.to_owned()),
        shard,
        (report.solutions.iter().any(|solution| {
            must_fail(solution) && (report.failures_waived || solution.failures_waived)
        }))
        .then(|| waived.to_owned()),
    ];
    gaps.into_iter().flatten().collect()
}

/// What a timed variant's figures do not say by themselves.
pub fn timing_remarks(timing: &Timing) -> impl Iterator<Item = String> {
    let tie = timing.tied_with.as_ref();
    let tie = tie.map(|other| format!("the data cannot tell it apart from {other}"));
    let lifted = "over the memory limit, and timed with that limit lifted";
    tie.into_iter()
        .chain(timing.memory_lifted.then(|| lifted.to_owned()))
}

/// The variants that a comparison leaves out, and why.
pub fn unranked<'a>(report: &'a Report, timings: &[Timing]) -> Vec<(&'a str, String)> {
    let is_left_out = |solution: &&SolutionResult| timings.iter().all(|t| t.name != solution.name);
    let explain = |solution: &'a SolutionResult| {
        let note = solution.notes.iter().find(|note| note.is_on_ranking());
        let plain = || format!("{}, so not ranked", solution.verdict);
        (
            &*solution.name,
            note.map_or_else(plain, ToString::to_string),
        )
    };
    report
        .solutions
        .iter()
        .filter(is_left_out)
        .map(explain)
        .collect()
}

pub fn provenance(report: &Report) -> String {
    let machine = &report.machine;
    let sandbox = match &report.sandbox[..] {
        [] => "none".to_owned(),
        layers => layers.join(", "),
    };
    format!(
        "grader {} · {} {} · {} · {} on {} · sandbox: {sandbox}",
        report.grader_version,
        machine.os,
        machine.arch,
        machine.cpu,
        count(machine.jobs, "job"),
        count(machine.cores, "core"),
    )
}

/// The task's own limits, before any language's allowances.
pub fn task_limits(solution: &SolutionResult) -> String {
    let limits = &solution.limits;
    let time = duration(limits.time_ms / limits.time_factor);
    let memory = size(limits.memory_kb.saturating_sub(limits.memory_allowance_kb));
    format!("Limits: {time} of CPU time and {memory} of memory")
}

pub fn score(score: f64, max_score: Option<f64>) -> String {
    match max_score {
        Some(max) => format!("{} / {}", points(score), points(max)),
        None => points(score),
    }
}

/// The points from a task's groups, or the sum of its raw scores.
pub fn total_score(solution: &SolutionResult) -> Option<String> {
    let of_groups = solution
        .score
        .map(|points| score(points, solution.max_score));
    of_groups.or_else(|| Some(solution.total_earned()?.to_string()))
}

/// What holds for every solution in its language, and is said once in a run.
pub fn on_language(solution: &SolutionResult) -> Vec<String> {
    let limits = &solution.limits;
    let allowances = [
        (limits.time_factor != 1.0).then(|| format!("{}× the time", points(limits.time_factor))),
        (limits.memory_allowance_kb > 0)
            .then(|| format!("{} more memory", size(limits.memory_allowance_kb))),
    ];
    let allowances = allowances.into_iter().flatten();
    let allowances = allowances.reduce(|first, second| format!("{first} and {second}"));
    let notes = solution.notes.iter().filter(|note| note.is_on_language());
    (allowances
        .map(|words| format!("{} gets {words}", solution.language))
        .into_iter())
    .chain(notes.map(ToString::to_string))
    .filter(|_| solution.why_not_run.is_none() || solution.slowest_ms().is_some())
    .collect()
}

/// A solution's own notes, its narrow passes and its reruns.
pub fn remarks(solution: &SolutionResult) -> Vec<String> {
    let limits = &solution.limits;
    let notes = solution.notes.iter().filter(|note| !note.is_on_language());
    let mut remarks = Vec::from_iter(notes.map(ToString::to_string));
    let cases = solution.cases.iter();
    let narrow = cases
        .clone()
        .filter_map(|c| Some((near_limit(c, limits)?, &c.name)));
    if let Some(((limit, share), name)) = narrow.max_by(|a, b| a.0.1.total_cmp(&b.0.1)) {
        let percent = share * 100.0;
        remarks.push(format!(
            "passed case {name} at {percent:.0}% of the {limit} limit"
        ));
    }
    let reruns = cases.filter(|case| case.rerun_alone).count();
    if reruns > 0 {
        let reruns = count(reruns, "case");
        remarks.push(format!(
            "{reruns} rerun alone, after a narrow TLE beside other jobs"
        ));
    }
    remarks
}

/// `22.1 ms, 2.8 MB`, and whatever else was measured.
pub fn measurements(case: &CaseResult) -> String {
    let instructions = case.instructions.map(thousands);
    let parts = [
        case.earned().map(|score| format!("score {score}")),
        case.cpu_ms.map(duration),
        case.memory_kb.map(size),
        instructions.map(|number| format!("{number} instructions")),
        case.rerun_alone.then(|| "rerun alone".to_owned()),
        case.cached.then(|| "cached".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// `WA on case 3: expected 4, got 6`.
pub fn failure(case: &CaseResult) -> String {
    let start = format!("{} on case {}", case.verdict, case.name);
    match &case.message {
        Some(message) => format!("{start}: {}", gist(message)),
        None => start,
    }
}

/// As much of a message as fits a title.
pub fn gist(message: &str) -> String {
    clip(message.trim().lines().next().unwrap_or_default(), 160)
}

/// The verdict of a solution that passes the gate.
pub fn outcome(solution: &SolutionResult) -> String {
    match solution.verdict {
        Verdict::Skipped if solution.has_unanswered_case() => {
            "not judged, for lack of an answer or a checker".to_owned()
        }
        Verdict::Skipped => "skipped".to_owned(),
        verdict if !solution.as_expected => format!("{verdict}, as in the baseline"),
        verdict => format!("{verdict}, as expected"),
    }
}

/// The failures worth a closer look, unexpected ones first, and a sentence on the rest.
pub fn failures<'a>(
    report: &Report,
    solution: &'a SolutionResult,
) -> (Vec<&'a CaseResult>, Option<String>) {
    // A failed build is told once, by the solution's message.
    let ran = |case: &&CaseResult| {
        case.verdict.is_failure() && case.verdict != Verdict::CompileError || case.is_unanswered()
    };
    let mut cases: Vec<_> = solution.cases.iter().filter(ran).collect();
    cases.sort_by_cached_key(|c| {
        (
            c.verdict != Verdict::JudgeError,
            !is_unexpected(solution, c),
        )
    });
    let most = if trouble(solution).is_some() { 10 } else { 3 };
    let room = (500 / report.solutions.len()).clamp(1, most);
    let rest = cases.drain(room.min(cases.len())..).count();
    let rest = (rest > 0).then(|| format!("{} not shown.", count(rest, "more failing case")));
    (cases, rest)
}
