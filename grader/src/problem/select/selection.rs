//! What the command line asks for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use crate::os::Cancel;
use crate::problem::config::{Preset, Settings};
use crate::problem::formats::Package;
use crate::problem::project::Project;
use crate::store::ProblemCache;

#[derive(Clone, Default)]
pub struct Selection {
    pub purpose: Purpose,
    pub filters: Vec<String>,
    /// A package, a folder of cases or one input, which replaces the task's own cases.
    pub cases_from: Option<PathBuf>,
    pub case_patterns: Vec<String>,
    /// What the flags say.
    pub settings: Settings,
    pub preset: Option<Preset>,
    pub statement: Option<StatementText>,
    /// A folder in which to keep what is slow to find, and cases that have no other home.
    pub cache: PathBuf,
    /// A folder for cases that must be unpacked, which outlasts the plan.
    pub scratch: PathBuf,
    pub problems: Arc<ProblemCache>,
    pub cancel: Cancel,
}

impl Selection {
    /// Whether loose sources are judged without being named. `--cases` is for a named source, or for
    /// a task of a contest.
    pub(super) fn looks_for_sources(&self, project: &Project) -> bool {
        project.has_loose_sources() && (self.cases_from.is_none() || project.config.is_contest)
    }

    /// Whether `--cases` names this package.
    pub(super) fn gives(&self, package: &Package) -> bool {
        self.cases_from.as_deref() == Some(package.path())
    }

    pub(super) fn package_at(&self, path: &Path) -> Result<Option<Package>> {
        Package::at(path, &self.problems, &self.cancel)
    }

    /// The package that `--cases` names, if it names one.
    pub(super) fn given_package(&self) -> Result<Option<Package>> {
        (self.cases_from.as_deref()).map_or(Ok(None), |path| self.package_at(path))
    }
}

#[derive(Clone)]
pub struct StatementText {
    /// What messages call the statement.
    pub place: String,
    pub text: String,
}

/// What a command will do with the plan.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Judge,
    /// The command only shows what would be judged, so Cargo need not be asked how a source is built.
    List,
    /// The command times variants on the task's cases.
    Compare,
    /// The command times variants on inputs of its own.
    Grow,
    /// The command makes inputs, and any variant of a project's task may give their answers.
    Search,
    /// The command judges no output, so a task needs no answers and no interactor.
    Run,
}

impl Purpose {
    pub(super) fn makes_inputs(self) -> bool {
        matches!(self, Self::Grow | Self::Search)
    }

    pub(super) fn needs_cases(self) -> bool {
        matches!(self, Self::Judge | Self::List | Self::Compare)
    }

    /// The source files are all for one problem, whatever their names.
    pub(super) fn takes_variants(self) -> bool {
        matches!(self, Self::Compare | Self::Grow)
    }

    /// Where one task cannot be read, the others are still worth having.
    pub(super) fn takes_many_tasks(self) -> bool {
        matches!(self, Self::Judge | Self::List)
    }
}
