//! Turns a package's list of tests into cases, and into a recipe for the files that it lacks.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::reading::Reading;
use crate::build::{Reach, Trees};
use crate::model::language::Languages;
use crate::model::plan::{
    Call, Case, CaseOptions, InputStep, Outlet, RunKind, Solution, Task, TestRecipe,
};
use crate::problem::facts::Problem;
use crate::problem::listing::name_of;
use crate::problem::rules::Rules;
use crate::problem::task::{self, Parts};
use crate::store::Key;

pub struct PackageTest {
    pub name: String,
    /// The files that are made for it are `STEM.in` and `STEM.out`.
    pub stem: String,
    pub input: TestInput,
    /// Absent when the main solution must give it.
    pub answer: Option<PathBuf>,
    pub options: Option<Arc<CaseOptions>>,
}

pub enum TestInput {
    Shipped(PathBuf),
    Generated(Box<Call>, Outlet),
}

#[derive(Default)]
pub struct PackageTests {
    pub all: Vec<PackageTest>,
    pub main: Option<Solution>,
    /// Files that any of the programs may read.
    pub resources: Vec<PathBuf>,
    /// The SHA-256 of `STEM.in` and `STEM.out`, where the package states them.
    pub hashes: BTreeMap<String, String>,
}

impl PackageTest {
    pub fn file_names(&self) -> [String; 2] {
        ["in", "out"].map(|extension| format!("{}.{extension}", self.stem))
    }

    fn call(&self) -> Option<(&Call, &Outlet)> {
        match &self.input {
            TestInput::Generated(call, outlet) => Some((call, outlet)),
            TestInput::Shipped(_) => None,
        }
    }

    fn is_whole(&self) -> bool {
        self.call().is_none() && self.answer.is_some()
    }

    fn case(&self, folder: &Path) -> Case {
        let [input, answer] = self.file_names().map(|name| folder.join(name));
        Case {
            name: self.name.clone(),
            input: match &self.input {
                TestInput::Shipped(path) => path.clone(),
                TestInput::Generated(..) => input,
            },
            answer: Some(self.answer.clone().unwrap_or(answer)),
            options: self.options.clone(),
        }
    }
}

impl PackageTests {
    /// Gives the problem its cases. The tests are made under its own rules, which no flag may change.
    pub fn add_to(mut self, mut problem: Problem, reading: Reading) -> Result<Problem> {
        if self.all.iter().all(|test| test.answer.is_some()) {
            self.main = None;
        }
        let mut folder = PathBuf::new();
        if !self.all.iter().all(PackageTest::is_whole) {
            let languages = reading.languages.with_built_in_flags();
            let jury = self.jury(&problem)?;
            let reaches = self.reaches(&jury, &languages);
            let sources = self.sources(&reaches);
            let mut key = self.key(&jury, &sources, &languages)?;
            // Stored results hold the key, so it stays as it is where there is nothing to add.
            let trees = Trees::default();
            for reach in reaches.iter().filter(|reach| !reach.is_only_code()) {
                let home = reach.code[0].parent().unwrap_or(&reach.code[0]);
                key = Key::of((key, reach.key(&trees, home)));
            }
            folder = reading.cache.place(key)?;
            problem.recipe = Some(Arc::new(self.recipe(jury, &folder, key)));
            problem.files.extend(sources);
        }
        problem.cases = self.all.iter().map(|test| test.case(&folder)).collect();
        Ok(problem)
    }

    /// The task on which the main solution gives the answers. No checker sees those answers.
    fn jury(&self, problem: &Problem) -> Result<Task> {
        let mut rules = Rules::of_problem_alone(problem);
        if let (Some(Err(cause)), Some(_)) = (&rules.settings.interactor, &self.main) {
            bail!("the answers can be neither found nor made: {cause}");
        }
        rules.settings.checkers = None;
        let parts = Parts {
            name: problem.name.clone(),
            solutions: Vec::from_iter(self.main.clone()),
            ..Parts::default()
        };
        task::build(parts, problem, &rules)
    }

