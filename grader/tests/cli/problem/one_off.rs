//! Source files named on the command line, and solutions that use files as on USACO.

use crate::support::{Project, SUM_C, c_program};

fn with_files(input: &str, output: &str) -> String {
    let main = format!(
        r#"freopen("{input}", "r", stdin); freopen("{output}", "w", stdout);
        int a = 0, b = 0; scanf("%d %d", &a, &b); printf("%d\n", a + b);"#
    );
    c_program("", &main)
}

fn download() -> Project {
    let folder = Project::empty();
    folder
        .write("data/1.in", "1 2\n")
        .write("data/1.out", "3\n");
    folder
}

#[test]
fn a_file_is_judged_with_no_project_and_nothing_is_left_beside_it() {
    let folder = download();
    folder.write("a.c", SUM_C).write("b.c", SUM_C);
    folder
        .run(&["a.c", "b.c", "--cases", "data"])
        .exits(0)
        .says("2 solutions met");
    folder
        .run(&["a.c", "--cases", "data"])
        .exits(0)
        .omits("Compiling");
    assert_eq!(folder.root.read_dir().unwrap().count(), 3);
    folder.run(&["a.c"]).exits(2).says("pass --cases");
    folder.run(&[]).exits(2).says("grader init");
}

#[test]
fn the_files_are_named_by_the_header_or_the_flag() {
    let folder = download();
    let code = with_files("gates.in", "gates.out");
    folder
        .write("bare.c", &code)
        .write("headed.c", format!("/*\r\nPROG: gates\r\n*/\n{code}"));
    folder.run(&["headed.c", "--cases", "data"]).exits(0);
    folder
        .judge(&["bare.c", "--cases", "data"])
        .gives("bare.c", "WA", "`--file gates`");
    folder
        .run(&["bare.c", "--cases", "data", "--file", "gates"])
        .exits(0);
}

#[test]
fn a_built_in_limit_names_the_flag_that_raises_it() {
    let folder = download();
    let hog = "volatile char *p = malloc(40 << 20); for (int i = 0; i < 40 << 20; i += 4096) p[i] = 1; puts(\"3\");";
    folder.write("a.c", c_program("", hog));
    folder.run(&["a.c", "--cases", "data"]).exits(0);
    folder.write("a.c", c_program("/* TASK: a */", hog));
    folder
        .judge(&["a.c", "--cases", "data"])
        .gives("a.c", "MLE", "--memory 256MB");
    folder
        .run(&["a.c", "--cases", "data", "--memory", "20"])
        .exits(1)
        .omits("built-in");
    folder
        .run(&["a.c", "--cases", "data", "--memory", "256MB"])
        .exits(0);
}

#[test]
fn in_a_project_the_task_comes_from_the_folder_the_header_or_the_name() {
    let project = Project::sum();
    project.case("other/1", "1 2\n", "9\n");
    let headed = format!("// TASK: sum\n{SUM_C}");
    for (path, code) in [
        ("tries/sum/a.c", SUM_C),
        ("b.c", &headed),
        ("sum.c", SUM_C),
        ("sum_v2.c", SUM_C),
    ] {
        project.write(path, code).run(&[path]).exits(0).says("sum/");
    }
    project
        .write("x.c", SUM_C)
        .run(&["x.c"])
        .exits(2)
        .says("cannot tell which task x.c is for");
}

#[test]
fn files_and_streams_are_both_taken_unless_the_task_allows_one() {
    let project = Project::sum();
    project
        .write("solutions/sum/files.c", with_files("sum.in", "sum.out"))
        .write(
            "solutions/sum/streams.c",
            format!("/* TASK: sum */\n{SUM_C}"),
        )
        .write("solutions/sum/capital.c", with_files("sum.in", "Sum.out"))
        .write(
            "solutions/sum/generic.c",
            with_files("sum.in", "output.txt"),
        );
    let outcome = project
        .judge(&[])
        .gives("files.c", "AC", "")
        .gives("streams.c", "AC", "");
    assert!(
        outcome.solution("streams.c")["notes"]
            .to_string()
            .contains("wants the files")
    );
    outcome
        .gives("capital.c", "WA", "wrote Sum.out")
        .gives("generic.c", "WA", "wrote output.txt");

    project.write("judge.toml", "[tasks.sum]\nio = \"files\"");
    project
        .judge(&[])
        .gives("files.c", "AC", "")
        .gives("streams.c", "RE", "wrote no sum.out");
    project.write("judge.toml", "[tasks.sum]\nio = \"stdio\"");
    project
        .judge(&[])
        .gives("streams.c", "AC", "")
        .gives("files.c", "WA", "uses standard input");
}
