//! Polygon packages.

use crate::support::{Project, SUM_C, c_program};

/// Prints its two arguments.
pub const GENERATOR: &str = r#"#include <stdio.h>
int main(int argc, char **argv) { printf("%s %s\n", argv[1], argv[2]); }
"#;
pub const MANUAL: &str = r#"<test method="manual"/>"#;
pub const GENERATED: &str =
    r#"<test method="manual"/><test cmd="gen 5 6" method="generated"/><test cmd="gen 7 8"/>"#;

/// A checker that has the output in `got` and the answer in `want`.
pub fn checker(decision: &str) -> String {
    let read = r#"long got = -1, want = -2;
        fscanf(fopen(argv[2], "r"), "%ld", &got); fscanf(fopen(argv[3], "r"), "%ld", &want);"#;
    c_program("", &format!("{read}{decision}"))
}

pub fn wrong_for(first: u32) -> String {
    SUM_C.replace("a + b", &format!("a + b + (a == {first})"))
}

pub fn tagged(tag: &str, name: &str) -> String {
    format!(r#"<solution tag="{tag}"><source path="solutions/{name}" type="c.gcc"/></solution>"#)
}

/// The `<tests>` and the solutions beyond the main one are given.
pub fn manifest(tests: &str, solutions: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<problem short-name="sum"><judging input-file="" output-file=""><testset name="tests">
<time-limit>2500</time-limit><memory-limit>268435456</memory-limit>
<input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests>{tests}</tests></testset></judging>
<files><resources></resources><executables><executable><source path="files/gen.c" type="c.gcc"/>
<binary path="files/gen.exe"/></executable></executables></files>
<assets><checker type="testlib"><source path="files/check.c" type="c.gcc"/></checker>
<solutions>{}{solutions}</solutions></assets></problem>"#,
        tagged("main", "main.c")
    )
}

/// A standard package in `p/`, whose checker takes any output that ends in the answer's last digit.
pub fn standard(manifest: &str) -> Project {
    let project = Project::empty();
    project
        .write("p/problem.xml", manifest)
        .write("p/tests/01", "1 2\r\n")
        .write("p/files/gen.c", GENERATOR)
        .write("p/files/gen.exe", "MZ")
        .write("p/files/check.c", checker("return got % 10 != want % 10;"))
        .write("p/solutions/main.c", SUM_C);
    project
}

#[test]
fn a_persons_file_gets_the_limits_and_the_checker_unless_flags_replace_them() {
    let project = standard(&manifest(MANUAL, ""));
    project
        .write("p/tests/01.a", "3\r\n")
        .write("my.c", SUM_C.replace("a + b", "a + b + 10"));
    let judge = |more: &[&str]| project.judge(&[&["my.c", "--cases", "p"], more].concat());
    let outcome = judge(&["--case", "tests/01"]).exits(0).omits("main.c");
    let limits = &outcome.solution("my/my.c")["limits"];
    assert_eq!(limits["time_ms"], 2500.0);
    assert_eq!(limits["memory_kb"], 256 << 10);
    judge(&["--time", "4"]).exits(0).says("4 s, 256 MB");
    judge(&["--compare", "tokens"])
        .says("not by the package's checker")
        .gives("my.c", "WA", "13");
}

#[test]
fn each_solution_is_held_to_its_tag() {
    let solutions = [
        tagged("wrong-answer", "wa.c"),
        tagged("rejected", "crash.c"),
        tagged("time-limit-exceeded-or-accepted", "fine.c"),
        tagged("do-not-run", "idle.c"),
        tagged("accepted", "old.dpr"),
    ];
    let project = standard(&manifest(GENERATED, &solutions.concat()));
    project
        .write("p/solutions/wa.c", wrong_for(7))
        .write("p/solutions/crash.c", "int main(void) { return 3; }")
        .write("p/solutions/fine.c", SUM_C)
        .write("p/solutions/old.dpr", "")
        .write("p/solutions/idle.c", "");
    let outcome = project.judge(&["-C", "p"]).exits(0);
    assert_eq!(outcome.case("sum/wa.c")["name"], "03");
    for name in ["idle.c", "old.dpr"] {
        assert_eq!(outcome.solution(name)["verdict"], "SKIP");
    }
    for wrong in [SUM_C, "int main(void) { return 3; }"] {
        project.write("p/solutions/wa.c", wrong);
        project.run(&["-C", "p", "wa.c"]).exits(1).omits("Making");
    }
}

