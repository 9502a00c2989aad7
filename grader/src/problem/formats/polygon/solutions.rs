//! The package's solutions, each held to its tag.

use std::collections::HashSet;

use anyhow::Result;

use super::programs::{NamedSource, NamedSources};
use super::testset::ListedTest;
use crate::base::terms::Verdict::{self, *};
use crate::base::terms::{Expectation, Rule};
use crate::model::plan::Solution;
use crate::problem::listing::name_of;
use crate::problem::xml::Element;

const NOT_RUN: &str = "do-not-run";
/// Polygon has no verdict for too much output: such a run is wrong, or would have run out of time.
const TAGS: [(&str, &[Verdict]); 11] = [
    ("main", &[Accepted]),
    ("accepted", &[Accepted]),
    ("wrong-answer", &[WrongAnswer, OutputLimit]),
    ("presentation-error", &[WrongAnswer, OutputLimit]),
    ("time-limit-exceeded", &[TimeLimit, OutputLimit]),
    ("time-limit-exceeded-or-accepted", &[Accepted, TimeLimit]),
    (
        "time-limit-exceeded-or-memory-limit-exceeded",
        &[TimeLimit, MemoryLimit, OutputLimit],
    ),
    ("memory-limit-exceeded", &[MemoryLimit]),
    ("failed", &[RuntimeError]),
    ("runtime-error", &[RuntimeError]),
    (
        "rejected",
        &[
            WrongAnswer,
            TimeLimit,
            MemoryLimit,
            OutputLimit,
            RuntimeError,
        ],
    ),
];

#[derive(Default)]
pub struct TaggedSolutions {
    pub all: Vec<Solution>,
    pub main: Option<Solution>,
}

pub fn read(
    programs: &NamedSources,
    testset: &Element,
    entries: &[ListedTest],
) -> Result<TaggedSolutions> {
    let (mut solutions, mut names) = (TaggedSolutions::default(), HashSet::new());
    for element in programs.problem.all("assets/solutions/solution") {
        let named = element.require("source")?;
        let NamedSource {
            source,
            mut flags,
            lack,
        } = programs.program(named)?;
        let language = programs.languages.of_source(&source);
        let link = language.map_or_else(Vec::new, |language| programs.links.of(language));
        if !link.is_empty() && programs.is_c_or_cpp(source.path()) {
            flags.push(programs.include_flag());
        }
        let mut name = name_of(source.path());
        if !names.insert(name.clone()) {
            name = named.required_attribute("path")?.to_owned();
        }
        let tag = element.required_attribute("tag")?;
        let (expectation, skip) = match tag {
            NOT_RUN => (Expectation::default(), Some(format!("its tag is `{tag}`"))),
            _ => (expectation(element, testset, entries)?, lack),
        };
        let solution = Solution {
            expectation,
            skip,
            flags,
            link,
            ..Solution::new(name, source)
        };
        if tag == "main" {
            solutions.main = Some(solution.clone());
        }
        solutions.all.push(solution);
    }
    Ok(solutions)
}

/// An extra tag replaces the solution's own on one group, or on a whole testset.
fn expectation(
    solution: &Element,
    testset: &Element,
    entries: &[ListedTest],
) -> Result<Expectation> {
    let (mut general, mut rules) = (rule(solution)?, Vec::new());
    let mut left = Vec::from_iter(entries);
    for extra in solution.all("extra-tags/extra-tag") {
        let named = extra.attribute("testset");
        if named.is_some() && named != testset.attribute("name") {
            continue;
        }
        let Some(group) = extra.attribute("group") else {
            general = rule(extra)?;
            continue;
        };
        let members = Vec::from_iter(left.extract_if(.., |test| test.group == Some(group)));
        rules.extend(on(&members, rule(extra)?));
    }
    if !rules.is_empty() {
        let required = std::mem::take(&mut general.required);
        rules.extend(on(&left, general));
        let is_permitted =
            |verdict: &Verdict| rules.iter().any(|rule| rule.permitted.contains(verdict));
        let permitted = Verdict::OF_A_RUN.into_iter().filter(is_permitted).collect();
        general = Rule {
            permitted,
            required,
            ..Rule::default()
        };
    }
    rules.insert(0, general);
    Ok(Expectation { rules })
}

fn rule(tagged: &Element) -> Result<Rule> {
    let tag = tagged.required_attribute("tag")?;
    let verdicts = match TAGS.iter().find(|(known, _)| *known == tag) {
        Some((_, verdicts)) => verdicts,
        None if tag == NOT_RUN => &Verdict::OF_A_RUN[..],
        None => return Err(tagged.error(format!("has the unknown tag `{tag}`"))),
    };
    Ok(Expectation::listed(verdicts).rules.swap_remove(0))
}

fn on(tests: &[&ListedTest], rule: Rule) -> Option<Rule> {
    let names = Vec::from_iter(tests.iter().map(|test| &*test.name));
    (!names.is_empty()).then(|| Rule {
        cases: Some(glob_of(&names)),
        ..rule
    })
}

/// Reports show the glob, so names that count up in their last digit become one range.
fn glob_of(names: &[&str]) -> String {
    let follows = |a: &&str, b: &&str| match (a.as_bytes(), b.as_bytes()) {
        ([start @ .., digit @ b'0'..=b'8'], [same @ .., next]) => {
            start == same && digit + 1 == *next
        }
        _ => false,
    };
    let range = |run: &[&str]| match run {
        [first, .., last] => {
            let end = first.len() - 1;
            format!("{}[{}-{}]", &first[..end], &first[end..], &last[end..])
        }
        _ => run.concat(),
    };
    format!(
        "{{{}}}",
        Vec::from_iter(names.chunk_by(follows).map(range)).join(",")
    )
}

#[cfg(test)]
mod tests {
    use crate::base::terms::covers;

    #[test]
    fn a_glob_covers_its_tests_and_no_others() {
        let names = ["03", "07", "08", "09", "10", "11", "100"];
        let glob = super::glob_of(&names);
        assert_eq!(glob, "{03,0[7-9],1[0-1],100}");
        for name in (1..120).map(|number| format!("{number:02}")) {
            assert_eq!(covers(&glob, &name), names.contains(&&*name), "{name}");
        }
    }
}
