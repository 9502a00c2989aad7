use crate::base::terms::{
    LegacyGroup, ScoreMode, ScoredGroup, Scoring, Subtask, SubtaskRule, VerdictMode,
};
use crate::base::terms::{Verdict, Verdict::*};
use crate::engine::judge::conclude::{conclude, tests::solution};
use crate::model::results::SolutionResult;

fn concluded(scoring: &Scoring, cases: &str) -> SolutionResult {
    let mut solution = solution(cases, Some(scoring.clone()));
    conclude(&mut solution, false, true);
    solution
}

fn outcome(scoring: &Scoring, cases: &str) -> (Verdict, f64) {
    let solution = concluded(scoring, cases);
    (solution.verdict, solution.score.unwrap())
}

#[test]
fn subtasks_follow_their_rules() {
    let scoring = |rule| {
        let name = "a".into();
        Scoring::Subtasks(vec![Subtask {
            name,
            points: 40.0,
            rule,
            ..Subtask::default()
        }])
    };
    for (cases, scores) in [
        ("a/1:AC a/b/2:AC ab/1:WA 1:WA", [40.0, 40.0, 40.0]),
        ("a/1:AC a/2:WA", [0.0, 20.0, 0.0]),
        ("a/1:AC a/2:WA*0.5", [0.0, 30.0, 20.0]),
        ("a/1:AC=0.25 a/2:AC*0.75", [0.0, 20.0, 10.0]),
        ("b/1:AC", [0.0, 0.0, 0.0]),
    ] {
        let rules = [SubtaskRule::All, SubtaskRule::Sum, SubtaskRule::Min];
        assert_eq!(
            rules.map(|rule| outcome(&scoring(rule), cases).1),
            scores,
            "{cases}"
        );
    }
    let mut part = concluded(&scoring(SubtaskRule::All), "a/1:AC");
    assert_eq!((part.max_score, part.groups.len()), (Some(40.0), 1));
    conclude(&mut part, false, false);
    assert_eq!((part.score, part.groups.len()), (None, 0));
}

#[test]
fn a_subtask_weighs_its_cases_and_needs_those_that_it_depends_on() {
    let group = |name: &str, points, depends_on: &[&str]| Subtask {
        name: name.into(),
        points,
        rule: SubtaskRule::Sum,
        cases: vec![format!("{name}?"), format!("{name}1")],
        depends_on: depends_on.iter().map(|&needed| needed.into()).collect(),
        weights: [("a1".into(), 3.0)].into(),
    };
    let scoring = Scoring::Subtasks(vec![
        group("c", 400.0, &["b"]),
        group("a", 4.0, &[]),
        group("b", 40.0, &["a"]),
    ]);
    for (cases, score) in [
        ("a1:AC a2:AC b1:AC b2:AC c1:AC", 444.0),
        ("a1:AC a2:AC b1:AC b2:WA c1:AC", 24.0),
        ("a1:AC a2:WA b1:AC b2:AC c1:AC", 3.0),
    ] {
        assert_eq!(outcome(&scoring, cases).1, score, "{cases}");
    }
}

fn legacy(edit: impl Fn(&mut LegacyGroup)) -> Scoring {
    let group = |name: &str| {
        let mut group = LegacyGroup {
            name: name.into(),
            accept_score: 1.0,
            ..LegacyGroup::default()
        };
        edit(&mut group);
        group
    };
    let groups = ["", "sample", "secret", "secret/a", "secret/b"]
        .map(group)
        .into();
    Scoring::KattisLegacy {
        scored: true,
        groups,
    }
}

#[test]
fn legacy_groups_break_or_continue() {
    let cases = "secret/1:AC secret/2:WA secret/3:AC=5 secret/4:RE";
    assert_eq!(outcome(&legacy(|_| {}), cases), (WrongAnswer, 1.0));
    for (verdict_mode, score_mode, expected) in [
        (VerdictMode::WorstError, ScoreMode::Sum, (RuntimeError, 6.0)),
        (VerdictMode::FirstError, ScoreMode::Avg, (WrongAnswer, 1.5)),
        (VerdictMode::AlwaysAccept, ScoreMode::Max, (Accepted, 5.0)),
        (VerdictMode::AlwaysAccept, ScoreMode::Min, (Accepted, 0.0)),
    ] {
        let scoring = legacy(|group| {
            group.continue_on_reject = true;
            (group.verdict_mode, group.score_mode) = (verdict_mode, score_mode);
        });
        assert_eq!(outcome(&scoring, cases), expected);
        assert_eq!(outcome(&scoring, "secret/1:CE").0, CompileError);
    }
}

