//! `grader bundle` for C and C++.

use std::process::Command;

use crate::support::{Outcome, Project, SUM_C, lacks};

const MAIN: &str =
    "int main(void) { long a, b; scanf(\"%ld %ld\", &a, &b); printf(\"%ld\\n\", add(a, b)); }\n";
const ADD: &str = "static long add(long a, long b) { return a + b; }\n";

/// `A.c` has these lines before its `main`, and one test beside it.
fn contest(opening: &str) -> Project {
    let project = Project::empty();
    project.write("A.c", format!("#include <stdio.h>\n{opening}\n{MAIN}"));
    project.write("A.in", "1 2\n").write("A.out", "3\n");
    project
}

/// Builds and runs a bundle without the grader, in an empty folder.
#[track_caller]
fn assert_compiles(bundle: &str, flags: &[&str]) {
    let alone = Project::empty();
    alone.write("main.c", bundle);
    let mut gcc = Command::new("gcc");
    gcc.args(["-Werror=implicit-function-declaration", "main.c"])
        .args(flags);
    Outcome::of(gcc.current_dir(&alone.root)).exits(0);
}

#[test]
fn each_header_comes_once_by_whatever_path_and_only_the_bundle_is_on_stdout() {
    let project = contest(
        "#include \"my lib/add.h\"\n#include <add.h>\n#include \"link.h\"\n#include \"my lib/../my lib/base.h\"\n\
         /*\n#include \"missing.h\"\n*/\nconst char *s = \"\\\n#include <add.h>\";",
    );
    let add = format!("\u{feff}#pragma once\n#include \"base.h\"\n{ADD}").replace('\n', "\r\n");
    let base = "#ifndef BASE\n#define BASE\n#include \"add.h\"\nstruct base { int n; };\n#endif // no newline";
    project
        .write("my lib/add.h", add)
        .write("my lib/base.h", base);
    std::os::unix::fs::symlink("my lib/add.h", project.root.join("link.h")).unwrap();
    let outcome = project.run(&["bundle", "A.c", "-I", "my lib"]).exits(0);
    let outcome = outcome.says("on 1 test");
    let bundle = outcome.stdout.clone();
    outcome
        .says(&format!("({} bytes)", bundle.len()))
        .omits("\r")
        .omits("#pragma once");
    assert_eq!(bundle.matches(ADD).count(), 1);
    assert_eq!(bundle.matches("struct base").count(), 1);
    assert!(bundle.contains("#include \"missing.h\"") && bundle.contains("\n#include <add.h>\";"));
    assert_compiles(&bundle, &[]);
}

#[test]
fn it_holds_whichever_branch_the_judge_takes() {
    let project = contest(
        "#ifdef LOCAL\n#include \"missing.h\"\n#include \"debug.h\"\n#endif\n\
         #if __has_include(\"debug.h\")\n#include \"debug.h\"\n#endif\n\
         #ifndef ONLINE_JUDGE\n#include \"add.h\"\n#endif\n\
         #if __has_include(\"add.h\")\n#include \"add.h\"\n#endif\n#include \"add.h\"",
    );
    project.write("add.h", format!("#pragma once\n{ADD}"));
    project.write("debug.h", "#include \"add.h\"\nint private_notes;\n");
    let outcome = project.run(&["bundle", "A.c", "-DLOCAL"]).exits(0);
    let outcome = outcome.says("that branch: debug.h").omits("private_notes");
    assert_eq!(outcome.stdout.matches(ADD).count(), 2);
    assert_compiles(&outcome.stdout, &[]);
    assert_compiles(&outcome.stdout, &["-DONLINE_JUDGE"]);
}

#[test]
fn a_file_with_no_guard_comes_each_time_and_flags_become_lines() {
    let project = contest(
        "#define NAME one\n#include \"make.inc\"\n#define NAME add\n#define MAKER \"make.inc\"\n#include MAKER",
    );
    project.write(
        "make.inc",
        "static number NAME(long a, long b) { return a + b + OFFSET; }\n#undef NAME\n",
    );
    project.write("first.h", "typedef long number;\n");
    let args = ["bundle", "A.c", "-DOFFSET=0", "--flags", "-include first.h"];
    assert_compiles(&project.run(&args).exits(0).stdout, &[]);
}

#[test]
fn a_source_may_include_itself() {
    let project = contest("");
    let source = format!(
        "#include <stdio.h>\n#if !__INCLUDE_LEVEL__\n#include \"A.c\"\n#include \"add.h\"\n{MAIN}#else\n#include \"add.h\"\n#endif\n"
    );
    project
        .write("A.c", source)
        .write("add.h", format!("#pragma once\n{ADD}"));
    assert_compiles(&project.run(&["bundle", "A.c"]).exits(0).stdout, &[]);
}

