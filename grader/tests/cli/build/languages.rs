//! The built-in languages, those that judge.toml adds, `--sanitize` and `doctor`.

use crate::support::{Project, SUM_C, c_program, lacks};

#[test]
fn python_fits_the_default_memory_and_its_errors_get_their_verdicts() {
    if lacks("python3") {
        return;
    }
    let project = Project::sum();
    project
        .write(
            "solutions/sum/-a b.py",
            "\u{feff}print(sum(map(int, input().split())))\r\n",
        )
        .write("solutions/sum/syntax.py", "print(")
        .write("solutions/sum/memory.py", "raise MemoryError")
        .write("solutions/sum/raises.py", "1 / 0");
    let outcome = project
        .judge(&[])
        .gives("-a b.py", "AC", "")
        .says("python gets 2× the time");
    let outcome = outcome
        .gives("syntax.py", "CE", "")
        .says("SyntaxError")
        .gives("memory.py", "MLE", "");
    outcome
        .gives("raises.py", "RE", "")
        .says("File \"raises.py\", line 1");
}

#[test]
fn a_java_class_may_have_any_name() {
    if lacks("javac") {
        return;
    }
    let project = Project::sum();
    let code = "public class Adder { public static void main(String[] args) {
        var in = new java.util.Scanner(System.in);
        int a = in.nextInt(), b = in.nextInt();
        System.out.println(new long[a + b].length); } }";
    project
        .write("solutions/sum/my sol.java", code)
        .case("sum/2", "50000000 0\n", "50000000\n");
    let outcome = project.judge(&[]).gives("my sol.java", "MLE", "");
    assert_eq!(outcome.solution("my sol.java")["cases"][0]["verdict"], "AC");
}

#[test]
fn loose_cpp_and_rust_need_no_configuration() {
    if lacks("g++") || lacks("rustc") {
        return;
    }
    let project = Project::sum();
    let usaco = r#"#include <cstdio>
        int main() { std::freopen("sum.in", "r", stdin); std::freopen("sum.out", "w", stdout);
        int a, b; std::scanf("%d %d", &a, &b); std::printf("%d\n", a + b); }"#;
    let wraps = "fn main() { println!(\"{}\", std::hint::black_box(255u8) + 4); }";
    project
        .write("solutions/sum/a.cpp", usaco)
        .write("solutions/sum/-wraps 1.rs", wraps);
    project.run(&[]).exits(0).says("2 solutions met");
    project
        .judge(&["sum/*.rs", "--sanitize"])
        .gives("-wraps 1.rs", "RE", "")
        .says("overflow");
}

#[test]
fn sanitize_shows_what_a_plain_run_misses() {
    let project = Project::sum();
    let overruns = "volatile char *volatile p = malloc(4); p[4] = 1; puts(\"3\");";
    project
        .write("solutions/sum/a.c", c_program("", overruns))
        .write("solutions/sum/b.c", SUM_C);
    project.run(&[]).exits(0);
    project
        .judge(&["--sanitize"])
        .gives("a.c", "RE", "heap-buffer-overflow")
        .gives("b.c", "AC", "");
}

const SHELL: &str = r#"[languages.shell]
extensions = ["sh"]
tool = "sh"
compile = "{tool} -n {source}"
run = "{tool} {entry}"
time_factor = 3
echo = "read n; echo $n"
"#;

#[test]
fn configuration_alone_adds_a_language() {
    let project = Project::sum();
    project
        .write("judge.toml", SHELL)
        .write("solutions/sum/a.sh", "read a b; echo $((a + b))")
        .write("solutions/sum/bad.sh", "if")
        .write("solutions/sum/a.hs", "");
    let outcome = project
        .judge(&[])
        .gives("a.sh", "AC", "")
        .gives("bad.sh", "CE", "");
    assert_eq!(outcome.solution("a.sh")["limits"]["time_ms"], 3000.0);
    outcome.says("sum/a.hs is not judged");
}

#[test]
fn a_missing_toolchain_is_one_error_and_no_verdict() {
    let project = Project::sum();
    project
        .write("judge.toml", "[languages.c]\ntool = \"no-such-cc\"")
        .write("solutions/sum/a.c", SUM_C)
        .write("solutions/sum/b.c", SUM_C);
    let outcome = project.run(&[]).exits(2).omits("CE");
    assert_eq!(outcome.text.matches("c needs `no-such-cc`").count(), 1);
}

#[test]
fn doctor_proves_each_toolchain_or_says_what_is_wrong() {
    let project = Project::empty();
    let absent = "cpp java python rust pypy go kotlin csharp javascript pascal"
        .split(' ')
        .map(|name| format!("languages.{name}.tool = \"absent\"\n"));
    let liar = SHELL.replace("shell", "liar").replace("echo $n", "echo 0");
    project.write("judge.toml", String::from_iter(absent) + SHELL + &liar);
    let outcome = project
        .run(&["doctor"])
        .exits(0)
        .says("ok       c: ")
        .says("ok       shell: ");
    outcome
        .says("lacking  java needs `absent`")
        .says("lacking  liar got WA")
        .says("noise: ±");
}
