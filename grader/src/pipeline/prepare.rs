//! Builds what a run needs, and readies each solution for it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::contestant::Referees;
use super::referee::helper_limits;
use super::{Entry, Pipeline, Referee, Share};
use crate::build::{self, Built, Program, Role};
use crate::plan::{CargoBin, Helper, Plan, Source};
use crate::report::terminal::Console;
use crate::results::Verdict;

enum Unit<'a> {
    Cargo(Vec<&'a CargoBin>),
    Loose(&'a Source, Role),
}

impl Pipeline<'_> {
    pub fn prepare<'p>(
        &self,
        plan: &'p Plan,
        shares: Vec<Share<'p>>,
        console: &Console,
    ) -> Result<Vec<Entry<'p>>> {
        let mut wanted = Vec::new();
        for task in shares.chunk_by(|a, b| a.task.name == b.task.name) {
            let helpers = task[0].task.referees();
            wanted.extend(helpers.map(|helper| (&helper.source, Role::Helper)));
            let solutions = task
                .iter()
                .map(|share| share.solution)
                .filter(|solution| solution.skip.is_none());
            wanted.extend(solutions.map(|solution| (&solution.source, Role::Solution)));
        }
        let builds = self.build(&wanted, plan.skips_missing_toolchains, console)?;

        let mut referees_by_task: HashMap<&str, Arc<Referees>> = HashMap::new();
        let mut entries = Vec::new();
        for Share {
            task,
            solution,
            cases,
        } in shares
        {
            if !referees_by_task.contains_key(task.name.as_str()) {
                let referee = |helper: &Helper| {
                    let program =
                        self.ready(&helper.source, &builds[&(&helper.source, Role::Helper)])?;
                    anyhow::Ok(Referee {
                        helper: helper.clone(),
                        program,
                        limits: helper_limits(helper.limits, self.options.time_scale),
                    })
                };
                let checkers = task.checkers.iter().map(referee).collect::<Result<_>>()?;
                let interactor = task.interactor.as_ref().map(referee).transpose()?;
                referees_by_task.insert(
                    &task.name,
                    Arc::new(Referees {
                        checkers,
                        interactor,
                    }),
                );
            }
            let referees = Arc::clone(&referees_by_task[task.name.as_str()]);
            let built = solution.skip.clone().map_or_else(
                || builds[&(&solution.source, Role::Solution)].clone(),
                Built::NoToolchain,
            );
            let result = self.blank_result(task, solution);
            entries.push(match built {
                Built::Ready(program) => Entry::ready(
                    task,
                    cases,
                    result,
                    self.contestant(task, solution, program, referees, task.limits),
                ),
                Built::Failed(complaint) => Entry::unrun(
                    task,
                    solution,
                    cases,
                    result,
                    Verdict::CompileError,
                    complaint,
                ),
                Built::NoToolchain(cause) => {
                    Entry::unrun(task, solution, cases, result, Verdict::Skipped, cause)
                }
            });
        }
        Ok(entries)
    }

    /// Builds a generator or a validator.
    pub fn build_helper(&self, source: &Source, console: &Console) -> Result<Arc<Program>> {
        self.ready(
            source,
            &self.build(&[(source, Role::Helper)], false, console)?[&(source, Role::Helper)],
        )
    }

    fn ready(&self, helper: &Source, built: &Built) -> Result<Arc<Program>> {
        match built {
            Built::Ready(program) => Ok(Arc::clone(program)),
            Built::Failed(complaint) => bail!(
                "JE: {} does not compile:\n{complaint}",
                self.shown(helper.path())
            ),
            Built::NoToolchain(cause) => {
                bail!("cannot build {}: {cause}", self.shown(helper.path()))
            }
        }
    }

    fn build<'s>(
        &self,
        wanted: &[(&'s Source, Role)],
        may_lack_toolchains: bool,
        console: &Console,
    ) -> Result<HashMap<(&'s Source, Role), Built>> {
        let builder = self.builder();
        let (mut bins, mut units) = (Vec::new(), Vec::new());
        let mut sources_of_bins = HashMap::new();
        let mut seen = HashSet::new();
        for &(source, role) in wanted.iter().filter(|wanted| seen.insert(**wanted)) {
            if let Source::CargoBin(bin) = source {
                bins.push(bin);
                sources_of_bins.insert(bin, source);
                continue;
            }
            // Said before anything is built, and once.
            if let Some(language) = builder.language(source).filter(|_| !may_lack_toolchains) {
                self.toolchains.find(language).map_err(anyhow::Error::msg)?;
            }
            units.push(Unit::Loose(source, role));
        }
        units.splice(0..0, build::batches(&bins).into_iter().map(Unit::Cargo));

        let built = self.map(&units, |worker, unit| match unit {
            Unit::Cargo(batch) => {
                console.activity(&format!(
                    "Building {} with Cargo",
                    self.shown(&batch[0].workspace)
                ));
                let built = builder.build_with_cargo(batch, &mut worker.helper)?;
                Ok(batch
                    .iter()
                    .map(|bin| (sources_of_bins[bin], Role::Solution))
                    .zip(built)
                    .collect())
            }
            &Unit::Loose(source, role) => {
                let on_compile = || console.compiling(&self.shown(source.path()));
                Ok(vec![(
                    (source, role),
                    builder.build(source, role, &mut worker.helper, &on_compile)?,
                )])
            }
        })?;
        Ok(built.into_iter().flatten().collect())
    }
}
