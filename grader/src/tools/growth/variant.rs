//! One variant's runs so far, and what they come to.

use std::collections::BTreeMap;

use anyhow::Result;

use super::fit::{Fit, is_in_doubt};
use super::measure::Measured;
use super::schedule::{Climber, expected_ms};
use super::vote::is_expected;
use crate::base::streams::Captured;
use crate::base::terms::{Expectation, Rule, Verdict};
use crate::base::text::thousands;
use crate::engine::CaseRunner;
use crate::engine::judge;
use crate::engine::milliseconds;
use crate::model::results::{CaseResult, Growth, Point, SolutionResult};
use crate::os::{CPU_TIME_STEP, Worker};

/// Being too slow or too large at some size is a finding, and no failure.
const FINDINGS: [Verdict; 4] = [
    Verdict::Accepted,
    Verdict::TimeLimit,
    Verdict::MemoryLimit,
    Verdict::OutputLimit,
];

pub struct Variant<'a> {
    pub runner: &'a CaseRunner<'a>,
    pub growth: Growth,
    /// The least size that the budget had no room for.
    pub cut_at: Option<u64>,
    /// From this size on, the reference may overrun its arrays, and is not run.
    pub outgrown_at: Option<u64>,
    /// The variant is wrong on this one of the task's own cases.
    pub failed_case: Option<CaseResult>,
    /// The variant breaks a limit on this one of them, and so cannot pass at the bound.
    pub case_past_limits: Option<CaseResult>,
    /// It is kept apart until the curve has been fitted, since it is of another kind of input.
    pub hard_failure: Option<Measured>,
    pub has_printed: bool,
    has_passed: bool,
    cases: BTreeMap<u64, CaseResult>,
}

impl<'a> Variant<'a> {
    pub fn new(runner: &'a CaseRunner<'a>) -> Self {
        let growth = Growth {
            name: runner.solution.name.clone(),
            clock_step_ms: (!CPU_TIME_STEP.is_zero()).then(|| milliseconds(CPU_TIME_STEP)),
            ..Growth::default()
        };
        Self {
            runner,
            growth,
            cut_at: None,
            outgrown_at: None,
            failed_case: None,
            case_past_limits: None,
            hard_failure: None,
            has_printed: false,
            has_passed: false,
            cases: BTreeMap::new(),
        }
    }

    pub fn climber(&self) -> Option<Climber<'_>> {
        (self.cut_at.or(self.outgrown_at).is_none() && self.failed_case.is_none()).then(|| {
            Climber {
                growth: &self.growth,
                limit_ms: self.limit_ms(),
            }
        })
    }

    fn limit_ms(&self) -> f64 {
        self.runner.limits.time.as_secs_f64() * 1000.0
    }

    pub fn is_due_at(&self, size: u64) -> bool {
        let failure = self.growth.first_failure().map(|point| point.size);
        let ends = [failure, self.cut_at, self.outgrown_at];
        self.failed_case.is_none() && ends.into_iter().flatten().all(|end| size < end)
    }

    pub fn cost_ms(&self, size: u64) -> f64 {
        expected_ms(&self.growth, size).min(self.limit_ms())
    }

    /// Any run to the end bounds the variant's start-up time from above.
    pub fn saw_pass(&mut self, cpu_ms: f64) {
        let startup_ms = &mut self.growth.startup_ms;
        if !self.has_passed || cpu_ms < *startup_ms {
            *startup_ms = cpu_ms;
        }
        self.has_passed = true;
    }

    pub fn record(
        &mut self,
        Measured {
            point,
            case,
            has_printed,
            ..
        }: Measured,
    ) {
        self.has_printed |= has_printed;
        if point.verdict == Verdict::Accepted {
            self.saw_pass(point.cpu_ms);
        }
        let points = &mut self.growth.points;
        points.retain(|other| other.size != point.size);
        points.insert(
            points.partition_point(|other| other.size < point.size),
            point,
        );
        self.cases.insert(point.size, case);
    }

    /// The points to time again if the variant's fit is in doubt: the least size, for start-up, and
    /// the sizes that show its work.
    pub fn doubtful_points(&self) -> Vec<Point> {
        let (passes, clear) = (self.growth.passes(), self.growth.clear_passes());
        let points = passes
            .iter()
            .take(usize::from(passes.len() > clear.len()))
            .chain(clear);
        points
            .copied()
            .filter(|_| is_in_doubt(&self.growth))
            .collect()
    }

    pub fn time_again(
        &mut self,
        worker: &mut dyn Worker,
        size: u64,
        input: &Captured,
    ) -> Result<()> {
        let point = (self.growth.points.iter_mut()).find(|point| point.size == size);
        if let Some((point, case)) = point.zip(self.cases.get_mut(&size)) {
            self.runner.measure_again(worker, input.into(), case)?;
            let cpu_ms = case.cpu_ms.unwrap_or(point.cpu_ms);
            (point.cpu_ms, point.memory_kb) = (cpu_ms, case.memory_kb.unwrap_or(point.memory_kb));
            self.saw_pass(cpu_ms);
        }
        Ok(())
    }

    /// Fits the variant's growth, and fills in its result with a case for each size.
    pub fn finish(mut self, result: &mut SolutionResult, bound: Option<u64>) -> Growth {
        let fit = Fit::of(&self.growth);
        if let Some(failure) = self.hard_failure.take() {
            self.record(failure);
        }
        let (permitted, mut growth) = (self.permitted(bound), self.growth);
        let sizes = (self.cases.into_iter())
            .map(|(size, case)| (format!("at size {}", thousands(size)), case));
        let own_case = self
            .failed_case
            .map(|case| (format!("on case {}", case.name), case));
        let cases = Vec::from_iter(own_case.into_iter().chain(sizes));
        let unmet = cases
            .iter()
            .find(|(_, case)| !permitted.contains(&case.verdict));
        let unmet = unmet.map(|(place, case)| {
            let (verdict, message) = (case.verdict, case.message.as_deref().unwrap_or_default());
            let gist = message.lines().next().unwrap_or_default();
            format!("{verdict} {place}: {gist}")
        });
        let numbered = |((_, case), number)| CaseResult { number, ..case };
        result.cases = cases.into_iter().zip(1..).map(numbered).collect();
        result.scoring = None;
        result.expectation = Expectation {
            rules: vec![Rule {
                permitted,
                ..Rule::default()
            }],
        };
        judge::conclude(result, true, false);
        result.unmet = unmet;

        growth.largest_passing = growth.passes().last().map(|point| point.size);
        growth.fit = fit.as_ref().map(Fit::order);
        let missed = bound
            .filter(|&bound| growth.largest_passing < Some(bound) && growth.hard_input.is_none());
        growth.projected_ms = fit.zip(missed).map(|(fit, bound)| fit.ms_at(bound));
        growth
    }

    fn permitted(&self, bound: Option<u64>) -> Vec<Verdict> {
        // Past the bound, an array may rightly be too short. With no bound, any larger size may be past
        // it. A brute force that only gives answers is not meant for the bound.
        let bound = bound.filter(|_| !self.runner.solution.is_bystander);
        let has_outgrown = |point: &Point| match bound {
            Some(bound) => point.size > bound,
            None => !self.growth.passes().is_empty(),
        };
        let may_crash = self.growth.first_failure().is_some_and(has_outgrown);
        let is_permitted = |verdict: &Verdict| {
            FINDINGS.contains(verdict)
                || *verdict == Verdict::RuntimeError && may_crash
                || is_expected(self.runner, *verdict)
        };
        Verdict::OF_A_RUN.into_iter().filter(is_permitted).collect()
    }
}
