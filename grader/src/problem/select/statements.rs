//! Adds to a problem what its statement says, and what was kept of a statement or a shape before.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::draft::Draft;
use super::grouping::ProblemOrigin;
use super::selection::StatementText;
use crate::base::terms::KIB;
use crate::base::text::{self, typed};
use crate::model::plan::{Authority, Case, Diagnostics, ReadStatement};
use crate::problem::beside::without_variant;
use crate::problem::facts::Problem;
use crate::problem::listing::stem_of;
use crate::problem::shape_file::{self, EXTENSION, FileRules};
use crate::shape::Shape;
use crate::statement::{LARGEST_STATEMENT, Sample, Statement};

/// Where Kattis, Polygon and Library Checker keep a statement in English.
const PACKAGE_STATEMENTS: [&str; 9] = [
    "statement/problem.en.tex",
    "statement/problem.en.md",
    "problem_statement/problem.en.tex",
    "problem_statement/problem.en.md",
    "problem_statement/problem.tex",
    "problem_statement/problem.md",
    "statements/english/problem.tex",
    "statements/.html/english/problem.html",
    "task.md",
];
/// This many of a task's cases, of up to this size, stand in for a statement's samples.
const MOST_SAMPLES: usize = 10;
const LARGEST_SAMPLE: u64 = 4 * KIB;

impl Draft<'_> {
    /// Returns whether the problem has gained a layer, so that its rules must be resolved again.
    pub fn add_statements(&mut self, diagnostics: &mut Diagnostics) -> Result<bool> {
        let (selection, layers) = (self.selection, self.problem.stated.len());
        self.problem.shape_file = self.shape_file();
        let kept = self
            .problem
            .shape_file
            .clone()
            .filter(|file| file.is_file());
        if let Some(given) = &selection.statement {
            self.add_statement(given)?;
        }
        let settings = &self.rules.settings;
        let lacks_shape = selection.purpose.makes_inputs()
            && settings.shape.is_none()
            && settings.generator.is_none();
        if let Some(file) = kept {
            let (text, place) = (text::read(&file)?, typed(&file));
            // A draft must not keep the samples from being judged, or another shape from being used.
            let shape = match shape_file::shape(&text) {
                Err(_) if !lacks_shape || selection.statement.is_some() => None,
                shape => shape.context(place.clone())?,
            };
            // A given statement replaces all the file's rules, also those that it does not mention.
            // The file's shape still serves where the statement gives only a draft.
            let rules = if selection.statement.is_some() {
                ""
            } else {
                &text
            };
            add_layer(
                &mut self.problem,
                rules,
                shape,
                Authority::ShapeFile,
                &place,
            )?;
        } else if let Some(file) = self
            .packages_statement()
            .filter(|_| lacks_shape && selection.statement.is_none())
        {
            let added = text::read_lossy_up_to(&file, LARGEST_STATEMENT as u64).and_then(|text| {
                self.add_statement(&StatementText {
                    place: typed(&file),
                    text,
                })
            });
            diagnostics.extend(added.err().map(|why| format!("{why:#}")));
        }
        Ok(self.problem.stated.len() > layers)
    }

    fn add_statement(&mut self, given: &StatementText) -> Result<()> {
        // The planner finds the cases again, and says then what there is to say of them.
        let cases = self.find_cases(&[], &mut Diagnostics::default())?.cases;
        let statement = add_statement(&mut self.problem, given, &small_inputs(&cases))?;
        if self.package.is_some() || cases.iter().any(|case| case.answer.is_some()) {
            return Ok(());
        }
        let owner = self.case_home().owner;
        let mut samples = Vec::new();
        for (sample, number) in statement.samples.iter().zip(1..) {
            let name = match &owner {
                Some(owner) => format!("{owner}_sample_{number}"),
                None => format!("sample-{number}"),
            };
            if cases.iter().all(|case| case.name != name) {
                samples.push(as_case(name, sample, &self.selection.scratch)?);
            }
        }
        self.problem.statement.get_or_insert_default().samples = samples;
        Ok(())
    }

    /// A shape lies with the task's tests. One beside the source is found too, since a folder of
    /// tests may have appeared after the shape was kept.
    fn shape_file(&self) -> Option<PathBuf> {
        let home = self.case_home();
        if home.is_apart || matches!(self.group.origin, ProblemOrigin::Package) {
            return None;
        }
        let name = |stem: &str| format!("{stem}.{EXTENSION}");
        let usual = home
            .folder
            .join(name(home.owner.as_deref().unwrap_or("input")));
        let beside = |source: &Path| source.with_file_name(name(without_variant(&stem_of(source))));
        let given = self.selection.cases_from.iter();
        let mut places = std::iter::once(usual.clone())
            .chain(given.map(|folder| folder.join(name("input"))))
            .chain(self.group.sources().map(beside));
        Some(places.find(|file| file.is_file()).unwrap_or(usual))
    }

    fn packages_statement(&self) -> Option<PathBuf> {
        let root = &self.package.as_ref()?.root;
        let mut files = PACKAGE_STATEMENTS.iter().map(|name| root.join(name));
        files.find(|file| file.is_file())
    }
}

/// `inputs` serve as samples if the statement shows none.
pub fn add_statement(
    problem: &mut Problem,
    given: &StatementText,
    inputs: &[String],
) -> Result<Statement> {
    let inputs = Vec::from_iter(inputs.iter().map(String::as_str));
    let statement = Statement::read(&given.text, &inputs).context(given.place.clone())?;
    let read = shape_file::of_statement(&statement);
    let shape = match &read {
        ReadStatement {
            shape: Some(lines),
            is_draft: false,
            ..
        } => shape_file::shape(lines)?,
        _ => None,
    };
    add_layer(
        problem,
        &read.rules,
        shape,
        Authority::Statement,
        &given.place,
    )?;
    problem.statement = Some(read);
    Ok(statement)
}

fn add_layer(
    problem: &mut Problem,
    rules: &str,
    shape: Option<std::sync::Arc<Shape>>,
    authority: Authority,
    place: &str,
) -> Result<()> {
    let FileRules {
        mut settings,
        judge,
    } = FileRules::parse(rules).context(place.to_owned())?;
    settings.shape = shape;
    problem.stated.push(settings.stated_by(authority, place));
    // A package is the whole truth about its judge.
    if problem.package.is_none() {
        problem.judge = problem.judge.or(judge);
    }
    Ok(())
}

/// The inputs of the first few cases that are as small as samples.
pub fn small_inputs(cases: &[Case]) -> Vec<String> {
    let read = |case: &Case| text::read_lossy_up_to(&case.input, LARGEST_SAMPLE).ok();
    let inputs = cases.iter().filter_map(read).take(MOST_SAMPLES);
    inputs.map(|input| input.replace("\r\n", "\n")).collect()
}

fn as_case(name: String, sample: &Sample, scratch: &Path) -> Result<Case> {
    let folder = tempfile::tempdir_in(scratch)?.keep();
    let write = |ending: &str, text: &str| {
        let path = folder.join(format!("{name}.{ending}"));
        std::fs::write(&path, format!("{}\n", text.trim_end_matches('\n'))).map(|()| path)
    };
    Ok(Case {
        input: write("in", &sample.input)?,
        answer: (sample.output.as_ref().map(|output| write("out", output))).transpose()?,
        name,
        options: None,
    })
}
