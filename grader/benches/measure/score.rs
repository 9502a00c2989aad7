//! Optimisation tasks: how often luck is taken for a difference, and many cases against pahcer.

use anyhow::{Result, ensure};

use crate::fixture::{Fixture, figures, succeed};
use crate::peers;
use crate::race::{Runner, race};

const TRIALS: usize = 100;
const CITIES: usize = 50;

/// Scores a tour of the cities, as a contest's `vis` would.
const SCORER: &str = r#"fn main() {
    let numbers = |place| {
        let text = std::fs::read_to_string(std::env::args().nth(place).unwrap()).unwrap();
        Vec::from_iter(text.split_whitespace().map(|word| word.parse::<usize>().unwrap()))
    };
    let (input, tour) = (numbers(1), numbers(2));
    if tour.len() != input[0] || !(0..input[0]).all(|city| tour.contains(&city)) {
        return println!("Score = 0");
    }
    let at = |step: usize, axis: usize| input[1 + 2 * tour[step % tour.len()] + axis] as f64;
    let leg = |step| (at(step, 0) - at(step + 1, 0)).hypot(at(step, 1) - at(step + 1, 1));
    println!("Score = {:.0}", (0..tour.len()).map(leg).sum::<f64>());
}
"#;
const MANIFEST: &str =
    "[package]\nname = 'tools'\nversion = '1.0.0'\nedition = '2021'\n[workspace]";

/// Improves a tour by this many random reversals, from a seed that is new in every run.
fn solver(steps: usize) -> String {
    format!(
        r#"#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int n, x[99], y[99], tour[99];
double gap(int a, int b) {{ return hypot(x[tour[a]] - x[tour[b % n]], y[tour[a]] - y[tour[b % n]]); }}
int main(void) {{
    struct timespec now;
    timespec_get(&now, TIME_UTC), srand(now.tv_nsec);
    if (scanf("%d", &n) != 1) return 1;
    for (int i = 0; i < n; i++) if (tour[i] = i, scanf("%d %d", x + i, y + i) != 2) return 1;
    for (int step = 0; step < {steps}; step++) {{
        int a = rand() % n, b = rand() % n;
        if (a < b && gap(a, b) + gap(a + 1, b + 1) < gap(a, a + 1) + gap(b, b + 1))
            for (a++; a < b; a++, b--) {{ int city = tour[a]; tour[a] = tour[b], tour[b] = city; }}
    }}
    for (int i = 0; i < n; i++) printf("%d\n", tour[i]);
}}
"#
    )
}

const FLAGS: [&str; 4] = ["--protocol", "ahc", "--score", "min"];

fn contest(cases: usize) -> Result<Fixture> {
    let (fixture, mut random) = (Fixture::new()?, fastrand::Rng::with_seed(1));
    fixture.write("tools/Cargo.toml", MANIFEST)?;
    fixture.write("tools/src/bin/vis.rs", SCORER)?;
    fixture.compile("a", &solver(4000))?;
    // The outputs are then kept in the fixture, and not in the user's cache.
    fixture.write("judge.toml", "")?;
    fixture.write("solutions/tour/a.c", solver(4000))?;
    for case in 0..cases {
        let city = |_| format!("{} {}\n", random.u32(..10_000), random.u32(..10_000));
        let cities = String::from_iter((0..CITIES).map(city));
        fixture.write(
            format!("tools/in/{case:04}.txt"),
            format!("{CITIES}\n{cities}"),
        )?;
    }
    Ok(fixture)
}

pub fn luck_and_many_cases() -> Result<()> {
    println!("\nHow often `grader compare` calls two randomised solvers distinct, on 50 cases");
    let fixture = contest(50)?;
    for (name, steps) in [("two copies", 4000), ("one with 50% more steps", 6000)] {
        fixture.write("solutions/tour/b.c", solver(steps))?;
        let mut distinct = 0;
        for _ in 0..TRIALS {
            let result = fixture.judge(&[&["compare", "tour"], &FLAGS[..]].concat())?;
            let second = &result["score_comparison"][1];
            ensure!(second["failures"] == 0, "the solvers were not ranked");
            distinct += usize::from(second["distinct"] == true);
        }
        println!("  {name}: {distinct} of {TRIALS}");
    }

    let (fixture, cases) = (contest(1000)?, 1000);
    let scores = figures(&fixture.judge(&FLAGS)?, "objective");
    ensure!(scores.len() == cases, "the cases were not scored");
    let jobs = std::thread::available_parallelism()?.get();
    let mut build = fixture.command(
        env!("CARGO"),
        &["build", "--release", "--target-dir=target"],
    );
    succeed(build.current_dir(fixture.path("tools")))?;
    let built = fixture.path("tools/target/release/vis");
    let pahcer = |scorer: &[&str]| peers::pahcer(&fixture, cases, jobs, scorer);
    let runners = vec![
        Runner::new("grader", fixture.grader(&FLAGS)),
        Runner::new(
            "pahcer, by its own settings: `cargo run`",
            pahcer(&["cargo", "run", "--bin", "vis", "--release"])?,
        )
        .at_most(1),
        Runner::new(
            "pahcer, starting the built scorer itself",
            pahcer(&[&built.to_string_lossy()])?,
        ),
    ];
    race(&format!("1,000 scored cases, {jobs} at a time"), 9, runners)
}
