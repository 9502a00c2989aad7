//! What `--explain` may and may not do. `planted_faults` has the lines that it must find.

use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{
    Outcome, Project, c_program, cannot_confine_or_trace, eventually, grader, lacks,
};

const CRASH: &str = "int main(void) {\n    return *(volatile int *) 0;\n}\n";
const FOUND: &str = "\nsolutions/sum/a.c:2:12: in main: a null pointer is used\n";

fn with(file: &str, code: &str) -> Project {
    let project = Project::sum();
    project.write(format!("solutions/sum/{file}"), code);
    project
}

#[test]
fn a_vectors_index_is_traced_to_the_users_line_in_every_report() {
    if cannot_confine_or_trace() {
        return;
    }
    let project = Project::empty();
    let code = "#include <cstdio>\n#include <vector>\n\
        int main(){std::vector<int> a(3);int n;scanf(\"%d\",&n);\n  a[n]=1;\n  printf(\"6\\n\");}";
    project.write("solutions/d/D.cpp", code);
    project.case("d/1", "700000000\n", "6\n");
    let mut command = project.command(&["--explain", "--html", "page.html"]);
    let outcome = project.judge_with(command.env("GITHUB_ACTIONS", "true"));
    let line = "solutions/d/D.cpp:4:6: in main: index 700000000 is past a vector of 3";
    let outcome = (outcome.exits(1))
        .says(&format!("\n{line}\n      | a[n]=1;\n"))
        .says("::error file=solutions/d/D.cpp,line=4,col=6,title=")
        .says(&format!("%0A{line}%0A"));
    let location = json!({"file": "solutions/d/D.cpp", "line": 4, "column": 6, "function": "main"});
    assert_eq!(outcome.case("D.cpp")["location"], location);
    assert!(project.read("page.html").contains(line));
    project.write("saved.json", outcome.json.to_string());
    project.run(&["report", "saved.json"]).says(line);
}

#[test]
fn a_pass_is_checked_when_that_is_asked_for() {
    if cannot_confine_or_trace() {
        return;
    }
    let code = "#include <cstdio>\n#include <vector>\nint main() { std::vector<int> a(3); int n;\n\
        scanf(\"%d\", &n); a[n] = 1; puts(\"3\"); }";
    let project = with("a.cpp", code);
    (project.run(&["--explain"]).exits(0)).says("no undefined behaviour or overflow in 1 test");
    project.case("sum/2", "3\n", "3\n");
    let line = "\nsolutions/sum/a.cpp:4:21: in main: index 3 is past a vector of 3\n";
    (project.run(&["--explain"]).exits(0))
        .says("this in test 2:")
        .says(line);
    project.run(&["--sanitize"]).exits(1).says(line);
}

#[test]
fn it_is_on_for_one_solution_on_a_terminal() {
    if cannot_confine_or_trace() || lacks("script") {
        return;
    }
    let project = with("a.c", CRASH);
    let in_terminal = |args: &str| {
        let mut command = Command::new("script");
        command.args(["-qec", &format!("\"$GRADER\" {args}"), "/dev/null"]);
        command.env("GRADER", grader()).env("SHELL", "/bin/sh");
        let command = command.current_dir(&project.root).stdin(Stdio::null());
        Outcome::of(command).exits(1)
    };
    in_terminal("").says(FOUND.trim());
    in_terminal("--no-explain").omits("a.c:2:");
    project.run(&[]).exits(1).omits("a.c:2:");
    project.write("solutions/sum/b.c", CRASH);
    in_terminal("").omits("a.c:2:");
    in_terminal("--explain").says("a.c:2:").says("b.c:2:");
}

#[test]
fn it_changes_nothing_else_and_is_not_cached() {
    if cannot_confine_or_trace() {
        return;
    }
    let project = with("a.c", CRASH);
    let explained = project.judge(&["--cached", "--explain"]).exits(1);
    let reused = project.judge(&["--cached"]).exits(1);
    let mut case = explained.case("a.c").clone();
    let fields = case.as_object_mut().unwrap();
    assert!(fields.remove("location").is_some() && fields.remove("explanation").is_some());
    fields.insert("cached".into(), true.into());
    assert_eq!(&case, reused.case("a.c"));
    project.run(&["--cached", "--explain"]).says(FOUND);
}

#[test]
fn the_rerun_is_the_judged_program_and_is_confined() {
    if cannot_confine_or_trace() {
        return;
    }
    let code = "#include <stdio.h>\nint main(void) {\n\
        if (fopen(\"/etc/passwd\", \"r\")) return 0;\n\
        #if defined ONLINE_JUDGE && !defined LOCAL\n return *(volatile int *) 0;\n\
        #else\n return *(volatile int *) 0;\n#endif\n}\n";
    let project = with("a.c", code);
    project
        .run(&["--explain"])
        .says("\nsolutions/sum/a.c:5:9: in");
    (project.run(&["--explain", "--debug"])).says("\nsolutions/sum/a.c:7:9: in");
}

