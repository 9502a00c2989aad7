//! What a reader says of a problem. A reader states facts, and leaves all ranking to `rules`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::config::{Layer, Preset};
use crate::model::language::Languages;
use crate::model::plan::{
    Case, DerivedTime, ReadStatement, RunRules, Solution, TestRecipe, Validation,
};

/// A problem as one origin gives it: a project's folder, the tests beside a source, or a package.
#[derive(Default)]
pub struct Problem {
    /// What a package calls itself.
    pub name: String,
    /// Some cases may have no answer. A plain folder's cases are listed later, since the rules say
    /// whether a missing answer is a fault there.
    pub cases: Vec<Case>,
    /// How to make those of the cases that do not exist yet.
    pub recipe: Option<Arc<TestRecipe>>,
    /// The settings that came with the problem, the strongest first.
    pub stated: Vec<Layer>,
    /// The judge that the problem came from. Its preset applies where nothing else states a rule.
    pub judge: Option<Preset>,
    /// A package's own solutions.
    pub solutions: Vec<Solution>,
    /// How to find the time limit when no layer states one.
    pub derived_time: Option<DerivedTime>,
    pub run_rules: RunRules,
    /// Absent unless the problem is multi-pass.
    pub most_passes: Option<usize>,
    pub validation: Validation,
    /// What to put before the cases' names, once the package's own rules have no more use for them.
    pub case_prefix: &'static str,
    /// Has a person's own files built as the package's solutions are.
    pub adopt: Option<Adoption>,
    /// The compiler's flags that a solution in C or C++ needs if it is built with a grader.
    pub flags_for_graders: Vec<String>,
    /// The files and folders that hold answers.
    pub places: Vec<PathBuf>,
    /// The folder of a package.
    pub package: Option<PathBuf>,
    /// What a package was read from, and what its tests are made from.
    pub files: Vec<PathBuf>,
    /// Where the shape is kept, or would be.
    pub shape_file: Option<PathBuf>,
    pub statement: Option<ReadStatement>,
}

pub type Adoption = Box<dyn Fn(Vec<&mut Solution>, &Languages) -> Result<()>>;

/// Nothing is wrong with a problem, but there is no way to judge it until the user supplies
/// something. A run that was not asked for that problem only mentions it.
#[derive(Debug, derive_more::Display)]
pub enum Lack {
    Tests(String),
    /// A checker or an interactor.
    Helper(String),
}

impl std::error::Error for Lack {}
