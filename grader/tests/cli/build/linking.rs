//! Solutions that are built with a task's grader.

use crate::support::{Project, lacks};

const GRADER_C: &str = r#"#include <stdio.h>
#include "sum.h"
int main(void) { int a, b; scanf("%d %d", &a, &b); printf("%d\n", add(a, b) + EXTRA); }"#;
const HEADER: &str = "#define EXTRA 0\nint add(int, int);\n";
const ADD_C: &str = "#include \"sum.h\"\nint add(int a, int b) { return a + b; }\n";

fn with_c_grader() -> Project {
    let project = Project::sum();
    project
        .write("graders/grader.c", GRADER_C)
        .write("graders/sum.h", HEADER)
        .write("solutions/sum/add.c", ADD_C);
    project
}

#[test]
fn a_grader_in_c_serves_c_and_cpp_and_is_named_when_it_is_missing() {
    let project = with_c_grader();
    project.write("solutions/sum/add.cpp", ADD_C);
    (project.run(&["sum/add.c"]).exits(1)).says("`--link graders/grader.c` builds");
    let outcome = project.judge(&["--link", "graders/grader.c"]).exits(0);
    outcome.gives("add.c", "AC", "").gives("add.cpp", "AC", "");
}

#[test]
fn a_change_to_a_linked_file_or_its_header_is_judged_again() {
    let project = with_c_grader();
    project.write("judge.toml", "[tasks.sum]\nlink.c = 'graders/grader.c'");
    let plan_hash = |code| project.judge(&["--cached"]).exits(code).json["plan_hash"].clone();
    let first = plan_hash(0);
    project.write("graders/sum.h", HEADER.replace('0', "1"));
    plan_hash(1);
    project.write("graders/grader.c", GRADER_C.replace("EXTRA", "0"));
    assert_ne!(plan_hash(0), first);

    project.write("graders/other.c", GRADER_C);
    project.run(&["--link", "graders/other.c"]).exits(1);
}

#[test]
fn a_header_that_only_a_macro_names_is_followed_from_every_source() {
    let by_macro =
        |name: &str, code: &str| format!("#define NAME \"{name}.h\"\n#include NAME\n{code}");
    let adds = ADD_C.replace("a + b", "a + b + MORE");
    let project = with_c_grader();
    project
        .write("solutions/sum/add.c", by_macro("first", &adds))
        .write("graders/grader.c", by_macro("second", GRADER_C))
        .write("graders/last.c", "int unused;")
        .write("lib/second.h", "");
    let links = ["--link=graders/grader.c", "--link=graders/last.c"];
    let run = || project.run(&[links[0], links[1], "--flags=-Ilib"]);
    for (header, content, code) in [
        ("lib/first.h", "#define MORE 0", 0),
        ("lib/first.h", "#define MORE 1", 1),
        (
            "lib/second.h",
            "#include <stdio.h>\n#define printf(...) puts(\"3\")",
            0,
        ),
    ] {
        project.write(header, content);
        run().exits(code);
    }
}

#[test]
fn a_fault_in_the_flags_or_the_grader_is_not_the_solutions() {
    const LINK: &str = "--link=graders/grader.c";
    let project = with_c_grader();
    for kind in ["--time=9", "--sanitize"] {
        let outcome = project.run(&[LINK, kind, "--flags=-fbogus"]);
        outcome.exits(2).says("-fbogus").omits("CE");
    }
    project.write("solutions/sum/add.c", "int other;");
    project.run(&[LINK]).exits(1).says("CE");
    project.write("graders/grader.c", "int main( {");
    project.write("solutions/sum/add.c", format!("#warning mind\n{ADD_C}"));
    let outcome = project.run(&[LINK]);
    outcome.exits(2).says("graders/grader.c:1").omits("CE");

    project.write("grader.py", "def (").write("sum.py", "pass");
    let outcome = project.run(&["sum.py", "--link=grader.py"]);
    outcome.exits(2).says("grader.py:1").omits("CE");
    if !lacks("javac") {
        let calls = "class grader { public static void main(String[] args) { Sum.add(); } }";
        project.write("grader.java", calls);
        project.write("sum.java", "class Misnamed {}");
        let run = || project.run(&["sum.java", "--link=grader.java"]);
        run().exits(1).says("CE");
        project.write("grader.java", "class grader { (");
        run().exits(2).omits("CE");
    }
}

