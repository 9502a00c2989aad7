//! What people read, word for word. After a change that is meant, run the tests with
//! `INSTA_UPDATE=always`, and read the difference in `snapshots/`.

use insta::assert_snapshot;
use serde_json::Value;

use crate::support::{Project, SUM_C, c_program};

/// Figures differ from run to run, and so does the padding around them.
fn without_figures(text: &str) -> String {
    let mask = |line: &str| {
        let is_row = line.contains('%') || line.starts_with("Variant");
        let line = match line.split_once(" [").filter(|_| line.contains(" secs, ")) {
            Some((start, _)) => format!("{start} [figures]"),
            None if is_row => Vec::from_iter(line.split_whitespace().take(3)).join(" "),
            None => line.to_owned(),
        };
        line + "\n"
    };
    text.lines().map(mask).collect()
}

fn one_of_each_failure() -> Project {
    let project = Project::sum();
    project
        .case("sum/2", "5 2\n", "7\n")
        .write("solutions/sum/right.c", SUM_C)
        .write(
            "solutions/sum/wrong.c",
            SUM_C.replace("a + b", "a + b + (a == 5)"),
        )
        .write(
            "solutions/sum/spaced.c",
            SUM_C.replace("\"%ld\\n", "\" %ld\\n"),
        )
        .write(
            "solutions/sum/exits.c",
            c_program("", r#"fputs("gave up\n", stderr); return 3;"#),
        )
        .write("solutions/sum/aborts.c", c_program("", "abort();"))
        .write(
            "solutions/sum/misnamed.c",
            c_program("", r#"fputs("3", fopen("output.txt", "w"));"#),
        );
    project
}

#[test]
fn a_run() {
    let outcome = one_of_each_failure().run(&["--time", "20"]).exits(1);
    assert_snapshot!(without_figures(&outcome.stdout));
}

#[test]
fn saved_results() {
    let project = Project::copy_of("grader/tests/stored/schema-1");
    assert_snapshot!(
        "comparison",
        project.run(&["report", "comparison.json"]).text
    );
    let args = ["report", "baseline.json", "--markdown=m", "--junit=j"];
    assert_snapshot!("baseline", project.run(&args).text);
    assert_snapshot!("markdown", project.read("m"));
    assert_snapshot!("junit", project.read("j"));
}

#[test]
fn a_stress_finding() {
    let project = Project::sum();
    project
        .write(
            "judge.toml",
            "[tasks.sum]\ngenerator = 'gen.c'\nreference = 'right.c'\ntime = 20",
        )
        .write(
            "gen.c",
            c_program("", r#"printf("%d 1\n", atoi(argv[1]) % 10);"#),
        )
        .write("solutions/sum/right.c", SUM_C)
        .write(
            "solutions/sum/wrong.c",
            SUM_C.replace("a + b", "a + b + (a == 5)"),
        );
    let outcome = project.run(&["stress", "sum", "--seed=1", "--size=1"]);
    assert_snapshot!(outcome.exits(1).stdout);
}

#[test]
fn the_help() {
    assert_snapshot!(Project::empty().run(&["--help"]).exits(0).stdout);
}

#[test]
fn any_number_of_jobs_gives_the_same_report() {
    fn drop_figures(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(drop_figures),
            Value::Object(fields) => {
                fields.retain(|name, _| {
                    !["cpu_ms", "wall_ms", "memory_kb", "jobs"].contains(&&**name)
                });
                fields.values_mut().for_each(drop_figures);
            }
            _ => {}
        }
    }
    let project = one_of_each_failure();
    let slow_at_first = r#"if (getchar() == '1') usleep(500000); puts("0");"#;
    project.write("solutions/sum/slow.c", c_program("", slow_at_first));
    for number in 3..=55 {
        project.case(&format!("sum/{number}"), "2 2\n", "4\n");
    }
    let [one, two] = ["-j1", "-j2"].map(|jobs| {
        let mut outcome = project.judge(&[jobs, "--time", "20"]).exits(1);
        assert_eq!(outcome.case("slow.c")["details"]["line"], 1);
        drop_figures(&mut outcome.json);
        (without_figures(&outcome.stdout), outcome.json)
    });
    assert_eq!(one, two);
}
