//! Memory is measured truly, and running out of it is MLE.

use std::process::Command;

use crate::support::{Project, SUM_C, c_program, is_portable, lacks};

/// The optimiser cannot see through this function, so memory passed to it is really written.
const KEEP: &str = r#"static void keep(void *p) { __asm__ volatile("" : : "r"(p) : "memory"); }"#;

const RECURSION: &str = "int deep(int n) { char pad[1000]; memset(pad, 1, sizeof pad); keep(pad); \
    int below = n ? deep(n - 1) : 0; keep(pad); return below; }";

fn touching(megabytes: u64) -> String {
    c_program(
        KEEP,
        &format!(
            "char *p = malloc({megabytes} << 20); memset(p, 1, {megabytes} << 20); keep(p); puts(\"3\");"
        ),
    )
}

#[test]
fn figures_agree_with_gnu_time() {
    if lacks("/usr/bin/time") {
        return;
    }
    let project = Project::sum();
    // The large program comes first, on the same worker.
    project.write("solutions/sum/a-large.c", touching(100));
    project
        .write("solutions/sum/b-empty.c", "int main(void) {}")
        .write("solutions/sum/c-8mb.c", touching(8));
    for case in 2..=5 {
        project.case(&format!("sum/{case}"), "1 2\n", "3\n");
    }
    let median = |mut figures: Vec<u64>| {
        figures.sort_unstable();
        figures[figures.len() / 2]
    };
    for sandbox in ["auto", "off"] {
        let outcome = project.judge(&["-j1", "--memory", "256MB", "--sandbox", sandbox]);
        for name in ["b-empty.c", "c-8mb.c"] {
            let source = format!("solutions/sum/{name}");
            assert!(
                Command::new("gcc")
                    .args(["-O2", "-o", "own", &source])
                    .current_dir(&project.root)
                    .status()
                    .unwrap()
                    .success()
            );
            let timed = || {
                let output = Command::new("/usr/bin/time")
                    .args(["-f", "%M", "./own"])
                    .current_dir(&project.root)
                    .output();
                String::from_utf8(output.unwrap().stderr)
                    .unwrap()
                    .trim()
                    .parse()
                    .unwrap()
            };
            let theirs = median((0..5).map(|_| timed()).collect());
            let cases = outcome.solution(name)["cases"].as_array().unwrap();
            let ours = median(
                cases
                    .iter()
                    .map(|case| case["memory_kb"].as_u64().unwrap())
                    .collect(),
            );
            assert!(
                ours.abs_diff(theirs) <= 512,
                "{name}, sandbox {sandbox}: {ours} KB against {theirs} KB"
            );
        }
    }
}

#[test]
fn filling_too_much_is_mle_however_it_is_done() {
    if lacks("g++") {
        return;
    }
    let project = Project::sum();
    project
        .write("solutions/sum/malloc.c", touching(54))
        .write("solutions/sum/global.c", c_program(&format!("{KEEP} char table[54 << 20];"), "memset(table, 1, sizeof table); keep(table); puts(\"3\");"))
        .write("solutions/sum/vector.cpp", format!("#include <vector>\n{KEEP}\nint main() {{ std::vector<char> v(54 << 20, 1); keep(v.data()); }}"))
        .write("solutions/sum/vec.rs", "fn main() { std::hint::black_box(vec![1u8; 54 << 20]); println!(\"3\"); }")
        .write("solutions/sum/endless.c", c_program(KEEP, "for (int i = 0; i < 4096; i++) { char *p = malloc(1 << 20); memset(p, 1, 1 << 20); keep(p); usleep(200); }"));
    let mut outcome = project.judge(&[]).exits(1);
    for name in ["malloc.c", "global.c", "vector.cpp", "vec.rs", "endless.c"] {
        outcome = outcome.gives(name, "MLE", "memory limit of 16 MB");
        assert_eq!(outcome.case(name)["reason"], "memory");
    }
    let outcome = outcome
        .says("--memory 256MB")
        .gives("endless.c", "MLE", "and stopped");

    assert!(outcome.case("endless.c")["memory_kb"].as_u64().unwrap() < 1 << 20);
}

#[test]
fn an_impossible_allocation_is_mle_and_other_crashes_are_not() {
    if lacks("g++") {
        return;
    }
    let project = Project::sum();
    project
        .write(
            "solutions/sum/malloc.c",
            c_program(
                KEEP,
                "char *p = malloc(1L << 45); keep(&p); p[0] = 1; keep(p);",
            ),
        )
        .write(
            "solutions/sum/static.c",
            c_program(
                &format!("{KEEP} char table[1L << 44];"),
                "keep(table); puts(\"3\");",
            ),
        )
        .write("judge.toml", "[languages.c]\nflags = ['-O2', '-fPIC']\n")
        .write(
            "solutions/sum/new.cpp",
            format!("{KEEP}\nint main() {{ keep(new char[1L << 45]); }}"),
        )
        .write(
            "solutions/sum/vec.rs",
            "fn main() { std::hint::black_box(vec![1u8; 1 << 45]); }",
        )
        .write(
            "solutions/sum/assert.c",
            c_program("#include <assert.h>", "assert(argc == 7);"),
        )
        .write(
            "solutions/sum/null.c",
            c_program(KEEP, "char *p = 0; keep(&p); *p = 1; keep(p);"),
        )
        .write(
            "solutions/sum/reserves.c",
            c_program(
                &format!("#include <sys/mman.h>\n{KEEP}"),
                "keep(mmap(0, 1L << 60, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)); *(volatile int *)8 = 1;",
            ),
        )
        .write("solutions/sum/panic.rs", "fn main() { panic!(\"no\"); }");
    let words = match is_portable() {
        true => "malloc was refused",
        false => "more than the machine has",
    };
    project
        .judge(&[])
        .gives("malloc.c", "MLE", words)
        .gives("new.cpp", "MLE", "memory limit")
        .gives("vec.rs", "MLE", "memory limit")
        .gives("static.c", "MLE", "static data")
        .gives("assert.c", "RE", "SIGABRT")
        .gives("null.c", "RE", "SIGSEGV")
        .gives("reserves.c", "RE", "SIGSEGV")
        .gives("panic.rs", "RE", "exit code 101");
    // Without the sandbox, the evidence is the runtime's message or a traced run.
    let mut command = project.command(&[
        "sum/malloc.c",
        "sum/new.cpp",
        "sum/vec.rs",
        "sum/panic.rs",
        "--sandbox",
        "off",
    ]);
    let outcome = project.judge_with(command.env("RUST_BACKTRACE", "full"));
    outcome
        .gives("malloc.c", "MLE", words)
        .gives("new.cpp", "MLE", "bad_alloc")
        .gives("vec.rs", "MLE", "memory allocation")
        .gives("panic.rs", "RE", "101");
}

