//! `grader exec`

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::flags::{Cases, Running};
use super::outputs::to_stdout;
use super::setup::{Asked, Setup};
use super::{Exit, Shell};
use crate::base::streams::Content;
use crate::base::terms::{MIB, Verdict};
use crate::base::text::{a_few, printable, typed};
use crate::build::BuildKind;
use crate::engine::{CaseData, CaseRunner, Engine, LiveRun};
use crate::model::language::Family;
use crate::model::plan::{Case, Io, RuleKey, Task};
use crate::os::{self, END_OF_INPUT_KEY};
use crate::problem::Purpose;
use crate::problem::cases::is_zip;
use crate::report::figures::seconds;
use crate::report::figures::text_block::TextBlock;
use crate::report::terminal::{BAD, DIM};

/// A larger file is passed on as it is read, and not held in memory.
const LARGEST_HELD_INPUT: u64 = 512 * MIB;

pub const EXAMPLES: &str = "Examples:
  grader exec A.cpp                   type the input, or play the other side
  grader exec A.cpp < big.txt
  grader exec A.cpp --case 3 --gdb

Exit status: 0 a clean run, 1 any other, 2 could not run, 130 interrupted.";

#[derive(Args)]
pub struct Exec {
    /// A source file, or a task/variant
    #[arg(value_name = "FILE")]
    source: String,
    /// Give it this case's input, and not standard input
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// Take the cases from this folder, zip or single input
    #[arg(long, value_name = "PATH")]
    cases: Option<PathBuf>,
    /// Start gdb on the build of --debug, outside the sandbox
    #[arg(long)]
    gdb: bool,
    #[command(flatten)]
    running: Running,
}

pub fn exec(args: &Exec, shell: &Shell) -> Result<Exit> {
    let cases = Cases {
        patterns: Vec::from_iter(args.case.clone()),
        from: args.cases.clone(),
        ..Cases::default()
    };
    let asked = Asked {
        purpose: Purpose::Run,
        filters: std::slice::from_ref(&args.source),
        cases: Some(&cases),
        running: Some(&args.running),
        inputs: None,
    };
    let mut setup = Setup::new(asked, shell)?;
    setup.options.jobs = 1;
    let gdb = args.gdb.then(|| which::which("gdb")).transpose();
    let gdb = gdb
        .ok()
        .context("--gdb needs `gdb`, which is not on PATH")?;
    if args.gdb {
        setup.options.build = BuildKind::Debug;
    }
    let engine = setup.start(setup.plan_of_one()?)?;
    let task = engine.only_task();
    let is_single =
        (setup.selection.cases_from.as_ref()).is_some_and(|from| from.is_file() && !is_zip(from));
    let case = chosen_case(task, args.case.as_deref(), is_single)?;
    let runner = match engine.runner(task, &task.solutions[0])? {
        Ok(runner) => runner,
        Err(not_run) if not_run.verdict == Verdict::CompileError => {
            let words = TextBlock::plain("The compiler said", &not_run.why);
            shell
                .console
                .print(&shell.console.compilers_block(0, &words));
            shell.console.say(BAD, "CE: it does not compile.");
            return Ok(Exit::Unmet);
        }
        Err(not_run) => bail!("{}", not_run.why),
    };
    shell.console.end_activity();
    let Some(gdb) = gdb else {
        return run(&engine, &runner, case.as_ref(), shell);
    };
    let language = &runner.program.language;
    ensure!(
        language.is_native(),
        "gdb cannot debug {}, which is not compiled to machine code",
        language.name
    );
    // rust-gdb starts gdb with the means to print Rust's collections.
    let for_rust = which::which("rust-gdb")
        .ok()
        .filter(|_| language.family() == Some(Family::Rust));
    let gdb = for_rust.unwrap_or(gdb);
    let input = case.as_ref().map_or("what you type".to_owned(), |case| {
        format!("test {}", case.name)
    });
    shell.console.say(
        DIM,
        &format!("`run` starts the program on {input}, and `quit` leaves."),
    );
    let case = case.as_ref().map(CaseData::from);
    Ok(
        match engine
            .pool
            .alone(|worker| runner.debug(worker, &gdb, case))?
        {
            true => Exit::Met,
            false => Exit::Unmet,
        },
    )
}

fn chosen_case(task: &Task, name: Option<&str>, is_single: bool) -> Result<Option<Case>> {
    if name.is_none() && !is_single {
        return Ok(None);
    }
    ensure!(
        task.applied.get(RuleKey::Interactor).is_none(),
        "a case of {} is its interactor's input; leave the case out to play that side yourself",
        task.name
    );
    let named = task.cases.iter().find(|case| Some(&*case.name) == name);
    match (named, &task.cases[..]) {
        (Some(case), _) | (_, [case]) => Ok(Some(case.clone())),
        (_, several) => {
            let names = a_few(several.iter().map(|case| case.name.clone()));
            bail!("--case matches {names}; name one")
        }
    }
}

fn run(engine: &Engine, runner: &CaseRunner, case: Option<&Case>, shell: &Shell) -> Result<Exit> {
    let (console, task) = (&shell.console, runner.task);
    let is_talkative = !shell.common.quiet;
    // As a case, a file can be sought and mapped, which some fast readers count on.
    let held = case
        .is_none()
        .then(|| os::file_on_stdin(LARGEST_HELD_INPUT))
        .transpose();
    let held = held.context("cannot read standard input")?.flatten();
    let case = (case.map(CaseData::from)).or(held
        .as_deref()
        .map(|bytes| CaseData::of_input(Content::bytes(bytes))));
    let files = task.files(runner.solution.usaco_name.as_deref());
    if case.is_none() && std::io::stdin().is_terminal() && is_talkative {
        let input = match task.io() {
            Io::Files => &files.input,
            _ => "its input",
        };
        let source = typed(runner.solution.source.path());
        console.say(
            DIM,
            &format!("Running {source}. Type {input}; {END_OF_INPUT_KEY} ends it."),
        );
    }
    let LiveRun { result, file } = engine.pool.alone(|worker| runner.live(worker, case))?;
    if file.len() > 0 {
        if is_talkative {
            console.say(DIM, &format!("It wrote {}:", files.output));
        }
        let content = file.content().head(usize::MAX)?;
        match std::io::stdout().is_terminal() {
            true => to_stdout((printable(content.trim_ascii_end()) + "\n").as_bytes())?,
            false => to_stdout(&content)?,
        }
    }
    let (time, memory) = (
        result.cpu_ms.unwrap_or_default(),
        result.memory_kb.unwrap_or_default(),
    );
    let figures = format!("[{} secs, {memory} KB]", seconds(time));
    if result.verdict != Verdict::Accepted {
        let words = result.message.unwrap_or_default();
        console.say(BAD, &format!("{} {figures}: {words}", result.verdict));
        return Ok(Exit::Unmet);
    }
    result.message.iter().for_each(|hint| console.notice(hint));
    if is_talkative {
        console.say(anstyle::Style::new(), &format!("Finished {figures}"));
    }
    Ok(Exit::Met)
}
