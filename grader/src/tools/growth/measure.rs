//! Runs the variants on one input, and makes a point of each run.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::vote::{Vote, is_reference};
use crate::base::streams::Captured;
use crate::base::terms::Verdict;
use crate::engine::{CaseRunner, Shown};
use crate::model::results::{CaseResult, Point, case_of_size};
use crate::os::Worker;

const MOST_RUNS: usize = 5;

pub struct Measured {
    pub point: Point,
    pub case: CaseResult,
    pub has_printed: bool,
    /// The run is wrong by the reference's answer.
    pub defies_reference: bool,
}

/// Each pass is measured again for up to `allowance`.
pub fn measure(
    worker: &mut dyn Worker,
    runners: &[&CaseRunner],
    size: u64,
    input: &Captured,
    allowance: Duration,
) -> Result<Vec<Measured>> {
    let vote = Vote::hold(worker, runners, input)?;
    let name = case_of_size(size);
    let mut cases = Vec::from_iter(vote.attempts.iter().map(|attempt| attempt.result(&name, 0)));
    steady(worker, runners, input, &mut cases, allowance)?;

    let answers = vote.count(Verdict::Accepted) + vote.count(Verdict::WrongAnswer);
    let author = vote.author.map(|place| &runners[place].solution.name);
    let is_by_reference = (vote.author).is_some_and(|place| is_reference(runners[place]));
    let mut runs = Vec::new();
    for ((runner, attempt), mut case) in runners.iter().zip(vote.attempts).zip(cases) {
        let (verdict, has_printed) = (case.verdict, attempt.run.stdout.len() > 0);
        let is_alone = verdict == Verdict::Accepted && answers == 1;
        let point = Point {
            unchecked: is_alone && runner.task.helpers().next().is_none(),
            disputed: vote.is_tied && matches!(verdict, Verdict::Accepted | Verdict::WrongAnswer),
            ..point_of(&case, size)
        };
        if matches!(verdict, Verdict::WrongAnswer | Verdict::RuntimeError) {
            let evidence = runner.evidence(worker, input.into(), false, Shown::Failures, attempt);
            let author = author.filter(|author| {
                verdict == Verdict::WrongAnswer && **author != runner.solution.name
            });
            case.add_clauses(author.map(|author| match vote.is_tied {
                true => format!("the answer is that of {author}, which may be the wrong one"),
                false => format!("the answer is that of {author}"),
            }));
            case.add_clauses(evidence.hints);
            case.details = Some(Box::new(evidence.details));
        }
        runs.push(Measured {
            point,
            case,
            has_printed,
            defies_reference: is_by_reference && verdict == Verdict::WrongAnswer,
        });
    }
    Ok(runs)
}

pub fn point_of(case: &CaseResult, size: u64) -> Point {
    Point {
        size,
        verdict: case.verdict,
        cpu_ms: case.cpu_ms.unwrap_or_default(),
        memory_kb: case.memory_kb.unwrap_or_default(),
        unchecked: false,
        disputed: false,
    }
}

/// Measures each runner's pass again, in turns, for up to `allowance` each.
pub fn steady(
    worker: &mut dyn Worker,
    runners: &[&CaseRunner],
    input: &Captured,
    cases: &mut [CaseResult],
    allowance: Duration,
) -> Result<()> {
    let mut spent = vec![Duration::ZERO; cases.len()];
    for _ in 1..MOST_RUNS {
        for ((runner, case), spent) in runners.iter().zip(&mut *cases).zip(&mut spent) {
            let cost = Duration::from_secs_f64(case.wall_ms.unwrap_or_default() / 1000.0);
            if case.verdict == Verdict::Accepted && *spent + cost <= allowance {
                let start = Instant::now();
                runner.measure_again(worker, input.into(), case)?;
                *spent += start.elapsed();
            }
        }
    }
    Ok(())
}
