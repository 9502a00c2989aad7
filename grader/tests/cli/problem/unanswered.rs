//! A case with no answer, named with `--case`.

use crate::support::{Project, SUM_C, c_program};

fn project() -> Project {
    let project = Project::sum();
    project.write("cases/sum/x.in", "40000 321\n");
    project.write("solutions/sum/a.c", SUM_C);
    project
}

#[test]
fn its_output_is_shown_everywhere_and_it_passes_nowhere() {
    let project = project();
    let reports = ["--junit", "r.xml", "--markdown", "r.md", "--html", "r.html"];
    for more in [&reports[..], &["-q"], &["--cached"], &["--cached"]] {
        let outcome = project.judge(&[&["--case", "x"], more].concat()).exits(2);
        let outcome = outcome
            .says("NO ANSWER")
            .says("| 40321")
            .omits("OK")
            .omits("AC");
        let outcome = outcome.gives("a.c", "SKIP", "no answer");
        assert_eq!(outcome.case("a.c")["details"]["output"], "40321\n");
        assert_eq!(outcome.json["complete"], false);
    }
    for report in ["r.xml", "r.md", "r.html"] {
        let text = project.read(report);
        assert!(
            text.contains("40321") && text.contains("no answer"),
            "{text}"
        );
        assert!(
            !text.contains('✓') && !text.contains("met expectations"),
            "{text}"
        );
    }
}

#[test]
fn a_pass_beside_it_is_no_success_and_a_crash_is_still_a_failure() {
    let project = project();
    project
        .case("other/x", "1 2\n", "3\n")
        .write("solutions/other/b.c", SUM_C);
    project
        .judge(&["--case", "x"])
        .exits(2)
        .gives("b.c", "AC", "");
    project
        .judge(&["sum", "--case", "x", "--case", "1"])
        .exits(2)
        .gives("a.c", "SKIP", "");
    project.write(
        "solutions/sum/a.c",
        c_program("", "puts(\"so far\"); return 3;"),
    );
    project
        .judge(&["sum", "--case", "x"])
        .exits(1)
        .gives("a.c", "RE", "")
        .says("so far");
}

#[test]
fn only_its_whole_name_runs_it() {
    project()
        .run(&["--case", "*"])
        .exits(2)
        .says("no answer for")
        .omits("40321");
    let contest = Project::empty();
    contest
        .write("A.c", SUM_C)
        .write("test/x.in", "40000 321\n");
    contest
        .run(&["A.c", "--case", "x"])
        .exits(2)
        .says("| 40321");
    contest
        .run(&["A.c", "--cases", "test/x.in", "--case", "x"])
        .exits(2)
        .says("| 40321");
    contest
        .write("B.c", SUM_C)
        .write("mine.in", "7 8\n")
        .write("B.in", "1 1\n");
    contest
        .run(&["A.c", "--case", "mine"])
        .exits(2)
        .says("| 15");
    contest.run(&["A.c", "--case", "B"]).exits(2).omits("| 2");
    contest
        .write("A2.in", "40000 321\n")
        .write("A1.in", "1 2\n")
        .write("A1.out", "3\n");
    contest.run(&["A.c", "--case", "*"]).exits(0).omits("40321");
}
