mod account;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::*;
use crate::base::terms::MIB;
use crate::base::text::RealPath;
use crate::model::plan::{Authority, CheckKind, Comparison, RuleKey};
use crate::problem::config::{Config, Preset, Settings};

/// A folder on disk, from which plans are made as if it were the current one.
pub struct Fixture {
    outer: tempfile::TempDir,
    pub root: PathBuf,
}

impl Fixture {
    /// A path that ends in `.case` stands for an input and its answer.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let outer = tempfile::tempdir().unwrap();
        let root = outer.path().real_path().unwrap().join("top");
        std::fs::create_dir(&root).unwrap();
        let fixture = Self { outer, root };
        files
            .iter()
            .for_each(|(path, text)| fixture.write(path, text));
        fixture
    }

    fn of_paths(paths: &str) -> Self {
        Self::new(&Vec::from_iter(paths.split(' ').map(|path| (path, ""))))
    }

    pub fn write(&self, path: &str, text: &str) {
        for extension in [".in", ".ans"] {
            let path = self.root.join(path.replace(".case", extension));
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
    }

    /// A filter that names a file or a folder here is made absolute.
    pub fn plan_with(&self, filters: &[&str], selection: Selection) -> Result<Plan> {
        let project = Project {
            config: Config::load(&self.root, Some(self.outer.path().to_owned()))?,
            kind: RootKind::of(&self.root),
            root: self.root.clone(),
            zip: None,
        };
        let absolute = |filter: &&str| match self.root.join(filter) {
            path if path.exists() => path.display().to_string(),
            _ => (*filter).to_owned(),
        };
        let selection = Selection {
            filters: filters.iter().map(absolute).collect(),
            cache: self.outer.path().to_owned(),
            scratch: self.outer.path().to_owned(),
            problems: crate::store::ProblemCache::temporary().into(),
            ..selection
        };
        plan(&project, &selection)
    }

    fn plan(&self, filters: &[&str]) -> Result<Plan> {
        self.plan_with(filters, Selection::default())
    }

    fn task(&self, filter: &str) -> Task {
        self.plan(&[filter]).unwrap().tasks.remove(0)
    }

    /// Each task with its solutions and its cases.
    fn outline(&self, filters: &[&str]) -> String {
        let outline = |task: &Task| {
            let solutions = Vec::from_iter(task.solutions.iter().map(|solution| &*solution.name));
            let cases = Vec::from_iter(task.cases.iter().map(|case| &*case.name));
            format!(
                "{}: {} on {}",
                task.name,
                solutions.join(" "),
                cases.join(" ")
            )
        };
        Vec::from_iter(self.plan(filters).unwrap().tasks.iter().map(outline)).join("; ")
    }
}

fn mentioned(plan: &Plan) -> BTreeSet<&Path> {
    let files = plan.diagnostics.all().iter().flat_map(|note| &note.files);
    files.map(PathBuf::as_path).collect()
}

#[test]
fn each_layer_gives_way_to_those_above_it() {
    let prob = r#"{"name": "A", "timeLimit": 3000, "tests": [{"input": "1", "output": "1"}]}"#;
    let folder = Fixture::new(&[("A.c", ""), ("A.case", "")]);
    let mut selection = Selection::default();
    let holds = |selection: &Selection, seconds: f64, authority| {
        let task = folder
            .plan_with(&[], selection.clone())
            .unwrap()
            .tasks
            .remove(0);
        let found = (task.limits.time, task.applied.authority(RuleKey::Time));
        assert_eq!(found, (Some(Duration::from_secs_f64(seconds)), authority));
    };
    holds(&selection, 1.0, Authority::Default);
    folder.write("judge.toml", "");
    holds(&selection, 1.0, Authority::ProjectDefault);
    folder.write("../judge.toml", "limits.time = 7");
    holds(&selection, 7.0, Authority::UserSettings);
    folder.write("judge.toml", "defaults.preset = 'cses'");
    holds(&selection, 1.0, Authority::ProjectSettings);
    folder.write("judge.toml", "defaults.preset = 'cses'\nlimits.time = 6");
    holds(&selection, 6.0, Authority::ProjectSettings);
    selection.preset = Some(Preset::Atcoder);
    holds(&selection, 2.0, Authority::PresetFlag);
    folder.write(".cph/.A.c_0.prob", prob);
    holds(&selection, 3.0, Authority::Tests);
    folder.write("judge.toml", "tasks.A.time = 4");
    holds(&selection, 4.0, Authority::TaskTable);
    selection.settings.limits.time = Some(Duration::from_secs(5));
    holds(&selection, 5.0, Authority::Flag);
}

#[test]
fn nothing_weaker_fills_the_gaps_of_a_package() {
    let settings =
        "tasks.t.package = 'k'\nlimits = {time = 9, stack = 1}\ndefaults.tolerance = 0.5";
    let folder = Fixture::new(&[
        ("judge.toml", settings),
        ("solutions/t/a.c", ""),
        ("k/problem.yaml", ""),
        ("k/data/secret/1.case", ""),
        ("k/submissions/accepted/a.c", ""),
    ]);
    let plan = folder.plan(&[]).unwrap();
    let task = &plan.tasks[0];
    assert_eq!((task.limits.time, task.limits.stack), (None, None));
    assert_eq!(plan.calibrations.len(), 1);
    assert!(
        matches!(task.check, CheckKind::Comparison(Comparison::Tokens(rules))
        if rules.absolute_tolerance.is_none())
    );
}

