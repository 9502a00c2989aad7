//! Puts shards back together as the result of one run.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::note::Note;
use super::schema::{Report, SolutionResult};
use crate::base::text::printable_line;

/// Merges shards given in any order. One unsharded result passes through.
///
/// The caller works out each solution's verdict, score and `as_expected` again from its cases.
pub fn merge(mut files: Vec<(PathBuf, Report)>) -> Result<Report> {
    if matches!(&files[..], [(_, only)] if only.shard.is_none()) {
        return Ok(files.remove(0).1);
    }
    check_shards(&files)?;
    files.sort_by_key(|(_, report)| report.shard.map(|shard| shard.index));
    let solutions = join_solutions(&mut files)?;

    let is_mixed =
        (files.iter()).any(|(_, report)| hash_method(report) != hash_method(&files[0].1));
    let mut shards = files.into_iter().map(|(_, report)| report);
    let mut merged = shards.next().context("no results to merge")?;
    for shard in shards {
        merged.complete &= shard.complete;
        merged.failures_waived |= shard.failures_waived;
        merged.sandbox.retain(|layer| shard.sandbox.contains(layer));
        merged.notices.extend(shard.notices);
        merged.errors.extend(shard.errors);
        if shard.machine.cpu != merged.machine.cpu {
            let notice = "the shards ran on different processors, so their times may not compare";
            merged.notices.push(notice.to_owned());
        }
        if let Some(changes) = shard.baseline {
            merged.baseline.get_or_insert_default().extend(changes);
        }
    }
    if is_mixed {
        check_cases(&solutions)?;
        let notice = "the shards come from different releases, so their cases were compared and their rules were not";
        merged.notices.push(notice.to_owned());
    }
    drop_repeats(&mut merged.notices);
    drop_repeats(&mut merged.errors);
    // Each part of a solution that straddles shards says that it is new, or does not build.
    merged.baseline.iter_mut().for_each(drop_repeats);
    Ok(Report {
        shard: None,
        solutions,
        ..merged
    })
}

/// Every shard of one run must be there, whole, and once.
fn check_shards(files: &[(PathBuf, Report)]) -> Result<()> {
    let (first_path, first) = files.first().context("no results to merge")?;
    let first_file = first_path.display();
    let count = first.shard.map_or(0, |shard| shard.count);
    let (mut seen, mut first_of_its_release) = (BTreeMap::new(), HashMap::new());
    for (path, report) in files {
        let file = path.display();
        let Some(shard) = report.shard else {
            let files = list(files.iter().map(|(path, _)| path.display()));
            bail!("cannot merge {files}: {file} is not a shard; report on it alone");
        };
        let index = shard.index;
        ensure!(
            shard.count == count,
            "mismatched shards: {first_file} is one of {count}, and {file} one of {}",
            shard.count
        );
        let (alike, hash) = (first_of_its_release.entry(hash_method(report)))
            .or_insert((path.display(), &report.plan_hash));
        ensure!(
            report.plan_hash == **hash,
            "mismatched shards: {alike} and {file} differ in solutions, cases or rules; \
             run every shard on the same files with the same flags"
        );
        ensure!(
            (1..=count).contains(&index),
            "{file} claims to be shard {index}/{count}, which cannot exist"
        );
        ensure!(
            !report.interrupted,
            "{file} is truncated: its run was interrupted; run shard {index}/{count} again"
        );
        let held: usize = report.solutions.iter().map(|s| s.cases.len()).sum();
        ensure!(
            held == shard.runs,
            "{file} is truncated: it holds {held} of {} runs; run shard {index}/{count} again",
            shard.runs
        );
        if let Some(twin) = seen.insert(index, path.display()) {
            bail!("shard {index}/{count} is given twice, as {twin} and as {file}");
        }
    }
    let missing = (1..=count).filter(|index| !seen.contains_key(index));
    ensure!(
        seen.len() == count,
        "missing shard {}: got only {}",
        list(missing.map(|index| format!("{index}/{count}"))),
        list(seen.values())
    );
    Ok(())
}

fn hash_method(report: &Report) -> Option<&str> {
    report.plan_hash.split_once('-').map(|(method, _)| method)
}

/// When the plans' hashes cannot be compared, every solution of a task must have had the same
/// cases, once each.
fn check_cases(solutions: &[SolutionResult]) -> Result<()> {
    let cases = |solution: &SolutionResult| {
        Vec::from_iter((solution.cases.iter()).map(|case| (case.number, case.hash.clone())))
    };
    for task in solutions.chunk_by(|a, b| a.task == b.task) {
        let first = cases(&task[0]);
        ensure!(
            first.iter().map(|case| case.0).eq(1..=first.len())
                && task.iter().all(|solution| cases(solution) == first),
            "mismatched shards: they judged {} on different cases",
            printable_line(&task[0].task)
        );
    }
    Ok(())
}

/// Takes the solutions out of the shards, which are in order, and joins those that straddle.
fn join_solutions(files: &mut [(PathBuf, Report)]) -> Result<Vec<SolutionResult>> {
    let mut joined: Vec<SolutionResult> = Vec::new();
    let mut origins = HashMap::new();
    for (path, report) in files {
        let file = path.display();
        for part in report.solutions.drain(..) {
            let key = (part.task.clone(), part.name.clone());
            let (place, first_file) = *origins.entry(key).or_insert((joined.len(), &*path));
            let Some(whole) = joined.get_mut(place) else {
                joined.push(part);
                continue;
            };
            ensure!(
                whole.source_hash == part.source_hash,
                "mismatched shards: {} and {file} judged different sources of {}",
                first_file.display(),
                printable_line(part.full_name())
            );
            if whole.limits != part.limits {
                whole.notes.push(Note::ShardsHadOtherLimits);
            }
            if whole.build_hash != part.build_hash {
                whole.build_hash = None;
            }
            whole.why_not_run = whole.why_not_run.take().or(part.why_not_run);
            whole.warnings = whole.warnings.take().or(part.warnings);
            whole.notes.extend(part.notes);
            whole.cases.extend(part.cases);
        }
    }
    for solution in &mut joined {
        solution.cases.sort_by_key(|case| case.number);
        drop_repeats(&mut solution.notes);
    }
    Ok(joined)
}

fn drop_repeats<T: Clone + Eq + Hash>(lines: &mut Vec<T>) {
    let mut seen = HashSet::new();
    lines.retain(|line| seen.insert(line.clone()));
}

/// The first few, so that an error about a thousand shards stays a line.
fn list(mut items: impl Iterator<Item = impl ToString>) -> String {
    let mut shown: Vec<_> = items.by_ref().take(8).map(|i| i.to_string()).collect();
    shown.extend(items.next().map(|_| "...".to_owned()));
    shown.join(", ")
}

#[cfg(test)]
mod tests;
