//! `grader doctor`

use std::path::Path;
use std::time::Duration;

use anstyle::Style;
use anyhow::Result;

use super::Exit;
use super::args::Running;
use crate::config::Language;
use crate::discover::{Kind, Project};
use crate::judge::statistics::median;
use crate::pipeline::{Entry, Manner, Pipeline, Share};
use crate::plan::{Case, LimitSettings, Plan, Solution, Source, Task};
use crate::report::figures::wording::measurements;
use crate::report::terminal::{BOLD, Console, Verbosity, WARNING};
use crate::results::Verdict;
use crate::run::{Cancel, Workspace};
use crate::sys;

const TIMED_RUNS: usize = 25;
const STEADY: f64 = 0.10;

pub fn doctor(console: &Console, cancel: &Cancel) -> Result<Exit> {
    let project = Project::find(&[])?;
    let workspace = Workspace::open((project.kind != Kind::None).then_some(&project.root))?;
    let pipeline = Pipeline::new(
        &project,
        &workspace,
        &Plan::default(),
        Running::default().options()?,
        cancel,
    )?;
    let report = |is_well: bool, text: &str| {
        if is_well {
            console.say(Style::new(), &format!("  ok       {text}"))
        } else {
            console.say(WARNING, &format!("  lacking  {text}"))
        }
    };

    console.say(BOLD, &format!("Sandbox, on {}", sys::os_release()));
    pipeline
        .sandbox
        .names()
        .iter()
        .for_each(|layer| report(true, layer));
    pipeline
        .sandbox
        .notices()
        .iter()
        .for_each(|lack| report(false, lack));

    console.say(
        BOLD,
        "Toolchains, each proved by a tiny program run in the sandbox",
    );
    let folder = workspace.folder().join("doctor");
    std::fs::create_dir_all(&folder)?;
    let mut noise = None;
    for language in project.config.languages.all() {
        let name = &language.name;
        let plan = echo_plan(language, &folder)?;
        match prove(&pipeline, language, &plan) {
            Ok((entry, proof)) => {
                report(true, &format!("{name}: {proof}"));
                // The longest run says the most about timing.
                let times = timed_runs(&pipeline, &entry)?;
                noise = noise
                    .into_iter()
                    .chain([times])
                    .max_by(|a: &Vec<f64>, b| median(a).total_cmp(&median(b)));
            }
            Err(lack) => report(false, &format!("{lack:#}")),
        }
        cancel.check()?;
    }
    for (tool, purpose) in [("cargo", "Cargo packages"), ("valgrind", "--instructions")] {
        match which::which(tool) {
            Ok(path) => report(true, &format!("{tool}: {}, for {purpose}", path.display())),
            Err(_) => report(
                false,
                &format!("{tool} is not on PATH; install it for {purpose}"),
            ),
        }
    }

    console.say(BOLD, &format!("Timing, on {}", sys::cpu_model()));
    match noise {
        None => report(false, "noise was not measured, since no toolchain works"),
        Some(mut times) => {
            times.sort_by(f64::total_cmp);
            let spread =
                (times[TIMED_RUNS * 9 / 10] - times[TIMED_RUNS / 10]) / median(&times) / 2.0;
            let remedy = if spread <= STEADY {
                ""
            } else {
                "; close other programs, or gate on --instructions"
            };
            report(
                spread <= STEADY,
                &format!(
                    "noise: ±{:.1}% over {TIMED_RUNS} runs of a {:.1} ms program{remedy}",
                    spread * 100.0,
                    median(&times)
                ),
            );
        }
    }
    Ok(Exit::Met)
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
    let bundle = crate::plan::Bundle {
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

fn prove<'a>(
    pipeline: &Pipeline,
    language: &Language,
    plan: &'a Plan,
) -> Result<(Entry<'a>, String)> {
    let name = &language.name;
    let toolchain = pipeline
        .builder()
        .toolchains
        .find(language)
        .map_err(anyhow::Error::msg)?;
    anyhow::ensure!(
        !language.echo.is_empty(),
        "{name} is found, but not proved; give [languages.{name}] an `echo` program"
    );
    let silent = Console::new(Verbosity::Quiet, anstream::ColorChoice::Never, true);
    let entry = pipeline.prepare(plan, Share::all(plan), &silent)?.remove(0);
    let remedy = format!("reinstall it, or adjust `tool` and `read` under [languages.{name}]");
    let Some(contestant) = &entry.contestant else {
        anyhow::bail!(
            "{name} cannot compile; {remedy}:\n{}",
            entry.result.message.unwrap_or_default()
        );
    };
    let case = &plan.tasks[0].cases[0];
    let attempt = contestant.attempt(&mut pipeline.worker(), case, Manner::default())?;
    let result = attempt.result(case, 1);
    anyhow::ensure!(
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
    Ok((
        entry,
        format!("{} ({})", tool.unwrap_or_default(), measurements(&result)),
    ))
}

fn timed_runs(pipeline: &Pipeline, entry: &Entry) -> Result<Vec<f64>> {
    let run = |contestant: &crate::pipeline::Contestant| {
        let attempt = contestant.perform(
            &mut pipeline.worker(),
            &entry.task.cases[0],
            Manner::default(),
        )?;
        Ok(attempt.run.cpu.as_secs_f64() * 1000.0)
    };
    entry
        .contestant
        .iter()
        .cycle()
        .take(TIMED_RUNS)
        .map(run)
        .collect()
}
