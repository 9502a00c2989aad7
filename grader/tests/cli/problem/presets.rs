//! Each judge's rules for building and limiting a language, and how a problem comes by its judge.

use serde_json::json;

use super::beside::tools::prob;
use crate::support::{Project, lacks};

/// Prints its standard's year, and whether it was told of a judge.
const PROBE: &str = r#"int main() {
#ifdef ONLINE_JUDGE
    __builtin_printf("judge ");
#endif
#ifdef ATCODER
    __builtin_printf("atcoder ");
#endif
    __builtin_printf("%ld\n", __cplusplus / 100 > 2020 ? 2023 : __cplusplus / 100);
}"#;

/// Whether the source in `folder` prints this, under these flags.
fn assert_prints(folder: &Project, source: &str, flags: &[&str], output: &str) {
    folder.write("t/1.in", "").write("t/1.out", output);
    let args = [&[source, "--cases", "t"], flags].concat();
    folder.judge(&args).gives(source, "AC", "");
}

#[test]
fn only_the_judges_that_define_online_judge_have_it() {
    if lacks("g++") {
        return;
    }
    let folder = Project::empty();
    folder.write("a.cpp", PROBE);
    assert_prints(&folder, "a.cpp", &["--preset", "usaco"], "2017");
    assert_prints(&folder, "a.cpp", &["--preset", "kattis"], "2023");
    assert_prints(
        &folder,
        "a.cpp",
        &["--preset", "cses", "-DONLINE_JUDGE"],
        "judge 2020",
    );
    // No part of a weaker preset is left.
    folder.write_users("judge.toml", "defaults.preset = 'usaco'");
    assert_prints(
        &folder,
        "a.cpp",
        &["--preset", "atcoder"],
        "judge atcoder 2023",
    );
}

#[test]
fn rust_gets_each_judges_edition_and_cfg() {
    let folder = Project::empty();
    let code = r#"macro_rules! edition { ($e:expr) => { 2024 }; (const $b:block) => { 2021 } }
        fn main() {
            let cfgs = [cfg!(online_judge), cfg!(ONLINE_JUDGE), cfg!(atcoder)];
            println!("{} {:?}", edition!(const { 1 }), cfgs.map(u8::from));
        }"#;
    folder.write("a.rs", code);
    for (preset, output) in [
        ("codeforces", "2024 [0, 1, 0]"),
        ("atcoder", "2024 [0, 0, 1]"),
        ("cses", "2021 [0, 0, 0]"),
    ] {
        assert_prints(&folder, "a.rs", &["--preset", preset], output);
    }
}

#[test]
fn java_gets_each_judges_stack_and_property() {
    if lacks("javac") {
        return;
    }
    let folder = Project::empty();
    let code = r#"public class A { public static void main(String[] args) {
        var words = java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments();
        words.stream().filter(word -> word.startsWith("-Xss")).forEach(System.out::println);
        System.out.println(System.getProperty("ONLINE_JUDGE"));
    } }"#;
    folder.write("A.java", code);
    for (preset, output) in [
        ("codeforces", "-Xss65536k true"),
        ("kattis", "-Xss65536k null"),
        ("atcoder", "-Xss1048576k true"),
    ] {
        assert_prints(
            &folder,
            "A.java",
            &["--preset", preset, "--time", "30"],
            output,
        );
    }
}

#[test]
fn python_and_pascal_get_their_judges_options() {
    let folder = Project::empty();
    if !lacks("python3") {
        folder.write("a.py", "print(len(str(10 ** 5000)))");
        assert_prints(&folder, "a.py", &["--preset", "atcoder"], "5001");
    }
    if !lacks("fpc") {
        folder.write("a.pas", "begin writeln(sizeof(integer)) end.");
        assert_prints(&folder, "a.pas", &["--preset", "codeforces"], "4");
    }
}

#[test]
fn a_runtimes_memory_counts_where_the_judge_counts_it() {
    if lacks("python3") {
        return;
    }
    let folder = Project::empty();
    folder
        .write("a.py", "held = b'x' * (31 << 20); print(1)")
        .write("a.in", "")
        .write("a.out", "1");
    let judge = || folder.judge(&["a.py", "--preset", "codeforces", "--memory", "32"]);
    judge().gives("a.py", "MLE", "");
    folder.write("judge.toml", "tasks.a.extra_memory = true");
    judge().gives("a.py", "AC", "");
}

#[test]
fn a_problems_own_judge_wins_over_a_default_and_leaves_a_chosen_standard() {
    if lacks("g++") {
        return;
    }
    let folder = Project::empty();
    folder
        .write("A.cpp", PROBE)
        .write_users("judge.toml", "defaults.preset = 'atcoder'");
    let assert_gives = |output: &str| {
        let tests = json!([{ "input": "1", "output": output }]);
        let problem = prob(json!({ "url": "https://usaco.org/1", "tests": tests }));
        folder.write(".cph/.A.cpp_0f.prob", problem);
        folder.judge(&["A.cpp"]).gives("A.cpp", "AC", "");
    };
    assert_gives("2017");
    folder.write("judge.toml", "tasks.A.preset = 'codeforces'");
    assert_gives("judge 2020");
    folder.write_users(
        "judge.toml",
        "languages.cpp.flags = '-std=c++14 -DONLINE_JUDGE'",
    );
    assert_gives("judge 2014");
}