#[test]
fn deep_recursion_needs_only_memory() {
    let project = Project::sum();
    let rust = "fn deep(n: u32) -> u32 { let pad = std::hint::black_box([1u8; 1000]); \
        let below = if n > 0 { deep(n - 1) } else { 3 }; std::hint::black_box(&pad); below }\n\
        fn main() { println!(\"{}\", deep(50_000)); }";
    project
        .write(
            "solutions/sum/deep.c",
            c_program(
                &format!("{KEEP} {RECURSION}"),
                "printf(\"%d\\n\", 3 + deep(100000));",
            ),
        )
        .write("solutions/sum/deep.rs", rust)
        .write(
            "solutions/sum/sparse.c",
            c_program(
                KEEP,
                "char big[100 << 20]; big[0] = 1; keep(big); puts(\"3\");",
            ),
        );
    project
        .judge(&["--memory", "256MB", "--time", "10"])
        .exits(0);
    for sandbox in ["auto", "off"] {
        let mut outcome = project.judge(&["--sandbox", sandbox]);
        for name in ["deep.c", "deep.rs", "sparse.c"] {
            outcome = outcome.gives(name, "MLE", "stack");
            assert_eq!(outcome.case(name)["reason"], "stack");
        }
    }
    project.write("judge.toml", "[limits]\nmemory = 256\nstack = '1MB'\n");
    project
        .judge(&[])
        .gives("deep.c", "RE", "stack limit of 1 MB")
        .gives("deep.rs", "RE", "stack limit of 1 MB");
}

#[test]
fn memory_that_is_reserved_but_untouched_passes_with_a_note() {
    let project = Project::sum();
    let lazy = c_program(
        &format!("{KEEP} char table[55 << 20];"),
        "table[5] = 1; keep(table); keep(malloc(1L << 30)); puts(\"3\");",
    );
    project
        .write("solutions/sum/lazy.c", lazy)
        .write("solutions/sum/plain.c", SUM_C);
    let outcome = project.judge(&[]).exits(0).says("some judges");
    assert_eq!(
        outcome.solution("plain.c")["notes"]
            .as_array()
            .unwrap()
            .len(),
        0
    );
}

#[test]
fn a_narrow_pass_is_marked() {
    let project = Project::sum();
    project.write("solutions/sum/narrow.c", touching(90));
    project
        .run(&["--memory", "100MB", "--time", "10"])
        .exits(0)
        .says("% of the memory limit");
}

#[test]
fn a_stack_that_the_user_has_capped_is_not_blamed_on_the_solution() {
    let project = Project::sum();
    project.write(
        "solutions/sum/deep.c",
        c_program(
            &format!("{KEEP} {RECURSION}"),
            "printf(\"%d\\n\", 3 + deep(100000));",
        ),
    );
    let mut capped = Command::new("sh");
    capped
        .args(["-c", "ulimit -s 8192 && exec \"$0\" \"$@\""])
        .arg(crate::support::grader())
        .current_dir(&project.root);
    project
        .judge_with(capped.args(["--memory", "256", "--time", "10"]))
        .exits(2)
        .gives("deep.c", "JE", "ulimit");
}

#[test]
fn a_fault_on_a_stack_of_its_own_is_no_overflow() {
    let project = Project::sum();
    let globals = format!(
        "#include <ucontext.h>\n{KEEP} ucontext_t own; void fault(void) {{ char *p = 0; keep(&p); *p = 1; keep(p); }}"
    );
    let switch = "getcontext(&own); own.uc_stack.ss_sp = malloc(own.uc_stack.ss_size = 1 << 24); makecontext(&own, fault, 0); setcontext(&own);";
    project.write("solutions/sum/switch.c", c_program(&globals, switch));
    project.judge(&[]).gives("switch.c", "RE", "SIGSEGV");
}

#[test]
fn a_thread_that_runs_out_is_mle_unless_time_ran_out_first() {
    if lacks("python3") {
        return;
    }
    let project = Project::sum();
    project
        .write(
            "solutions/sum/thread.py",
            "import threading\nthreading.Thread(target=lambda: [0] * 10**13).start()",
        )
        .write(
            "solutions/sum/late.py",
            "import time\nwhile time.process_time() < 2: pass\n[0] * 10**13",
        );
    project
        .judge(&["--time", "0.6", "--overtime", "9"])
        .gives("thread.py", "MLE", "memory limit")
        .gives("late.py", "TLE", "CPU");
}
