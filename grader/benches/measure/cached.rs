//! What `--cached` saves in a fresh clone, as a CI job has.

use std::time::{Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::fixture::{Fixture, SUM, succeed};
use crate::race::median;

const ROUNDS: usize = 3;
const SOLUTIONS: usize = 200;
const CASES: usize = 10;
const USERS_OF_THE_HEADER: usize = 3;

struct Work {
    milliseconds: f64,
    builds: usize,
    runs: usize,
}

pub fn fresh_clone() -> Result<()> {
    let original = Fixture::new()?;
    original.write("lib/shared.h", "")?;
    for task in 0..SOLUTIONS {
        let header = if task < USERS_OF_THE_HEADER {
            "#include \"../../lib/shared.h\"\n"
        } else {
            ""
        };
        original.write(format!("solutions/t{task}/sum.c"), format!("{header}{SUM}"))?;
        for case in 0..CASES {
            original.write(
                format!("cases/t{task}/{case}.in"),
                format!("{task} {case}\n"),
            )?;
            original.write(
                format!("cases/t{task}/{case}.out"),
                format!("{}\n", task + case),
            )?;
        }
    }
    succeed(&mut original.grader(&["--cached"]))?;

    type Change = fn(&Fixture) -> Result<()>;
    let trials: [(&str, Change); 3] = [
        ("with no .grader/", |clone| {
            Ok(std::fs::remove_dir_all(clone.path(".grader"))?)
        }),
        ("restored, nothing changed", |_| Ok(())),
        ("restored, a header of three changed", |clone| {
            clone.write("lib/shared.h", "#define CHANGED")
        }),
    ];
    let mut work: [Vec<Work>; 3] = Default::default();
    for _ in 0..ROUNDS {
        for ((_, change), work) in trials.iter().zip(&mut work) {
            let clone = Fixture::new()?;
            succeed(original.command("cp", &["-r", "."]).arg(clone.path("")))?;
            change(&clone)?;
            work.push(judge(&clone)?);
        }
    }
    ensure!(
        work[0][0].builds == SOLUTIONS,
        "the builds were not counted"
    );
    println!("\n{SOLUTIONS} solutions in C of {CASES} cases each, in a fresh clone, with --json");
    for ((name, _), rounds) in trials.iter().zip(&work) {
        let ratios = rounds
            .iter()
            .zip(&work[0])
            .map(|(round, all)| round.milliseconds / all.milliseconds);
        let time = median(rounds.iter().map(|round| round.milliseconds).collect());
        let (ratio, builds, runs) = (median(ratios.collect()), rounds[0].builds, rounds[0].runs);
        println!("  {name:44} {time:9.1} ms {ratio:8.3}x  {builds} built, {runs} run");
    }
    Ok(())
}

fn judge(clone: &Fixture) -> Result<Work> {
    let (began, start) = (SystemTime::now(), Instant::now());
    let output = clone.grader(&["--cached", "--json", "-"]).output()?;
    let milliseconds = start.elapsed().as_secs_f64() * 1000.0;
    ensure!(output.status.success(), "the clone did not pass");
    let result: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let solutions = result["solutions"].as_array().context("no solutions")?;
    let cases = (solutions.iter())
        .flat_map(|solution| solution["cases"].as_array())
        .flatten();
    Ok(Work {
        milliseconds,
        builds: builds_since(began, clone)?,
        runs: cases.filter(|case| case["cached"] != true).count(),
    })
}

/// A run of many problems does not announce its builds, so the programs themselves are counted.
fn builds_since(began: SystemTime, clone: &Fixture) -> Result<usize> {
    let mut builds = 0;
    for entry in WalkDir::new(clone.path(".grader/build")) {
        let entry = entry?;
        let is_new = entry.metadata()?.modified()? >= began;
        builds += usize::from(is_new && entry.file_name() == "program.bin");
    }
    Ok(builds)
}
