//! Divides the sources of a folder into families, each of which solves one problem.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::names::{SourceKind, is_other_attempt, without_variant};
use super::store::TestStore;
use super::survey::Survey;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SourceFamily {
    /// Sources such as `main.cpp` and `brute.py`, which solve the problem that the folder is for.
    Folder,
    /// Sources such as `A.cpp` and `A_v2.py`, which bear their problem's name.
    Named(String),
}

pub struct SourceFolder {
    pub survey: Survey,
    /// The names of sources that tests bear, by the problem that each name stands for.
    families: HashMap<SourceFamily, BTreeSet<String>>,
    /// Sources such as `sol1` and `sol2` have tests of their own, and so are not one problem's.
    has_rival_plain_sources: bool,
}

impl SourceFolder {
    pub fn new(survey: Survey) -> Self {
        let tested = survey.tests.named.keys().chain(survey.tests.probs.keys());
        let may_rival = |stem: &&str| {
            survey.sources.kind(stem) == SourceKind::Plain
                && !is_other_attempt(stem)
                && !survey.sources.is_folders_name(stem)
        };
        let rivals = tested
            .clone()
            .map(|stem| without_variant(stem))
            .filter(may_rival);
        let has_rival_plain_sources = HashSet::<_>::from_iter(rivals).len() > 1;
        let stems = Vec::from_iter(tested.chain(survey.tests.doubtful.keys()).cloned());
        let mut folder = Self {
            survey,
            families: HashMap::new(),
            has_rival_plain_sources,
        };
        for stem in stems {
            let family = folder.family(&stem);
            folder.families.entry(family).or_default().insert(stem);
        }
        folder
    }

    fn has_tests(&self, stem: &str) -> bool {
        self.survey.tests.named.contains_key(stem) || self.survey.tests.probs.contains_key(stem)
    }

    /// `year_new` is a problem of its own if it has tests, and nothing is called `year`.
    pub fn base<'s>(&self, stem: &'s str) -> &'s str {
        let base = without_variant(stem);
        let is_there = self.survey.sources.contains(base) || self.has_tests(base);
        if is_there || !self.has_tests(stem) {
            base
        } else {
            stem
        }
    }

    pub fn family(&self, stem: &str) -> SourceFamily {
        let base = self.base(stem);
        let is_rival = self.has_rival_plain_sources && self.has_tests(base);
        match self.survey.sources.kind(base) {
            SourceKind::Plain if !is_rival || self.survey.sources.is_folders_name(base) => {
                SourceFamily::Folder
            }
            _ => SourceFamily::Named(base.to_owned()),
        }
    }

    fn stems(&self, family: &SourceFamily) -> impl Iterator<Item = &String> {
        self.families.get(family).into_iter().flatten()
    }

    pub fn named(&self, family: &SourceFamily) -> impl Iterator<Item = &TestStore> {
        (self
            .stems(family)
            .filter_map(|stem| self.survey.tests.named.get(stem)))
        .flatten()
    }

    pub fn probs(&self, family: &SourceFamily) -> Vec<&Path> {
        let probs = self
            .stems(family)
            .filter_map(|stem| self.survey.tests.probs.get(stem));
        probs.flatten().map(PathBuf::as_path).collect()
    }

    /// The files that bear the family's names, and may still be another problem's.
    pub fn doubtful(&self, family: &SourceFamily) -> impl Iterator<Item = &PathBuf> {
        let doubtful = &self.survey.tests.doubtful;
        self.stems(family)
            .filter_map(|stem| doubtful.get(stem))
            .flatten()
    }

    /// Whether the source gets the tests that bear no source's name. A source that nobody asked for
    /// must plainly be a solution for that.
    pub fn gives_unnamed_to(&self, stem: &str, is_asked_for: bool) -> bool {
        let sources = &self.survey.sources;
        match sources.kind(without_variant(stem)) {
            SourceKind::Plain => true,
            SourceKind::Tool => is_asked_for,
            SourceKind::Problem => {
                !sources.has_problem_besides(stem) && (is_asked_for || !sources.has_plain_source)
            }
        }
    }

    /// Whether the family has no tests of its own, and lies beside a `main.cpp` that has some.
    pub fn is_one_more_attempt(&self, family: &SourceFamily) -> bool {
        self.survey.sources.has_plain_source
            && !self.survey.tests.unnamed.is_empty()
            && !self.stems(family).any(|stem| self.has_tests(stem))
    }
}
