//! A testset's groups, with their points and dependencies.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};

use super::testset::{ListedTest, points};
use crate::base::terms::{Scoring, Subtask, SubtaskRule};
use crate::problem::xml::Element;

/// The group of the tests that are in none.
const UNGROUPED: &str = "tests";

/// There is no score where nothing is worth points.
pub fn read(testset: &Element, entries: &[ListedTest]) -> Result<Option<Scoring>> {
    let mut declared = HashMap::new();
    for group in testset.all("groups/group") {
        declared.insert(group.required_attribute("name")?, group);
    }
    let (mut order, mut members) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for entry in entries {
        let name = entry.group.unwrap_or(UNGROUPED);
        order.extend((!members.contains_key(name)).then_some(name));
        members.entry(name).or_default().push(entry);
    }

    let mut subtasks = Vec::new();
    for name in order {
        let tests = &members[name];
        let weights = tests.iter().map(|test| (test.name.clone(), test.points));
        let mut subtask = Subtask {
            name: name.to_owned(),
            points: tests.iter().map(|test| test.points).sum(),
            rule: SubtaskRule::Sum,
            cases: tests.iter().map(|test| test.name.clone()).collect(),
            weights: BTreeMap::from_iter(weights),
            depends_on: Vec::new(),
        };
        if let Some(group) = declared.get(name) {
            apply_policy(&mut subtask, group)?;
            for dependency in group.all("dependencies/dependency") {
                let needed = dependency.required_attribute("group")?;
                ensure!(
                    members.contains_key(needed) || declared.contains_key(needed),
                    dependency.error(format!("names `{needed}`, which is no group"))
                );
                subtask.depends_on.push(needed.to_owned());
            }
        }
        subtasks.push(subtask);
    }
    if let Err(place) = Subtask::in_order(&subtasks) {
        return Err(declared[&*subtasks[place].name].error("depends on itself"));
    }
    let is_scored = subtasks.iter().any(|subtask| subtask.points > 0.0);
    Ok(is_scored.then_some(Scoring::Subtasks(subtasks)))
}

fn apply_policy(subtask: &mut Subtask, group: &Element) -> Result<()> {
    match group.attribute("points-policy") {
        Some("complete-group") => {
            subtask.rule = SubtaskRule::Min;
            subtask.points = points(group)?.unwrap_or(subtask.points);
            subtask.weights.clear();
        }
        // Polygon gives the points to the tests, but other tools give them to the group.
        Some("each-test") | None if subtask.points == 0.0 => {
            subtask.points = points(group)?.unwrap_or(0.0);
            subtask.weights.clear();
        }
        Some("each-test") | None => {}
        Some(other) => return Err(group.error(format!("has the unknown policy `{other}`"))),
    }
    Ok(())
}