#[test]
fn groups_have_points_dependencies_and_their_own_tags() {
    let tests = r#"<test group="a" points="0"/><test cmd="gen 5 6" group="b" points="10"/>
        <test cmd="gen 7 8" group="b" points="30"/><test cmd="gen 9 9" group="c" points="60"/>"#;
    let groups = r#"<groups><group name="a" points="0" points-policy="complete-group"/>
        <group name="b" points-policy="each-test"/>
        <group name="c" points="60" points-policy="complete-group">
        <dependencies><dependency group="b"/></dependencies></group></groups></testset>"#;
    let extra = r#"<extra-tags><extra-tag group="c" tag="accepted"/></extra-tags></solution>"#;
    let partial = tagged("wrong-answer", "wa.c").replace("</solution>", extra);
    let project = standard(&manifest(tests, &partial).replace("</testset>", groups));
    project.write("p/solutions/wa.c", wrong_for(5));
    let outcome = project.judge(&["-C", "p"]).exits(0);
    assert_eq!(outcome.solution("main.c")["score"], 100.0);
    assert_eq!(outcome.solution("wa.c")["score"], 30.0);
    project.write("p/solutions/wa.c", wrong_for(9));
    let outcome = project.judge(&["-C", "p"]).exits(1);
    assert_eq!(outcome.solution("wa.c")["score"], 40.0);
}

#[test]
fn a_checkers_points_are_weighed_against_the_tests_and_the_jurys() {
    let tests = r#"<test points="0"/><test cmd="gen 5 6" points="8"/>"#;
    let project = standard(&manifest(tests, &tagged("rejected", "half.c")));
    let points = r#"fprintf(stderr, "points %d\n", got == want ? 8 : 4); return 7;"#;
    project
        .write("p/files/check.c", checker(points))
        .write("p/solutions/half.c", SUM_C.replace("a + b", "a"));
    let outcome = project.judge(&["-C", "p"]).exits(0);
    assert_eq!(outcome.solution("main.c")["score"], 8.0);
    assert_eq!(outcome.solution("half.c")["score"], 4.0);
    assert_eq!(outcome.case("half.c")["name"], "01");

    let percent = r#"<judging treat-points-from-checker-as-percent="true" "#;
    project.write(
        "p/problem.xml",
        project.read("p/problem.xml").replace("<judging ", percent),
    );
    let outcome = project.judge(&["-C", "p"]).exits(0);
    assert_eq!(outcome.solution("half.c")["score"], 0.32);
}

#[test]
fn file_names_graders_and_a_generator_of_many_files_are_heeded() {
    let tests = r#"<test cmd="gen" from-file="1"/><test cmd="gen" from-file="2"/>"#;
    let grader = r#"<resources><file for-types="c.*" path="files/grader.c">
        <assets><asset name="solution"/></assets></file>"#;
    let text = manifest(tests, "")
        .replace(
            r#"input-file="" output-file="""#,
            r#"input-file="a.txt" output-file="b.txt""#,
        )
        .replace("<resources>", grader);
    let project = standard(&text);
    std::fs::remove_file(project.root.join("p/tests/01")).unwrap();
    let write = r#"fputs("1 2", fopen("1", "w")); fputs("3 4", fopen("02", "w"));"#;
    let drive = r#"long a, b; fscanf(fopen("a.txt", "r"), "%ld %ld", &a, &b);
        fprintf(fopen("b.txt", "w"), "%ld", sum(a, b));"#;
    project
        .write("p/files/gen.c", c_program("", write))
        .write(
            "p/files/grader.c",
            c_program("long sum(long, long);", drive),
        )
        .write(
            "p/solutions/main.c",
            "long sum(long a, long b) { return a + b; }",
        )
        .write("my.c", "long sum(long a, long b) { return 3; }");
    project.run(&["-C", "p"]).exits(0);
    let outcome = project.judge(&["my.c", "--cases", "p"]).exits(1);
    assert_eq!(outcome.case("my.c")["name"], "tests/02");
}

