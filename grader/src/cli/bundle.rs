//! `grader bundle`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::bundle_file::{ensure_replaceable, write_bundle};
use super::flags::{Cases, Running};
use super::outputs::{is_stdout, to_stdout};
use super::setup::{Asked, Setup};
use super::{Exit, Shell};
use crate::base::text::units::show_size;
use crate::base::text::{a_few, count, printable_line, thousands, typed};
use crate::build::Built;
use crate::engine::{Assignment, Engine, Event, Reporter, Request};
use crate::model::plan::{Plan, Task};
use crate::model::results::CaseResult;
use crate::problem::{Lack, Purpose};
use crate::report::figures::text_block::TextBlock;
use crate::report::terminal::{BAD, Console, DIM, GOOD};
use crate::tools::bundle::{self, ATCODER_LIMIT, CODEFORCES_LIMIT, Candidate, Form};

pub const EXAMPLES: &str = "Examples:
  grader bundle A.cpp -o submit.cpp
  grader bundle A.cpp -I ~/ac-library | xclip -selection clipboard
  grader bundle src/bin/a.rs -o submit.rs

Exit status: 0 bundled, 1 the bundle does not behave as its source does, 2 could not bundle.";

#[derive(Args)]
pub struct Bundle {
    /// A source file in C, C++ or Rust, or a task/variant
    #[arg(value_name = "FILE")]
    source: String,
    /// Write the bundle here, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    cases: Cases,
}

/// The bundle is built in a folder whose name would tell a person nothing.
struct Progress<'a>(&'a Console);

impl Reporter for Progress<'_> {
    fn report(&self, event: Event) {
        self.0.report(match event {
            Event::Compiling(path) if Path::new(path).file_stem() == Some("bundle".as_ref()) => {
                Event::Compiling("the bundle")
            }
            event => event,
        });
    }
}

pub fn bundle(args: &Bundle, shell: &Shell) -> Result<Exit> {
    let (console, progress) = (&shell.console, Progress(&shell.console));
    let output = args.output.as_deref().filter(|path| !is_stdout(path));
    let asked = Asked {
        purpose: Purpose::Judge,
        filters: std::slice::from_ref(&args.source),
        cases: Some(&args.cases),
        running: Some(&args.running),
        inputs: None,
    };
    let mut setup = Setup::new(asked, shell)?;
    setup.reporter = &progress;
    let (plan, can_be_judged) = plan(args, &mut setup, console)?;
    let engine = setup.start(plan)?;
    let task = engine.only_task();
    let candidate = bundle::make(&engine, &task.solutions[0])?;
    if let Some(output) = output {
        ensure_replaceable(output, &candidate, task)?;
    }
    let failed = |why: &str| {
        let kept = typed(candidate.solution.source.path());
        console.say(BAD, &format!("The bundle {why}, so it is not written."));
        console.say(DIM, &format!("It is kept as {kept}"));
        Ok(Exit::Unmet)
    };
    match &candidate.built {
        Built::Ready(_) => {}
        Built::NoToolchain(cause) => bail!("{cause}"),
        Built::Failed(complaint) => {
            console.print(
                &console.compilers_block(3, &TextBlock::plain("The compiler said", complaint)),
            );
            return failed("does not compile by itself");
        }
    }
    let results = match can_be_judged {
        true => judge(&engine, task, &candidate)?,
        false => Vec::new(),
    };
    if let Some(how) = bundle::first_difference(&engine, task, &candidate.solution, &results)? {
        return failed(&how);
    }
    shell.cancel.check()?;
    match output {
        Some(path) => write_bundle(
            path,
            &candidate.bundled.text,
            engine.builder.workspace,
            console,
        )?,
        None => to_stdout(&candidate.bundled.text)?,
    }
    if let Some(failure) = results.iter().find(|result| result.verdict.is_failure()) {
        let (verdict, case) = (failure.verdict, printable_line(&failure.name));
        console.notice(&format!(
            "the bundle gets {verdict} on test {case}, as its source does"
        ));
    }
    let proof = match (task.cases.len(), can_be_judged && !task.takes_any_answer()) {
        (0, _) => "It compiles by itself".to_owned(),
        (cases, true) => format!("It was judged by itself on {}", count(cases, "test")),
        (cases, false) => format!("It was run by itself on {}", count(cases, "input")),
    };
    describe(&candidate, output, &proof, shell);
    Ok(Exit::Met)
}

