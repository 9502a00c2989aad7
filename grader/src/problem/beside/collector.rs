//! Gathers what the readers of a source's tests find into one problem.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::text::typed;
use crate::model::plan::{Authority, Case, Diagnostics};
use crate::problem::config::Settings;
use crate::problem::facts::Problem;

/// Completes "the tests of A" in a message. Another tool's script speaks none of the grader's protocols.
pub const FOREIGN_CHECKER: &str = "name a script that checks outputs, which is not run";

pub struct Collector<'a> {
    pub problem: Problem,
    /// Answers without an input.
    pub unpaired: Vec<PathBuf>,
    pub diagnostics: &'a mut Diagnostics,
    /// Where a test that is no file of its own yet becomes one.
    pub scratch: &'a Path,
    names: HashSet<String>,
    /// How many cases have asked for each name.
    askers: HashMap<String, usize>,
}

impl<'a> Collector<'a> {
    pub fn new(scratch: &'a Path, diagnostics: &'a mut Diagnostics) -> Self {
        Self {
            problem: Problem::default(),
            unpaired: Vec::new(),
            diagnostics,
            scratch,
            names: HashSet::new(),
            askers: HashMap::new(),
        }
    }

    /// Gives the case a name that no other has, and that is safe as a path.
    pub fn add(&mut self, mut case: Case) {
        let plain = |part: &str| match part {
            "" | "." | ".." => "_".to_owned(),
            part => part.replace(char::is_control, "_"),
        };
        let base = Vec::from_iter(case.name.split('/').map(plain)).join("/");
        case.name.clone_from(&base);
        let number = self.askers.entry(base.clone()).or_insert(1);
        while !self.names.insert(case.name.clone()) {
            *number += 1;
            case.name = format!("{base}-{number}");
        }
        self.problem.cases.push(case);
    }

    /// What an earlier file states is the stronger.
    pub fn state(&mut self, settings: Settings, file: &Path) {
        (self.problem.stated).push(settings.stated_by(Authority::Tests, typed(file)));
    }

    pub fn write(&self, name: String, input: &str, answer: Option<&str>) -> Result<Case> {
        let file = |text: &str| {
            let path = tempfile::NamedTempFile::new_in(self.scratch)?.keep()?.1;
            // A test that was typed into an editor's box often lacks its last newline.
            let end = if text.is_empty() || text.ends_with('\n') {
                ""
            } else {
                "\n"
            };
            std::fs::write(&path, [text, end].concat())?;
            anyhow::Ok(path)
        };
        Ok(Case {
            name,
            input: file(input)?,
            answer: answer.map(file).transpose()?,
            options: None,
        })
    }
}
