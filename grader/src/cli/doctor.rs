//! `grader doctor`

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use super::setup::{Asked, Setup};
use super::{Exit, Shell};
use crate::base::terms::{LimitSettings, Verdict};
use crate::engine::{Assignment, Request, Silence};
use crate::model::language::Language;
use crate::model::plan::{Bundle, Case, Plan, Solution, Source, Task};
use crate::report::figures::wording::measurements;
use crate::report::terminal::{BOLD, GOOD, WARNING};
use crate::{os, store};

const TIMED_RUNS: usize = 25;
const STEADY: f64 = 0.10;
const NO_LISTENER: &str = "seccomp's one listener is taken, as by WSL 2's mirrored networking or a \
    container runtime. The guards hold, but a message cannot name a refused call";
const NO_TRACING: &str =
    "this back end cannot trace a program, so --explain finds no line in C, C++ or Rust";

pub fn doctor(shell: &Shell) -> Result<Exit> {
    let mut setup = Setup::new(Asked::default(), shell)?;
    setup.reporter = &Silence;
    let (machine, console) = (setup.start(Plan::default())?.machine, &shell.console);
    let report = |finding: Result<String>| match finding {
        Ok(text) => console.item(GOOD, "ok", &text),
        Err(lack) => console.item(WARNING, "lacking", &format!("{lack:#}")),
    };

    console.say(BOLD, &format!("Sandbox, on {}", os::os_release()));
    let is_filtered = machine.layers.iter().any(|layer| layer == "seccomp");
    for layer in machine.layers {
        report(Ok(layer));
    }
    if is_filtered && !os::hears_refused_calls() {
        report(Err(anyhow!(NO_LISTENER)));
    }
    for lack in machine.lacks {
        report(Err(anyhow!("{lack}")));
    }

    if !machine.can_trace {
        report(Err(anyhow!(NO_TRACING)));
    }

    let how = if machine.confines {
        " run in the sandbox"
    } else {
        ""
    };
    console.say(
        BOLD,
        &format!("Toolchains, each proved by a tiny program{how}"),
    );
    for language in setup.project.config.languages.all() {
        let finding = prove(&setup, language);
        shell.cancel.check()?;
        report(finding);
    }

    console.say(BOLD, "Other tools");
    for (tool, purpose) in [("cargo", "Cargo packages"), ("valgrind", "--instructions")] {
        let path = which::which(tool)
            .map_err(|_| anyhow!("{tool} is not on PATH; install it for {purpose}"));
        report(path.map(|path| format!("{tool}: {}, for {purpose}", path.display())));
    }

    console.say(BOLD, &format!("Timing, on {}", os::cpu_model()));
    report(noise());
    Ok(Exit::Met)
}

/// How much the CPU time of one fixed piece of work varies, between the 10th and 90th percentiles.
fn noise() -> Result<String> {
    let cpu_ms = || os::work_clock().as_secs_f64() * 1e3;
    let mut numbers: Vec<u32> = (0..1 << 19).collect();
    let timed = |_| {
        let start = cpu_ms();
        for seed in 0..4 {
            fastrand::Rng::with_seed(seed).shuffle(std::hint::black_box(&mut numbers[..]));
        }
        cpu_ms() - start
    };
    let mut times: Vec<_> = (0..TIMED_RUNS).map(timed).collect();
    times.sort_by(f64::total_cmp);
    let [low, median, high] = [1, 5, 9].map(|tenths| times[TIMED_RUNS * tenths / 10]);
    let spread = (high - low) / median / 2.0;
    let finding = format!(
        "noise: ±{:.1}% over {TIMED_RUNS} runs of a {median:.1} ms loop",
        spread * 100.0
    );
    ensure!(
        spread <= STEADY,
        "{finding}; close other programs, or gate on --instructions"
    );
    Ok(finding)
}

fn echo_plan(language: &Language, folder: &Path) -> Result<Plan> {
    let write = |name: &str, content: &str| {
        store::write_atomically(&folder.join(name), content.as_bytes()).map(|()| folder.join(name))
    };
    let path = write(
        &format!("{}.{}", language.name, language.extensions[0]),
        &language.echo,
    )?;
    let case = write("echo.in", "42\n")?;
    let bundle = Bundle {
        files: vec![(
            format!("Echo.{}", language.extensions[0]).into(),
            path.clone(),
        )],
        origin: path,
        language: Some(language.name.clone()),
        ..Default::default()
    };
    let task = Task {
        name: "echo".to_owned(),
        cases: vec![Case {
            name: "1".to_owned(),
            input: case.clone(),
            answer: Some(case),
            options: None,
        }],
        solutions: vec![Solution::new(language.name.clone(), Source::Bundle(bundle))],
        limits: LimitSettings {
            time: Some(Duration::from_secs(5)),
            ..LimitSettings::default()
        },
        ..Task::default()
    };
    Ok(Plan {
        tasks: vec![task],
        ..Plan::default()
    })
}

fn prove(setup: &Setup, language: &Language) -> Result<String> {
    let name = &language.name;
    let engine = setup.start(echo_plan(
        language,
        &setup.workspace.folder().join("doctor"),
    )?)?;
    let toolchain = (engine.builder.toolchains.find(language)).map_err(anyhow::Error::msg)?;
    ensure!(
        !language.echo.is_empty(),
        "{name} is found, but not proved; give [languages.{name}] an `echo` program"
    );
    let assignments = Assignment::all(&engine.plan);
    let mut report = engine.judge(Request {
        assignments,
        ..Request::default()
    })?;
    let (result, remedy) = (
        report.solutions.remove(0),
        format!("reinstall it, or adjust `tool` and `read` under [languages.{name}]"),
    );
    if let Some(complaint) = result.why_not_run {
        bail!("{name} cannot compile; {remedy}:\n{complaint}");
    }
    let case = &result.cases[0];
    let stderr = case
        .details
        .as_ref()
        .and_then(|details| details.stderr.as_ref());
    let said = stderr
        .or(case.message.as_ref())
        .cloned()
        .unwrap_or_default();
    ensure!(
        case.verdict == Verdict::Accepted,
        "{name} got {}; {remedy}:\n{said}",
        case.verdict
    );
    let tool = toolchain.runtime.as_ref().or(toolchain.compiler.as_ref());
    let tool = tool.unwrap_or(&toolchain.tool).display();
    Ok(format!("{name}: {tool} ({})", measurements(case)))
}