#[test]
fn legacy_subtasks_accept_a_partial_solution() {
    let scoring = legacy(|group| match &*group.name {
        "" => (group.ignore_sample, group.max_score) = (true, Some(100.0)),
        "secret" => (group.continue_on_reject, group.accept_if_any_accepted) = (true, true),
        _ => (group.score_mode, group.accept_score) = (ScoreMode::Min, 50.0),
    });
    let partial = concluded(
        &scoring,
        "sample/1:WA secret/a/1:AC secret/a/2:TLE secret/b/1:AC",
    );
    assert_eq!((partial.verdict, partial.score), (Accepted, Some(50.0)));
    let groups: Vec<_> = partial
        .groups
        .iter()
        .map(|g| (&*g.name, g.verdict))
        .collect();
    assert_eq!(
        groups,
        [
            ("sample", WrongAnswer),
            ("secret/a", TimeLimit),
            ("secret/b", Accepted)
        ]
    );
    assert_eq!(
        outcome(&scoring, "sample/1:AC secret/a/1:WA"),
        (WrongAnswer, 0.0)
    );
    assert_eq!(outcome(&scoring, "secret/a/1:AC=101").0, JudgeError);
}

fn group(name: &str, max_score: Option<f64>, aggregation: SubtaskRule) -> ScoredGroup {
    ScoredGroup {
        name: name.into(),
        max_score,
        aggregation,
        require_pass: Vec::new(),
        cases: 2,
    }
}

#[test]
fn kattis_groups_depend_on_earlier_ones() {
    let mut groups = vec![
        group("secret/a", Some(20.0), SubtaskRule::All),
        group("secret/b", Some(30.0), SubtaskRule::Min),
        group("secret/c", Some(50.0), SubtaskRule::Sum),
    ];
    groups[0].require_pass = vec!["sample".into()];
    groups[1].require_pass = vec!["secret/a".into()];
    let secret = group("secret", Some(100.0), SubtaskRule::Sum);
    let scoring = Scoring::Kattis { secret, groups };
    let rest = "secret/a/1:AC secret/b/1:AC*0.5 secret/b/2:AC secret/c/1:AC=10 secret/c/2:AC";
    assert_eq!(
        outcome(&scoring, &format!("sample/1:AC=999 {rest}")),
        (Accepted, 70.0)
    );
    assert_eq!(
        outcome(&scoring, &format!("sample/1:WA {rest}")),
        (WrongAnswer, 35.0)
    );
}

#[test]
fn a_forbidden_award_is_a_judge_error_even_in_a_shard() {
    for (max, aggregation, result, verdict) in [
        (Some(10.0), SubtaskRule::Sum, "AC=5", Accepted),
        (Some(10.0), SubtaskRule::Sum, "AC=6", JudgeError),
        (Some(10.0), SubtaskRule::Min, "AC=6", Accepted),
        (Some(10.0), SubtaskRule::Min, "AC=-1", JudgeError),
        (Some(10.0), SubtaskRule::Min, "AC*1.5", JudgeError),
        (Some(10.0), SubtaskRule::Min, "WA=0", JudgeError),
        (Some(10.0), SubtaskRule::All, "AC*1", JudgeError),
        (None, SubtaskRule::Sum, "AC=600", Accepted),
        (None, SubtaskRule::Sum, "AC*1", JudgeError),
        (None, SubtaskRule::Sum, "AC", JudgeError),
    ] {
        let secret = group("secret", max, aggregation);
        let scoring = Scoring::Kattis {
            secret,
            groups: Vec::new(),
        };
        let mut shard = solution(&format!("secret/1:{result}"), Some(scoring));
        conclude(&mut shard, false, false);
        assert_eq!(
            shard.cases[0].verdict, verdict,
            "{max:?} {aggregation:?} {result}"
        );
    }
}

#[test]
fn many_small_shares_add_up_exactly() {
    let secret = ScoredGroup {
        cases: 100_000,
        ..group("secret", Some(100.0), SubtaskRule::Sum)
    };
    let scoring = Scoring::Kattis {
        secret,
        groups: Vec::new(),
    };
    assert_eq!(
        outcome(&scoring, &"secret/1:AC ".repeat(100_000)),
        (Accepted, 100.0)
    );
}