    fn recipe(&self, jury: Task, folder: &Path, key: Key) -> TestRecipe {
        let mut recipe = TestRecipe {
            folder: folder.to_owned(),
            inputs: Vec::new(),
            jury,
            resources: self.resources.clone(),
            hashes: BTreeMap::new(),
            identities: BTreeMap::new(),
        };
        let mut steps = HashMap::new();
        for test in &self.all {
            let case = test.case(folder);
            // One run of a generator may write many tests.
            if let Some((call, outlet)) = test.call() {
                let step = *steps.entry(call).or_insert(recipe.inputs.len());
                if step == recipe.inputs.len() {
                    let (call, outputs) = (call.clone(), Vec::new());
                    recipe.inputs.push(InputStep { call, outputs });
                }
                (recipe.inputs[step].outputs).push((outlet.clone(), case.input.clone()));
            }
            let paths = [&case.input].into_iter().chain(&case.answer);
            for (path, name) in paths.zip(test.file_names()) {
                let hash = self.hashes.get(&name).cloned();
                (recipe.hashes).extend(hash.clone().map(|hash| (path.clone(), hash)));
                if path.starts_with(folder) {
                    let identity = hash.unwrap_or_else(|| format!("{key}/{name}"));
                    recipe.identities.insert(path.clone(), identity);
                }
            }
            (recipe.jury.cases).extend(test.answer.is_none().then_some(case));
        }
        recipe
    }

    fn generators(&self) -> impl Iterator<Item = &Call> {
        let calls = self.all.iter().filter_map(PackageTest::call);
        calls.flat_map(|(call, _)| call.pipeline())
    }

    /// What each program that makes tests can read. Only the main solution runs from a copy.
    fn reaches(&self, task: &Task, languages: &Languages) -> Vec<Reach> {
        let (mut reaches, mut seen) = (Vec::new(), HashSet::new());
        let mut add = |source: &Path, flags: &[String], is_in_place| {
            if seen.insert(source.to_owned()) {
                let language = languages.of_file(source).map(|row| &**row);
                reaches.push(Reach::of_source(source, flags, language, is_in_place));
            }
        };
        for call in self.generators() {
            add(call.source.path(), &call.flags, true);
        }
        if let Some(main) = &self.main {
            add(main.source.path(), &main.flags, false);
            (main.link.iter()).for_each(|file| add(file, &main.flags, false));
            if let Some(interactor) = task.interactor() {
                add(interactor.source.path(), &interactor.flags, true);
            }
        }
        reaches
    }

    /// The code and the data that the tests are made from, in an order that is the same on every machine.
    fn sources(&self, reaches: &[Reach]) -> Vec<PathBuf> {
        let inputs = self.all.iter().filter_map(|test| match &test.input {
            TestInput::Shipped(path) if !test.is_whole() => Some(path.clone()),
            _ => None,
        });
        let mut seen = HashSet::new();
        (reaches.iter())
            .flat_map(|reach| reach.code.clone())
            .chain(self.resources.iter().cloned())
            .chain(inputs)
            .filter(|path| seen.insert(path.clone()))
            .collect()
    }

    /// The key holds no path, so copies of a package share their tests, and shards agree.
    fn key(&self, task: &Task, sources: &[PathBuf], languages: &Languages) -> Result<Key> {
        let content = |path: &PathBuf| Ok((name_of(path), Key::of_files(&[path], true)?));
        let contents: std::io::Result<Vec<_>> = sources.iter().map(content).collect();
        let contents = contents.context("its tests can be neither found nor made")?;
        let placeless = |flags: &[String]| {
            Vec::from_iter(flags.iter().filter(|flag| !flag.starts_with("-I")).cloned())
        };
        let tests = self.all.iter().map(|test| {
            let call = test.call().map(|(call, outlet)| {
                let stages = call.pipeline().map(|stage| {
                    let program = (name_of(stage.source.path()), placeless(&stage.flags));
                    (program, &stage.args)
                });
                (Vec::from_iter(stages), outlet)
            });
            (&test.stem, call, test.answer.is_some())
        });
        let main = self.main.as_ref().map(|main| placeless(&main.flags));
        let is_interactive = matches!(task.run, RunKind::Interactive(_));
        let rules = (is_interactive, &task.input_file, &task.output_file);
        let tests = Vec::from_iter(tests);
        let programs = (self.generators().map(|call| &call.source))
            .chain(self.main.iter().map(|main| &main.source))
            .chain(task.interactor().map(|helper| &helper.source));
        let rows = programs.filter_map(|source| languages.of_source(source));
        let commands = rows.map(|row| (&row.name, (&row.tool, &row.compile, &row.run, &row.flags)));
        let commands = BTreeMap::from_iter(commands);
        Ok(Key::of((
            contents,
            tests,
            main,
            rules,
            commands,
            &self.hashes,
        )))
    }
}
