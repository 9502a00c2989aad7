//! A local online judge. The command line is the interface; see the README.

mod build;
mod check;
mod cli;
mod config;
mod discover;
mod files;
mod fingerprint;
mod judge;
mod pipeline;
mod plain;
mod plan;
mod report;
mod results;
mod run;
mod scaffold;
mod stress;
mod sys;
mod text;
mod units;

/// Runs the `grader` command line with this process's arguments.
///
/// Call it first thing in `main`: the grader starts its own executable again to launch solutions.
pub fn main() -> std::process::ExitCode {
    sys::serve_if_launcher();
    cli::main()
}