#[test]
fn an_interactive_packages_answers_are_what_its_interactor_writes() {
    let interactor = r#"<interactor><source path="files/talk.c"/></interactor><solutions>"#;
    let text = manifest(GENERATED, &tagged("wrong-answer", "wa.c"));
    let project = standard(&text.replace("<solutions>", interactor));
    let talk = r#"long a, b; fscanf(fopen(argv[1], "r"), "%ld %ld", &a, &b);
        printf("%ld %ld\n", a, b); fflush(stdout);
        scanf("%ld", &a); fprintf(fopen(argv[2], "w"), "%ld", a);"#;
    project
        .write("p/files/talk.c", c_program("", talk))
        .write("p/solutions/wa.c", wrong_for(5));
    let outcome = project.judge(&["-C", "p"]).exits(0);
    assert_eq!(outcome.case("wa.c")["name"], "02");
}

#[test]
fn a_test_that_can_be_neither_found_nor_made_is_never_judged() {
    let project = standard(&manifest(GENERATED, "").replace("files/gen.c", "files/other.c"));
    project.write("my.c", SUM_C);
    for checker in [&[][..], &["--checker", "p/files/check.c"]] {
        let judge = |cases| project.run(&[&["my.c", "--cases", cases], checker].concat());
        judge("p")
            .exits(2)
            .says("p/tests/02 can be neither found nor made: the package has no generator `gen`");
        for part in ["p/tests", "p/tests/01"] {
            judge(part).exits(2).says("is given: --cases p");
        }
    }
    project.write(
        "p/problem.xml",
        manifest(MANUAL, "").replace("\"main\"", "\"accepted\""),
    );
    project.run(&["-C", "p"]).exits(2).says("no main solution");
}

#[test]
fn an_unlisted_test_is_mentioned_and_another_judges_manifest_is_left_alone() {
    let project = standard(&manifest(MANUAL, ""));
    project
        .write("p/tests/01.a", "3")
        .write("p/tests/02", "2 2")
        .write("p/tests/02.a", "5");
    project
        .run(&["-C", "p"])
        .exits(0)
        .says("does not list them: tests/02");
    project.write(
        "p/problem.xml",
        "<problem><judging><script/></judging></problem>",
    );
    project
        .run(&["p/solutions/main.c", "--cases", "p"])
        .exits(1)
        .says("tests/02: WA");
}

#[test]
fn a_bad_manifest_is_refused_with_its_line() {
    let (good, project) = (manifest(GENERATED, ""), standard(""));
    for (text, words) in [
        (String::new(), "problem.xml has no <problem>"),
        (good[..200].to_owned(), "problem.xml:4: syntax error: "),
        (good.replace("</judging>", ""), "problem.xml:9: "),
        (
            good.replace("2500", "soon"),
            ":3: <time-limit> needs a number",
        ),
        (
            good.replace("<test ", "<test points=\"1e308\" "),
            "needs `points` from 0 to 1e12",
        ),
        (good.replace("2500", "0"), "not a time"),
        (good.replace("tests/%02d<", "../%02d<"), "leads outside"),
        (
            good.replace("%02d<", "%0999999999d<"),
            "needs a path such as",
        ),
        (
            good.replace("<tests>", "<test-count>9</test-count><tests>"),
            "counts 9 tests",
        ),
        (good.replace("\"main\"", "\"best\""), "unknown tag `best`"),
        (
            good.replace("check.c", "check.exe"),
            "which the package lacks",
        ),
        (
            good.replace("<judging", "<judging run-count=\"2\""),
            "not supported",
        ),
        ("<a>".repeat(1_000_000), "past the limit"),
        (" ".repeat(17 << 20), "over the limit of 16 MB"),
    ] {
        project.write("p/problem.xml", text);
        project.run(&["-C", "p"]).exits(2).says(words);
    }
}

