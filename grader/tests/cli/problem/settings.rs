//! Rules from flags, presets, `[defaults]` and a person's own folder, and the hints that name them.

use crate::support::{Outcome, Project, SUM_C, c_program, cannot_confine_or_trace, lacks};

fn printing(text: &str) -> String {
    c_program("", &format!("puts(\"{text}\");"))
}

/// `a.c` and one test beside it, with no project.
fn folder(code: &str, answer: &str) -> Project {
    let folder = Project::empty();
    folder
        .write("a.c", code)
        .write("a.in", "2 3\n")
        .write("a.ans", answer);
    folder
}

fn project(code: &str, answer: &str) -> Project {
    let project = Project::empty();
    project
        .write("solutions/t/a.c", code)
        .case("t/1", "2 3\n", answer);
    project
}

/// What the hint for `solution` has between backticks.
fn remedy(outcome: &Outcome, solution: &str) -> String {
    let message = outcome.case(solution)["message"].as_str().unwrap();
    message.split('`').nth(1).expect(message).to_owned()
}

fn limits(outcome: &Outcome, solution: &str) -> [f64; 2] {
    let limits = &outcome.solution(solution)["limits"];
    [
        limits["time_ms"].as_f64().unwrap(),
        limits["memory_kb"].as_f64().unwrap() / 1024.0,
    ]
}

#[test]
fn a_hint_names_a_flag_or_a_key_that_then_works() {
    for (output, answer, flag, key) in [
        ("Yes", "YES\n", "--ignore-case", "ignore_case = true"),
        ("1 2", "1\n2\n", "--compare tokens", "compare = \"tokens\""),
        (
            "0.3333333",
            "0.333333333\n",
            "--tolerance 1e-6",
            "tolerance = 1e-6",
        ),
    ] {
        let folder = folder(&printing(output), answer);
        assert_eq!(remedy(&folder.judge(&["a.c"]).exits(1), "a.c"), flag);
        folder.run(&Vec::from_iter(flag.split(' '))).exits(0);

        let project = project(&printing(output), answer);
        assert_eq!(remedy(&project.judge(&[]).exits(1), "a.c"), key);
        for table in ["[tasks.t]", "[defaults]"] {
            project
                .write("judge.toml", format!("{table}\n{key}"))
                .run(&[])
                .exits(0);
            project
                .run(&["--compare", "lines"])
                .exits(1)
                .says(flag)
                .says("--case 1 --compare lines");
        }
        project.write(
            "judge.toml",
            format!("[defaults]\n{key}\n[tasks.t]\ncompare = 'lines'"),
        );
        project.run(&[]).exits(1);
    }
}

#[test]
fn input_txt_and_data_files_are_given_as_the_hint_says() {
    if cannot_confine_or_trace() {
        return;
    }
    let files =
        "freopen(\"input.txt\", \"r\", stdin); freopen(\"output.txt\", \"w\", stdout); long a";
    let code = SUM_C.replace("long a", files);
    let flags = "--input-file input.txt --output-file output.txt";
    let with_files = folder(&code, "5\n");
    assert_eq!(remedy(&with_files.judge(&[]).exits(1), "a.c"), flags);
    with_files.run(&Vec::from_iter(flags.split(' '))).exits(0);
    let keys = "[tasks.t]\ninput_file = 'input.txt'\noutput_file = 'output.txt'";
    project(&code, "5\n")
        .write("judge.toml", keys)
        .run(&[])
        .exits(0);

    let code = c_program(
        "char word[9] = \"none\";",
        "FILE *f = fopen(\"lists/words.txt\", \"r\"); if (f) fscanf(f, \"%8s\", word); puts(word);",
    );
    let with_data = folder(&code, "beta\n");
    with_data.write("lists/words.txt", "beta\n");
    assert_eq!(
        remedy(&with_data.judge(&[]).exits(1), "a.c"),
        "--data lists"
    );
    with_data.run(&["--data", "lists"]).exits(0);
    with_data
        .run(&["--data", "a.in"])
        .exits(2)
        .says("cannot be a data file");

    let project = project(&code, "beta\n");
    project
        .write("judge.toml", "[tasks.t]\ndata = 'lists'")
        .write("lists/words.txt", "beta\n");
    project.run(&["--cached"]).exits(0);
    project
        .write("lists/words.txt", "gamma\n")
        .run(&["--cached"])
        .exits(1);
}

#[test]
fn a_checker_or_an_interactor_is_named_by_a_flag() {
    let folder = folder(SUM_C, "not the sum\n");
    let says = |code: u8| c_program("", &format!("return {code};"));
    folder
        .write("yes.c", says(0))
        .write("no.c", says(1))
        .write("kattis.c", says(42));
    folder.run(&["a.c", "--checker", "yes.c"]).exits(0);
    folder
        .run(&["a.c", "--checker", "no.c"])
        .exits(1)
        .says("--checker no.c");
    folder
        .run(&["a.c", "--checker", "kattis.c", "--protocol", "kattis"])
        .exits(0);
    let talk =
        "int sum = 0; puts(\"20 3\"); fflush(stdout); scanf(\"%d\", &sum); return sum != 23;";
    folder
        .write("talk.c", c_program("", talk))
        .run(&["a.c", "--interactor", "talk.c"])
        .exits(0);
    folder
        .write("a.c", printing("5"))
        .run(&["a.c", "--interactor", "talk.c"])
        .exits(1);
}