fn judge(engine: &Engine, task: &Task, candidate: &Candidate) -> Result<Vec<CaseResult>> {
    let task = Task {
        solutions: vec![candidate.solution.clone()],
        ..task.clone()
    };
    let mut report = engine.judge(Request {
        assignments: Assignment::of_task(&task).collect(),
        ..Request::default()
    })?;
    let result = report.solutions.remove(0);
    ensure!(
        !report.interrupted && !result.has_judge_error(),
        "the bundle could not be judged, so it is not written"
    );
    Ok(result.cases)
}

/// A source that cannot be judged can still be submitted, unless its cases were asked for or are
/// broken. The flag says whether it can be judged.
fn plan(args: &Bundle, setup: &mut Setup, console: &Console) -> Result<(Plan, bool)> {
    let asks_for_cases = args.cases.from.is_some() || !args.cases.patterns.is_empty();
    let obstacle = match setup.plan_of_one() {
        Err(obstacle) if !asks_for_cases => obstacle,
        plan => return Ok((plan?, true)),
    };
    setup.selection.purpose = Purpose::Run;
    let mut plan = setup.plan_of_one()?;
    let cases = &mut plan.tasks[0].cases;
    if let Some(Lack::Helper(_)) = obstacle.downcast_ref() {
        cases.clear();
    } else if cases.iter().any(|case| case.answer.is_some()) {
        return Err(obstacle);
    }
    let why = format!("{obstacle:#}");
    console.notice(&format!(
        "the bundle is not judged: {}",
        why.lines().next().unwrap_or_default()
    ));
    Ok((plan, false))
}

fn describe(candidate: &Candidate, output: Option<&Path>, proof: &str, shell: &Shell) {
    let (console, bundled) = (&shell.console, &candidate.bundled);
    let size = bundled.text.len();
    let limits = [(ATCODER_LIMIT, "AtCoder"), (CODEFORCES_LIMIT, "Codeforces")];
    if let Some((limit, judge)) = limits.into_iter().find(|(limit, _)| size > *limit) {
        let limit = show_size(limit as u64);
        console.notice(&format!(
            "the bundle is over the {limit} that {judge} takes"
        ));
    }
    if let Some(cargo) = bundled
        .cargo
        .as_ref()
        .filter(|cargo| !cargo.crates.is_empty())
    {
        let crates = Vec::from_iter(cargo.crates.iter().cloned()).join(", ");
        console.notice(&format!("the judge must have these crates: {crates}"));
    }
    if !bundled.switches.is_empty() {
        let names = bundled.switches.join(", ");
        console.notice(&format!(
            "a judge does not define {names}, as your settings do; pass -D here to put a macro into the bundle"
        ));
    }
    if shell.common.quiet {
        return;
    }
    if !bundled.left_out.is_empty() {
        let headers = a_few(bundled.left_out.iter().map(|header| typed(header)));
        console.say(
            DIM,
            &format!("Left out, since no judge takes that branch: {headers}."),
        );
    }
    match candidate.form {
        Form::Whole | Form::Marked { .. } => {}
        Form::Short => console.say(DIM, "For size, the libraries have lost their comments."),
        Form::Pruned => console.say(
            DIM,
            "For size, the libraries have lost their comments and unused modules.",
        ),
    }
    let place = output.map_or(String::new(), |path| format!(" into {}", path.display()));
    let edition =
        (bundled.cargo.as_ref()).map_or(String::new(), |cargo| format!(", Rust {}", cargo.edition));
    let (bytes, kilobytes) = (thousands(size as u64), size as f64 / 1024.0);
    let words = format!("Bundled{place}: {kilobytes:.1} KB ({bytes} bytes){edition}. {proof}.");
    console.say(GOOD, &words);
}
