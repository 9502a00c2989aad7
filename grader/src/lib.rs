//! A local online judge. The command line is the interface; see the README.

mod baseline;
mod build;
mod bundle;
mod check;
mod cli;
mod compare;
mod config;
mod discover;
mod engine;
mod explain;
mod growth;
mod inputs;
mod judge;
mod os;
mod plan;
mod report;
mod results;
mod scaffold;
mod scan;
mod shape;
mod store;
mod streams;
mod stress;
mod terms;
mod test_maker;
mod text;
mod watch;

/// Runs the `grader` command line with this process's arguments.
///
/// Call it first thing in `main`: the grader starts its own executable again to launch solutions.
pub fn main() -> std::process::ExitCode {
    os::start(|| {
        build::serve_if_precompiler();
        cli::main()
    })
}
