mod data;
mod manifest;
mod programs;

use std::sync::Arc;
use std::time::Duration;

use super::*;
use crate::base::terms::Verdict::*;
use crate::base::terms::{MIB, Overall, ScoreMode, Scoring, SubtaskRule};
use crate::model::plan::{CaseOptions, DerivedTime, Solution, Source, Task, TokenRules};
use crate::problem::markers::Format;
use crate::problem::rules::Rules;
use crate::problem::task::Parts;

const NEW: &str = "problem_format_version: 2025-09\n";
const NEW_SCORING: &str = "problem_format_version: 2025-09\ntype: scoring\n";

/// The built-in ones, but for a PyPy that no machine has.
fn languages() -> Languages {
    let dir = tempfile::tempdir().unwrap();
    let toml = "[languages.pypy]\ntool = 'no-such-pypy'";
    std::fs::write(dir.path().join("judge.toml"), toml).unwrap();
    crate::problem::config::Config::load(dir.path(), None)
        .unwrap()
        .languages
}

/// Writes and reads a package. A path that ends in `.case` stands for an input and its answer.
fn try_package(manifest: &str, files: &[(&str, &str)]) -> Result<Package> {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().join("sum");
    let always = [("problem.yaml", manifest), ("data/secret/z/1.case", "")];
    for (path, text) in always.iter().chain(files) {
        for extension in [".in", ".ans"] {
            let path = root.join(path.replace(".case", extension));
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
    }
    assert!(Format::of(&root) == Some(Format::Kattis) && Format::of(dir.path()).is_none());
    package_at(&root)
}

struct Package {
    task: Task,
    notices: Vec<String>,
}

/// As it is judged with no flags.
fn package_at(root: &Path) -> Result<Package> {
    let mut diagnostics = Diagnostics::default();
    let problem = read(root, &languages(), &mut diagnostics)?;
    let rules = Rules::of_problem_alone(&problem);
    rules.check(&problem.name, &problem)?;
    let parts = Parts {
        name: problem.name.clone(),
        cases: problem.cases.clone(),
        solutions: problem.solutions.clone(),
        scoring: rules.settings.scoring.clone(),
        ..Parts::default()
    };
    Ok(Package {
        task: crate::problem::task::build(parts, &problem, &rules)?,
        notices: diagnostics.notes().map(str::to_owned).collect(),
    })
}

fn task(manifest: &str, files: &[(&str, &str)]) -> Task {
    try_package(manifest, files).unwrap().task
}

fn options<'a>(task: &'a Task, case: &str) -> &'a Arc<CaseOptions> {
    let case = task.cases.iter().find(|other| other.name == case);
    case.unwrap().options.as_ref().unwrap()
}

fn solution<'a>(task: &'a Task, name: &str) -> &'a Solution {
    task.solutions.iter().find(|s| s.name == name).unwrap()
}

#[test]
fn links_are_followed_and_a_broken_or_looping_one_is_named() {
    let dir = tempfile::tempdir().unwrap();
    let secret = dir.path().join("data/secret");
    std::fs::create_dir_all(&secret).unwrap();
    for name in ["problem.yaml", "data/secret/1.ans"] {
        std::fs::write(dir.path().join(name), "").unwrap();
    }
    let error_with_link = |name: &str, target: &str| {
        _ = std::fs::remove_file(secret.join(name));
        crate::os::fake::symlink(target, secret.join(name)).unwrap();
        package_at(dir.path()).err().map(|error| error.to_string())
    };
    assert!(
        error_with_link("1.in", "gone")
            .unwrap()
            .contains("1.in is a link to nothing")
    );
    assert_eq!(error_with_link("1.in", "1.ans"), None);
    assert!(
        error_with_link("again", ".")
            .unwrap()
            .contains("again/again")
    );
}
