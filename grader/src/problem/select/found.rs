//! The line that says which tests were found beside the sources.

use std::path::PathBuf;

use crate::base::text::{a_few, count, typed};
use crate::model::plan::{AppliedRule, Authority, RuleKey, Task};
use crate::problem::beside::{OwnTests, Share, TestStore};

pub fn beside(task: &Task, tests: &OwnTests) -> String {
    let stated = Vec::from_iter(task.applied.0.iter().filter_map(|rule| stated(task, rule)));
    let stated = match stated.is_empty() {
        true => String::new(),
        false => format!(" ({})", stated.join(", ")),
    };
    let number = count(task.cases.len(), "test");
    format!("{number} for {} in {}{stated}", task.name, places(tests))
}

pub fn shared(task: &Task, share: &Share) -> Option<String> {
    let left = a_few(share.others.iter().map(|path| typed(path)));
    let number = count(task.cases.len(), "test");
    (!left.is_empty()).then(|| {
        format!(
            "{number} for {}, leaving {left} to other sources",
            task.name
        )
    })
}

pub fn places(tests: &OwnTests) -> String {
    let mut shown = Vec::from_iter(tests.stores.iter().filter(|store| store.holds_inputs()));
    if shown.is_empty() {
        shown.extend(&tests.stores);
    }
    shown.dedup_by(|a, b| matches!((a, b), (TestStore::Cph(_), TestStore::Cph(_))));
    a_few(shown.into_iter().map(|store| match store {
        TestStore::Folder(path) => format!("{}/", typed(path)),
        TestStore::Cph(path) => format!("{}/", typed(path.parent().unwrap_or(path))),
        store => typed(store.path()),
    }))
}

/// As [`places`], with a folder standing for the several files in it.
pub fn folders(tests: &OwnTests) -> String {
    let mut stores = tests.stores.iter().filter(|store| store.holds_inputs());
    let are_files = stores
        .clone()
        .all(|store| matches!(store, TestStore::File(_)));
    let mut parents = Vec::from_iter(stores.clone().filter_map(|store| store.path().parent()));
    parents.dedup();
    match are_files && stores.nth(1).is_some() {
        true => a_few(
            parents
                .into_iter()
                .map(|folder| format!("{}/", typed(folder))),
        ),
        false => places(tests),
    }
}

/// One line, however many problems there are. `found` has words on each.
pub fn summary(found: &[String], tasks: &[Task], without_tests: &[PathBuf]) -> Option<String> {
    let what = match found.len() {
        0 => return None,
        1..=3 => found.join("; "),
        _ => {
            let cases = tasks.iter().map(|task| task.cases.len()).sum();
            format!(
                "{} for {}",
                count(cases, "test"),
                count(tasks.len(), "problem")
            )
        }
    };
    Some(match without_tests {
        [] => format!("Found {what}"),
        left => format!(
            "Found {what}; none for {}",
            a_few(left.iter().map(|path| typed(path)))
        ),
    })
}

/// Words for a rule that came with the tests.
fn stated(task: &Task, rule: &AppliedRule) -> Option<String> {
    let AppliedRule { value, place, .. } = rule;
    let has_tolerance = task.applied.get(RuleKey::Tolerance).is_some();
    Some(match (rule.authority, rule.key) {
        (Authority::Tests | Authority::ShapeFile, RuleKey::Time | RuleKey::Memory) => value.clone(),
        (Authority::Judge, RuleKey::Time | RuleKey::Memory) => format!("{place} {value}"),
        (Authority::Tests, RuleKey::Compare) if !has_tolerance => format!("compared as {value}"),
        (Authority::Tests | Authority::ShapeFile, RuleKey::Tolerance) => {
            format!("tolerance {}", value.split(' ').next().unwrap_or(value))
        }
        (Authority::Tests, RuleKey::Interactive) => "interactive".to_owned(),
        _ => return None,
    })
}
