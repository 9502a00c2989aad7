//! The task's own cases, which a program must pass before its answers are trusted.

use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::Inputs;
use crate::base::streams::Content;
use crate::base::terms::{KIB, Limits, MIB, Verdict};
use crate::engine::{Attempt, CaseRunner, Engine, Event, RunOverrides};
use crate::model::plan::{Case, Task};
use crate::os::Worker;
use crate::shape::Shape;

/// A search starts with this many of the task's cases, of up to this size. The rest are for `run`.
const MOST_CASES: usize = 30;
const LARGEST_CASE: u64 = 256 * KIB;
/// A brute force is not meant for a larger case, unless there is no smaller one.
const LARGEST_VOUCHING_CASE: u64 = KIB;
const MOST_VOUCHING_CASES: usize = 10;
/// Once a program has passed a case, a later one is given up after this much longer.
const PATIENCE: Duration = Duration::from_secs(1);
/// Larger cases would take seconds to check, and smaller ones show a mistyped shape as well.
const MOST_BYTES_CHECKED: u64 = 32 * MIB;

/// What the task's cases say of a program that is to give answers.
pub enum Standing {
    /// It passed those that were within its reach, or the task has none.
    Trusted,
    /// It could not finish even the smallest.
    Untried,
    /// The words follow the program's name.
    Faulty(String),
}

pub struct FailedCase<'a> {
    pub case: &'a Case,
    pub attempt: Attempt,
}

