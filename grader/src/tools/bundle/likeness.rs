//! Holds a bundle to what its source does.

use anyhow::Result;

use crate::base::terms::Verdict;
use crate::engine::{CaseRunner, Engine, RunOverrides};
use crate::model::plan::{Case, CheckKind, Solution, Task};
use crate::model::results::CaseResult;
use crate::os::Worker;
use crate::store::Key;

#[derive(PartialEq)]
struct Behaviour {
    verdict: Verdict,
    /// Absent for a run that was stopped, since how far it came is chance.
    output: Option<Key>,
}

/// Says how the bundle differs from the task's solution, on the first case where it does. `results`
/// are the bundle's, if it could be judged.
pub fn first_difference(
    engine: &Engine,
    task: &Task,
    bundle: &Solution,
    results: &[CaseResult],
) -> Result<Option<String>> {
    // Where only one output is right, a pass says all.
    let is_settled = |index: usize| {
        let has_passed = |result: &CaseResult| result.verdict == Verdict::Accepted;
        matches!(task.check, CheckKind::Comparison(_)) && results.get(index).is_some_and(has_passed)
    };
    let open = (0..task.cases.len()).filter(|&index| !is_settled(index));
    let cases = Vec::from_iter(open.map(|index| &task.cases[index]));
    let has_failed = results.iter().any(|result| result.verdict.is_failure());
    if cases.is_empty() {
        return Ok(None);
    }
    let (Ok(source), Ok(bundle)) = (
        engine.runner(task, &task.solutions[0])?,
        engine.runner(task, bundle)?,
    ) else {
        // The source may lack a header that only the user's own macros ask for.
        let words = "fails, and its source does not compile";
        return Ok(has_failed.then(|| words.to_owned()));
    };
    let differences = (engine.pool).map(&cases, |worker, case| {
        let difference = difference(worker, &source, &bundle, case)?;
        Ok(difference.map(|words| format!("{words} on test {}", case.name)))
    })?;
    Ok(differences.into_iter().flatten().next())
}

fn difference(
    worker: &mut dyn Worker,
    source: &CaseRunner,
    bundle: &CaseRunner,
    case: &Case,
) -> Result<Option<String>> {
    let mut run = |runner| behaviour(worker, runner, case);
    let (wanted, got) = (run(source)?, run(bundle)?);
    if wanted.verdict != got.verdict {
        // The user's own macros may be what fails the source.
        let words = format!(
            "gets {} where its source gets {}",
            got.verdict, wanted.verdict
        );
        return Ok((got.verdict != Verdict::Accepted).then_some(words));
    }
    // A program that goes by chance or by the clock differs from itself too.
    let differs = wanted != got && run(source)? == wanted && run(bundle)? == got;
    Ok(differs.then(|| "does not print what its source prints".to_owned()))
}

fn behaviour(worker: &mut dyn Worker, runner: &CaseRunner, case: &Case) -> Result<Behaviour> {
    let attempt = runner.attempt(worker, case.into(), RunOverrides::default())?;
    let printed = Key::of_contents([attempt.run.stdout.content()])?;
    let dialogue = (attempt.transcript.as_ref()).map(|log| log.first_lines(usize::MAX));
    Ok(Behaviour {
        verdict: attempt.finding.verdict(),
        output: (attempt.run.stopped.is_none()).then(|| Key::of((printed, dialogue))),
    })
}