#[test]
fn memory_is_16_mb_only_in_a_project_or_under_a_usaco_header() {
    let folder = Fixture::new(&[
        ("a.c", ""),
        ("a.case", ""),
        ("ride/main.c", "/* PROG: ride */\n"),
        ("ride/ride.case", ""),
    ]);
    let megabytes = |filter| folder.task(filter).limits.memory.unwrap() / MIB;
    assert_eq!([megabytes("a.c"), megabytes("ride/main.c")], [256, 16]);
    folder.write("judge.toml", "");
    assert_eq!(megabytes("a.c"), 16);
}

#[test]
fn a_name_depends_only_on_where_the_problem_is() {
    let folder = Fixture::of_paths("r1/a/main.c r1/a/test/1.case r1/B.c r1/B.case");
    let names = || ["r1/a/main.c", "r1/B.c", "r1-a", "r1-B"].map(|filter| folder.task(filter).name);
    assert_eq!(names(), ["r1-a", "r1-B", "r1-a", "r1-B"]);
    assert_eq!(folder.outline(&["B"]), "r1-B: B.c on B");
    for path in ["r2/a/main.c", "r2/a/1.case", "B.c", "B.case"] {
        folder.write(path, "");
    }
    assert_eq!(names(), ["r1-a", "r1-B", "r1-a", "r1-B"]);
    assert_eq!(folder.outline(&["B"]), "B: B.c on B");
    assert_eq!(
        folder.outline(&["a"]),
        "r1-a: main.c on 1; r2-a: main.c on 1"
    );
    assert_eq!(folder.task("r1/B.c").files(None).input, "B.in");
}

#[test]
fn problems_of_one_name_are_numbered_alike_in_every_run() {
    let folder = Fixture::of_paths(
        "r1-a.c r1-a.case r1/a.c r1/a.case r1/a/src/main.c r1/a/src/1.case r1-a/main.c r1-a/1.case",
    );
    folder.write("judge.toml", "tasks.r1-a.time = 3");
    let whole = folder.plan(&[]).unwrap().tasks;
    let names = Vec::from_iter(whole.iter().map(|task| &*task.name));
    assert_eq!(names, ["r1-a", "r1-a-2", "r1-a-3", "r1-a-4"]);
    for task in &whole {
        let alone = folder.task(task.solutions[0].source.path().to_str().unwrap());
        assert_eq!((&alone.name, alone.limits), (&task.name, task.limits));
    }
}

#[test]
fn a_problem_that_cannot_be_judged_is_an_error_under_any_of_its_names() {
    let folder = Fixture::of_paths("r1/A.c r1/A.in r1/B.c r1/B.case");
    let errors = |filters| folder.plan(filters).unwrap().diagnostics.errors().count();
    assert_eq!(
        [&["A", "B"], &["r1-A", "B"], &["r1-*", "B"]].map(|filters| errors(filters)),
        [1, 1, 0]
    );
}

#[test]
fn each_of_many_files_and_folders_selects_its_own_sources() {
    let folder =
        Fixture::of_paths("A.c A.case AB.c AB.case x/main.c x/1.case xy/main.c xy/1.case e/B.c");
    assert_eq!(folder.outline(&["x", "A.c"]), "A: A.c on A; x: main.c on 1");
    let error = folder.plan(&["x", "e", "A.c"]).unwrap_err().to_string();
    assert!(error.ends_with("/e has tests"), "{error}");
}

#[test]
fn a_table_may_name_a_task_by_the_end_of_its_name() {
    let folder = Fixture::of_paths(
        "r1/a/main.c r1/a/1.case r1/b/b.c r1/b/1.case old/r/b/b.c old/r/b/1.case",
    );
    folder.write(
        "judge.toml",
        "tasks.b.time = 3\ntasks.r1-a.time = 4\ntasks.r1-a.expect.'main.c' = 'WA'",
    );
    for (filter, seconds) in [("r1/b/b.c", 3), ("r1/a/main.c", 4), ("old/r/b/b.c", 1)] {
        let whole = folder.plan(&[]).unwrap();
        let alone = folder.task(filter);
        let in_whole = whole
            .tasks
            .iter()
            .find(|task| task.name == alone.name)
            .unwrap();
        assert_eq!(
            [alone.limits.time, in_whole.limits.time],
            [Some(Duration::from_secs(seconds)); 2]
        );
    }
    folder.write("judge.toml", "tasks.c.time = 3");
    assert!(
        folder
            .plan(&[])
            .unwrap_err()
            .to_string()
            .contains("there is no task `c`")
    );
}

