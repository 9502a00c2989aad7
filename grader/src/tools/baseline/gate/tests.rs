use super::*;
use crate::model::results::sample;
use Verdict::{Accepted, CompileError, TimeLimit, WrongAnswer};

const GATE: Gate = Gate {
    thresholds: Thresholds {
        instructions: 0.02,
        time: 0.25,
        memory: 0.1,
    },
    compares_time: true,
    compares_builds: true,
    clock_step_ms: 0.0,
};

fn passing(cases: usize, ms: f64, kb: u64) -> SolutionResult {
    let cases = (1..=cases).map(|number| sample::case(number, Accepted, ms, kb));
    SolutionResult {
        build_hash: Some(format!("the build that takes {ms} ms and {kb} KB")),
        ..sample::solution("sum/a.c", Accepted, cases.collect())
    }
}

/// Each change's message, marked with `!` if it fails the gate.
fn changes(gate: &Gate, old: &SolutionResult, new: &SolutionResult) -> Vec<String> {
    let mark =
        |change: Change| if change.regression { "!" } else { "" }.to_owned() + &change.message;
    let found = gate.differences(Some(old), new);
    found.changes.into_iter().map(mark).collect()
}

#[test]
fn a_cost_must_pass_both_its_threshold_and_its_noise() {
    let between = |(a, b), (c, d)| changes(&GATE, &passing(1, a, b), &passing(1, c, d));
    assert_eq!(between((1.0, 1000), (5.9, 2000)), [""; 0]);
    assert_eq!(between((100.0, 50_000), (124.0, 54_900)), [""; 0]);
    assert_eq!(
        between((100.0, 50_000), (130.0, 60_000)),
        [
            "!time went from 100.0 to 130.0 ms (+30.0%)",
            "!memory went from 50000 to 60000 KB (+20.0%)"
        ]
    );
}

#[test]
fn the_same_build_under_the_same_limits_costs_the_same() {
    let (old, mut new) = (passing(1, 100.0, 1000), passing(1, 300.0, 9000));
    new.build_hash = old.build_hash.clone();
    assert_eq!(changes(&GATE, &old, &new), [""; 0]);
    new.limits.memory_kb *= 2;
    assert_eq!(changes(&GATE, &old, &new).len(), 2);
}

#[test]
fn an_unchanged_source_of_an_unknown_build_may_drift_further() {
    let mut old = passing(1, 100.0, 1000);
    old.build_hash = None;
    let mut new = passing(1, 135.0, 1000);
    assert_eq!(changes(&GATE, &old, &new), [""; 0]);
    assert_eq!(changes(&GATE, &old, &passing(1, 150.0, 1000)).len(), 1);
    new.source_hash = "edited".to_owned();
    assert_eq!(changes(&GATE, &old, &new).len(), 1);
}

#[test]
fn many_short_cases_add_up_unless_the_processor_differs() {
    let (old, new) = (passing(20, 1.0, 1000), passing(20, 3.0, 1000));
    let total = "!total time went from 20.0 to 60.0 ms (+200.0%)";
    assert_eq!(changes(&GATE, &old, &new), [total]);
    assert_eq!(GATE.differences(Some(&old), &new).suspects.len(), 20);
    let elsewhere = Gate {
        compares_time: false,
        ..GATE
    };
    assert_eq!(changes(&elsewhere, &old, &passing(20, 90.0, 1000)), [""; 0]);
}

#[test]
fn only_edited_code_is_credited_with_a_gain() {
    let (old, mut new) = (passing(1, 100.0, 1000), passing(1, 50.0, 1000));
    assert_eq!(changes(&GATE, &old, &new), [""; 0]);
    new.source_hash = "edited".to_owned();
    let gain = "time went from 100.0 to 50.0 ms (-50.0%)";
    assert_eq!(changes(&GATE, &old, &new), [gain]);
}

#[test]
fn a_narrow_pass_may_become_a_permitted_tle() {
    let mut new = passing(1, 1010.0, 1000);
    new.cases[0].verdict = TimeLimit;
    let from = |ms| changes(&GATE, &passing(1, ms, 1000), &new);
    assert_eq!(from(900.0), ["AC became TLE"]);
    assert_eq!(from(500.0), ["!AC became TLE"]);
}

#[test]
fn a_failed_build_is_one_change() {
    let (working, mut broken) = (passing(3, 1.0, 1000), passing(3, 1.0, 1000));
    (broken.verdict, broken.why_not_run) = (CompileError, Some("no".to_owned()));
    assert_eq!(changes(&GATE, &working, &broken), ["!AC became CE"]);
    assert_eq!(changes(&GATE, &broken, &working), ["CE became AC"]);
}

#[test]
fn lost_points_fail_even_where_there_is_no_total() {
    let (mut old, mut new) = (passing(2, 1.0, 1000), passing(2, 1.0, 1000));
    (old.score, new.score) = (Some(20.0), Some(15.0));
    old.cases[0].award = Some(Award::Points(10.0));
    new.cases[0].award = Some(Award::Points(5.0));
    assert_eq!(changes(&GATE, &old, &new), ["!score went from 20 to 15"]);
    new.score = None;
    assert_eq!(changes(&GATE, &old, &new), ["!score went from 10 to 5"]);

    (new.score, new.cases[0].award) = (Some(10.0), old.cases[0].award);
    (new.cases[1].hash, new.cases[1].verdict) = ("harder".to_owned(), WrongAnswer);
    let noted = ["the case has changed", "score went from 20 to 10"];
    assert_eq!(changes(&GATE, &old, &new), noted);
}

#[test]
fn a_step_of_a_coarse_clock_is_no_change() {
    let gate = Gate {
        clock_step_ms: 15.625,
        ..GATE
    };
    let between = |cases, before: f64, now: f64| {
        let [before, now] = [before, now].map(|steps| passing(cases, steps * 15.625, 1000));
        changes(&gate, &before, &now)
    };
    for (before, now) in [(0.0, 1.0), (1.0, 2.0), (2.0, 1.0), (3.0, 5.0)] {
        assert_eq!(between(1, before, now), [""; 0]);
    }
    assert_eq!(between(1, 0.0, 8.0), ["!time went from 0.0 to 125.0 ms"]);
    assert_eq!(
        between(1, 16.0, 24.0),
        ["!time went from 250.0 to 375.0 ms (+50.0%)"]
    );
    assert_eq!(
        between(64, 2.0, 3.0),
        ["!total time went from 2000.0 to 3000.0 ms (+50.0%)"]
    );
}
