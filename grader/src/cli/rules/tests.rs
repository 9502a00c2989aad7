//! Every flag for a rule means the same for every origin of a problem.

use std::collections::BTreeSet;
use std::time::Duration;

use clap::{Args, Command, FromArgMatches};

use super::*;
use crate::base::terms::MIB;
use crate::cli::flags::Running;
use crate::model::plan::{
    Authority, CheckKind, Comparison, Io, RuleKey, Solution, Task, TokenRules,
};
use crate::problem::config::Config;
use crate::problem::{Fixture, Selection};

type Files = &'static [(&'static str, &'static str)];

const KATTIS: Files = &[
    ("problem.yaml", "limits: {time_limit: 3}"),
    ("data/secret/1.case", ""),
    ("submissions/accepted/a.cpp", ""),
];
const CHECKED_KATTIS: Files = &[
    (
        "problem.yaml",
        "limits: {time_limit: 3}\nvalidation: custom\nvalidator_flags: own",
    ),
    ("output_validators/v.c", ""),
    ("data/secret/1.case", ""),
    ("submissions/accepted/a.cpp", ""),
];
const POLYGON: Files = &[
    (
        "problem.xml",
        r#"<problem short-name="p"><judging><testset><time-limit>3000</time-limit>
        <memory-limit>99999999</memory-limit><test-count>1</test-count></testset></judging>
        <assets><checker><source path="files/check.c"/></checker><solutions>
        <solution tag="main"><source path="solutions/a.cpp"/></solution></solutions></assets></problem>"#,
    ),
    ("files/check.c", ""),
    ("solutions/a.cpp", ""),
    ("tests/01", ""),
    ("tests/01.a", ""),
];
const LIBRARY_CHECKER: Files = &[
    ("info.toml", "timelimit = 3"),
    ("checker.cpp", ""),
    ("sol/correct.cpp", ""),
    ("in/1.in", ""),
    ("out/1.out", ""),
];
const UNPACKAGED: [(&str, Files); 5] = [
    (
        "a project's folder",
        &[("cases/t/1.case", ""), ("solutions/t/a.cpp", "")],
    ),
    ("files beside a source", &[("a.cpp", ""), ("a.case", "")]),
    (
        "CPH",
        &[
            ("a.cpp", ""),
            (
                ".cph/.a.cpp_0.prob",
                r#"{"name": "A", "timeLimit": 3000, "memoryLimit": 99, "tests": [{"input": "1", "output": "1"}]}"#,
            ),
        ],
    ),
    (
        "cargo-compete",
        &[
            ("a.cpp", ""),
            (
                "testcases/a.yml",
                "type: Batch\ntimelimit: 3s\nmatch: Lines\ncases: [{in: 1, out: 1, match: Exact}]",
            ),
        ],
    ),
    (
        "atcoder-tools",
        &[
            ("main.cpp", ""),
            ("1.case", ""),
            (
                "metadata.json",
                r#"{"sample_in_pattern": "", "timeout_ms": 3000}"#,
            ),
        ],
    ),
];

/// A way to come to a problem.
struct Route {
    name: String,
    fixture: Fixture,
    filters: &'static [&'static str],
    cases_from: Option<PathBuf>,
}

fn routes() -> Vec<Route> {
    let route = |name: String, fixture| Route {
        name,
        fixture,
        filters: &[],
        cases_from: None,
    };
    let mut routes =
        Vec::from(UNPACKAGED.map(|(name, files)| route(name.to_owned(), Fixture::new(files))));
    let plain = Fixture::new(&[("a.cpp", ""), ("p/1.case", "")]);
    let given = |name, fixture: Fixture| Route {
        cases_from: Some(fixture.root.join("p")),
        filters: &["a.cpp"],
        ..route(name, fixture)
    };
    routes.push(given("a folder in --cases".to_owned(), plain));
    for files in [KATTIS, CHECKED_KATTIS, POLYGON, LIBRARY_CHECKER] {
        let below = |others: &[(&str, &str)]| {
            let fixture = Fixture::new(others);
            files
                .iter()
                .for_each(|(path, text)| fixture.write(&format!("p/{path}"), text));
            fixture
        };
        let name = |way: &str| format!("{:?}, {way}", files[0]);
        let table = [
            ("judge.toml", "tasks.t.package = 'p'"),
            ("solutions/t/a.cpp", ""),
        ];
        routes.push(route(name("at its root"), Fixture::new(files)));
        routes.push(given(name("in --cases"), below(&[("a.cpp", "")])));
        routes.push(route(name("in a table"), below(&table)));
    }
    routes
}

/// That by which the first case is judged.
fn comparison(task: &Task) -> Option<Comparison> {
    let CheckKind::Comparison(usual) = task.check else {
        return None;
    };
    let of_case = task.cases[0]
        .options
        .as_ref()
        .and_then(|options| options.comparison);
    Some(of_case.unwrap_or(usual))
}

fn tokens(task: &Task) -> TokenRules {
    match comparison(task) {
        Some(Comparison::Tokens(rules)) => rules,
        _ => TokenRules::default(),
    }
}

fn is_mine(helper: &Helper) -> bool {
    helper.source.path().ends_with("mine.c")
}

