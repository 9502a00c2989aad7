//! Cases, groups and their settings.

use super::*;

#[test]
fn cases_come_in_the_formats_order() {
    let files = [
        "data/secret/2.case",
        "data/secret/10.case",
        "data/secret/2-b.case",
        "data/secret/.hidden.case",
        "data/secret/lone.ans",
        "data/sample/1.case",
        "data/invalid_input/1.in",
    ];
    let package = try_package("", &files.map(|path| (path, ""))).unwrap();
    let names: Vec<_> = package.task.cases.iter().map(|case| &case.name).collect();
    assert_eq!(
        names,
        [
            "sample/1",
            "secret/10",
            "secret/2",
            "secret/2-b",
            "secret/z/1"
        ]
    );
    assert_eq!(package.task.name, "sum");
    assert!(matches!(&package.notices[..], [notice] if notice.contains("lone.ans")));
}

#[test]
fn a_groups_flags_follow_the_problems() {
    let files = [
        (
            "data/secret/testdata.yaml",
            "output_validator_flags: float_relative_tolerance 1e-3",
        ),
        ("data/secret/1.case", ""),
        ("data/sample/1.case", ""),
    ];
    let task = task("validator_flags: case_sensitive", &files);
    let rules = |relative_tolerance| {
        Some(Comparison::Tokens(TokenRules {
            relative_tolerance,
            ..TokenRules::default()
        }))
    };
    assert_eq!(options(&task, "sample/1").comparison, rules(None));
    assert_eq!(options(&task, "secret/1").comparison, rules(Some(1e-3)));
    assert!(Arc::ptr_eq(
        options(&task, "secret/1"),
        options(&task, "secret/z/1")
    ));
}

#[test]
fn a_case_may_have_its_own_arguments_and_files() {
    let files = [
        ("output_validator/check.cpp", ""),
        (
            "data/secret/test_group.yaml",
            "output_validator_args: [max, {{n}}]\nargs: [a]",
        ),
        ("data/secret/1.case", ""),
        ("data/secret/1.yaml", "args: [b c]"),
        ("data/secret/1.files/not-a-case.in", ""),
    ];
    let task = task(&format!("{NEW}constants: {{n: 7}}"), &files);
    let (first, other) = (options(&task, "secret/1"), options(&task, "secret/z/1"));
    assert_eq!((task.cases.len(), task.checkers().len()), (2, 1));
    assert_eq!(first.checker_args, ["max", "7"]);
    assert_eq!(
        [&first.solution_args, &other.solution_args],
        [&["b c"], &["a"]]
    );
    assert!(first.files.is_some() && other.files.is_none());
}

#[test]
fn legacy_scoring_is_inherited_key_by_key() {
    let files = [
        (
            "data/testdata.yaml",
            "range: -inf 100\non_reject: continue\ngrader_flags: ignore_sample",
        ),
        (
            "data/secret/z/testdata.yaml",
            "accept_score: 40\ngrader_flags: max min",
        ),
        ("submissions/accepted/a.c", ""),
        ("submissions/partially_accepted/a.c", ""),
    ];
    for manifest in [
        "type: scoring",
        "problem_format_version: 2023-07-draft\ntype: scoring",
    ] {
        let task = task(manifest, &files);
        let Some(Scoring::KattisLegacy {
            scored: true,
            groups,
        }) = &task.scoring
        else {
            panic!("{:?}", task.scoring);
        };
        let z = &groups[2];
        assert!(z.continue_on_reject && !z.ignore_sample);
        assert_eq!((z.min_score, z.max_score), (None, Some(100.0)));
        assert_eq!((z.accept_score, z.score_mode), (40.0, ScoreMode::Min));
        let [full, partial] = [0, 1].map(|index| &task.solutions[index].expectation);
        assert_eq!(full.rules[1].cases.as_deref(), Some("secret"));
        assert_eq!(
            partial.rules[0].overall,
            Some(Overall::Partial { best: Some(100.0) })
        );
        assert_eq!([full.verdicts(), partial.verdicts()], [[Accepted]; 2]);
    }
}

#[test]
fn current_scoring_is_read_in_both_spellings() {
    for file in [
        (
            "data/secret/z/test_group.yaml",
            "max_score: 30\nscore_aggregation: min",
        ),
        (
            "data/secret/z/testdata.yaml",
            "scoring: {score: 30, aggregation: min}",
        ),
    ] {
        let Some(Scoring::Kattis { secret, groups }) = task(NEW_SCORING, &[file]).scoring else {
            panic!("not scored");
        };
        assert_eq!(
            (secret.max_score, secret.aggregation),
            (Some(100.0), SubtaskRule::Sum)
        );
        assert_eq!(
            (groups[0].max_score, groups[0].aggregation),
            (Some(30.0), SubtaskRule::Min)
        );
    }
}
