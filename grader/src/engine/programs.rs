//! Builds the programs that runs need, each once.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};

use super::{Assignment, Engine, Event, Silence};
use crate::base::terms::Role;
use crate::build::{self, BuildKind, Built, Program, Target};
use crate::model::plan::{CargoBin, Source};
use crate::os::lock;

#[derive(Default)]
pub struct Programs(Mutex<HashMap<Target, Built>>);

impl Programs {
    pub fn get(&self, target: &Target) -> Option<Built> {
        lock(&self.0).get(target).cloned()
    }
}

enum Unit<'a> {
    Cargo(Vec<&'a CargoBin>),
    Loose(&'a Target),
}

impl Engine<'_> {
    /// Builds all that the assignments need, in parallel.
    pub fn build<'s>(
        &self,
        assignments: impl IntoIterator<Item = &'s Assignment<'s>>,
    ) -> Result<()> {
        let wanted = assignments.into_iter().flat_map(Assignment::targets);
        self.build_sources(wanted.collect())
    }

    /// From here on, solutions are built in this way. That is no part of the judging, so the
    /// reporter hears no more.
    pub fn switch_build(&mut self, kind: BuildKind) {
        self.reporter = &Silence;
        if kind != self.options.build {
            (self.options.build, self.builder.kind) = (kind, kind);
            lock(&self.programs.0).retain(|target, _| target.role == Role::Helper);
        }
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
        for built in lock(&self.programs.0).values() {
            if let Built::Ready(program) = built {
                files.extend(
                    program
                        .dependencies
                        .iter()
                        .chain(&program.unlisted_files)
                        .cloned(),
                );
                files.extend(self.builder.granted_files(&program.language));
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

    pub fn build_sources(&self, mut wanted: Vec<Target>) -> Result<()> {
        let (builder, mut seen) = (&self.builder, HashSet::new());
        wanted.retain(|target| seen.insert(target.clone()) && self.programs.get(target).is_none());
        let (mut targets_of_bins, mut bins, mut units) = (HashMap::new(), Vec::new(), Vec::new());
        for target in &wanted {
            let source = &target.source;
            if let Source::CargoBin(bin) = source {
                bins.push(bin);
                targets_of_bins.insert(bin, target);
                continue;
            }
            // A missing tool is said before anything is built, and once.
            if let Some(language) = builder
                .language(source)
                .filter(|_| !self.plan.skips_missing_toolchains)
            {
                builder
                    .toolchains
                    .find(language)
                    .map_err(anyhow::Error::msg)?;
            }
            units.push(Unit::Loose(target));
        }
        units.splice(0..0, build::batches(&bins).into_iter().map(Unit::Cargo));

        let keep = |target, built| _ = lock(&self.programs.0).insert(target, built);
        self.pool.map(&units, |worker, unit| {
            match unit {
                Unit::Cargo(batch) => {
                    let folder = builder.shown(&batch[0].workspace);
                    self.reporter.report(Event::BuildingWithCargo(&folder));
                    let built = builder.build_with_cargo(batch, worker, &self.pool.cancel)?;
                    for (&bin, built) in batch.iter().zip(built) {
                        keep(Target::clone(targets_of_bins[bin]), built);
                    }
                }
                &Unit::Loose(target) => {
                    let shown = builder.shown(target.source.path());
                    let on_compile = || self.reporter.report(Event::Compiling(&shown));
                    keep(target.clone(), builder.build(target, worker, &on_compile)?);
                }
            }
            Ok(())
        })?;
        Ok(())
    }
}