impl<'a> Inputs<'a> {
    /// The cases that a search starts with, smallest first.
    pub fn small_cases(&self) -> Vec<&'a Case> {
        let mut cases = by_size(self.task);
        cases.retain(|case| size(case) <= LARGEST_CASE);
        cases.truncate(MOST_CASES);
        cases
    }

    /// The small cases whose answers came from no reference.
    pub(super) fn vouching_cases(&self) -> Vec<&'a Case> {
        let mut cases = self.small_cases();
        cases.retain(|case| self.is_checkable(case) && !self.is_saved(case));
        cases
    }

    pub fn standing(&self, worker: &mut dyn Worker, author: &CaseRunner) -> Result<Standing> {
        let cases = self.vouching_cases();
        let tiny = cases.partition_point(|case| size(case) <= LARGEST_VOUCHING_CASE);
        let mut time = self
            .task
            .limits
            .resolve(self.engine.options.time_scale)
            .time;
        let (mut has_passed, mut crash) = (false, None);
        for &case in cases.iter().take(tiny.clamp(1, MOST_VOUCHING_CASES)) {
            let overrides = RunOverrides {
                stop_at: Some(Limits {
                    time,
                    ..author.limits
                }),
                ..RunOverrides::default()
            };
            let mut attempt = author.attempt(worker, case.into(), overrides)?;
            let (verdict, name) = (attempt.finding.verdict(), &case.name);
            let mut words = attempt.finding.to_string();
            if matches!(verdict, Verdict::WrongAnswer | Verdict::RuntimeError) {
                let hints = author.hints(worker, case.into(), true, &mut attempt);
                words.extend(hints.iter().map(|hint| format!("; {hint}")));
            }
            match verdict {
                Verdict::Accepted => {
                    (has_passed, time) = (true, time.min(2 * attempt.run.cpu + PATIENCE));
                }
                Verdict::JudgeError => bail!("JE on case {name}: {words}"),
                Verdict::WrongAnswer if tiny > 0 => {
                    return Ok(Standing::Faulty(format!(
                        "is itself wrong on case {name}: {words}"
                    )));
                }
                // A short input may still be past the arrays of a brute force.
                Verdict::RuntimeError if tiny > 0 => {
                    crash.get_or_insert(format!("got RE on case {name}: {words}"));
                }
                _ => break,
            }
        }
        Ok(match crash {
            _ if has_passed || cases.is_empty() => Standing::Trusted,
            Some(words) => Standing::Faulty(words),
            None => Standing::Untried,
        })
    }

    /// A reference that fails the task's own cases cannot convict anyone, so that is an error.
    pub fn vouch_for_reference(&self, reference: &CaseRunner) -> Result<()> {
        let name = &reference.solution.name;
        match self.engine.pool.alone(|worker| self.standing(worker, reference))? {
            Standing::Trusted => {}
            Standing::Untried => self.engine.reporter.report(Event::Notice(&format!(
                "the task's cases are beyond the reference, {name}, so nothing shows that it is right"
            ))),
            Standing::Faulty(words) => bail!("the reference, {name}, {words}"),
        }
        Ok(())
    }

    /// The first of the small cases on which the variant gets a verdict that `counts`, and that is not
    /// expected of it.
    pub fn failed_case(
        &self,
        variant: &CaseRunner,
        reference: Option<&CaseRunner>,
        counts: fn(Verdict) -> bool,
    ) -> Result<Option<FailedCase<'a>>> {
        let cases = self.small_cases();
        let judge = |worker: &mut dyn Worker, index: usize| {
            let case = cases[index];
            let overrides = RunOverrides {
                is_unchecked: !self.is_checkable(case),
                ..RunOverrides::default()
            };
            let attempt = variant.attempt(worker, case.into(), overrides)?;
            let verdict = attempt.finding.verdict();
            if verdict == Verdict::JudgeError {
                bail!("JE on case {}: {}", case.name, attempt.finding);
            }
            // A saved answer came from a reference, which may have been mended since.
            if let Some(reference) =
                reference.filter(|_| verdict == Verdict::WrongAnswer && self.is_saved(case))
            {
                let finding = reference.attempt(worker, case.into(), overrides)?.finding;
                if finding.verdict() == Verdict::WrongAnswer {
                    return Ok(None);
                }
            }
            let fails =
                counts(verdict) && variant.solution.expectation.forbids(&case.name, verdict);
            Ok(fails.then_some(FailedCase { case, attempt }))
        };
        let is_slow = |failed: &Option<FailedCase>| {
            (failed.iter()).any(|failed| failed.attempt.finding.verdict() == Verdict::TimeLimit)
        };
        let again = |worker: &mut dyn Worker, index, _| judge(worker, index);
        let mut first = None;
        (self.engine.pool).in_order_confirmed(
            cases.len(),
            judge,
            is_slow,
            again,
            |_, failed| {
                first = failed;
                super::stop_if(first.is_some())
            },
        )?;
        Ok(first)
    }

    /// Whether `stress` or `gen` saved a reference's answer for the case, and nobody has edited it.
    fn is_saved(&self, case: &Case) -> bool {
        let workspace = self.engine.builder.workspace;
        (case.answer.as_ref()).is_some_and(|answer| workspace.has_written(answer))
    }

    fn is_checkable(&self, case: &Case) -> bool {
        case.answer.is_some() || self.task.interactor().is_some()
    }
}

/// Holds the shape to the cases, since a mistyped shape would make illegal inputs. A shape that
/// `is_narrow` need not fit them.
pub fn check_shape(engine: &Engine, shape: &Shape, task: &Task, is_narrow: bool) -> Result<()> {
    let mut total = 0;
    for case in by_size(task) {
        total += size(case);
        if total > MOST_BYTES_CHECKED {
            break;
        }
        let text = Content::file(&case.input).text_if(true).head(usize::MAX)?;
        if let Err(misfit) = shape.read(text) {
            let name = &case.name;
            ensure!(
                is_narrow,
                "case {name} does not fit the shape, which may be mistyped: {misfit}\n\
                 If the shape allows less than the statement on purpose, pass --narrow"
            );
            let words = format!("the narrow shape leaves out case {name}: {misfit}");
            engine.reporter.report(Event::Notice(&words));
            break;
        }
    }
    Ok(())
}

fn by_size(task: &Task) -> Vec<&Case> {
    let mut cases = Vec::from_iter(&task.cases);
    cases.sort_by_cached_key(|case| size(case));
    cases
}

fn size(case: &Case) -> u64 {
    case.input.metadata().map_or(0, |file| file.len())
}
