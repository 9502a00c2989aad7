//! Takes the variants up the sizes, within the budget.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::dispute::Dispute;
use super::measure::{measure, steady};
use super::schedule::{Climber, Sizes};
use super::variant::Variant;
use crate::base::streams::Captured;
use crate::base::terms::Verdict;
use crate::base::text::{count, thousands};
use crate::engine::RunOverrides;
use crate::os::Worker;
use crate::shape::{InputRecipe, Lengths, Style, TooLarge};
use crate::store::Key;
use crate::tools::inputs::{AllRejected, Inputs, Unmakeable};

/// All sizes use one seed, so that a size names its input.
pub const SEED: u64 = 1;
/// Repeating the runs of one size may take one part in this many of the budget that is left.
const REPEATS_SHARE: u32 = 40;
const MOST_LATER_ROUNDS: usize = 3;
/// A generator need not make inputs below this size.
const TINY: u64 = 16;

/// What it means that there is no input of a size.
#[derive(PartialEq)]
enum Absence {
    /// Larger sizes may have an input, as when a validator wants an even size.
    Hole,
    /// No larger size has an input. This is how a generator shows its bound.
    Ceiling,
    Fault,
}

/// Where a climb goes, and for how long.
pub struct Course {
    pub sizes: Sizes,
    /// The least size that there is.
    pub least: u64,
    /// Neither a shape nor the user has said how far to go.
    pub is_open_ended: bool,
    pub budget: Duration,
}

pub struct Climb<'a> {
    pub course: &'a Course,
    pub inputs: &'a Inputs<'a>,
    pub on_size: &'a dyn Fn(u64),
    /// The most trusted variant comes first.
    pub variants: Vec<Variant<'a>>,
    pub notices: Vec<String>,
    pub start: Instant,
    pub dispute: Option<Dispute>,
}

impl<'a> Climb<'a> {
    pub fn run(&mut self, worker: &mut dyn Worker) -> Result<()> {
        let mut made = Made::default();
        self.measure_startup(worker)?;
        self.ascend(worker, &mut made)?;
        self.fill_gaps(worker, &mut made)?;
        for _ in 0..MOST_LATER_ROUNDS {
            self.settle_doubts(worker)?;
        }
        self.ensure_outputs_were_seen(worker)?;
        self.try_hard_inputs(worker)?;
        self.notices.extend(made.repeats.first().map(|&size| {
            let size = thousands(size);
            format!("sizes whose input is that of another size are left out, starting with {size}")
        }));
        Ok(())
    }

    /// A program that writes to the wrong file agrees with any other that does.
    fn ensure_outputs_were_seen(&self, worker: &mut dyn Worker) -> Result<()> {
        for variant in &self.variants {
            let (runner, passes) = (variant.runner, variant.growth.passes());
            let is_silent = !variant.has_printed && runner.task.interactor().is_none();
            if let Some(point) = passes.first().filter(|_| is_silent) {
                let input = self.make(worker, point.size)?;
                let hint = runner.wrong_files(worker, (&input).into())?;
                let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
                bail!(
                    "{} printed nothing for any input{hint}",
                    variant.growth.name
                );
            }
        }
        Ok(())
    }

    fn ascend(&mut self, worker: &mut dyn Worker, made: &mut Made) -> Result<()> {
        let sizes = &self.course.sizes;
        let (mut next, mut refusals) = (Some(sizes.first()), Vec::new());
        while let Some(size) = next {
            made.tried.insert(size);
            match self.make(worker, size) {
                Ok(input) if made.is_new(&input, size)? => {
                    ensure!(
                        self.inputs.shape().is_some() || may_be_of_size(&input, size)?,
                        "the generator's input for size {} has only {}; it is run as `gen SEED SIZE`, and must use SIZE",
                        thousands(size),
                        count(input.len() as usize, "byte")
                    );
                    self.run_size(worker, size, input)?
                }
                Ok(_) => {}
                Err(error) => {
                    let absence = self.absence(&error, size, made);
                    if absence == Absence::Fault {
                        return Err(error);
                    }
                    refusals.push(error.context(format!("no input of size {}", thousands(size))));
                    if absence == Absence::Ceiling || self.left().is_zero() {
                        break;
                    }
                }
            }
            next = sizes.after(size, &self.climbers());
        }
        // The last refusal is the one that may have ended the climb.
        match refusals.pop() {
            Some(error) if made.hashes.is_empty() => return Err(error),
            Some(error) => self.notices.push(format!("{error:#}").replace('\n', "; ")),
            None => {}
        }
        Ok(())
    }

    fn absence(&self, error: &anyhow::Error, size: u64, made: &Made) -> Absence {
        let is_chosen_here = matches!(self.course.sizes, Sizes::Between(_));
        let has_begun = !made.hashes.is_empty();
        if is_chosen_here
            && (error.is::<AllRejected>() || error.is::<Unmakeable>() || !has_begun && size < TINY)
        {
            Absence::Hole
        } else if error.is::<TooLarge>() || self.course.is_open_ended {
            Absence::Ceiling
        } else {
            Absence::Fault
        }
    }