#[test]
fn a_fault_in_a_header_or_a_module_comes_with_its_call() {
    if cannot_confine_or_trace() {
        return;
    }
    let project = with(
        "a.c",
        "#include \"../../lib/é h.h\"\nint main(void) {\n half(3); }",
    );
    let header = "#include <assert.h>\nvoid half(int n) {\n assert(n % 2 == 0); }";
    project.write("lib/é h.h", header);
    (project.run(&["--explain"]))
        .says("\nlib/é h.h:3:2: in half: an assertion fails: n % 2 == 0\n")
        .says("\nsolutions/sum/a.c:3:2: in main: called from here\n");
    if !lacks("python3") {
        project.write("solutions/sum/b.py", "import _util\n_util.half(3)\n");
        project.write("solutions/sum/_util.py", "def half(n):\n assert n < 0\n");
        (project.run(&["sum/b.py", "--explain"]))
            .says("\nsolutions/sum/_util.py:2:")
            .says(": in half: an assertion fails\n")
            .says("\nsolutions/sum/b.py:2:1: called from here\n");
    }
}

#[test]
fn a_path_is_right_from_where_the_user_stands() {
    if cannot_confine_or_trace() {
        return;
    }
    let project = with("a.c", CRASH);
    let from = |folder: &str, args: &[&str]| {
        Outcome::of(project.command(args).current_dir(project.root.join(folder)))
    };
    from("solutions/sum", &["--explain"]).says("\na.c:2:12: in main");
    from("..", &["--explain", "-C", "project"]).says("\nproject/solutions/sum/a.c:2:12: in main");
}

#[test]
fn a_cargo_bin_is_explained_in_its_modules() {
    if cannot_confine_or_trace() {
        return;
    }
    let project = Project::sum();
    let manifest = "[package]\nname = 'sum'\nedition = '2021'\n[profile.release]\nstrip = true\n";
    let module = "pub fn last(all: &[u8]) -> u8 {\n    all[all.len() - 1]\n}\n";
    let main = "mod util;\nfn main() {\n    util::last(std::hint::black_box(&[]));\n}\n";
    (project.write("solutions/sum/Cargo.toml", manifest))
        .write("solutions/sum/src/util.rs", module)
        .write("solutions/sum/src/main.rs", main);
    (project.run(&["--explain"]).exits(1))
        .says("\nsolutions/sum/src/util.rs:2:5: in last: index -1 is used in an empty slice\n")
        .says("\nsolutions/sum/src/main.rs:3:5: in main: called from here\n");
}

#[test]
fn it_works_with_files_and_in_a_dialogue() {
    if cannot_confine_or_trace() {
        return;
    }
    let code = "#include <stdio.h>\nint main(void) { int a = 0, b = 0;\n\
        fscanf(fopen(\"sum.in\", \"r\"), \"%d %d\", &a, &b);\n return a / (b - 2); }";
    (with("a.c", code).run(&["--explain"])).says("a.c:4:11: in main: division by zero");

    let code = "#include <stdio.h>\nint main(void) { int n; printf(\"?\");\n scanf(\"%d\", &n); }";
    let project = with("mute.c", code);
    let code = "#include <stdio.h>\nint main(void) { int n; puts(\"?\"); fflush(stdout);\n\
        scanf(\"%d\", &n);\n return 7 / n; }";
    let settings = "[limits]\ntime = '200ms'\n[tasks.sum]\n\
        interactor = { program = 'talk.c', protocol = 'kattis' }\n";
    let talk = "getchar(); puts(\"0\"); fflush(stdout); while (getchar() > 0); return 42;";
    (project.write("solutions/sum/zero.c", code))
        .write("judge.toml", settings)
        .write("talk.c", c_program("", talk));
    (project.run(&["--explain"]))
        .says("mute.c:3:2: in main: it waits for input, ")
        .says("zero.c:4:11: in main: division by zero");
}

#[test]
fn time_is_shared_among_lines() {
    if cannot_confine_or_trace() {
        return;
    }
    let code = "volatile unsigned long sink;\nint main(void) { for (;;) {\n\
        for (int i = 0; i < 300000; i++) sink += i;\n\
        for (int i = 0; i < 300000; i++) sink += i;\n} }";
    let outcome = with("a.c", code).judge(&["--explain", "--time", "1s"]);
    let lines = outcome.case("a.c")["explanation"]["lines"]
        .as_array()
        .unwrap();
    let mut numbers = Vec::from_iter(lines.iter().map(|line| line["location"]["line"].as_u64()));
    numbers.sort();
    assert_eq!(numbers, [Some(3), Some(4)], "{}", outcome.text);
    let share = |line: &Value| {
        line["cause"]
            .as_str()?
            .split_once('%')?
            .0
            .parse::<u32>()
            .ok()
    };
    assert!((90..=101).contains(&lines.iter().filter_map(share).sum::<u32>()));
}