fn last_flag(solution: &Solution) -> &str {
    solution.flags.last().map_or("", String::as_str)
}

/// The words, in which `@` is a folder of the user's own files; the rule that they set; and its effect.
type Effect = (&'static str, RuleKey, fn(&Task, &Solution) -> bool);

const EFFECTS: [Effect; 20] = [
    ("--time 7", RuleKey::Time, |task, _| {
        task.limits.time == Some(Duration::from_secs(7))
    }),
    ("--memory 77", RuleKey::Memory, |task, _| {
        task.limits.memory == Some(77 * MIB)
    }),
    ("--compare usaco", RuleKey::Compare, |task, _| {
        comparison(task) == Some(Comparison::Usaco)
    }),
    ("--tolerance 0.5", RuleKey::Tolerance, |task, _| {
        tokens(task).absolute_tolerance == Some(0.5)
    }),
    ("--ignore-case", RuleKey::IgnoreCase, |task, _| {
        tokens(task).ignore_case
    }),
    ("--any-answer", RuleKey::AnyAnswer, |task, _| {
        task.takes_any_answer()
    }),
    ("--checker @mine.c", RuleKey::Checker, |task, _| {
        let args = task.cases[0]
            .options
            .iter()
            .flat_map(|options| &options.checker_args);
        matches!(task.checkers(), [only] if is_mine(only)) && args.count() == 0
    }),
    ("--interactor @mine.c", RuleKey::Interactor, |task, _| {
        task.interactor().is_some_and(is_mine)
    }),
    (
        "--interactor @mine.c --protocol kattis",
        RuleKey::Interactor,
        |task, _| matches!(task.check, CheckKind::Interactor),
    ),
    (
        "--checker @mine.c --score min",
        RuleKey::Score,
        |task, _| task.goal == Some(Goal::Min) && task.scoring.is_none(),
    ),
    ("--file x", RuleKey::File, |task, _| {
        task.files(None).input == "x.in" && task.io() != Io::Stdio
    }),
    ("--input-file x", RuleKey::InputFile, |task, _| {
        task.files(None).input == "x" && task.io() != Io::Stdio
    }),
    ("--output-file x", RuleKey::OutputFile, |task, _| {
        task.files(None).output == "x" && task.io() != Io::Stdio
    }),
    ("--data @mine.c", RuleKey::Data, |task, _| {
        task.data.len() == 1
    }),
    ("--link @mine.c", RuleKey::Link, |_, solution| {
        solution.link.len() == 1
    }),
    ("-I @", RuleKey::Flags, |_, solution| {
        last_flag(solution).ends_with("top")
    }),
    ("-D X", RuleKey::Flags, |_, solution| {
        last_flag(solution) == "-DX"
    }),
    ("--std 11", RuleKey::Flags, |_, solution| {
        last_flag(solution) == "-std=c++11"
    }),
    ("--flags=-O0", RuleKey::Flags, |_, solution| {
        last_flag(solution) == "-O0"
    }),
    // A preset's limits give way to those that came with the problem.
    ("--preset cses", RuleKey::Flags, |task, solution| {
        let is_stated = matches!(
            task.applied.authority(RuleKey::Time),
            Authority::Tests | Authority::Package
        );
        last_flag(solution) == "-std=c++20"
            && task.limits.time == Some(Duration::from_secs(if is_stated { 3 } else { 1 }))
    }),
];

#[test]
fn every_flag_for_a_rule_is_tried() {
    let words = EFFECTS
        .iter()
        .flat_map(|(words, ..)| words.split([' ', '=']));
    let tried = BTreeSet::from_iter(words.map(|word| word.trim_start_matches('-')));
    for arg in Rules::augment_args(Command::new("")).get_arguments() {
        let name = arg
            .get_long()
            .map(str::to_owned)
            .or(arg.get_short().map(String::from));
        assert!(tried.contains(&*name.unwrap()), "{arg}");
    }
}

#[test]
fn every_flag_for_a_rule_takes_effect_on_every_origin() {
    let mine = Fixture::new(&[("mine.c", "")]);
    let languages = Config::load(&mine.root, None).unwrap().languages;
    let folder = format!("{}/", mine.root.display());
    for route in routes() {
        for (words, key, has_taken_effect) in EFFECTS {
            let args = ["grader"]
                .into_iter()
                .chain(words.split(' '))
                .map(|word| word.replace('@', &folder));
            let matches = Running::augment_args(Command::new("")).get_matches_from(args);
            let running = Running::from_arg_matches(&matches).unwrap();
            let selection = Selection {
                cases_from: route.cases_from.clone(),
                settings: running.settings(&languages).unwrap(),
                preset: running.rules.preset,
                ..Selection::default()
            };
            let story = format!("{words} on {}", route.name);
            let plan = route
                .fixture
                .plan_with(route.filters, selection)
                .expect(&story);
            let task = &plan.tasks[0];
            assert!(has_taken_effect(task, &task.solutions[0]), "{story}");
            let is_from_flag =
                |authority| matches!(authority, Authority::Flag | Authority::PresetFlag);
            let mut rules = task.applied.0.iter();
            assert!(
                rules.any(|rule| rule.key == key && is_from_flag(rule.authority)),
                "{story}"
            );
        }
    }
}
