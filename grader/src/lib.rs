//! A local online judge. The command line is the interface; see the README.

mod base;
mod build;
mod cli;
mod engine;
mod model;
mod os;
mod problem;
mod report;
mod shape;
mod statement;
mod store;
mod tools;

/// Runs the `grader` command line with this process's arguments.
///
/// Call it first thing in `main`: the grader starts its own executable again to launch solutions.
pub fn main() -> std::process::ExitCode {
    os::start(|| {
        build::serve_if_precompiler();
        cli::main()
    })
}
