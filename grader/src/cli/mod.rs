//! The commands, a file each.

mod args;
mod compare;
mod doctor;
mod outputs;
mod project;
mod report;
mod run;
mod setup;
mod stress;
mod watch;

use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::report::terminal::{Console, Verbosity};
use crate::run::Cancel;
use args::{Cli, Command, Common};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    /// Something was judged, and every solution met its expectation.
    Met = 0,
    /// A solution did not, a baseline regressed, or stress found a failure.
    Unmet = 1,
    CouldNotJudge = 2,
    Interrupted = 130,
}

pub fn main() -> ExitCode {
    let cli = Cli::parse_in_any_order(std::env::args_os().collect());
    let command = cli.command.unwrap_or(Command::Run(cli.run));
    let console = console(&cli.common, &command);
    let cancel = Cancel::default();
    let exit = match dispatch(command, &cli.common, &console, &cancel) {
        _ if cancel.is_interrupted() => Exit::Interrupted,
        Ok(exit) => exit,
        Err(error) => {
            console.error(&error);
            Exit::CouldNotJudge
        }
    };
    console.end_activity();
    ExitCode::from(exit as u8)
}

fn dispatch(command: Command, common: &Common, console: &Console, cancel: &Cancel) -> Result<Exit> {
    cancel.watch_signals()?;
    crate::sys::allow_many_open_files();
    if let Some(directory) = &common.directory {
        if matches!(command, Command::Init { .. }) {
            _ = std::fs::create_dir_all(directory);
        }
        std::env::set_current_dir(directory)
            .with_context(|| format!("cannot enter {}", directory.display()))?;
    }
    match command {
        Command::Run(args) if args.watch => watch::watch(&args, common, console, cancel),
        Command::Run(args) => run::run(&args, common, console, cancel),
        Command::Compare(args) => compare::compare(&args, common, console, cancel),
        Command::Report(args) => report::report(&args, console),
        Command::Stress(args) => stress::stress(&args, common, console, cancel),
        Command::Init { preset } => project::init(preset, console),
        Command::New { name, lang } => project::new(&name, lang.as_deref(), console),
        Command::Import {
            source,
            task,
            force,
        } => project::import(&source, &task, force, console),
        Command::Listen { port } => project::listen(port, console, cancel),
        Command::Doctor => doctor::doctor(console, cancel),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut <Cli as clap::CommandFactory>::command(),
                "grader",
                &mut script,
            );
            outputs::to_stdout(&script).map(|()| Exit::Met)
        }
    }
}

fn console(common: &Common, command: &Command) -> Console {
    let (outputs, usual) = match command {
        Command::Run(args) => (Some(&args.outputs), Verbosity::Normal),
        Command::Report(args) => (Some(&args.outputs), Verbosity::Normal),
        Command::Compare(args) => (Some(&args.outputs), Verbosity::Tables),
        _ => (None, Verbosity::Normal),
    };
    let verbosity = match (common.quiet, common.verbose) {
        (true, _) => Verbosity::Quiet,
        (_, true) => Verbosity::Verbose,
        _ => usual,
    };
    let color = match common.color {
        clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
        clap::ColorChoice::Always => anstream::ColorChoice::Always,
        clap::ColorChoice::Never => anstream::ColorChoice::Never,
    };
    Console::new(
        verbosity,
        color,
        outputs.is_some_and(args::Outputs::takes_stdout),
    )
}
