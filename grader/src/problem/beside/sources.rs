//! The sources of one folder, and what their names say of them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::names::{self, Claim, SourceKind, Stems, is_anonymous_case, is_letter, without_variant};
use crate::base::streams::Content;
use crate::base::terms::BUNDLE_MARK;
use crate::problem::listing::{name_of, stem_of};

/// A source's name is its stem: the file's name less its extension.
#[derive(Default)]
pub struct SourceNames {
    pub folder_name: String,
    pub stems: Stems,
    pub has_plain_source: bool,
    all: HashSet<String>,
    /// The names of the problems that the sources are for, in lower case.
    problems: BTreeSet<String>,
    /// The sources that `grader bundle` wrote.
    bundles: BTreeSet<String>,
}

impl SourceNames {
    /// Goes by names alone, and so takes a bundle for a source like any other.
    pub fn new(home: &Path, sources: &[PathBuf]) -> Self {
        Self::with_bundles(home, sources, BTreeSet::new())
    }

    /// Opens each source, and takes those that are bundles for tools.
    pub fn knowing_bundles(home: &Path, sources: &[PathBuf]) -> Self {
        let bundles = sources.iter().filter(|source| is_bundle(source));
        Self::with_bundles(
            home,
            sources,
            bundles.map(|bundle| stem_of(bundle)).collect(),
        )
    }

    fn with_bundles(home: &Path, sources: &[PathBuf], bundles: BTreeSet<String>) -> Self {
        let mut names = Self {
            folder_name: home
                .file_name()
                .map_or("root".to_owned(), |_| name_of(home)),
            bundles,
            ..Self::default()
        };
        for stem in sources.iter().map(|source| stem_of(source)) {
            names.stems.add(&stem);
            names.stems.add(without_variant(&stem));
            match names.kind(&stem) {
                SourceKind::Plain => names.has_plain_source = true,
                SourceKind::Tool => {}
                SourceKind::Problem => {
                    names.problems.insert(without_variant(&stem).to_lowercase());
                }
            }
            names.all.insert(stem);
        }
        names
    }

    pub fn contains(&self, stem: &str) -> bool {
        self.all.contains(stem)
    }

    /// Whether some source bears the name of a problem.
    pub fn name_a_problem(&self) -> bool {
        !self.problems.is_empty()
    }

    /// As [`SourceKind::of`], and `a/a.cpp` is as plain as `a/main.cpp`.
    pub fn kind(&self, stem: &str) -> SourceKind {
        match self.is_folders_name(stem) {
            _ if self.bundles.contains(stem) => SourceKind::Tool,
            true => SourceKind::Plain,
            false => SourceKind::of(stem),
        }
    }

    pub fn is_folders_name(&self, stem: &str) -> bool {
        without_variant(stem).eq_ignore_ascii_case(&self.folder_name)
    }

    pub fn has_problem_besides(&self, stem: &str) -> bool {
        let problem = without_variant(stem).to_lowercase();
        (self.problems.iter()).any(|other| *other != problem && !names::is_tool_of(other, &problem))
    }

    pub fn bears_folders_name(&self, file_name: &str) -> bool {
        let mut folder = Stems::default();
        folder.add(&self.folder_name);
        matches!(
            folder.claims(file_name, false).next(),
            Some((_, Claim::Case(..)))
        )
    }

    /// Beside `A.cpp`, `B1.in` and `tests/B/` are for a problem that has no source yet. Contests
    /// end before the letters of `s1.in`, `t1.in` and `x.in`.
    pub fn is_for_other_letter(&self, name: &str) -> bool {
        let is_lettered = || self.problems.iter().any(|problem| is_letter(problem));
        let start = name.split(['.', '_', '-']).next().unwrap_or(name);
        is_letter(start)
            && start.starts_with(|letter| matches!(letter, 'A'..='P' | 'a'..='p'))
            && self.stems.claims(start, true).next().is_none()
            && !is_anonymous_case(name)
            && is_lettered()
    }
}

fn is_bundle(source: &Path) -> bool {
    let start = Content::file(source).text_if(true).head(BUNDLE_MARK.len());
    start.is_ok_and(|start| start == BUNDLE_MARK.as_bytes())
}
