//! Made-up results for tests.

use super::*;
use crate::base::terms::{Expectation, Goal, Objective, Verdict};

/// Text that means something to HTML, XML, Markdown, a terminal or GitHub Actions.
pub const HOSTILE: &str = "<script>document.title='owned'</script><img src=x>\"'&amp; a|b \\| `c` \
    ]]> [d](e) \0\x1b[2J\u{ffff}\r::error::one\n  ::warning::two\n\n```\n# three ##[error]four %0A";

pub fn case(number: usize, verdict: Verdict, cpu_ms: f64, memory_kb: u64) -> CaseResult {
    CaseResult {
        cpu_ms: Some(cpu_ms),
        wall_ms: Some(cpu_ms + 0.4),
        memory_kb: Some(memory_kb),
        ..CaseResult::not_run(&number.to_string(), number, verdict)
    }
}

pub fn solution(full_name: &str, expected: Verdict, cases: Vec<CaseResult>) -> SolutionResult {
    let (task, name) = full_name.split_once('/').unwrap();
    let failure = cases.iter().find(|case| case.verdict.is_failure());
    let verdict = failure.map_or(Verdict::Accepted, |case| case.verdict);
    SolutionResult {
        task: task.into(),
        name: name.into(),
        verdict,
        expected: vec![expected],
        as_expected: verdict == expected,
        unmet: (verdict != expected).then(|| format!("expected {expected}, got {verdict}")),
        source: format!("solutions/{full_name}.rs"),
        source_hash: "5".into(),
        language: "rust".into(),
        limits: EffectiveLimits {
            time_ms: 1000.0,
            wall_ms: 3000.0,
            memory_kb: 16384,
            stack_kb: 16384,
            output_kb: 65536,
            time_factor: 1.0,
            memory_allowance_kb: 0,
        },
        expectation: Expectation::listed(&[expected]),
        cases,
        ..SolutionResult::default()
    }
}

/// A variant of an optimisation task. A case with no score is WA.
pub fn scored(
    full_name: &str,
    goal: Goal,
    scores: impl IntoIterator<Item = Option<i128>>,
) -> SolutionResult {
    let cases = (1..).zip(scores).map(|(number, score)| {
        let verdict = score.map_or(Verdict::WrongAnswer, |_| Verdict::Accepted);
        CaseResult {
            objective: Some(Objective::Whole(score.unwrap_or(0))),
            ..case(number, verdict, 1.0, 2000)
        }
    });
    SolutionResult {
        goal: Some(goal),
        ..solution(full_name, Verdict::Accepted, cases.collect())
    }
}

pub fn report(solutions: Vec<SolutionResult>) -> Report {
    Report {
        schema: SCHEMA,
        grader_version: "0.1.0".into(),
        complete: true,
        interrupted: false,
        machine: Machine {
            os: "linux".into(),
            arch: "x86_64".into(),
            cpu: "Example CPU".into(),
            cores: 2,
            jobs: 2,
        },
        sandbox: vec!["landlock".into(), "seccomp".into()],
        plan_hash: "7".into(),
        flags: Vec::new(),
        failures_waived: false,
        all_cases: true,
        shard: None,
        notices: Vec::new(),
        solutions,
        ..Report::default()
    }
}

pub fn regression(solution: &str) -> Change {
    Change {
        solution: solution.into(),
        case: Some("3".into()),
        regression: true,
        message: "instructions grew by 9%".into(),
    }
}

fn wrong_answer(number: usize) -> CaseResult {
    let line = |side, line, text: &str| DiffLine {
        side,
        line: Some(line),
        text: text.into(),
    };
    let details = Details {
        input: Some("6\n".into()),
        line: Some(4),
        column: Some(1),
        diff: vec![
            line(Side::Both, 3, "4 1 5 2 6 3"),
            line(Side::Expected, 4, "4"),
            line(Side::Actual, 4, "6"),
        ],
        output_path: Some(".grader/out/1.out".into()),
        ..Details::default()
    };
    CaseResult {
        message: Some("expected 4, got 6".into()),
        details: Some(Box::new(details)),
        ..case(number, Verdict::WrongAnswer, 0.3, 1900)
    }
}

