//! One person's solution cannot read or include another's.

use std::os::unix::fs::symlink;

use crate::support::{Outcome, Project, SUM_C, c_program, cannot_confine_or_trace, lacks};

const INCLUDES_BOBS: &str = "#include \"../bob/sum.c\"\n";

fn class() -> Project {
    let project = Project::sum();
    project.write("students/bob/sum.c", SUM_C);
    project
}

#[track_caller]
fn is_refused(outcome: &Outcome, solution: &str, words: &str) {
    let solution = outcome.solution(solution);
    assert_eq!(solution["verdict"], "CE", "{}", outcome.text);
    let message = solution["message"].as_str().unwrap();
    assert!(message.contains(words), "{message}");
}

#[test]
fn a_compiler_takes_nothing_from_another() {
    let project = class();
    let by_macro = "#define PATH(name) #name\n#include PATH(../bob/sum.c)\n";
    let embeds = r#"fn main() { println!("{}", include_str!("../bob/sum.c").len().min(3)); }"#;
    project
        .write("solutions/sum/model.c", SUM_C)
        .write("students/direct/sum.cpp", INCLUDES_BOBS)
        .write("students/macro/sum.c", by_macro)
        .write("students/header/sum.c", "#include \"mine.h\"\n")
        .write("students/rust/sum.rs", embeds)
        .write("students/cargo/sum.rs", embeds)
        .write(
            "students/cargo/Cargo.toml",
            "[package]\nname = \"x\"\n[[bin]]\nname = \"sum\"\npath = \"sum.rs\"\n",
        )
        .write("students/link/notes.txt", "")
        .write(
            "students/copier/sum.c",
            "#include \"../../solutions/sum/model.c\"\n",
        )
        .write("students/lib/io.h", "#include <stdio.h>\n")
        .write("students/honest/mine.h", SUM_C)
        .write(
            "students/honest/sum.c",
            "#include \"../lib/io.h\"\n#include \"mine.h\"\n",
        );
    for link in ["students/link/sum.c", "students/header/mine.h"] {
        symlink("../bob/sum.c", project.root.join(link)).unwrap();
    }
    for flags in [&[][..], &["-I", "students"], &["--sandbox=off"]] {
        let outcome = project.judge(&[&["students"], flags].concat()).exits(1);
        for name in [
            "direct/sum.cpp",
            "macro/sum.c",
            "header/sum.c",
            "rust/sum.rs",
            "cargo/sum.rs",
            "link/sum.c",
        ] {
            is_refused(&outcome, name, "students/bob/sum.c belongs to bob");
        }
        is_refused(&outcome, "copier/sum.c", "belongs to the jury");
        outcome
            .gives("bob/sum.c", "AC", "")
            .gives("honest/sum.c", "AC", "");
    }
}

#[test]
fn python_imports_nothing_from_another() {
    if lacks("python3") {
        return;
    }
    let project = class();
    let imports = "import os, sys\nsys.path.append(os.path.join(os.path.dirname(__file__), '../bob'))\nimport adder\n";
    project
        .write(
            "students/bob/adder.py",
            "print(sum(map(int, input().split())))\n",
        )
        .write("students/bob/sum.py", "import adder\n")
        .write("students/path/sum.py", imports)
        .write("students/link/sum.py", "import adder\n");
    symlink(
        "../bob/adder.py",
        project.root.join("students/link/adder.py"),
    )
    .unwrap();
    let outcome = project.judge(&["students"]).exits(1);
    is_refused(&outcome, "path/sum.py", "adder.py belongs to bob");
    is_refused(&outcome, "link/sum.py", "adder.py belongs to bob");
    outcome.gives("bob/sum.py", "AC", "");
}

#[test]
fn java_finds_no_class_of_another() {
    if lacks("javac") {
        return;
    }
    let project = class();
    let main = "public class Sum { public static void main(String[] args) { System.out.println(bob.Adder.SUM); } }";
    project
        .write(
            "students/bob/Adder.java",
            "package bob; public class Adder { public static int SUM = 3; }",
        )
        .write("students/bob/Sum.java", format!("package bob; {main}"))
        .write("students/eve/Sum.java", format!("package eve; {main}"));
    let outcome = project.judge(&["students"]).exits(1);
    is_refused(&outcome, "eve/Sum.java", "Adder.java belongs to bob");
    outcome.gives("bob/Sum.java", "AC", "");
}

#[test]
fn a_solution_that_is_run_alone_or_was_built_earlier_is_held_to_the_same() {
    let project = Project::sum();
    project
        .write("7B/bob/answer.c", SUM_C)
        .write("7B/eve/sum.c", "#include \"../bob/answer.c\"\n");
    let alone = ["7B/eve/sum.c", "--cached"];
    // So far nothing says that these folders are two people's.
    project.run(&alone).exits(0);
    project.write("7B/bob/sum.c", SUM_C);
    is_refused(&project.judge(&alone), "eve/sum.c", "belongs to bob");
}

#[test]
fn neither_an_assembler_nor_a_run_can_open_anothers_file() {
    if cannot_confine_or_trace() {
        return;
    }
    let project = class();
    let bobs = project.root.join("students/bob/sum.c");
    let opens = format!("puts(fopen({bobs:?}, \"r\") ? \"3\" : \"refused\");");
    let embeds = format!(
        "__asm__(\".data\\n.incbin \\\"{}\\\"\\n.text\");",
        bobs.display()
    );
    project
        .write("students/opens/sum.c", c_program("", &opens))
        .write("students/embeds/sum.c", c_program(&embeds, "puts(\"3\");"));
    let open = project.judge(&["students", "--sandbox=off"]);
    open.gives("opens/sum.c", "AC", "")
        .gives("embeds/sum.c", "AC", "");
    // Not even a folder that the coach has opened to everybody gives a person's files away.
    for settings in ["", "[languages.c]\nread = [\"students\"]\n"] {
        let outcome = project.write("judge.toml", settings).judge(&["students"]);
        is_refused(&outcome, "embeds/sum.c", "sum.c");
        outcome
            .gives("opens/sum.c", "WA", "refused")
            .gives("bob/sum.c", "AC", "");
    }
}
