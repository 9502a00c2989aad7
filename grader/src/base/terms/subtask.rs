//! Groups of cases that are worth points, as judge.toml and Polygon have them.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::covers;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Subtask {
    pub name: String,
    pub points: f64,
    pub rule: SubtaskRule,
    /// Each entry is a folder, a case or a glob. If there are none, `name` serves as the only entry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<String>,
    /// The subtask earns nothing unless these groups, and the groups that they depend on, are AC.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
    /// How much each case counts under `Sum`, by the case's name. A case that is not listed counts 1.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub weights: BTreeMap<String, f64>,
}

/// Each case earns a share from 0 to 1: all of it for AC, or what its checker awards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SubtaskRule {
    /// All the points if every case earns its full share, otherwise none.
    #[default]
    All,
    /// The points times the mean share.
    Sum,
    /// The points times the smallest share.
    Min,
}

impl Subtask {
    pub fn patterns(&self) -> &[String] {
        match &self.cases[..] {
            [] => std::slice::from_ref(&self.name),
            cases => cases,
        }
    }

    /// The indices of the subtask's cases, in order.
    pub fn members(&self, names: &CaseNames) -> Vec<usize> {
        let mut members = Vec::from_iter(
            self.patterns()
                .iter()
                .flat_map(|pattern| names.find(pattern)),
        );
        members.sort_unstable();
        members.dedup();
        members
    }

    /// The indices of the groups, each after the groups that it depends on. The error is the index
    /// of a group that depends on itself. A name that no group has is passed over.
    pub fn in_order(groups: &[Self]) -> Result<Vec<usize>, usize> {
        let places = HashMap::<_, _>::from_iter(groups.iter().map(|group| &group.name).zip(0..));
        let needs = |group: usize| {
            (groups[group].depends_on.iter()).filter_map(|name| places.get(name).copied())
        };
        let mut waits = Vec::from_iter((0..groups.len()).map(|group| needs(group).count()));
        let mut dependents = vec![Vec::new(); groups.len()];
        for group in 0..groups.len() {
            needs(group).for_each(|needed: usize| dependents[needed].push(group));
        }
        let mut order = Vec::from_iter((0..groups.len()).filter(|&group| waits[group] == 0));
        let mut next = 0;
        while let Some(&done) = order.get(next) {
            for &group in &dependents[done] {
                waits[group] -= 1;
                order.extend((waits[group] == 0).then_some(group));
            }
            next += 1;
        }
        let Some(mut stuck) = waits.iter().position(|&count| count > 0) else {
            return Ok(order);
        };
        // The stuck group may only depend on a circle, so walk on until a group comes up again.
        let mut is_seen = vec![false; groups.len()];
        while !std::mem::replace(&mut is_seen[stuck], true) {
            stuck = needs(stuck)
                .find(|&needed| waits[needed] > 0)
                .unwrap_or(stuck);
        }
        Err(stuck)
    }
}

/// A task's cases, indexed so that only a glob costs a pass over them all.
pub struct CaseNames<'a> {
    all: Vec<&'a str>,
    /// The cases below each folder, and each case that is not named like a folder.
    named: HashMap<&'a str, Vec<usize>>,
}

impl<'a> CaseNames<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let (all, mut named) = (Vec::from_iter(names), HashMap::<_, Vec<_>>::new());
        for (place, &name) in all.iter().enumerate() {
            for (end, _) in name.match_indices('/') {
                named.entry(&name[..end]).or_default().push(place);
            }
        }
        for (place, &name) in all.iter().enumerate() {
            named.entry(name).or_insert_with(|| vec![place]);
        }
        Self { all, named }
    }

    pub fn find(&self, pattern: &str) -> Vec<usize> {
        let matching = || (0..self.all.len()).filter(|&place| covers(pattern, self.all[place]));
        (self.named.get(pattern).cloned()).unwrap_or_else(|| matching().collect())
    }

    /// The names of the cases and of their folders.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.named.keys().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_a_folder_before_it_is_a_case_or_a_glob() {
        let names = CaseNames::new(["a", "a/1", "a/b/2", "1-01", "1-02", "2-01", "x[1]"]);
        for (pattern, places) in [
            ("a", &[1, 2][..]),
            ("1-01", &[3]),
            ("{1,2}-01", &[3, 5]),
            ("*/b", &[2]),
            ("x[1]", &[6]),
            ("1", &[]),
        ] {
            assert_eq!(names.find(pattern), places, "{pattern}");
        }
    }

    #[test]
    fn a_circle_is_named_by_a_group_that_is_on_it() {
        let order = |needs: [&str; 3]| {
            let groups = ["a", "b", "c"].into_iter().zip(needs);
            Subtask::in_order(&Vec::from_iter(groups.map(|(name, needs)| Subtask {
                name: name.into(),
                depends_on: needs.chars().map(String::from).collect(),
                ..Subtask::default()
            })))
        };
        assert_eq!(order(["bc", "cc", ""]), Ok(vec![2, 1, 0]));
        assert_eq!(order(["b", "c", "b"]), Err(1));
        assert_eq!(order(["", "", "c"]), Err(2));
    }
}