#[test]
fn the_atcoder_library_is_inlined_even_from_the_compilers_own_folders() {
    let project = contest("#include <atcoder/add>\n#include <other.h>");
    project.write("system/atcoder/add", "#include <atcoder/add.hpp>\n");
    project
        .write("system/atcoder/add.hpp", ADD)
        .write("system/other.h", "int other;\n");
    let system = project.root.join("system");
    project.write(
        "cc",
        format!(
            "#!/bin/sh\nexec gcc -isystem '{}' \"$@\"\n",
            system.display()
        ),
    );
    Outcome::of(Command::new("chmod").arg("+x").arg(project.root.join("cc"))).exits(0);
    project.write(
        "judge.toml",
        "[languages.c]\ntool = \"./cc\"\nread = [\"system\"]\n",
    );
    let outcome = project.run(&["bundle", "A.c", "--sandbox", "off"]).exits(0);
    outcome
        .says(ADD)
        .says("#include <other.h>")
        .omits("int other");
}

#[test]
fn what_was_not_inlined_is_out_of_the_builds_reach() {
    let project = contest("#define QUOTED(name) #name\n#include QUOTED(add.h)");
    project.write("lib/add.h", ADD).write("old.c", "old");
    project.run(&["A.c", "-I", "lib"]).exits(0);
    project
        .run(&["bundle", "A.c", "-I", "lib", "-o", "old.c"])
        .exits(1)
        .says("does not compile by itself");
    let mut with_path = project.command(&["bundle", "A.c", "--sandbox", "off"]);
    let outcome = Outcome::of(with_path.env("CPATH", "lib"))
        .exits(1)
        .says("add.h");
    assert_eq!((&*outcome.stdout, &*project.read("old.c")), ("", "old"));
    project.write("judge.toml", "[languages.c]\nflags = [\"-Ilib\"]\n");
    project.run(&["bundle", "A.c"]).exits(1);
}

#[test]
fn a_tasks_grader_and_its_header_stay_the_judges() {
    let project = contest("");
    project.write("A.c", "#include \"task.h\"\n#include \"add.h\"\nlong solve(long a, long b) { return add(a, b); }\n");
    project
        .write("add.h", ADD)
        .write("task.h", "long solve(long, long);\n");
    project.write(
        "grader.c",
        format!(
            "#include <stdio.h>\n#include \"task.h\"\n{}",
            MAIN.replace("add", "solve")
        ),
    );
    let outcome = project
        .run(&["bundle", "A.c", "--link", "grader.c", "--link", "task.h"])
        .exits(0);
    outcome
        .says("on 1 test")
        .says(ADD)
        .says("#include \"task.h\"")
        .omits("main(");
}

#[test]
fn a_wrong_bundle_replaces_nothing_and_a_right_one_no_file_of_its_own() {
    let project = contest("#include \"add.h\"");
    let by_place = "a + (__INCLUDE_LEVEL__ ? b : -b)";
    project
        .write("add.h", ADD.replace("a + b", by_place))
        .write("old.c", "old");
    project
        .run(&["bundle", "A.c", "-o", "old.c"])
        .exits(1)
        .says("gets WA where its source gets AC");
    assert_eq!(project.run(&["bundle", "A.c"]).exits(1).stdout, "");
    assert_eq!(project.read("old.c"), "old");
    project.write("add.h", ADD);
    project
        .write("B.in", "1 1\n")
        .write("B.out", "2\n")
        .write("B.c", "");
    for file in ["A.c", "./add.h", "A.out", "B.in"] {
        let before = project.read(file);
        project
            .run(&["bundle", "A.c", "-o", file])
            .exits(2)
            .says("will not write over");
        assert_eq!(project.read(file), before);
    }
    assert_eq!(
        project
            .run(&["bundle", "A.c", "-o", "old.c"])
            .exits(0)
            .stdout,
        ""
    );
    assert_compiles(&project.read("old.c"), &[]);
    assert_eq!(project.read("old.c.previous"), "old");
}

#[test]
fn a_large_library_loses_its_comments_and_a_large_bundle_is_named() {
    if lacks("g++") {
        return;
    }
    let project = Project::empty();
    project.write(
        "a.cpp",
        "#include \"text.h\"\n// Mine.\nint main() { return text[0] != ' '; }\n",
    );
    let comments = "// Theirs.\n".repeat(7000);
    let raw = "R\"(  // kept\n\n  #include \"text.h\")\"";
    project.write("text.h", format!("{comments}const char *text = {raw};\n"));
    let outcome = project
        .run(&["bundle", "a.cpp"])
        .exits(0)
        .says("not judged");
    outcome
        .says("// Mine.")
        .says(raw)
        .omits("Theirs")
        .omits("Codeforces");
    project.write(
        "text.h",
        format!("const char *text = \"{}\";\n", " ".repeat(70_000)),
    );
    project
        .run(&["bundle", "a.cpp"])
        .exits(0)
        .says("over the 64 KB that Codeforces takes");
}