#[test]
fn compiler_flags_reach_only_the_languages_that_they_are_for() {
    if lacks("g++") || lacks("python3") {
        return;
    }
    let project = project(
        "#include <stdio.h>\n#include <n.h>\nint main(void) { printf(\"%d\\n\", N + M); }",
        "5\n",
    );
    let cpp = "#include <cstdio>\n#include <n.h>\nstatic_assert(__cplusplus == 201402, \"\");\nint main() { printf(\"%d\\n\", N + M); }";
    project
        .write("solutions/t/b.cpp", cpp)
        .write("solutions/t/c.py", "print(5)")
        .write("lib/n.h", "#define N 2\n");
    project
        .run(&[
            "-C", "cases", "-I", "../lib", "-DM=3", "--std", "14", "--flags", "-Werror",
        ])
        .exits(0);
    project
        .run(&["t/a.c", "-I", "lib", "--flags", "-DM=4 -O1"])
        .exits(1)
        .says("-I lib '--flags=-DM=4 -O1'");
    project
        .run(&["t/c.py", "-DM=3"])
        .exits(0)
        .says("fit no solution here");
    project
        .write(
            "judge.toml",
            "[tasks.t]\nflags = '-Ilib -DM=3 -std=c++14 -Werror'",
        )
        .run(&[])
        .exits(0);
    project
        .write("judge.toml", "[tasks.t]\nflags.pyton = '-O'")
        .run(&[])
        .exits(2)
        .says("did you mean `python`?");
}

#[test]
fn a_preset_gives_its_judges_limits_comparison_and_standard() {
    if lacks("g++") || lacks("python3") {
        return;
    }
    let folder = folder(&printing("5 "), "5\n");
    let standard = "int main() { __builtin_printf(\"%ld\\n\", __cplusplus / 100 > 2020 ? 2023 : __cplusplus / 100); }";
    folder
        .write("a.py", "print(5)")
        .write("b.cpp", standard)
        .write("b.in", "");
    for (preset, limit, python_time, year, verdict) in [
        ("usaco", [2000.0, 256.0], 4000.0, "2017", "WA"),
        ("codeforces", [2000.0, 256.0], 2000.0, "2020", "AC"),
        ("atcoder", [2000.0, 1024.0], 2000.0, "2023", "AC"),
        ("cses", [1000.0, 512.0], 1000.0, "2020", "AC"),
    ] {
        let outcome = folder.write("b.ans", year).judge(&["--preset", preset]);
        assert_eq!(limits(&outcome, "a.c"), limit);
        assert_eq!(limits(&outcome, "a.py")[0], python_time);
        outcome.gives("a.c", verdict, "").gives("b.cpp", "AC", "");
    }
    folder.run(&["init", "--preset", "cses"]).exits(0);
    assert_eq!(limits(&folder.judge(&["a.py"]), "a.py")[0], 1000.0);
}

#[test]
fn a_persons_own_settings_rank_below_the_projects_and_are_mentioned() {
    let project = project(&c_program("", "puts(WORD);"), "YES\n");
    project.run(&[]).exits(1).omits("your own settings");
    let settings = "[limits]\ntime = 3\nmemory = 64\n[defaults]\nignore_case = true\n[languages.c]\nflags = ['-DWORD=\"yes\"']";
    project.write_users("judge.toml", settings).write(
        "judge.toml",
        "[limits]\ntime = 2\n[languages.c]\ntime_factor = 2",
    );
    let outcome = project.judge(&[]).exits(0).says("your own settings in ");
    assert_eq!(limits(&outcome, "a.c"), [4000.0, 64.0]);
    let without = project
        .judge(&["--no-user-config"])
        .omits("your own settings")
        .says("t/a.c --no-user-config");
    assert_eq!(
        limits(&without.gives("a.c", "CE", ""), "a.c"),
        [4000.0, 16.0]
    );

    project.write_users("judge.toml", "\n[tasks.t]");
    project
        .run(&[])
        .exits(2)
        .says("config/grader/judge.toml:2:8: error: this belongs in a project's");
}

#[test]
fn a_template_chooses_the_language_and_the_projects_wins() {
    let project = Project::empty();
    project
        .write("judge.toml", "")
        .write_users("templates/mine.py", "# {{task}}\n");
    project
        .run(&["new", "a"])
        .exits(0)
        .says("The template is your own");
    assert_eq!(project.read("solutions/a/main.py"), "# a\n");
    project.run(&["new", "b", "--no-user-config"]).exits(0);
    assert_ne!(project.read("solutions/b/main.py"), "# b\n");

    std::fs::remove_dir_all(project.root.join("solutions")).unwrap();
    project
        .write("templates/cpp.cpp", "// ours\n")
        .write_users("templates/cpp.cpp", "// mine\n");
    project.run(&["new", "x"]).exits(0).omits("your own");
    assert_eq!(project.read("solutions/x/main.cpp"), "// ours\n");
}

#[test]
fn a_flag_that_cannot_be_heeded_is_refused() {
    let folder = folder(SUM_C, "5\n");
    for (flags, words) in [
        ("--compare exact --ignore-case", "needs `--compare tokens`"),
        ("--checker a.c --tolerance 1", "cannot be used with"),
        ("--protocol kattis", "--checker"),
        ("--checker none.c", "--checker: cannot find none.c"),
        ("--checker a.in", "not a source file"),
        ("--input-file ../x", "without a folder"),
        ("--input-file x --output-file x", "cannot both be x"),
        ("-I none", "-I: cannot find none"),
        ("--std fortran", "such as c++17"),
        ("--ignorecase", "'--ignore-case'"),
    ] {
        folder
            .run(&Vec::from_iter(["a.c"].into_iter().chain(flags.split(' '))))
            .exits(2)
            .says(words);
    }
    folder.run(&["--instrument"]).exits(2).omits("similar");
}
