//! Runs the `grader` binary as a user would, on any system that has `gcc` and `g++` on PATH.

#[allow(dead_code, reason = "`tests/cli` uses the rest")]
#[path = "../cli/support/mod.rs"]
mod support;

mod commands;
mod measured;
mod tasks;
mod verdicts;
#[cfg(windows)]
mod windows;

/// A C program that needs nothing but the standard library.
fn in_c(globals: &str, main: &str) -> String {
    let headers = ["assert", "stdio", "stdlib", "string", "time", "unistd"];
    let includes = String::from_iter(headers.map(|name| format!("#include <{name}.h>\n")));
    format!("{includes}{globals}\nint main(int argc, char **argv) {{\n{main}\n}}\n")
}

/// The task `sum`, with a solution for each body of `main`.
fn sum_with(settings: &str, solutions: &[(&str, &str)]) -> support::Project {
    let project = support::Project::sum();
    project.write("judge.toml", settings);
    for (name, main) in solutions {
        project.write(format!("solutions/sum/{name}"), in_c("", main));
    }
    project
}
