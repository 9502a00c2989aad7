//! A local online judge. The command line is the interface; see the README.

mod check;
mod cli;
mod discover;
mod judge;
mod plain;
mod plan;
mod report;
mod results;
mod scaffold;
mod text;

/// Runs the `grader` command line with this process's arguments.
///
/// Call it first thing in `main`: the grader starts its own executable again to launch solutions.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
