//! What has been judged already, so that a save costs only the runs that it changes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::build::{Key, stamp};
use crate::discover::Project;
use crate::pipeline::{Entry, Share};
use crate::plan::Task;
use crate::results::{CaseResult, Verdict};

/// By a solution's full name, then by case name.
type ByCase<T> = HashMap<String, HashMap<String, T>>;

#[derive(Default)]
pub struct Memory {
    /// Each result, with a fingerprint of all that went into it.
    judged: ByCase<(String, CaseResult)>,
    /// Solutions that last missed their expectations.
    troubled: HashSet<String>,
}

impl Memory {
    /// A cheap first sieve, before anything is built: a save in one task's folders leaves the other
    /// tasks alone, unless it is to a header or a library that they may share.
    pub fn may_affect(project: &Project, saved: &Path, share: &Share) -> bool {
        let folder_in = |parent: &str| {
            saved
                .strip_prefix(project.root.join(parent))
                .ok()?
                .iter()
                .next()
        };
        let owner = folder_in("cases")
            .or_else(|| folder_in("solutions"))
            .and_then(|name| name.to_str());
        let is_header = saved.extension().is_some_and(|extension| {
            crate::build::HEADERS
                .iter()
                .any(|header| extension == *header)
        });
        let mut helpers = share.task.checkers.iter().chain(&share.task.interactor);
        match owner.filter(|task| project.cases_folder(task).is_dir()) {
            Some(task) if !is_header => {
                task == share.task.name || helpers.any(|helper| helper.source.path() == saved)
            }
            _ => true,
        }
    }

    /// Leaves each entry only the cases whose result may differ, last failures first, and drops
    /// the entries with none. Returns the fingerprints for [`Self::remember`].
    pub fn narrow(
        &self,
        entries: &mut Vec<Entry>,
        saved: Option<&BTreeSet<PathBuf>>,
    ) -> ByCase<String> {
        let mut fingerprints = ByCase::new();
        for entry in entries.iter_mut() {
            let name = entry.result.full_name();
            // Saving a solution asks for a verdict, even if not a byte has changed.
            let is_asked_for =
                saved.is_some_and(|saved| saved.contains(entry.solution.source.path()));
            let (solution, own) = (
                solution_fingerprint(entry),
                fingerprints.entry(name.clone()).or_default(),
            );
            let earlier = |case: &str| self.judged.get(&name)?.get(case);
            entry.cases.retain(|&index| {
                let case = &entry.task.cases[index];
                let files = (stamp(&case.input), case.answer.as_deref().map(stamp));
                let fingerprint = Key::default()
                    .add((&solution, files, format!("{:?}", case.options)))
                    .finish();
                let standing =
                    earlier(&case.name).filter(|(old, _)| *old == fingerprint && !is_asked_for);
                entry
                    .result
                    .cases
                    .extend(standing.map(|(_, result)| CaseResult {
                        number: index + 1,
                        ..result.clone()
                    }));
                own.insert(case.name.clone(), fingerprint);
                standing.is_none()
            });
            // With a case removed, no result changes but the verdict may. One run brings it up.
            let lost_cases = self
                .judged
                .get(&name)
                .is_some_and(|judged| judged.keys().any(|case| !own.contains_key(case)));
            if entry.cases.is_empty() && lost_cases {
                entry
                    .cases
                    .extend(entry.result.cases.pop().map(|case| case.number - 1));
            }
            if entry.contestant.is_none() && !entry.cases.is_empty() {
                entry
                    .cases
                    .extend(entry.result.cases.drain(..).map(|case| case.number - 1));
            }
            let failed = |index: usize| {
                earlier(&entry.task.cases[index].name).is_some_and(|(_, result)| {
                    result.verdict.is_failure() && result.verdict != Verdict::CompileError
                })
            };
            entry.cases.sort_by_key(|&index| !failed(index));
        }
        entries.retain(|entry| !entry.cases.is_empty());

        let is_troubled = |entry: &Entry| self.troubled.contains(&entry.result.full_name());
        let troubled_tasks: HashSet<_> = entries
            .iter()
            .filter(|entry| is_troubled(entry))
            .map(|entry| entry.task.name.clone())
            .collect();
        entries.sort_by_cached_key(|entry| {
            (
                !troubled_tasks.contains(&entry.task.name),
                std::ptr::from_ref(entry.task),
                !is_troubled(entry),
            )
        });
        fingerprints
    }

    pub fn remember(&mut self, entries: &[Entry], mut fingerprints: ByCase<String>) {
        for entry in entries {
            let name = entry.result.full_name();
            let mut own = fingerprints.remove(&name).unwrap_or_default();
            let earlier = self.judged.remove(&name).unwrap_or_default();
            let judged = entry
                .result
                .cases
                .iter()
                .filter(|case| case.verdict != Verdict::Skipped || entry.contestant.is_none());
            let remembered = judged.filter_map(|case| {
                // A typo on the way to a fix must not make it forget which case was failing.
                let before = earlier
                    .get(&case.name)
                    .filter(|_| case.verdict == Verdict::CompileError);
                Some((
                    case.name.clone(),
                    (
                        own.remove(&case.name)?,
                        before.map_or(case, |(_, result)| result).clone(),
                    ),
                ))
            });
            self.judged.insert(name.clone(), remembered.collect());
            if entry.result.as_expected {
                self.troubled.remove(&name)
            } else {
                self.troubled.insert(name)
            };
        }
    }
}

fn solution_fingerprint(entry: &Entry) -> String {
    let Task {
        limits,
        io,
        file,
        comparison,
        checkers,
        interactor,
        scoring,
        ..
    } = entry.task;
    let mut key = Key::default();
    key.add(format!(
        "{:?}",
        (
            limits,
            io,
            file,
            comparison,
            checkers,
            interactor,
            scoring,
            entry.solution,
            entry.result.limits
        )
    ));
    match &entry.contestant {
        Some(contestant) => {
            let referees = contestant
                .referees
                .checkers
                .iter()
                .chain(&contestant.referees.interactor);
            referees.for_each(|referee| _ = key.add(referee.program.identity()));
            key.add((
                contestant.program.identity(),
                format!("{:?}", contestant.program.language),
            ))
        }
        None => key.add(&entry.result.message),
    }
    .finish()
}
