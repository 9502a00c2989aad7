//! Each verdict, for a program that reads a case and ends.

use crate::support::{Project, SUM_C, lacks};
use crate::{in_c, sum_with};

#[test]
fn a_contestants_file_is_judged_on_the_samples_beside_it() {
    let folder = Project::empty();
    let source = "#include <bits/stdc++.h>\r\n#include \"my lib/add.h\"\r\n\
        int main() { long long a, b; std::cin >> a >> b; std::cout << add(a, b) << '\\n'; }\r\n";
    folder
        .write("A.cpp", source)
        .write("my lib/add.h", "#define add(a, b) (a + b)\n")
        .write("A.in", "1 2\r\n")
        .write("A.out", "3\r\n");
    folder.judge(&["A.cpp"]).exits(0).gives("A.cpp", "AC", "");
    folder.write("my lib/add.h", "#define add(a, b) (a - b)\n");
    folder.judge(&["A.cpp"]).exits(1).gives("A.cpp", "WA", "-1");
}

#[test]
fn arithmetic_is_that_of_the_judges_processors() {
    let rounds = r#"volatile double tenth = 0.1, ten = 10; double a = tenth, b = ten;
        puts(a * b - 1 == 0 ? "3" : "fused");"#;
    let programs = [
        (
            "signs.c",
            r#"volatile char byte = -1; printf("%d\n", 4 + byte);"#,
        ),
        ("rounds.c", rounds),
        (
            "divides.c",
            r#"volatile int zero = 0; printf("%d\n", 3 + 7 / zero);"#,
        ),
    ];
    (sum_with("", &programs).judge(&[]))
        .gives("signs.c", "AC", "")
        .gives("rounds.c", "AC", "")
        .gives("divides.c", "RE", "");
}

/// On macOS this is Apple's compiler, even where the grader would prefer a GCC.
#[test]
fn clang_builds_a_contestants_file_with_and_without_checks() {
    if cfg!(windows) || lacks("clang++") {
        return;
    }
    let project = sum_with("languages.cpp.tool = 'clang++'", &[]);
    let source = "#include <bits/stdc++.h>\nint main() { int a, b; std::cin >> a >> b; std::cout << a + b; }";
    project.write("solutions/sum/a.cpp", source);
    for flags in [&["--preset", "atcoder"][..], &["--debug"]] {
        project.judge(flags).gives("a.cpp", "AC", "");
    }
}