#[test]
fn a_python_grader_imports_the_solution_under_any_name() {
    let project = Project::sum();
    let grader = "import sys, math, os.path\nfrom adding import add\n\
        print(add(*map(int, sys.stdin.read().split())))";
    project
        .write(
            "judge.toml",
            "[tasks.sum]\nlink = ['solutions/sum/grader.py']",
        )
        .write("solutions/sum/grader.py", grader)
        .write("solutions/sum/adding.py", "add = lambda a, b: a + b")
        .write("solutions/sum/main.py", "add = lambda a, b: a - b");
    let outcome = project.judge(&[]).exits(1);
    assert_eq!(outcome.json["solutions"].as_array().unwrap().len(), 2);
    (outcome.gives("adding.py", "AC", "")).gives("main.py", "WA", "-1");

    project
        .write(
            "lib/reader.py",
            "numbers = lambda: map(int, input().split())",
        )
        .write("sum.py", "import reader\nprint(sum(reader.numbers()))");
    project.run(&["sum.py", "--link", "lib/reader.py"]).exits(0);
    (project.write("judge.toml", "").judge(&["sum/adding.py"])).gives(
        "adding.py",
        "WA",
        "`--link solutions/sum/grader.py`",
    );
}

#[test]
fn a_python_solution_replaces_its_template_and_no_library() {
    const TRIED: &str = "try:\n    import no_such\nexcept ImportError:\n    pass\n";
    const CALL: &str = "import reader\nprint(add(*reader.numbers()))";
    let project = Project::sum();
    project
        .write(
            "lib/reader.py",
            format!("{TRIED}def numbers(): return map(int, input().split())"),
        )
        .write(
            "lib/grader.py",
            format!("from adding import add\n{TRIED}{CALL}"),
        )
        .write(
            "lib/guard.py",
            format!("import reader\ntry: from adding import add\nfinally: pass\n{TRIED}{CALL}"),
        )
        .write("lib/adding.py", "def add(a, b): return 0");
    let exits = |code, linked: &[&str]| {
        let links = Vec::from_iter(linked.iter().map(|name| format!("--link=lib/{name}.py")));
        let args = ["sum.py"]
            .into_iter()
            .chain(links.iter().map(String::as_str));
        project.run(&Vec::from_iter(args)).exits(code);
    };
    project.write("sum.py", "def add(a, b): return a + b");
    exits(0, &["grader", "reader"]);
    exits(0, &["reader", "guard"]);
    exits(0, &["grader", "reader", "adding"]);
    project.write("lib/adding.py", "def add(a, b): return a + b");
    project.write("sum.py", "def add(a, b): return 0");
    exits(1, &["grader", "reader", "adding"]);
    project.write(
        "sum.py",
        "import reader\nnumbers = reader.numbers()\nprint(sum(numbers))",
    );
    exits(0, &["reader"]);
}

#[test]
fn a_java_graders_main_comes_before_the_solutions_own() {
    if lacks("javac") {
        return;
    }
    let project = Project::sum();
    let grader = "public class grader { public static void main(String[] args) {
        var in = new java.util.Scanner(System.in);
        System.out.println(new Main().add(in.nextInt(), in.nextInt())); } }";
    let solution = "public class Main { int add(int a, int b) { return a + b; }
        public static void main(String[] args) {} }";
    project
        .write(
            "judge.toml",
            "[tasks.sum]\nlink = { java = ['g/stub.java', 'g/Main.java'] }",
        )
        .write("g/stub.java", grader)
        .write("g/Main.java", "public class Main {}")
        .write("solutions/sum/good.java", solution)
        .write("solutions/sum/whole.py", "print(3)");
    (project.run(&[]).exits(0)).says("no linked file is in the language of sum/whole.py");
}

#[test]
fn what_cannot_be_linked_is_refused() {
    let project = with_c_grader();
    project.write("notes.txt", "");
    for (link, words) in [
        ("'grader.c'", "no such file"),
        ("'notes.txt'", "notes.txt is not a source"),
        ("{ rust = 'graders/grader.c' }", "not `rust`"),
        ("{ java = 'graders/grader.c' }", "cannot be built with java"),
        ("3", "expected a list of files"),
    ] {
        project.write("judge.toml", format!("[tasks.sum]\nlink = {link}"));
        project.run(&[]).exits(2).says(words).says("judge.toml:2");
    }
}
