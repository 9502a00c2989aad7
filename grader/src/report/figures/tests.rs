use super::*;
use crate::base::terms::Rule;
use crate::base::terms::Verdict::{Accepted, MemoryLimit, Skipped, WrongAnswer};
use crate::model::results::sample::{self, case, solution};

#[test]
fn figures_round_without_gaining_a_digit() {
    assert_eq!(seconds(22.1), "0.022");
    assert_eq!(
        [0.314, 9.996, 22.14, 99.96, 999.6, 1250.0, 12_340.0].map(duration),
        [
            "0.31 ms", "10.0 ms", "22.1 ms", "100 ms", "1.00 s", "1.25 s", "12.3 s"
        ]
    );
    assert_eq!([512, 2884].map(size), ["512 KB", "2.8 MB"]);
    assert_eq!(
        [100.0, -0.0, 100.0 / 3.0].map(points),
        ["100", "0", "33.3333"]
    );
}

#[test]
fn only_variants_that_passed_every_case_are_ranked() {
    let variant = |verdict, ms, cases| {
        let cases = (1..=cases).map(|number| case(number, verdict, ms, 1));
        solution("t/v", Accepted, cases.collect())
    };
    let task = [
        variant(Accepted, 6.0, 2),
        variant(WrongAnswer, 1.0, 2),
        variant(Accepted, 2.0, 2),
        variant(Accepted, 1.0, 1),
    ];
    assert_eq!(relative_times(&task), [Some(3.0), None, Some(1.0), None]);
}

#[test]
fn a_narrow_pass_names_the_closer_limit() {
    let limits = solution("t/v", Accepted, vec![]).limits;
    let near = |verdict, ms, kb| near_limit(&case(1, verdict, ms, kb), &limits);
    assert_eq!(near(Accepted, 800.0, 1), None);
    assert_eq!(near(Accepted, 900.0, 1), Some(("time", 0.9)));
    assert_eq!(near(Accepted, 900.0, 16384), Some(("memory", 1.0)));
    assert_eq!(near(WrongAnswer, 900.0, 1), None);
}

#[test]
fn a_rerun_picks_the_first_failure_that_is_not_permitted() {
    let mut cases = vec![case(1, MemoryLimit, 1.0, 1), case(2, WrongAnswer, 1.0, 1)];
    (cases[0].name, cases[1].name) = ("sample/1".into(), "big one".into());
    let mut variant = solution("t/v", MemoryLimit, cases);
    variant.as_expected = false;
    let mut report = sample::report(vec![]);
    report.flags = vec!["--time".into(), "2 s".into()];
    let rerun = |variant: &SolutionResult| rerun_command(&report, variant);
    assert_eq!(
        rerun(&variant),
        "grader run t/v --case 'big one' --time '2 s'"
    );
    variant.expectation.rules.push(Rule {
        cases: Some("sam*".into()),
        permitted: vec![Accepted],
        ..Rule::default()
    });
    assert_eq!(
        rerun(&variant),
        "grader run t/v --case sample/1 --time '2 s'"
    );
    variant.cases.clear();
    variant.task = "-t".into();
    assert_eq!(rerun(&variant), "grader run --time '2 s' -- -t/v");
}

#[test]
fn the_headline_is_good_only_if_the_gate_passes() {
    let headline = |change: fn(&mut Report)| {
        let mut report = sample::report(vec![solution("t/v", Accepted, vec![])]);
        change(&mut report);
        wording::headline(&report)
    };
    assert_eq!(
        headline(|_| ()),
        (true, "1 solution met expectations".into())
    );
    assert!(!headline(|r| r.interrupted = true).0);
    assert!(!headline(|r| r.solutions[0].as_expected = false).0);
    assert!(!headline(|r| r.solutions[0].verdict = Verdict::JudgeError).0);
    assert!(!headline(|r| r.solutions[0].verdict = Skipped).0);
    assert!(!headline(|r| r.baseline = Some(vec![sample::regression("t/v")])).0);
}