#[test]
fn flags_replace_a_checker_that_the_package_lacks() {
    let project = standard(&manifest(GENERATED, "").replace("check.c", "check.pas"));
    project.write("my.c", SUM_C.replace("a + b", "a + b + 10"));
    let judge = |more: &[&str]| project.run(&[&["my.c", "--cases", "p"], more].concat());
    judge(&[])
        .exits(2)
        .says("--checker or --compare can replace it");
    judge(&["--compare", "tokens"]).exits(1);
    judge(&["--checker", "p/files/check.c"]).exits(0);
}

#[test]
fn a_missing_solution_or_answer_is_an_error_where_it_is_needed() {
    let project = standard(&manifest(GENERATED, &tagged("wrong-answer", "gone.c")));
    project
        .run(&["-C", "p"])
        .exits(2)
        .says("gone.c, which the package lacks");
    project.run(&["-C", "p", "main.c"]).exits(0);
    project
        .write("judge.toml", "tasks.sum.package = 'p'")
        .write("solutions/sum/my.c", SUM_C);
    project.run(&[]).exits(0);
    project.write("cases/sum/mine.in", "1 1");
    project
        .run(&[])
        .exits(2)
        .says("the package's checker reads one");
}

#[test]
fn a_generator_may_read_what_another_wrote() {
    let second = r#"<executables><executable><source path="files/add.c"/></executable>"#;
    let text = manifest(r#"<test/><test cmd="gen 5 6 | add 10 | add 20"/>"#, "");
    let project = standard(&text.replace("<executables>", second));
    let add = r#"int a, b; scanf("%d %d", &a, &b); printf("%d %d\n", a + atoi(argv[1]), b);"#;
    project
        .write("p/files/add.c", c_program("", add))
        .write("my.c", wrong_for(35));
    let judge = || project.judge(&["my.c", "--cases", "p"]);
    assert_eq!(judge().exits(1).case("my.c")["details"]["input"], "35 6\n");
    project.write("p/files/gen.c", c_program("", r#"puts("1 1");"#));
    judge().exits(0);
}

#[test]
fn a_checker_is_told_the_group_if_its_testlib_knows_of_groups() {
    let interactor = r#"<interactor><source path="files/talk.c"/></interactor><solutions>"#;
    let text = manifest(r#"<test group="g"/>"#, "");
    let project = standard(&text.replace("<solutions>", interactor));
    project.write("p/tests/01.a", "3").write(
        "p/files/talk.c",
        c_program("", r#"puts("1 2"); return argc != 4;"#),
    );
    for (testlib, is_right) in [
        (
            "// checker.setGroup(",
            r#"argc == 8 && !strcmp(argv[5], "tests") && !strcmp(argv[7], "g")"#,
        ),
        ("// validator.setGroup(", "argc == 4"),
    ] {
        let check = c_program("#include \"testlib.h\"", &format!("return !({is_right});"));
        project
            .write("p/files/testlib.h", testlib)
            .write("p/files/check.c", check);
        project.run(&["-C", "p"]).exits(0);
    }
}

#[test]
fn the_tests_that_a_package_holds_are_judged_though_the_rest_cannot_be_made() {
    let project = standard(&manifest(GENERATED, ""));
    project
        .write("p/tests/01.a", "3")
        .write("p/solutions/main.c", "no program")
        .write("my.c", SUM_C);
    let judge = |more: &[&str]| project.judge(&[&["my.c", "--cases", "p"], more].concat());
    judge(&["--case", "tests/01"]).exits(0).omits("main.c");
    let outcome = (judge(&[]).exits(2))
        .says("cannot be judged on tests/02")
        .says("main.c cannot be built");
    let cases = outcome.solution("my.c")["cases"].as_array().unwrap();
    assert!(
        cases
            .iter()
            .map(|case| &case["verdict"])
            .eq(["AC", "JE", "JE"])
    );
}
