//! What the folders of `submissions/` and submissions.yaml ask of a submission.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use fast_glob::glob_match;

use super::manifest::{Manifest, Version};
use super::programs::Declared;
use super::rules::{self, ANY, amend, rule};
use crate::base::terms::{Expectation, Rule, Scoring, Verdict};
use crate::model::plan::Case;
use crate::problem::yaml::Node;

/// The keys of an entry. Any other is a glob over cases.
const KEYS: &str = "language entrypoint author authors model_solution permitted required score \
    message use_for_time_limit";

pub struct Expectations<'a> {
    manifest: &'a Manifest,
    cases: &'a [Case],
    scoring: Option<&'a Scoring>,
    entries: Vec<GlobSettings>,
    unmatched_cases: BTreeSet<String>,
}

struct GlobSettings {
    glob: String,
    settings: Node,
    matched: bool,
}

pub struct SubmissionTerms {
    pub expectation: Expectation,
    pub sets_time_limit: bool,
    pub declared: Declared,
}

impl<'a> Expectations<'a> {
    pub fn read(
        manifest: &'a Manifest,
        cases: &'a [Case],
        scoring: Option<&'a Scoring>,
    ) -> Result<Self> {
        let yaml = Node::read(&manifest.dir.join("submissions/submissions.yaml"), &[])?;
        let entry = |(key, settings): (String, Node)| {
            Ok(GlobSettings {
                glob: glob(&key, &settings)?,
                settings,
                matched: false,
            })
        };
        Ok(Self {
            manifest,
            cases,
            scoring,
            entries: yaml
                .entries()?
                .into_iter()
                .map(entry)
                .collect::<Result<_>>()?,
            unmatched_cases: BTreeSet::new(),
        })
    }

    /// Whether submissions in this folder are judged. Only the legacy format has a closed list.
    pub fn defines(&self, folder: &str) -> bool {
        self.manifest.version != Version::Legacy
            || rules::of_folder(folder, self.manifest, self.scoring).is_some()
    }

    /// `name` is `<folder>/<file>`.
    pub fn of(&mut self, folder: &str, name: &str) -> Result<SubmissionTerms> {
        let by_folder =
            rules::of_folder(folder, self.manifest, self.scoring).unwrap_or_else(|| rule(ANY, ""));
        // Before 2025-09, only accepted submissions count towards the time limit.
        let mut bounds = vec![folder == "accepted" || self.manifest.version == Version::V2025];
        let mut rules = vec![by_folder];
        let mut declared = Declared::default();

        for entry in &mut self.entries {
            if !glob_match(&entry.glob, folder) && !glob_match(&entry.glob, name) {
                continue;
            }
            entry.matched = true;
            let settings = &entry.settings;
            declared.language = settings.get("language").text()?.or(declared.language);
            declared.entry = settings.get("entrypoint").text()?.or(declared.entry);
            // The folder's very name replaces its defaults; any other glob adds a rule.
            if entry.glob == folder {
                bounds[0] &= amend(&mut rules[0], settings)?;
            } else {
                let mut added = rule(ANY, "");
                bounds.push(amend(&mut added, settings)?);
                rules.push(added);
            }
            for (key, settings) in settings.entries()? {
                if KEYS.split_whitespace().any(|known| known == key) {
                    continue;
                }
                if !settings.is_map() {
                    return Err(settings.error("is neither a known key nor a group's settings"));
                }
                let mut added = rule(ANY, "");
                added.cases = Some(glob(&key, &settings)?);
                bounds.push(amend(&mut added, &settings)?);
                if added.score.is_some() && !names_a_group(self.scoring, &added) {
                    return Err(settings.error("has a `score`, but is not a scored group"));
                }
                if !self.cases.iter().any(|case| added.covers(&case.name)) {
                    let notice = settings.error("matches no test case").to_string();
                    self.unmatched_cases.insert(notice);
                }
                rules.push(added);
            }
        }

        for (rule, may_bound) in rules.iter_mut().zip(bounds) {
            rule.bounds_time_limit = may_bound && !rule.permitted.contains(&Verdict::TimeLimit);
        }
        let sets_time_limit = rules.iter().any(|rule| rule.bounds_time_limit);
        if folder == "accepted" && self.ignores_sample() && rules[0].overall.is_none() {
            rules[0].cases = Some("secret".into());
            rules.insert(0, rule(ANY, "AC"));
        }
        let says_nothing = rule(ANY, "");
        rules.retain(|rule| *rule != says_nothing);
        if rules.iter().all(|rule| rule.cases.is_some()) {
            rules.push(says_nothing);
        }
        ensure!(
            self.manifest.scored || rules.iter().all(|rule| rule.score.is_none()),
            "submissions.yaml expects a score of {name}, but the problem's type is not scoring"
        );
        Ok(SubmissionTerms {
            expectation: Expectation { rules },
            sets_time_limit,
            declared,
        })
    }

    /// Notices about globs that matched nothing, for when every submission has been seen.
    pub fn unmatched(self) -> impl Iterator<Item = String> {
        let entries = self.entries.into_iter().filter(|entry| !entry.matched);
        let notices =
            entries.map(|entry| entry.settings.error("matches no submission").to_string());
        notices.chain(self.unmatched_cases)
    }

    fn ignores_sample(&self) -> bool {
        matches!(self.scoring, Some(Scoring::KattisLegacy { groups, .. }) if groups[0].ignore_sample)
    }
}

fn names_a_group(scoring: Option<&Scoring>, rule: &Rule) -> bool {
    let named = |name: &String| {
        rule.cases
            .as_ref()
            .is_some_and(|glob| glob_match(glob, name))
    };
    match scoring {
        Some(Scoring::KattisLegacy { groups, .. }) => groups.iter().any(|group| named(&group.name)),
        Some(Scoring::Kattis { secret, groups }) => {
            named(&secret.name) || groups.iter().any(|group| named(&group.name))
        }
        _ => false,
    }
}

fn glob(key: &str, settings: &Node) -> Result<String> {
    // No name in a package has a space, so one in `{a, b}` is only there for the reader.
    let glob = key.trim_end_matches('/').replace(' ', "");
    fast_glob::validate(&glob).map_err(|error| settings.error(error))?;
    Ok(glob)
}