    fn fill_gaps(&mut self, worker: &mut dyn Worker, made: &mut Made) -> Result<()> {
        while let Some(size) = self.course.sizes.gap(&made.tried, &self.climbers()) {
            made.tried.insert(size);
            // A size is filled in for all variants or for none, so that it cuts no variant short.
            let due = self
                .variants
                .iter()
                .filter(|variant| variant.is_due_at(size));
            if due.map(|variant| variant.cost_ms(size)).sum::<f64>() >= self.left_ms() {
                break;
            }
            if let Ok(input) = self.make(worker, size)
                && made.is_new(&input, size)?
            {
                self.run_variants(worker, size, input)?;
            }
        }
        Ok(())
    }

    /// A machine has slow spells that outlast the repeats of one size, so doubtful sizes are run again later.
    fn settle_doubts(&mut self, worker: &mut dyn Worker) -> Result<()> {
        for place in 0..self.variants.len() {
            for point in self.variants[place].doubtful_points() {
                if point.cpu_ms >= self.left_ms() {
                    return Ok(());
                }
                let input = self.make(worker, point.size)?;
                self.variants[place].time_again(worker, point.size, &input)?;
            }
        }
        Ok(())
    }

    fn climbers(&self) -> Vec<Climber<'_>> {
        self.variants.iter().filter_map(Variant::climber).collect()
    }

    fn left(&self) -> Duration {
        self.course.budget.saturating_sub(self.start.elapsed())
    }

    fn left_ms(&self) -> f64 {
        self.left().as_secs_f64() * 1000.0
    }

    fn allowance(&self) -> Duration {
        self.left() / REPEATS_SHARE / self.variants.len() as u32
    }

    fn make(&self, worker: &mut dyn Worker, size: u64) -> Result<Captured> {
        (self.on_size)(size);
        let origin = InputRecipe {
            seed: SEED,
            size,
            has_size: true,
            style: self.inputs.shape().map(|_| Style::Full),
            lengths: Lengths::InProportion,
        };
        self.inputs.make(worker, origin)
    }

    /// Sizes that start high do not show start-up time, so the least size is run just to measure
    /// it.
    fn measure_startup(&mut self, worker: &mut dyn Worker) -> Result<()> {
        let least = self.course.least;
        if self.course.sizes.first() <= least {
            return Ok(());
        }
        // A generator need not make so small an input.
        let Ok(input) = self.make(worker, least) else {
            return Ok(());
        };
        let runners = Vec::from_iter(self.variants.iter().map(|variant| variant.runner));
        let mut cases = Vec::new();
        for runner in &runners {
            let attempt = runner.perform(worker, (&input).into(), RunOverrides::default())?;
            cases.push(attempt.result("", 0));
        }
        steady(worker, &runners, &input, &mut cases, self.allowance())?;
        for (variant, case) in self.variants.iter_mut().zip(cases) {
            if let (Verdict::Accepted, Some(cpu_ms)) = (case.verdict, case.cpu_ms) {
                variant.saw_pass(cpu_ms);
            }
        }
        Ok(())
    }

    /// The slowest variants are cut first, so that the others get as far as they can.
    fn run_size(&mut self, worker: &mut dyn Worker, size: u64, input: Captured) -> Result<()> {
        let mut left_ms = self.left_ms();
        let mut due = Vec::from_iter(
            self.variants
                .iter_mut()
                .filter(|variant| variant.is_due_at(size)),
        );
        due.sort_by(|a, b| a.cost_ms(size).total_cmp(&b.cost_ms(size)));
        for variant in due {
            left_ms -= variant.cost_ms(size);
            if left_ms <= 0.0 && !variant.growth.points.is_empty() {
                variant.cut_at = Some(size);
            }
        }
        self.run_variants(worker, size, input)
    }

    fn run_variants(&mut self, worker: &mut dyn Worker, size: u64, input: Captured) -> Result<()> {
        let allowance = self.allowance();
        let due = Vec::from_iter(
            self.variants
                .iter_mut()
                .filter(|variant| variant.is_due_at(size)),
        );
        let runners = Vec::from_iter(due.iter().map(|variant| variant.runner));
        let at_size = || format!("at size {}", thousands(size));
        let runs = measure(worker, &runners, size, &input, allowance).with_context(at_size)?;
        Dispute::note(&mut self.dispute, size, &runs, input);
        for (variant, run) in due.into_iter().zip(runs) {
            variant.record(run);
        }
        Ok(())
    }
}

/// A size shows in an input's length, or else as one of its numbers.
fn may_be_of_size(input: &Captured, size: u64) -> Result<bool> {
    if input.len() >= size / 20 {
        return Ok(true);
    }
    let text = input.content().head(usize::MAX)?;
    let text = String::from_utf8_lossy(&text);
    let mut numbers = text.split_whitespace().flat_map(str::parse::<u64>);
    Ok(numbers.any(|number| (size / 100..=size).contains(&number)))
}

#[derive(Default)]
struct Made {
    tried: BTreeSet<u64>,
    hashes: HashSet<Key>,
    repeats: BTreeSet<u64>,
}

impl Made {
    /// A generator may clamp its size, and the same input under a larger size would flatten every
    /// curve.
    fn is_new(&mut self, input: &Captured, size: u64) -> Result<bool> {
        let is_new = self.hashes.insert(Key::of_contents([input.content()])?);
        self.repeats.extend((!is_new).then_some(size));
        Ok(is_new)
    }
}