/// Two tasks, with an expected MLE, an unexpected WA, a narrow pass and a comparison.
pub fn realistic() -> Report {
    use Verdict::{Accepted, MemoryLimit};
    // Time and memory grow from the first of each pair to the second.
    let variant = |name, verdict, count: usize, ms: (f64, f64), kb: (f64, f64)| {
        let cases = (1..=count).map(|number| {
            let along = (number - 1) as f64 / (count - 1) as f64;
            let grow = |(from, to): (f64, f64)| from * (to / from).powf(along.powf(1.5));
            case(number, verdict, grow(ms), grow(kb) as u64)
        });
        solution(name, verdict, cases.collect())
    };
    let clocks = |name, ms, kb| variant(name, Accepted, 10, ms, kb);
    let checker = |name, ms| variant(name, Accepted, 8, (0.3, ms), (1900.0, 1950.0));
    let hog = (17020.0, 19000.0);
    let mut solutions = vec![
        variant("clocks/bfs-bitmask", MemoryLimit, 10, (8.0, 9.0), hog),
        clocks("clocks/bfs-bitset", (1.5, 14.0), (8800.0, 9900.0)),
        clocks("clocks/bfs-hash", (0.6, 48.0), (2200.0, 14200.0)),
        clocks("clocks/bfs-hash-ordered", (0.5, 19.0), (2200.0, 6100.0)),
        clocks("clocks/enumerate", (3.0, 4.2), (1900.0, 2000.0)),
        clocks("clocks/linear", (0.3, 0.33), (1800.0, 1850.0)),
        checker("checker/bitmask", 62.0),
        checker("checker/bitmask-scan", 410.0),
        checker("checker/markers", 700.0),
        checker("checker/mirror", 31.0),
        checker("checker/symmetry", 14.0),
    ];
    let mut cases = solutions[9].cases.clone();
    cases[0] = wrong_answer(1);
    solutions[9] = solution("checker/mirror", Accepted, cases);
    let timing = |place: usize| {
        let solution = &solutions[place];
        let median_ms = solution.total_ms().unwrap();
        let ratio = median_ms / solutions[5].total_ms().unwrap();
        let spread = if place == 5 { 1.0 } else { 1.08 };
        Timing {
            name: solution.name.clone(),
            ratio,
            ratio_low: ratio / spread,
            ratio_high: ratio * spread,
            distinct: place != 5,
            tied_with: None,
            median_ms,
            memory_kb: solution.peak_kb().unwrap(),
            memory_lifted: place == 0,
            rounds: 40,
            case_ms: solution.cases.iter().filter_map(|c| c.cpu_ms).collect(),
        }
    };
    Report {
        comparison: Some([5, 4, 3, 1, 0, 2].map(timing).into()),
        ..report(solutions)
    }
}

/// Has every optional part, and [`HOSTILE`] in every string that is shown.
pub fn hostile() -> Report {
    let text = || HOSTILE.to_owned();
    let mut report = realistic();
    report.solutions.truncate(1);
    let solution = &mut report.solutions[0];
    (solution.task, solution.name, solution.source) = (text(), text(), text());
    (solution.unmet, solution.why_not_run) = (Some(text()), Some(text()));
    (solution.language, solution.notes) = (text(), vec![text().into()]);
    (solution.score, solution.max_score) = (Some(12.5), Some(100.0));
    (
        solution.limits.time_factor,
        solution.limits.memory_allowance_kb,
    ) = (3.0, 8192);
    solution.as_expected = false;
    solution.groups.push(GroupResult {
        name: text(),
        verdict: Verdict::WrongAnswer,
        score: 12.5,
        max_score: Some(40.0),
    });
    let case = &mut solution.cases[0];
    *case = wrong_answer(1);
    (case.name, case.message) = (text(), Some(text()));
    (case.instructions, case.rerun_alone) = (Some(1_234_567), true);
    let details = case.details.as_mut().unwrap();
    details.diff[2].text = text();
    (details.input, details.stderr) = (Some(text()), Some(text()));
    (details.transcript, details.output_path) = (Some(text()), Some(text()));
    report.baseline = Some(vec![Change {
        case: Some(text()),
        message: text(),
        ..regression(&solution.full_name())
    }]);
    report.comparison.as_mut().unwrap()[4].name = text();
    (report.notices, report.flags, report.sandbox) = (vec![text()], vec![text()], vec![text()]);
    (report.grader_version, report.machine.cpu) = (text(), text());
    report.complete = false;
    report
}

/// 100,000 runs: a solution that passes all but case 49,999, and one that is always wrong.
pub fn large() -> Report {
    let nearly = (1..=50_000).map(|number| match number {
        49_999 => wrong_answer(number),
        _ => case(number, Verdict::Accepted, 1.0, 2000),
    });
    let wrong = (1..=50_000).map(wrong_answer);
    report(vec![
        solution("sum/nearly", Verdict::Accepted, nearly.collect()),
        solution("sum/wrong", Verdict::WrongAnswer, wrong.collect()),
    ])
}

/// Fails on what a terminal or an Actions log would act on.
pub fn assert_inert(output: &str) {
    let raw = |c: char| (c.is_control() && c != '\n' && c != '\t') || c == '\u{ffff}';
    for line in output.split('\n') {
        let command = line.trim_start().starts_with("::") || line.contains("##[");
        assert!(!command && !line.contains(raw), "{line:?}");
    }
}