#[test]
fn sources_and_tests_are_matched_as_people_lay_them_out() {
    for (paths, outline) in [
        ("ride/main.c ride/ride.case", "ride: main.c on ride"),
        (
            "nuggets/main.c nuggets/nugget.case",
            "nuggets: main.c on nugget",
        ),
        ("test/main.c test/test.case", "test: main.c on test"),
        (
            "main.c 1.case big.case 2_big.case max1.case",
            "top: main.c on 1 2_big big max1",
        ),
        ("A.c A_v2.c A1.case A_v2.case", "A: A.c A_v2.c on A1 A_v2"),
        ("main.c brute.c main.case", "top: brute.c main.c on main"),
        (
            "sol1.c sol1.case sol2.c sol2.case",
            "sol1: sol1.c on sol1; sol2: sol2.c on sol2",
        ),
        ("1.c 1.case 2.case 10.case", "1: 1.c on 1 2 10"),
        (
            "solutions/y/2021/r/a/main.c solutions/y/2021/r/a/1.case",
            "solutions-y-2021-r-a: main.c on 1",
        ),
        ("a/main.c a/tests/1.case a/tests/slow.py", "a: main.c on 1"),
    ] {
        assert_eq!(Fixture::of_paths(paths).outline(&[]), outline, "{paths}");
    }
}

#[test]
fn what_may_be_a_sources_test_is_mentioned() {
    for (paths, source, passed_over) in [
        ("A.c A1.case B.c tests/1.case", "A.c", "tests"),
        ("A.c A1.case A2.c A2.case", "A.c", "A2.in"),
        ("A.c A1.case A.testcases", "A.c", "A.testcases"),
        ("A.c A1.case mine/x/1.case", "A.c", "mine"),
        ("A.c A1.case tests.zip", "A.c", "tests.zip"),
        ("main.c 1.case gates.case", "main.c", "gates.in"),
        (
            "cases/t/1.case solutions/t/a.c solutions/t/2.case",
            "t",
            "solutions/t/2.in",
        ),
    ] {
        let folder = Fixture::of_paths(paths);
        let plan = folder.plan(&[source]).unwrap();
        assert!(
            mentioned(&plan).contains(&*folder.root.join(passed_over)),
            "{paths}"
        );
    }
    let round = Fixture::of_paths("A.c A1.case B.c B1.case C1.case input.txt");
    assert_eq!(mentioned(&round.plan(&["A.c"]).unwrap()), BTreeSet::new());
}

#[test]
fn variants_share_what_cph_saved_unless_it_is_for_other_problems() {
    let prob = |url: &str, inputs: &[&str]| {
        let tests = Vec::from_iter(
            inputs
                .iter()
                .map(|input| serde_json::json!({ "input": input, "output": "" })),
        );
        serde_json::json!({ "name": "A", "url": url, "tests": tests }).to_string()
    };
    let folder = Fixture::of_paths("A.c A.py");
    folder.write(
        ".cph/.A.c_0.prob",
        &prob("https://judge.example/1", &["1", "2"]),
    );
    folder.write(".cph/.A.py_0.prob", &prob("/home/ada/A.py", &["2", "3"]));
    assert_eq!(folder.outline(&[]), "A: A.c A.py on 1 2 2-2");
    folder.write(
        ".cph/.A.py_0.prob",
        &prob("https://judge.example/2", &["9"]),
    );
    assert_eq!(folder.outline(&[]), "A.c: A.c on 1 2; A.py: A.py on 1");
}

#[test]
fn a_broken_task_is_an_error_and_the_rest_are_planned() {
    for paths in [
        "A.c A.case A.in.txt B.c B.case",
        "A.c .cph/.A.c_0.prob B.c B.case",
        "cases/A/1.in cases/B/1.case solutions/A/a.c solutions/B/b.c",
    ] {
        let folder = Fixture::of_paths(paths);
        let plan = folder.plan(&[]).unwrap();
        assert!(
            plan.tasks.iter().map(|task| &task.name).eq(["B"]),
            "{paths}"
        );
        assert!(
            plan.diagnostics.errors().map(|error| error.task).eq(["A"]),
            "{paths}"
        );
        assert!(folder.plan(&["A"]).is_err(), "{paths}");
    }
}

#[test]
fn a_failure_is_waived_only_by_a_flag_that_changes_something() {
    let folder = Fixture::of_paths("cases/t/1.case solutions/t/a.c solutions/t/b.py");
    let waived = |settings: Settings| {
        let selection = Selection {
            settings,
            ..Selection::default()
        };
        let plan = folder.plan_with(&[], selection).unwrap();
        Vec::from_iter(
            plan.tasks[0]
                .solutions
                .iter()
                .map(|solution| solution.waives_failures),
        )
    };
    let memory = |megabytes: u64| {
        let mut settings = Settings::default();
        settings.limits.memory = Some(megabytes * MIB);
        settings
    };
    assert_eq!(waived(memory(16)), [false, false]);
    assert_eq!(waived(memory(17)), [true, true]);
    let flags = crate::problem::config::CompilerFlags::for_c_and_cpp(["-DX".to_owned()]);
    assert_eq!(
        waived(Settings {
            flags,
            ..Settings::default()
        }),
        [true, false]
    );
}
