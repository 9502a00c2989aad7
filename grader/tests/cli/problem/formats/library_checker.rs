//! Problems in a clone of Library Checker.

use crate::problem::formats::polygon::{checker, wrong_for};
use crate::support::{Project, SUM_C};

const INFO: &str = r#"timelimit = 3.0
checker = "checker.c"
tests = [{ name = "example.in", number = 1 }, { name = "random.c", number = 2 }]
params = { MOST = 40 }
"#;
const GENERATOR: &str = r#"#include <stdio.h>
#include "../params.h"
#include "shared.h"
int main(int argc, char **argv) { printf("%s %lld\n", argv[1], MOST + MORE); }
"#;

fn clone(labels: &str) -> Project {
    let files = [
        ("example_00.in", "5 2\n"),
        ("example_00.out", "7\n"),
        ("random_00.in", "0 42\n"),
        ("random_00.out", "42\n"),
        ("random_01.in", "1 42\n"),
        ("random_01.out", "43\n"),
    ];
    let hashes = files.map(|(name, content)| {
        let digest = <sha2::Sha256 as sha2::Digest>::digest(content);
        let digits = String::from_iter(digest.iter().map(|byte| format!("{byte:02x}")));
        format!("\"{name}\": \"{digits}\"")
    });
    let project = Project::empty();
    project
        .write("common/shared.h", "#define MORE 2\n")
        .write(
            "math/sum/info.toml",
            format!("{INFO}solutions = [{labels}]"),
        )
        .write("math/sum/hash.json", format!("{{{}}}", hashes.join(",")))
        .write("math/sum/gen/example_00.in", "5 2\r\n")
        .write("math/sum/gen/random.c", GENERATOR)
        .write("math/sum/checker.c", checker("return got != want;"))
        .write("math/sum/sol/correct.c", SUM_C);
    project
}

#[test]
fn its_solutions_are_held_to_their_labels() {
    let labels = r#"{ name = "wa.c", expect = "WA" }, { name = "risky.c", allow_re = true },
        { name = "function.cpp", function = true }"#;
    let project = clone(&labels.replace('\n', ""));
    let grader = "#include \"shared.h\"\n".to_owned()
        + &SUM_C
            .replace("a + b", "sum(a, b)")
            .replace("int main", "long sum(long, long); int main");
    let function = "long sum(long a, long b) { return a + b; }";
    project
        .write("math/sum/sol/wa.c", wrong_for(1))
        .write("math/sum/sol/risky.c", SUM_C)
        .write("math/sum/sol/function.cpp", function)
        .write("math/sum/grader/grader.cpp", grader)
        .write("my.cpp", function);
    let outcome = project
        .judge(&["-C", "math/sum"])
        .exits(0)
        .says("3 s, 1024 MB");
    assert_eq!(outcome.case("wa.c")["name"], "random_01");
    assert_eq!(outcome.solution("function.cpp")["verdict"], "AC");
    assert!(!project.root.join("math/sum/params.h").exists());
    let link = "math/sum/grader/grader.cpp";
    project
        .run(&["my.cpp", "--cases", "math/sum", "--link", link])
        .exits(0);

    project.write("math/sum/sol/risky.c", "int main(void) { return 1; }");
    project.run(&["-C", "math/sum", "sol/risky.c"]).exits(0);
    project.write("math/sum/sol/risky.c", wrong_for(5));
    project.run(&["-C", "math/sum", "risky.c"]).exits(1);
}

#[test]
fn every_test_is_held_to_its_hash() {
    for (path, content, words) in [
        (
            "common/shared.h",
            "#define MORE 3",
            "random_00.in does not have the hash",
        ),
        (
            "math/sum/sol/correct.c",
            &wrong_for(1),
            "random_01.out does not have the hash",
        ),
        (
            "math/sum/gen/example_00.in",
            "4 3\n",
            "example_00.in does not have the hash",
        ),
        ("math/sum/hash.json", "{}", "only one has example_00.in"),
        ("math/sum/hash.json", "{", "hash.json: EOF"),
        (
            "math/sum/params.h",
            "#define MOST (long long)9\n",
            "an earlier info.toml",
        ),
        (
            "math/sum/info.toml",
            "timelimit = 1\ntests = 3",
            "info.toml:2: ",
        ),
        (
            "math/sum/info.toml",
            &INFO.replace("= 2", "= 999999999999"),
            "may have 1 to",
        ),
    ] {
        let project = clone("");
        project.run(&["-C", "math/sum"]).exits(0);
        project.write(path, content);
        project.run(&["-C", "math/sum"]).exits(2).says(words);
    }
}

#[test]
fn ready_tests_are_read_only_where_none_are_listed() {
    let project = clone("");
    project
        .write("math/sum/in/1.in", "1 1\n")
        .write("math/sum/out/1.out", "3\n")
        .write("math/sum/params.h", "#define MOST (long long)40\n");
    project.run(&["-C", "math/sum"]).exits(0);
    project.write("math/sum/info.toml", "timelimit = 2\nparams.MOST = 40");
    project
        .judge(&["-C", "math/sum", "sol/correct.c", "--cases", "."])
        .says("there is no checker.cpp")
        .gives("correct.c", "WA", "expected");
}
