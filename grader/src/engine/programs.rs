//! Builds the programs that runs need, each once.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};

use super::Engine;
use super::assignment::Assignment;
use super::events::{Event, Reporter, Silence};
use crate::build::{self, BuildKind, Built, Program, Target};
use crate::model::plan::{CargoBin, Solution, Source};
use crate::os::lock;

#[derive(Default)]
pub struct Programs(Mutex<HashMap<Target, Built>>);

impl Programs {
    pub fn get(&self, target: &Target) -> Option<Built> {
        lock(&self.0).get(target).cloned()
    }
}

enum Unit<'a> {
    Cargo(Vec<&'a CargoBin>, BuildKind),
    Loose(&'a Target),
}

impl Engine<'_> {
    /// The solution in the kind of build that the command asked for.
    pub fn target(&self, solution: &Solution) -> Target {
        Target::solution(solution, self.options.build)
    }

    /// Builds all that the assignments need, in parallel.
    pub fn build<'s>(
        &self,
        assignments: impl IntoIterator<Item = &'s Assignment<'s>>,
    ) -> Result<()> {
        let targets = |assignment: &Assignment| assignment.targets(self.options.build);
        self.build_sources(assignments.into_iter().flat_map(targets).collect())
    }

    /// A job of the pool may ask only for what is built already, since a build needs the workers.
    pub fn built(&self, target: &Target) -> Result<Built> {
        if let Some(built) = self.programs.get(target) {
            return Ok(built);
        }
        self.build_sources(vec![target.clone()])?;
        Ok(self.programs.get(target).expect("it was just built"))
    }

    /// All the files that went into the programs built so far.
    pub fn files_of_programs(&self) -> Vec<PathBuf> {
        let mut files = BTreeSet::new();
        for (target, built) in lock(&self.programs.0).iter() {
            files.extend(self.builder.files_in_reach(target));
            if let Built::Ready(program) = built {
                files.extend(
                    program
                        .dependencies
                        .iter()
                        .chain(&program.unlisted_files)
                        .cloned(),
                );
            }
        }
        files.into_iter().collect()
    }

    /// A helper that does not build is an error, since no solution is to blame.
    pub fn helper_program(&self, target: &Target) -> Result<Arc<Program>> {
        let shown = self.builder.shown(target.source.path());
        match self.built(target)? {
            Built::Ready(program) => Ok(program),
            Built::Failed(complaint) => bail!("JE: {shown} does not compile:\n{complaint}"),
            Built::NoToolchain(cause) => bail!("cannot build {shown}: {cause}"),
        }
    }

    pub fn build_sources(&self, wanted: Vec<Target>) -> Result<()> {
        self.build_and_tell(wanted, self.reporter)
    }

    /// Builds what is no part of the judging, so the reporter does not hear of it.
    pub fn build_quietly(&self, wanted: Vec<Target>) -> Result<()> {
        self.build_and_tell(wanted, &Silence)
    }

    fn build_and_tell(&self, mut wanted: Vec<Target>, reporter: &dyn Reporter) -> Result<()> {
        let (builder, mut seen) = (&self.builder, HashSet::new());
        wanted.retain(|target| seen.insert(target.clone()) && self.programs.get(target).is_none());
        let (mut targets_of_bins, mut units) = (HashMap::new(), Vec::new());
        let mut bins_by_kind: HashMap<_, Vec<_>> = HashMap::new();
        for target in &wanted {
            let source = &target.source;
            if let Source::CargoBin(bin) = source {
                bins_by_kind.entry(target.kind).or_default().push(bin);
                targets_of_bins.insert((bin, target.kind), target);
                continue;
            }
            // A missing tool is said before anything is built, and once.
            if let Some(language) = builder.language(source)
                && let Err(missing) = builder.toolchains.find(language)
                && self.plan.must_judge(source)
            {
                bail!(missing);
            }
            units.push(Unit::Loose(target));
        }
        for (kind, bins) in bins_by_kind {
            let batches = build::batches(&bins).into_iter();
            units.splice(0..0, batches.map(|batch| Unit::Cargo(batch, kind)));
        }

        let keep = |target, built| _ = lock(&self.programs.0).insert(target, built);
        self.pool.map(&units, |worker, unit| {
            match *unit {
                Unit::Cargo(ref batch, kind) => {
                    let folder = builder.shown(&batch[0].workspace);
                    reporter.report(Event::BuildingWithCargo(&folder));
                    let built = builder.build_with_cargo(batch, kind, worker, &self.pool.cancel)?;
                    for (&bin, built) in batch.iter().zip(built) {
                        keep(Target::clone(targets_of_bins[&(bin, kind)]), built);
                    }
                }
                Unit::Loose(target) => {
                    let shown = builder.shown(target.source.path());
                    let on_compile = || reporter.report(Event::Compiling(&shown));
                    keep(target.clone(), builder.build(target, worker, &on_compile)?);
                }
            }
            Ok(())
        })?;
        Ok(())
    }
}
