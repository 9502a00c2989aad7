//! `grader doctor`

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use rustix::time::{ClockId, clock_gettime};

use super::Exit;
use super::args::Running;
use crate::config::Language;
use crate::discover::{Kind, Project};
use crate::pipeline::{Manner, Pipeline, Share};
use crate::plan::{Bundle, Case, LimitSettings, Plan, Solution, Source, Task};
use crate::report::figures::wording::measurements;
use crate::report::terminal::{BOLD, Console, GOOD, Verbosity, WARNING};
use crate::results::Verdict;
use crate::run::{Cancel, Workspace};
use crate::sys;

const TIMED_RUNS: usize = 25;
const STEADY: f64 = 0.10;

pub fn doctor(console: &Console, cancel: &Cancel) -> Result<Exit> {
    let project = Project::find(&[])?;
    let workspace = Workspace::open((project.kind != Kind::None).then_some(&project.root))?;
    let options = Running::default().options();
    let pipeline = Pipeline::new(&project, &workspace, &Plan::default(), options, cancel)?;
    let report = |finding: Result<String>| match finding {
        Ok(text) => console.item(GOOD, "ok", &text),
        Err(lack) => console.item(WARNING, "lacking", &format!("{lack:#}")),
    };

    console.say(BOLD, &format!("Sandbox, on {}", sys::os_release()));
    for layer in pipeline.sandbox.names() {
        report(Ok(layer.to_string()));
    }
    for lack in pipeline.sandbox.notices() {
        report(Err(anyhow!("{lack}")));
    }

    console.say(
        BOLD,
        "Toolchains, each proved by a tiny program run in the sandbox",
    );
    for language in project.config.languages.all() {
        let finding = prove(&pipeline, language);
        cancel.check()?;
        report(finding);
    }

    console.say(BOLD, "Other tools");
    for (tool, purpose) in [("cargo", "Cargo packages"), ("valgrind", "--instructions")] {
        let path = which::which(tool)
            .map_err(|_| anyhow!("{tool} is not on PATH; install it for {purpose}"));
        report(path.map(|path| format!("{tool}: {}, for {purpose}", path.display())));
    }

    console.say(BOLD, &format!("Timing, on {}", sys::cpu_model()));
    report(noise());
    Ok(Exit::Met)
}

/// How much the CPU time of one fixed piece of work varies, between the 10th and 90th percentiles.
fn noise() -> Result<String> {
    let cpu_ms = || {
        let time = clock_gettime(ClockId::ThreadCPUTime);
        time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
    };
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
        crate::files::write_atomically(&folder.join(name), content.as_bytes())
            .map(|()| folder.join(name))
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

fn prove(pipeline: &Pipeline, language: &Language) -> Result<String> {
    let name = &language.name;
    let toolchain = pipeline
        .builder()
        .toolchains
        .find(language)
        .map_err(anyhow::Error::msg)?;
    ensure!(
        !language.echo.is_empty(),
        "{name} is found, but not proved; give [languages.{name}] an `echo` program"
    );
    let silent = Console::new(Verbosity::Quiet, anstream::ColorChoice::Never, true);
    let plan = echo_plan(language, &pipeline.workspace.folder().join("doctor"))?;
    let entry = pipeline
        .prepare(&plan, Share::all(&plan), &silent)?
        .remove(0);
    let remedy = format!("reinstall it, or adjust `tool` and `read` under [languages.{name}]");
    let Some(contestant) = &entry.contestant else {
        bail!(
            "{name} cannot compile; {remedy}:\n{}",
            entry.result.message.unwrap_or_default()
        );
    };
    let case = &plan.tasks[0].cases[0];
    let attempt = contestant.attempt(&mut pipeline.worker(), case, Manner::default())?;
    let result = attempt.result(case, 1);
    ensure!(
        result.verdict == Verdict::Accepted,
        "{name} got {}; {remedy}:\n{}",
        result.verdict,
        attempt.run.stderr.last_lines(5)
    );
    let tool = toolchain
        .runtime
        .as_ref()
        .or(toolchain.compiler.as_ref())
        .map(|path| path.display().to_string());
    Ok(format!(
        "{name}: {} ({})",
        tool.unwrap_or_default(),
        measurements(&result)
    ))
}
