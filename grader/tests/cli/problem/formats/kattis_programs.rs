//! How a Kattis package's programs are built and run.

use crate::problem::formats::kattis::package;
use crate::support::{Project, SUM_C, c_program, cannot_confine_or_trace, lacks};

const NEW: &str = "problem_format_version: 2025-09\nlimits: {time_limit: 10, output: 1}\n";
const SUM_PY: &str = "print(sum(map(int, input().split())))\n";

fn language(project: &Project, args: &[&str], solution: &str) -> serde_json::Value {
    project.judge(args).exits(0).solution(solution)["language"].clone()
}

#[test]
fn pypy_runs_what_it_can() {
    if lacks("pypy3") || lacks("python3") {
        return;
    }
    let project = package(NEW);
    let only_pypy = format!("import __pypy__\n{SUM_PY}");
    project
        .write("submissions/accepted/two/main.py", "import other")
        .write("submissions/accepted/two/other.py", &only_pypy)
        .write(
            "submissions/accepted/np.py",
            format!("if 0: import numpy\n{SUM_PY}"),
        )
        .write("mine/library.py", &only_pypy)
        .write("mine/mine.py", "import library");
    assert_eq!(language(&project, &[], "accepted/np.py"), "python");
    assert_eq!(language(&project, &["mine/mine.py"], "mine.py"), "pypy");
}

#[test]
fn without_pypy_a_slow_run_says_so() {
    if lacks("python3") {
        return;
    }
    package(NEW)
        .write("judge.toml", "[languages.pypy]\ntool = 'no-such-pypy'")
        .write("submissions/accepted/slow.py", "while 1: pass")
        .judge(&["--time", "0.2", "accepted/slow.py"])
        .gives("accepted/slow.py", "TLE", "meant for PyPy");
}

#[test]
fn python_2_is_run_by_a_row_of_that_name() {
    let project = package("limits: {time_limit: 10}");
    project.write("submissions/accepted/old.py", "print\"3\"");
    project.run(&[]).exits(0).says("a [languages.python2] row");
    let row = "[languages.python2]\nextensions = ['py2']\nrun = ['grep', '-o', '3', '{entry}']";
    project.write("judge.toml", row);
    assert_eq!(language(&project, &[], "accepted/old.py"), "python2");
}

#[test]
fn cpp_is_of_2023_unless_a_standard_is_chosen() {
    let code = format!("static_assert(__cplusplus > 202002);\n{SUM_C}");
    let validator = "static_assert(__cplusplus > 202002);\nint main() { return 42; }";
    let project = package(NEW);
    project
        .write("submissions/accepted/new.cpp", &code)
        .write("output_validator/v.cpp", validator)
        .write("mine.cpp", &code);
    project.run(&["accepted/new.cpp", "mine.cpp"]).exits(0);
    (project.judge(&["mine.cpp", "--std", "c++17"])).gives("mine.cpp", "CE", "");
}

#[test]
fn nothing_is_built_with_online_judge() {
    let guarded = |code: &str| format!("#ifdef ONLINE_JUDGE\n#error\n#endif\n{code}");
    let project = package(NEW);
    project
        .write("submissions/accepted/sum.c", guarded(SUM_C))
        .write("output_validator/v.c", guarded("int main() { return 42; }"))
        .write("mine.c", guarded(SUM_C));
    project.run(&["accepted/sum.c", "mine.c"]).exits(0);
    // The package's own submission is run to derive a time limit.
    project.write("problem.yaml", "problem_format_version: 2025-09");
    project.run(&["mine.c", "--cases", "."]).exits(0);
    (project.judge(&["mine.c", "--time", "9", "-DONLINE_JUDGE"])).gives("mine.c", "CE", "");
}

#[test]
fn included_files_are_there_at_run_time_for_a_persons_own_file_too() {
    let reads =
        r#"int n; return fscanf(fopen("three.h", "r"), "//%d", &n) < 1 || printf("%d\n", n) < 0;"#;
    let validator = r#"return access("three.h", R_OK) || access("own.c", R_OK) ? 43 : 42;"#;
    let project = package(NEW);
    project
        .write("include/c/three.h", "//3")
        .write("output_validator/v.c", c_program("", validator))
        .write("include/c/driver.c", "")
        .write("mine/library.h", "")
        .write("mine/driver.c", SUM_C)
        .write("mine/own.c", c_program("#include \"library.h\"", reads));
    project.run(&["mine/own.c"]).exits(0);
    (project.run(&["mine/driver.c"]).exits(2)).says("would replace mine/driver.c");
}

