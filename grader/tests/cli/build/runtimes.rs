//! A language whose tool is missing, whose row is replaced, or whose runtime is stopped.

use crate::support::{Outcome, Project, SUM_C, cannot_confine_or_trace, lacks};

#[test]
fn a_missing_tool_stops_the_run_in_any_language() {
    let project = Project::sum();
    project.write("solutions/sum/a.c", SUM_C);
    let tools = project.root.with_file_name("bin");
    std::fs::create_dir(&tools).unwrap();
    for tool in ["gcc", "as", "ld"] {
        std::os::unix::fs::symlink(which::which(tool).unwrap(), tools.join(tool)).unwrap();
    }
    let run = |args: &[&str]| Outcome::of(project.command(args).env("PATH", &tools));
    for extension in ["cpp", "py", "java", "pypy", "go", "kt", "cs", "js", "pas"] {
        let source = format!("solutions/sum/b.{extension}");
        project.write(&source, "");
        run(&[]).exits(2).says("which is not on PATH").omits("CE");
        run(&["sum/a.c"]).exits(0);
        std::fs::remove_file(project.root.join(source)).unwrap();
    }
}

#[test]
fn a_row_whose_command_needs_the_built_in_flags_keeps_them() {
    let project = Project::sum();
    let row = "[languages.c]\nextensions = ['c']\ncompile = 'gcc -o {binary} {source} {flags}'";
    let source = format!("#ifdef ONLINE_JUDGE\n{SUM_C}#endif\n");
    project
        .write("judge.toml", row)
        .write("solutions/sum/a.c", source);
    project.run(&[]).exits(0);
}

#[test]
fn a_whole_row_in_judge_toml_takes_nothing_from_the_built_in_one() {
    let project = Project::sum();
    let row = "[languages.javascript]\nextensions = ['js']\nrun = 'sh {entry}'";
    project
        .write("judge.toml", row)
        .write("solutions/sum/a.js", "echo 3");
    let outcome = project.judge(&[]).exits(0);
    let limits = &outcome.solution("a.js")["limits"];
    assert_eq!(limits["time_ms"], 1000.0);
    assert_eq!(limits["memory_kb"], 16 * 1024);

    let row = "[languages.go]\nextensions = ['go']\ntool = 'sh'\nrun = '{tool} {flags} {entry}'";
    project
        .write("judge.toml", row)
        .write("solutions/sum/b.go", "echo 3");
    project.run(&["sum/b.go"]).exits(0);
}

#[test]
fn a_stopped_runtime_is_told_the_path_or_call_and_what_allows_it() {
    if cannot_confine_or_trace() || lacks("python3") {
        return;
    }
    let project = Project::sum();
    let table = project.root.join("table.txt").display().to_string();
    project
        .write("table.txt", "3")
        .write(
            "solutions/sum/reads.py",
            format!("print(open('{table}').read())"),
        )
        .write("solutions/sum/calls.py", "import os\nos.setsid()");
    let refusal = format!("refused access to {table}; `read` under [languages.python] allows");
    let outcome = project.judge(&[]).gives("reads.py", "RE", &refusal);
    outcome.gives(
        "calls.py",
        "RE",
        "the system call setsid; only `--sandbox off`",
    );
    project.write("judge.toml", "languages.python.read = ['table.txt']");
    project.run(&["sum/reads.py"]).exits(0);
}

#[test]
fn everyday_libraries_work_in_the_sandbox() {
    let java = r#"import java.nio.file.*;
        public class A { public static void main(String[] args) throws Exception {
            Path file = Files.createTempFile("sum", "");
            Files.write(file, Files.readAllLines(Paths.get("sum.in")));
            System.out.println(Files.readString(file).trim().length());
        } }"#;
    let python = "import asyncio\nprint(asyncio.run(asyncio.to_thread(int, '3')))";
    for (tool, name, code) in [("javac", "A.java", java), ("python3", "a.py", python)] {
        if !lacks(tool) {
            let project = Project::sum();
            project.write(format!("solutions/sum/{name}"), code);
            project.run(&["--time", "30", "--memory", "256"]).exits(0);
        }
    }
}

#[test]
fn a_runtime_that_dies_of_a_refused_socket_is_told_so() {
    if cannot_confine_or_trace() || lacks("python3") {
        return;
    }
    let code = "import socket\nsocket.socketpair(type=socket.SOCK_DGRAM)";
    let project = Project::sum();
    project.write("solutions/sum/a.py", code);
    (project.judge(&[])).gives("a.py", "RE", "the sandbox refused a local socket");
}
