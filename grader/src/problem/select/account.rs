//! The one account of tests: each file that looks like a test is judged, bears the name of another
//! problem, or is mentioned here.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::own_outputs;
use crate::base::text::a_few;
use crate::model::plan::{Diagnostics, Task};
use crate::problem::beside::{Contents, Finder, OwnTests, ProblemKey};

const REMEDY: &str = "--cases PATH judges what may be another problem's";

#[derive(Default)]
pub struct Account {
    /// The files and folders that some task reads, or that a note has named.
    settled: HashSet<PathBuf>,
    /// The tasks whose sources lie in each folder.
    tasks_by_folder: BTreeMap<PathBuf, Tenants>,
    /// Answers that a program may have written itself.
    doubted_answers: Vec<PathBuf>,
}

#[derive(Default)]
struct Tenants {
    names: Vec<String>,
    keys: Vec<ProblemKey>,
}

impl Account {
    pub fn settle(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.settled.extend(paths);
    }

    /// Enters a task that is judged on the tests beside its sources.
    pub fn add_beside(&mut self, task: &Task, tests: &OwnTests, diagnostics: &mut Diagnostics) {
        self.add_folder(task, &tests.key);
        diagnostics.pass_over(tests.doubtful.clone(), |files| {
            format!("{} is not judged on {files}; {REMEDY}", task.name)
        });
        self.doubted_answers.extend(own_outputs::doubted(task));
    }

    /// Enters a project's task, whose cases are not those beside its sources.
    pub fn add_project_task(
        &mut self,
        task: &Task,
        finder: &mut Finder,
        diagnostics: &mut Diagnostics,
    ) {
        let (mut seen, mut left) = (HashSet::new(), Vec::new());
        for source in task.solutions.iter().map(|solution| solution.source.path()) {
            let key = finder.key(source, false);
            if seen.insert(key.clone()) {
                self.add_folder(task, &key);
                let tests = finder.tests(key, source);
                let stores = tests.stores.iter().filter(|store| store.holds_inputs());
                left.extend(
                    stores
                        .map(|store| store.path().to_owned())
                        .chain(tests.doubtful),
                );
            }
        }
        left.retain(|path| !self.is_settled(path) && self.settled.insert(path.clone()));
        diagnostics.pass_over(left, |files| {
            format!(
                "{0} is not judged on {files}: its cases are those in cases/{0}/",
                task.name
            )
        });
    }

    /// Mentions what is left. `walked` is what lay in the folders that were asked for as a whole.
    pub fn close(mut self, finder: &Finder, walked: Contents, diagnostics: &mut Diagnostics) {
        self.settle_mentioned(diagnostics);
        for Tenants { names: tasks, keys } in self.tasks_by_folder.values() {
            let mut left = finder.unassigned(keys);
            left.retain(|path| !self.is_settled(path));
            let verb = if tasks.len() == 1 { "is" } else { "are" };
            let tasks = a_few(tasks.iter().cloned());
            diagnostics.pass_over(left, |files| {
                format!("{tasks} {verb} not judged on {files}; {REMEDY}")
            });
        }
        self.settle_mentioned(diagnostics);

        let Contents {
            mut tests,
            mut roots,
            ..
        } = walked;
        tests.retain(|path| !self.is_settled(path));
        diagnostics.pass_over(tests, |files| format!("no source is judged on {files}"));
        roots.retain(|path| !self.is_settled(path));
        diagnostics.pass_over(roots, |folders| {
            format!("a project or a package below is judged only by `grader -C DIR`: {folders}")
        });

        own_outputs::mention(&self.doubted_answers, diagnostics);
    }

    fn add_folder(&mut self, task: &Task, key: &ProblemKey) {
        let tenants = self.tasks_by_folder.entry(key.folder.clone()).or_default();
        tenants.keys.push(key.clone());
        if tenants.names.last() != Some(&task.name) {
            tenants.names.push(task.name.clone());
        }
    }

    fn settle_mentioned(&mut self, diagnostics: &Diagnostics) {
        let mentioned = diagnostics.all().iter().flat_map(|note| &note.files);
        self.settled.extend(mentioned.cloned());
    }

    fn is_settled(&self, path: &Path) -> bool {
        path.ancestors().any(|place| self.settled.contains(place))
    }
}
