//! Groups of cases, their points, and expected scores.

use serde_json::json;

use crate::support::{Project, SUM_C, c_program};

#[test]
fn the_example_holds() {
    let project = Project::copy_of("docs/examples/subtasks");
    let outcome = project.judge(&[]).exits(0);
    assert_eq!(outcome.solution("wide.c")["score"], 100.0);
    assert_eq!(outcome.solution("narrow.c")["score"], 65.0);
    outcome.says("Group large: WA [35 / 70]").says("65 / 100");

    let some_cases = project.judge(&["--case", "small/*"]).exits(0);
    assert!(some_cases.solution("wide.c")["score"].is_null());

    let toml = project.read("judge.toml");
    project
        .write("judge.toml", toml.replace("65", "[70, 90]"))
        .run(&[])
        .exits(1)
        .says("expected a score from 70 to 90, got 65");
    project
        .write("judge.toml", toml.replace("small =", "smal ="))
        .run(&[])
        .exits(2)
        .says("small");
}

#[test]
fn each_rule_adds_up_a_checkers_points() {
    let project = Project::empty();
    for group in ["all", "sum", "min"] {
        project
            .write(format!("cases/sum/{group}/1.in"), "5 5")
            .write(format!("cases/sum/{group}/2.in"), "2 2");
    }
    let testlib = r#"int n; fscanf(fopen(argv[2], "r"), "%d", &n);
        fprintf(stderr, "points %d\n", n); return 7;"#;
    let kattis = r#"int n; scanf("%d", &n); chdir(argv[3]);
        fprintf(fopen("score.txt", "w"), "%d", n); return 42;"#;
    project.write("solutions/sum/sum.c", SUM_C);
    for (protocol, checker) in [("testlib", testlib), ("kattis", kattis)] {
        let toml = format!(
            "[tasks.sum]
            checker = {{ program = 'check.c', protocol = '{protocol}', max_points = 10 }}
            expect.'sum.c' = {{ score = 34 }}
            [tasks.sum.groups]
            all = 10
            sum = {{ points = 20, rule = 'sum' }}
            min = {{ points = 50, rule = 'min' }}"
        );
        project
            .write("judge.toml", toml)
            .write("check.c", c_program("", checker));
        let outcome = project.judge(&[]).exits(0);
        let groups = outcome.solution("sum.c")["groups"].as_array().unwrap();
        let scores: Vec<_> = groups.iter().map(|group| &group["score"]).collect();
        assert_eq!(json!(scores), json!([0.0, 14.0, 20.0]), "{protocol}");
    }
}

#[test]
fn other_cases_need_not_have_the_tasks_groups_or_folders() {
    let project = Project::empty();
    project
        .write("judge.toml", "[tasks.sum]\ngroups = { small = 100 }")
        .write("samples/1.in", "1 2")
        .write("samples/1.out", "3")
        .write("sum.c", SUM_C);
    let outcome = project.judge(&["sum.c", "--cases", "samples"]).exits(0);
    assert!(outcome.solution("sum.c")["score"].is_null());
    outcome.says("there is no score");
}

#[test]
fn groups_are_globs_and_depend_on_each_other() {
    let project = Project::empty();
    for (name, answer) in [("1-01", "3"), ("2-01", "3"), ("2-02", "4"), ("3-01", "3")] {
        project.case(&format!("sum/{name}"), "1 2", answer);
    }
    let toml = "[tasks.sum.groups]
        '1-*' = 1
        2 = { points = 20, cases = ['1-01', '2-*'], rule = 'all', depends_on = '1-*' }
        3 = { points = 300, cases = '3-*', depends_on = [2] }
        firsts = { points = 4000, cases = '*-01' }";
    project.write("solutions/sum/sum.c", SUM_C);
    (project.write("judge.toml", toml).run(&[]).exits(1))
        .says("Group 3: SKIP [0 / 300], as a group that it depends on failed")
        .says("4001 / 4321");
    let narrowed = project.run(&["--case", "firsts"]).exits(0);
    narrowed.says("Test 1-01").says("Test 3-01").omits("2-02");
    for (right, wrong, words) in [
        ("[2]", "[5]", ":4:9: error: there is no group `5`"),
        (
            "= '1-*'",
            "= 3",
            ":3:9: error: this group depends on itself",
        ),
        ("'2-*'", "'4-*'", "no case or folder of cases matches `4-*`"),
    ] {
        project.write("judge.toml", toml.replace(right, wrong));
        project.run(&[]).exits(2).says(words);
    }
}

#[test]
fn a_checker_for_cms_prints_its_score_and_is_never_taken_for_testlibs() {
    let checker = r#"double want, got;
        fscanf(fopen(argv[2], "r"), "%lf", &want); fscanf(fopen(argv[3], "r"), "%lf", &got);
        printf("%.2f\n", got < want ? got / want : 1); fputs("measured", stderr);"#;
    let project = Project::empty();
    project
        .case("sum/1", "1 2", "12")
        .write(
            "judge.toml",
            "[tasks.sum]\ngroups.1 = { points = 100, rule = 'min' }",
        )
        .write("check.c", c_program("", checker))
        .write("solutions/sum/sum.c", SUM_C);
    (project.judge(&["--checker", "check.c"])).gives("sum.c", "JE", "--protocol cms");
    (project.judge(&["--checker", "check.c", "--protocol", "cms"]))
        .gives("sum.c", "WA", "measured")
        .says("25 / 100");
}
