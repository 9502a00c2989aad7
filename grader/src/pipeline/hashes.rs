//! The hashes by which shards and baselines are known to be about the same work.

use std::collections::HashMap;
use std::fmt::Debug;
use std::path::PathBuf;

use anyhow::Result;

use super::{Entry, Pipeline};
use crate::build::hash_source;
use crate::files::open_case;
use crate::fingerprint::Digest;
use crate::plan::{Case, Comparison, Plan, Task};

impl Pipeline<'_> {
    /// Gives the entries their hashes, and returns the plan's. Only a result that is saved or held
    /// to a baseline needs them, and they cost a read of every case.
    pub fn add_hashes(&self, plan: &Plan, entries: &mut [Entry]) -> Result<String> {
        let mut whole = Digest::default();
        let Self { options, .. } = self;
        add(
            &mut whole,
            (options.time_scale, options.sanitize, options.instructions),
        )?;
        let mut by_task: HashMap<_, Vec<_>> = HashMap::new();
        for entry in entries {
            entry.result.source_hash = self.hash_with_includes(entry).unwrap_or_default();
            by_task.entry(&entry.task.name).or_default().push(entry);
        }
        for task in &plan.tasks {
            // A case that cannot be read has no hash, and is JE when it is run.
            let hashes = self.map(&task.cases, |_, case| {
                Ok(hash_case(task, case).unwrap_or_default())
            })?;
            self.add_task(&mut whole, task, &hashes)?;
            let own = by_task.entry(&task.name).or_default();
            for case in own.iter_mut().flat_map(|entry| &mut entry.result.cases) {
                case.hash.clone_from(&hashes[case.number - 1]);
            }
        }
        Ok(whole.finish())
    }

    /// Every shard must come to the same, so this takes no path, and nothing that needs a build.
    fn add_task(&self, digest: &mut Digest, task: &Task, case_hashes: &[String]) -> Result<()> {
        add(digest, (&task.name, task.rules()))?;
        for helper in task.referees() {
            let source = hash_source(&helper.source, &[])?;
            add(
                digest,
                (source, helper.protocol, helper.limits, helper.max_points),
            )?;
        }
        for (case, hash) in task.cases.iter().zip(case_hashes) {
            let options = (case.options.as_ref())
                .map(|own| (own.comparison, &own.checker_args, &own.solution_args));
            add(digest, (&case.name, hash, options))?;
        }
        for solution in &task.solutions {
            let source = hash_source(&solution.source, &[]).unwrap_or_default();
            let builder = self.builder();
            let flags = builder.language(&solution.source).map(|own| &own.flags);
            add(
                digest,
                (&solution.name, source, &solution.expectation, flags),
            )?;
        }
        Ok(())
    }

    /// Only the project's own files count, since the system's headers differ between machines.
    fn hash_with_includes(&self, entry: &Entry) -> Result<String> {
        let source = &entry.solution.source;
        let includes: Vec<_> = (entry.contestant.iter())
            .flat_map(|contestant| &contestant.program.dependencies)
            .map(PathBuf::as_path)
            .filter(|path| path.starts_with(&self.project.root) && *path != source.path())
            .filter(|path| path.is_file())
            .collect();
        hash_source(source, &includes)
    }
}

fn add(digest: &mut Digest, facts: impl Debug) -> std::io::Result<()> {
    digest.add(format!("{facts:?}").as_bytes())
}

fn hash_case(task: &Task, case: &Case) -> Result<String> {
    let mut digest = Digest::default();
    for path in [&case.input].into_iter().chain(&case.answer) {
        digest.add(open_case(path, task.comparison != Comparison::Exact)?)?;
    }
    Ok(digest.finish())
}
