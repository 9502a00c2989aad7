//! The commands, a file each.

mod args;
mod bundle;
mod bundle_file;
mod compare;
mod doctor;
mod exec;
mod explain;
mod flags;
mod generate;
mod inputs;
mod keeping;
mod outputs;
mod project;
mod report;
mod rules;
mod run;
mod setup;
mod statement;
mod stress;
mod tester;
mod typed;
mod validate;
mod watch;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::base::text::RealPath;
use crate::os::Cancel;
use crate::report::terminal::{Console, Verbosity};
use args::{Cli, Command, Common};

enum Exit {
    /// Something was judged, and every solution met its expectation.
    Met = 0,
    /// A solution missed its expectation, a baseline regressed, or stress found a failure.
    Unmet = 1,
    CouldNotJudge = 2,
    Interrupted = 130,
}

/// What every command works with.
struct Shell {
    common: Common,
    typed: typed::TypedFlags,
    console: Console,
    cancel: Cancel,
    /// The file that `-C` names in place of a folder.
    zip: Option<PathBuf>,
}

pub fn main() -> ExitCode {
    tester::serve_if_asked();
    let cli = Cli::parse_in_any_order(crate::os::arguments());
    let command = cli.command.unwrap_or(Command::Run(cli.run));
    let is_judging = matches!(command, Command::Run(_) | Command::Compare(_));
    let zip = (cli.common.directory.as_ref()).filter(|path| is_judging && path.is_file());
    let shell = Shell {
        zip: zip.and_then(|path| path.real_path().ok()),
        console: console(&cli.common, &command),
        common: cli.common,
        typed: cli.typed,
        cancel: Cancel::default(),
    };
    let Shell {
        console, cancel, ..
    } = &shell;
    let exit = match dispatch(command, &shell) {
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

fn dispatch(command: Command, shell: &Shell) -> Result<Exit> {
    let Shell {
        common,
        console,
        cancel,
        zip,
        ..
    } = shell;
    cancel.watch_signals()?;
    if let Some(directory) = zip
        .as_deref()
        .and_then(Path::parent)
        .or(common.directory.as_deref())
    {
        if matches!(command, Command::Init { .. }) {
            _ = std::fs::create_dir_all(directory);
        }
        std::env::set_current_dir(directory)
            .with_context(|| format!("cannot enter {}", directory.display()))?;
    }
    crate::os::prepare_process();
    match command {
        Command::Run(args) if args.watch => watch::watch(&args, shell),
        Command::Run(args) if args.list => run::list(&args, shell),
        Command::Run(args) => run::run(&args, shell),
        Command::Compare(args) => compare::compare(&args, shell),
        Command::Report(args) => report::report(&args, console),
        Command::Stress(args) => stress::stress(&args, shell),
        Command::Gen(args) => generate::generate(&args, shell),
        Command::Exec(args) => exec::exec(&args, shell),
        Command::Bundle(args) => bundle::bundle(&args, shell),
        Command::Init { preset } => project::init(preset, console),
        Command::New { name, lang } => project::new(&name, lang.as_deref(), shell),
        Command::Import {
            source,
            task,
            force,
        } => project::import(&source, &task, force, shell),
        Command::Listen { port, lang } => project::listen(port, lang.as_deref(), shell),
        Command::Doctor => doctor::doctor(shell),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            let mut grammar = <Cli as clap::CommandFactory>::command();
            clap_complete::generate(shell, &mut grammar, "grader", &mut script);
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
    let mut console = Console::new(
        verbosity,
        color,
        outputs.is_some_and(outputs::Outputs::takes_stdout)
            || matches!(command, Command::Exec(_) | Command::Bundle(_))
            || matches!(command, Command::Stress(args) if args.json.as_deref() == Some("-".as_ref())),
    );
    console.shows_everything = matches!(command, Command::Run(args) if args.show);
    console.shows_warnings = matches!(command, Command::Run(args) if args.running.debug);
    console
}