#[test]
fn a_projects_solution_is_judged_in_a_language_that_the_package_bars() {
    let package = package(&format!("{NEW}languages: [java]"));
    let toml = format!("[tasks.sum]\npackage = '{}'", package.root.display());
    let project = Project::empty();
    project
        .write("judge.toml", toml)
        .write("solutions/sum/sum.c", SUM_C);
    project.judge(&[]).exits(0).gives("sum.c", "AC", "");
}

#[test]
fn a_validator_may_be_a_python_package() {
    if lacks("python3") {
        return;
    }
    let main = "import sys, plain\nfrom . import A\nfrom .part import B\n\
        if __name__ == '__main__': sys.exit(A + B + plain.C + len(sys.argv))";
    package(NEW)
        .write(
            "output_validator/__init__.py",
            "from .part import B\nA = 3 * B",
        )
        .write("output_validator/part.py", "B = 9")
        .write("output_validator/plain.py", "C = 2")
        .write("output_validator/__main__.py", main)
        .run(&[])
        .exits(0);
}

#[test]
fn a_group_may_name_its_output_validator() {
    let picky = c_program(
        "",
        r#"return argc == 5 && !strcmp(argv[4], "lax") ? 42 : 43;"#,
    );
    let project = package("validation: custom\nlimits: {time_limit: 10}");
    project
        .write("output_validators/never.c", c_program("", "return 43;"))
        .write("output_validators/picky.c", picky);
    for (name, code) in [("picky", 0), ("never.c", 1), ("gone", 2)] {
        let yaml = format!("output_validator_flags: {{name: {name}, flags: lax}}");
        project
            .write("data/testdata.yaml", yaml)
            .run(&[])
            .exits(code);
    }
}

#[test]
fn an_expected_message_may_stand_anywhere_in_the_judges_file() {
    let validator = r#"chdir(argv[3]); fputs("for teams", fopen("teammessage.txt", "w"));
        fprintf(fopen("judgemessage.txt", "w"), "a%9000s", "at last"); return 42;"#;
    let project = package(NEW);
    project.write("output_validator/v.c", c_program("", validator));
    for (message, code) in [("for teams", 1), ("at last", 0)] {
        let yaml = format!("accepted: {{message: {message}}}");
        project.write("submissions/submissions.yaml", yaml);
        project.run(&["--cached"]).exits(code);
    }
}

#[test]
fn in_2025_all_output_counts_and_writing_needs_leave() {
    if cannot_confine_or_trace() {
        return;
    }
    let writer = |stream: &str| {
        let body = r#"if (!to) return 1; fprintf(to, "%600000s", ""); printf("3%600000s\n", "");"#;
        c_program("", &format!("FILE *to = {stream}; {body}"))
    };
    let (noisy, writing) = ("accepted/noisy.c", "accepted/writing.c");
    let project = package("limits: {time_limit: 10, output: 1}");
    project
        .write("submissions/accepted/noisy.c", writer("stderr"))
        .write(
            "submissions/accepted/writing.c",
            writer(r#"fopen("notes", "w")"#),
        );
    project.run(&[]).exits(0);
    (project.write("problem.yaml", NEW).judge(&[]))
        .gives(noisy, "OLE", "add up to more")
        .gives(writing, "RE", "allow_file_writing");
    project.write("problem.yaml", format!("{NEW}allow_file_writing: true"));
    project.judge(&[]).gives(writing, "OLE", "add up to more");
}

#[test]
fn closing_its_output_does_not_hide_how_a_solution_ends() {
    let interactor = c_program("", "return getchar() == EOF ? 43 : 42;");
    let late = |code| c_program("", &format!("close(1); usleep(300000); return {code};"));
    package(&format!("{NEW}type: interactive"))
        .write("output_validator/v.c", interactor)
        .write("submissions/run_time_error/late.c", late(3))
        .write("submissions/wrong_answer/late.c", late(0))
        .judge(&["*/*/late.c"])
        .exits(0)
        .gives("run_time_error/late.c", "RE", "exit code 3");
}
