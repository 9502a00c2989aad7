use super::*;
use crate::base::terms::{Expectation, Scoring, Subtask};
use crate::model::results::Award;
use Verdict::*;

/// From words such as `a/1:AC`, `a/2:AC=7` (points) and `a/3:AC*0.5` (a share).
pub fn solution(cases: &str, scoring: Option<Scoring>) -> SolutionResult {
    let case = |(index, word): (usize, &str)| {
        let (name, result) = word.split_once(':').unwrap();
        let (code, award) = match (result.split_once('='), result.split_once('*')) {
            (Some((code, points)), _) => (code, Some(Award::Points(points.parse().unwrap()))),
            (_, Some((code, share))) => (code, Some(Award::Share(share.parse().unwrap()))),
            _ => (result, None),
        };
        let verdict = serde_json::from_value(code.into()).unwrap();
        CaseResult {
            award,
            ..CaseResult::not_run(name, index + 1, verdict)
        }
    };
    SolutionResult {
        task: "task".into(),
        name: "name".into(),
        verdict: JudgeError,
        expected: Vec::new(),
        as_expected: false,
        source: String::new(),
        language: String::new(),
        limits: Default::default(),
        expectation: Expectation::default(),
        scoring,
        cases: cases.split_whitespace().enumerate().map(case).collect(),
        ..SolutionResult::default()
    }
}

fn listed(verdicts: &[Verdict]) -> Rule {
    Expectation::listed(verdicts).rules.remove(0)
}

/// What is unmet in a whole run, with failures waived, and in part of a run.
fn unmet(rule: &Rule, cases: &str) -> [String; 3] {
    let subtask = |name: &str| Subtask {
        name: name.into(),
        points: 50.0,
        ..Subtask::default()
    };
    let scoring = Scoring::Subtasks(vec![subtask("a"), subtask("b")]);
    [(false, true), (true, true), (false, false)].map(|(waive, whole)| {
        let mut solution = solution(cases, Some(scoring.clone()));
        solution.expectation.rules = vec![rule.clone()];
        solution.cases[0].message = Some("too many queries".into());
        conclude(&mut solution, waive, whole);
        assert_eq!(solution.as_expected, solution.unmet.is_none());
        solution.unmet.unwrap_or_default()
    })
}

#[test]
fn the_first_failure_in_case_order_is_the_verdict() {
    for (cases, verdict) in [
        ("1:AC 2:AC", Accepted),
        ("1:AC 2:WA 3:RE", WrongAnswer),
        ("1:SKIP 2:TLE 3:SKIP", TimeLimit),
        ("1:AC 2:SKIP 3:AC", Skipped),
        ("", Skipped),
    ] {
        let mut solution = solution(cases, None);
        solution.cases.reverse();
        conclude(&mut solution, false, true);
        assert_eq!(solution.verdict, verdict, "{cases}");
        assert_eq!(solution.expected, [Accepted]);
    }
}

#[test]
fn a_required_failure_can_be_waived_but_a_forbidden_one_cannot() {
    let rule = listed(&[MemoryLimit]);
    assert_eq!(unmet(&rule, "1:AC 2:MLE"), [""; 3]);
    assert_eq!(unmet(&rule, "1:SKIP 2:SKIP"), [""; 3]);
    let passed = "expected MLE, but every case passed";
    assert_eq!(unmet(&rule, "1:AC"), [passed, "", ""]);
    assert_eq!(
        unmet(&rule, "1:MLE 2:WA"),
        ["expected MLE, got WA on test 2"; 3]
    );
}

#[test]
fn a_compile_error_can_be_expected_but_a_judge_error_cannot() {
    assert_eq!(unmet(&listed(&[CompileError]), "1:CE 2:CE"), [""; 3]);
    assert_eq!(
        unmet(&listed(&[Accepted]), "1:CE"),
        ["expected AC, got CE"; 3]
    );
    let rule = listed(&[WrongAnswer, JudgeError]);
    assert_eq!(unmet(&rule, "1:WA 2:JE"), ["test 2 could not be judged"; 3]);
}

#[test]
fn a_rule_covers_the_cases_and_folders_that_match() {
    let rule = Rule {
        cases: Some("{b,c}".into()),
        ..listed(&[TimeLimit])
    };
    assert_eq!(unmet(&rule, "a/1:WA b/x/1:TLE bb/1:RE"), [""; 3]);
    let passed = "expected TLE in {b,c}, but every case passed";
    assert_eq!(unmet(&rule, "a/1:TLE b/1:AC")[0], passed);
}

#[test]
fn scores_and_messages_are_checked() {
    let mut rule = Rule {
        score: Some((50.0, 50.0)),
        ..listed(&[Accepted, WrongAnswer])
    };
    assert_eq!(unmet(&rule, "a/1:AC b/1:WA"), [""; 3]);
    let (high, low) = (
        "expected a score of 50, got 100",
        "expected a score of 50, got 0",
    );
    assert_eq!(unmet(&rule, "a/1:AC b/1:AC"), [high, "", ""]);
    assert_eq!(unmet(&rule, "a/1:WA b/1:WA"), [low, low, ""]);
    rule.cases = Some("b".into());
    assert_eq!(
        unmet(&rule, "a/1:AC b/1:WA")[0],
        "expected a score of 50 in b, got 0"
    );

    let says = |text: &str| Rule {
        message: Some(text.into()),
        ..listed(&[WrongAnswer])
    };
    assert_eq!(unmet(&says("many"), "1:WA"), [""; 3]);
    assert_eq!(
        unmet(&says("few"), "1:WA"),
        ["expected the checker to say \"few\"", "", ""]
    );
}

#[test]
fn a_legacy_folder_is_met_by_the_overall_verdict() {
    let rule = Rule {
        overall: Some(Overall::Suffices),
        ..listed(&[WrongAnswer])
    };
    assert_eq!(unmet(&rule, "1:WA 2:RE"), [""; 3]);
    assert_eq!(
        unmet(&rule, "1:RE 2:WA"),
        ["expected WA, got RE on test 1"; 3]
    );

    for (cases, elsewhere, is_met) in [
        ("1:WA 2:RE", 0, true),
        ("1:AC 2:WA 3:RE", 1, true),
        ("1:AC 2:RE 3:WA", 2, false),
    ] {
        let mut shard = solution(cases, None);
        shard.cases.remove(elsewhere);
        shard.expectation.rules = vec![rule.clone()];
        conclude(&mut shard, false, false);
        assert_eq!(shard.as_expected, is_met, "{cases}");
    }
}

#[test]
fn no_rule_makes_a_judge_error_expected() {
    let rule = Rule {
        overall: Some(Overall::Suffices),
        ..listed(&[WrongAnswer])
    };
    let legacy = Expectation { rules: vec![rule] };
    assert!(!legacy.forbids("1", TimeLimit));
    assert!(legacy.forbids("1", JudgeError));
}

#[test]
fn a_partial_solution_is_accepted_without_the_best_score() {
    let rule = Rule {
        overall: Some(Overall::Partial { best: Some(100.0) }),
        ..listed(&Verdict::OF_A_RUN)
    };
    assert_eq!(unmet(&rule, "a/1:AC b/1:AC*0.5"), [""; 3]);
    let full = "expected a partial score, got the full 100";
    assert_eq!(unmet(&rule, "a/1:AC b/1:AC"), [full, "", ""]);
    let rejected = "expected AC with a partial score, got WA";
    assert_eq!(unmet(&rule, "a/1:WA b/1:AC"), [rejected, rejected, ""]);
}