#[test]
fn where_it_finds_nothing_it_says_so() {
    if cannot_confine_or_trace() {
        return;
    }
    let project = with("wrong.c", &c_program("", "puts(\"4\");"));
    project.write("solutions/sum/quits.c", "int main(void) { return 3; }");
    let outcome = (project.judge(&["--explain"]).exits(1))
        .says("No line found for sum/wrong.c, test 1: a run with checks found no undefined")
        .says("No line found for sum/quits.c, test 1: it exits with 3, and nothing crashes.");
    assert_eq!(outcome.case("wrong.c")["location"], Value::Null);
}

#[test]
fn a_solution_cannot_forge_a_location_or_an_escape() {
    if cannot_confine_or_trace() {
        return;
    }
    let code = "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {\n\
        fputs(\"/etc/passwd:1:1: runtime error: \\33[2J\\rjudge.toml:1:1: x\\n\", stderr);\n\
        abort(); }";
    let project = with("a.c", code);
    project.write(
        "solutions/sum/b.c",
        format!("#line 1 \"/etc/passwd\"\n{CRASH}"),
    );
    let outcome = (project.judge(&["--explain"]).exits(1))
        .says("\nsolutions/sum/a.c:5:1: in main: \\x1b[2J\\rjudge.toml")
        .omits("\n/etc/passwd")
        .omits("\x1b")
        .omits("root:");
    assert_eq!(outcome.case("b.c")["location"], Value::Null);
}

#[test]
fn an_interrupt_leaves_the_verdict_the_status_and_the_reports() {
    if cannot_confine_or_trace() {
        return;
    }
    // Only the rerun has the sanitizers, so only the rerun marks its folder and waits.
    let main = "#ifdef __SANITIZE_ADDRESS__\nfclose(fopen(\"rerun\", \"w\")); pause();\n#endif\n\
        puts(\"4\");";
    let project = with("a.c", &c_program("", main));
    let mut command = project.command(&["--explain", "--time", "60s", "--json", "r.json"]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::null());
    let child = child.spawn().unwrap();
    eventually("the rerun", || {
        let mut files = walkdir::WalkDir::new(&project.root).into_iter().flatten();
        files.any(|entry| entry.file_name() == "rerun")
    });
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains("WA"));
    let result: Value = serde_json::from_str(&project.read("r.json")).unwrap();
    assert!(result["complete"] == true && result["interrupted"] == false);
    assert_eq!(
        result["solutions"][0]["cases"][0]["explanation"],
        Value::Null
    );
}

#[test]
fn a_harmless_finding_hides_neither_the_crash_nor_the_next_finding() {
    if cannot_confine_or_trace() {
        return;
    }
    let code = "#include <stdio.h>\nint a[2];\nint main(void) { scanf(\"%d %d\", a, a + 1);\n\
        volatile int past = a[a[1]];\nprintf(\"%d\\n\", a[1] / (a[0] - 1)); }";
    // On Arm a division by zero is one trap among others, so the bad index gets the blame.
    if cfg!(target_arch = "x86_64") {
        let outcome = with("a.c", code).judge(&["--explain"]).exits(1);
        assert_eq!(outcome.case("a.c")["location"]["line"], 5);
        outcome
            .says("division by zero")
            .says("before the crash, index 2");
    }
    let code = "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n);\n\
        volatile long hash = n * 9000000000000000000; hash *= 3;\nprintf(\"%d\\n\", n + 2147483647); }";
    with("a.c", code)
        .run(&["--explain"])
        .exits(1)
        .says("\nsolutions/sum/a.c:3:")
        .says("\nsolutions/sum/a.c:4:");
}

#[test]
fn time_in_a_header_names_its_call_and_a_flood_its_loop() {
    if cannot_confine_or_trace() {
        return;
    }
    let project = with(
        "a.c",
        "#include \"spin.h\"\nint main(void) {\n  spin();\n}\n",
    );
    project.write(
        "solutions/sum/spin.h",
        "static void spin(void) { for (volatile int i = 0;; i = 0); }\n",
    );
    let outcome = project.run(&["--explain", "--time", "0.3s"]).exits(1);
    outcome
        .says("\nsolutions/sum/spin.h:1:")
        .says("\nsolutions/sum/a.c:3:3: in main: called from here");
    let project = with(
        "a.c",
        "#include <stdio.h>\nint main(void) {\n  for (;;) printf(\"%999d\\n\", 1);\n}\n",
    );
    project.write("judge.toml", "[limits]\noutput = \"1MB\"\ntime = \"20s\"\n");
    project
        .judge(&["--explain"])
        .gives("a.c", "OLE", "")
        .says("\nsolutions/sum/a.c:3:");
}