#[test]
fn bad_input_is_refused_by_its_cause() {
    let project = contest("#include \"0.h\"");
    project.write("0.h", "#include \"0.h\"\n");
    project
        .run(&["bundle", "A.c"])
        .exits(1)
        .says("includes itself");
    project.write("0.h", "#if 1\n");
    project
        .run(&["bundle", "A.c"])
        .exits(2)
        .says("0.h: it has an `#if` with no `#endif`");
    for number in 0..40 {
        project.write(
            format!("{number}.h"),
            format!("#include \"{}.h\"\n", number + 1).repeat(2),
        );
    }
    project
        .write("40.h", "")
        .run(&["bundle", "A.c"])
        .exits(2)
        .says("over the limit");
    project
        .write("A.py", "print(3)")
        .run(&["bundle", "A.py"])
        .exits(2)
        .says("only C, C++ and Rust");
}

#[test]
fn a_bundle_beside_its_source_leaves_it_its_tests() {
    let project = Project::empty();
    project
        .write("A.c", SUM_C)
        .write("test/1.in", "1 2\n")
        .write("test/1.out", "3\n");
    for output in ["out.c", "submit.c", "out.c"] {
        project
            .run(&["bundle", "A.c", "-o", output])
            .exits(0)
            .says("on 1 test");
        project.judge(&[]).exits(0).gives("A/A.c", "AC", "");
        project.run(&[output]).exits(0);
    }
}

#[test]
fn broken_cases_stop_it_and_a_missing_interactor_does_not() {
    let project = Project::sum();
    project
        .write("solutions/sum/a.c", SUM_C)
        .write("cases/sum/2.out", "3\n");
    project
        .run(&["bundle", "sum"])
        .exits(2)
        .says("no input for");
    project.write("judge.toml", "[tasks.sum]\ninteractive = true\n");
    project
        .run(&["bundle", "sum"])
        .exits(0)
        .says("not judged: sum is interactive");
}

#[test]
fn a_task_may_have_the_name_of_a_command() {
    let project = Project::empty();
    for task in ["bundle", "exec"] {
        project.case(&format!("{task}/1"), "1 2\n", "3\n");
        project.write(format!("solutions/{task}/a.c"), SUM_C);
        project
            .judge(&["run", task])
            .exits(0)
            .gives(&format!("{task}/a.c"), "AC", "");
    }
}

#[test]
fn a_bundle_is_written_if_it_prints_what_its_source_does_whatever_the_answer() {
    let project = contest("#include \"add.h\"");
    project.write("add.h", ADD).write("A.out", "another sum\n");
    let outcome = project.run(&["bundle", "A.c"]).exits(0);
    assert_compiles(&outcome.says("as its source does").stdout, &[]);

    let differs = |args: &[&str]| {
        let outcome = project.run(&[&["bundle", "A.c"], args].concat()).exits(1);
        assert_eq!(outcome.says("does not print what its source").stdout, "");
    };
    project
        .write("add.h", ADD.replace("a + b", "__INCLUDE_LEVEL__"))
        .write("any/check.c", "int main(void) {}");
    differs(&[]);
    differs(&["--checker", "any/check.c"]);
    std::fs::remove_file(project.root.join("A.out")).unwrap();
    differs(&[]);
}

#[test]
fn a_bundle_is_checked_with_only_the_macros_that_it_carries() {
    let project = contest(
        "#ifndef MORE\n#define MORE 9\n#endif\n#ifdef DEBUG\n#include \"debug.h\"\n#endif\n#include \"add.h\"",
    );
    project
        .write_users(
            "judge.toml",
            "languages.c.flags = '-DMORE=0 -DDEBUG -DMINE'",
        )
        .write("debug.h", "")
        .write("add.h", ADD.replace("a + b", "a + b + MORE"));
    let outcome = project.run(&["bundle", "A.c"]).exits(0);
    assert_compiles(&outcome.says("#define MORE 0").omits("MINE").stdout, &[]);

    let wrong = ADD.replace('+', "-");
    project.write("add.h", format!("#ifdef MINE\n{ADD}#else\n{wrong}#endif\n"));
    project.run(&["bundle", "A.c"]).exits(1).says("gets WA");
    project.run(&["bundle", "A.c", "-DMINE"]).exits(0);
}