#[test]
fn a_failure_is_named_by_its_kind() {
    let hog = "for (;;) { volatile char *more = malloc(1 << 20); \
        for (int at = 0; at < 1 << 20; at += 1024) more[at] = 1; }";
    let project = sum_with(
        "[limits]\ntime = 2\nwall = 4\nmemory = '64MB'\noutput = '4MB'",
        &[
            ("wrong.c", r#"puts("4");"#),
            ("exits.c", r#"puts("3"); return 7;"#),
            ("faults.c", "*(volatile int *)8 = 1;"),
            ("asserts.c", "assert(argc == 9);"),
            ("spins.c", "for (volatile int turn = 0;; turn = !turn) {}"),
            ("sleeps.c", "sleep(1000);"),
            ("hogs.c", hog),
            ("floods.c", r#"for (;;) printf("%5000d", 1);"#),
            (
                "fills.c",
                r#"freopen("sum.out", "w", stdout); for (;;) printf("%5000d", 1);"#,
            ),
            ("broken.c", "return undeclared;"),
        ],
    );
    let fault = match cfg!(windows) {
        true => "exception 0xC0000005 (access violation)",
        false => "SIGSEGV",
    };
    let outcome = (project.judge(&[]).exits(1))
        .gives("wrong.c", "WA", "")
        .gives("exits.c", "RE", "exit code 7")
        .gives("faults.c", "RE", fault)
        .gives("asserts.c", "RE", "")
        .gives("spins.c", "TLE", "")
        .gives("sleeps.c", "TLE", "idle")
        .gives("hogs.c", "MLE", "and stopped")
        .gives("floods.c", "OLE", "")
        .gives("fills.c", "OLE", "")
        .says("solutions/sum/broken.c:9:8: error");
    assert_eq!(outcome.solution("broken.c")["verdict"], "CE");
}

#[test]
fn deep_recursion_has_the_memory_limit_for_its_stack() {
    let deep = "int deep(int left) { volatile char frame[1000]; frame[0] = frame[999] = 1; \
        return left ? deep(left - 1) * frame[0] : 3 + usleep(500000); }";
    let project = Project::sum();
    let main = r#"printf("%d\n", deep(100000));"#;
    project.write("solutions/sum/deep.c", in_c(deep, main));
    let judge = |memory| project.judge(&["--time=10", "--memory", memory]);
    judge("256").gives("deep.c", "AC", "");
    judge("48").gives("deep.c", "MLE", "stack");
}

#[test]
fn a_crash_after_a_refused_allocation_is_mle() {
    // macOS grants the smaller size, and then has a hog to stop. Wine spends gigabytes on trying to.
    let (size, words) = match cfg!(windows) {
        true => ("volatile long long size = 1LL << 62;", "malloc was refused"),
        false => ("volatile long long size = 1LL << 45;", "memory limit"),
    };
    let fill = |call| {
        format!(
            "{size} volatile char *all = (char *){call}; \
             for (long long at = 0;; at += 1024) all[at] = 1;"
        )
    };
    let does_without = format!(r#"{size} void *volatile all = malloc(size); puts("3");"#);
    let project = sum_with(
        "[limits]\ntime = 5\nmemory = '64MB'",
        &[
            ("malloc.c", &fill("malloc(size)")),
            ("calloc.cpp", &fill("calloc(size, 1)")),
            ("realloc.c", &fill("realloc(malloc(1), size)")),
            ("negative.c", &fill("malloc(size / size - 9)")),
            ("copes.c", &does_without),
        ],
    );
    (project.judge(&[]).gives("malloc.c", "MLE", words))
        .gives("calloc.cpp", "MLE", words)
        .gives("realloc.c", "MLE", words)
        .gives("negative.c", "RE", "")
        .gives("copes.c", "AC", "");
}

#[test]
fn large_streams_pass_whole_and_the_systems_line_ends_do_not_count() {
    let lines = String::from_iter((0..300_000).map(|number| format!("{number}\n")));
    let copy = r#"for (int n; scanf("%d", &n) == 1;) printf("%d\n", n);"#;
    let project = sum_with(
        "limits.time = 60\n[tasks.sum]\ncompare = 'exact'",
        &[("copies.c", copy), ("deaf.c", r#"puts("0");"#)],
    );
    project.case("sum/1", &lines, &lines);
    (project.judge(&[]).gives("copies.c", "AC", "")).gives("deaf.c", "WA", "");
}

#[test]
fn each_case_gets_its_own_input_as_a_file() {
    let files = r#"int a, b; freopen("sum.in", "r", stdin); freopen("sum.out", "w", stdout);
        scanf("%d %d", &a, &b); printf("%d\n", a + b);"#;
    let project = sum_with(
        "[tasks.sum]\ncompare = 'exact'",
        &[
            ("files.c", files),
            ("misnames.c", &files.replace("sum.out", "output.txt")),
        ],
    );
    project.case("sum/2", "5 2\n", "7\n");
    project.write("solutions/sum/streams.c", SUM_C);
    (project.judge(&["-j1"]).gives("files.c", "AC", ""))
        .gives("streams.c", "AC", "")
        .gives("misnames.c", "WA", "output.txt");
}

#[test]
fn python_is_found_by_its_name_on_this_system() {
    if lacks(if cfg!(windows) { "python" } else { "python3" }) {
        return;
    }
    let project = sum_with("[limits]\ntime = 5\nmemory = '128MB'", &[]);
    project
        .write("solutions/sum/add.py", "add = sum\n")
        .write(
            "solutions/sum/a.py",
            "from add import add\nprint(add(map(int, input().split())))\n",
        )
        .write("solutions/sum/b.py", "items = [1, 2]\nprint(items[5])\n");
    (project.judge(&["sum/a.py", "sum/b.py", "--explain"]))
        .gives("a.py", "AC", "")
        .gives("b.py", "RE", "")
        .says("solutions/sum/b.py:2:")
        .says("index 5");
    project.write("solutions/sum/c.py", "turns = 0\nwhile True: turns += 1\n");
    (project.judge(&["sum/c.py", "--explain", "--time=1"]))
        .gives("c.py", "TLE", "")
        .says("solutions/sum/c.py:2:");
}

#[test]
fn a_last_carriage_return_is_part_of_the_output() {
    let project = sum_with(
        "[tasks.sum]\ncompare = 'exact'",
        &[("a.c", r#"printf("3\n\r");"#)],
    );
    project.judge(&[]).gives("a.c", "WA", "");
}

#[test]
fn a_project_and_a_library_may_have_names_that_are_not_ascii() {
    let folder = Project::empty();
    let main = r#"printf("%d\n", SUM);"#;
    folder
        .write("Жук/judge.toml", "[languages.c]\nflags = ['-I../кэш']")
        .write("Жук/cases/sum/1.in", "1 2\n")
        .write("Жук/cases/sum/1.out", "3\n")
        .write("Жук/solutions/sum/a.c", in_c("#include <sum.h>", main));
    for (sum, status) in [(3, 0), (4, 1)] {
        folder.write("кэш/sum.h", format!("#define SUM {sum}\n"));
        folder.run(&["-C", "Жук"]).exits(status).omits("CE");
    }
    let bundle = ["-C", "Жук", "bundle", "solutions/sum/a.c"];
    folder.write("кэш/sum.h", "#define SUM 3\n");
    folder.run(&bundle).exits(0).says("#define SUM 3");
    folder.write("Жук/solutions/sum/a.c", "int main(void) { return x; }");
    (folder.run(&["-C", "Жук"]).exits(1)).says("\nЖук/solutions/sum/a.c:1:25: error");
}

#[test]
fn an_input_file_that_is_not_there_is_named() {
    let reads = |file: &str| {
        format!(r#"int a = 0; freopen("{file}", "r", stdin); scanf("%d", &a); printf("%d\n", a);"#)
    };
    let guarded = format!("\n#ifndef ONLINE_JUDGE\n{}\n#endif\n", reads("input.txt"));
    let project = sum_with(
        "limits.time = 10",
        &[
            ("absent.c", &reads("input.txt")),
            ("present.c", &reads("sum.in")),
            ("guarded.c", &guarded),
        ],
    );
    let hint = "looked for input.txt";
    project
        .judge(&["sum/absent.c"])
        .gives("absent.c", "WA", hint);
    (project.run(&["sum/present.c", "sum/guarded.c"]).exits(1)).omits("looked for");

    // With no answers, it would otherwise pass every input.
    let alone = Project::empty();
    alone.write("A.c", in_c("", &reads("input.txt")));
    let stress = [
        "stress",
        "A.c",
        "--input",
        "a: 1..1e9",
        "--runs=5",
        "--time=10",
    ];
    alone.run(&stress).exits(2).says(hint);
}
