//! How far the figures and verdicts can be relied on.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;

use crate::fixture::{Fixture, figures, succeed};
use crate::race::median;

const TRIALS: usize = 100;

/// A program that does a fixed amount of work, and prints 3.
fn working(steps: f64) -> String {
    format!(
        "#include <stdio.h>\nint main(void) {{ unsigned long x = 1; for (long i = 0; i < {steps:.0}L; i++) \
         x = (x ^ x >> 7) * 6364136223846793005UL + i; puts(x ? \"3\" : \"0\"); }}\n"
    )
}

/// `count` cases whose answer is 3, for this one solution.
fn task(count: usize, source: &str) -> Result<Fixture> {
    let fixture = Fixture::new()?;
    fixture.write("solutions/work/a.c", source)?;
    for case in 1..=count {
        fixture.write(format!("cases/work/{case}.in"), "")?;
        fixture.write(format!("cases/work/{case}.out"), "3\n")?;
    }
    Ok(fixture)
}

fn steps_for(milliseconds: f64) -> Result<f64> {
    Ok(1e8 * milliseconds / median(figures(&task(5, &working(1e8))?.judge(&["-j1"])?, "cpu_ms")))
}

fn greatest(figures: &[f64]) -> f64 {
    figures.iter().copied().fold(f64::NAN, f64::max)
}

/// Does `work` beside four busy loops for each core.
fn under_load<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let is_done = AtomicBool::new(false);
    let loops = 4 * std::thread::available_parallelism()?.get();
    std::thread::scope(|scope| {
        for _ in 0..loops {
            scope.spawn(|| while !std::hint::black_box(&is_done).load(Relaxed) {});
        }
        let result = work();
        is_done.store(true, Relaxed);
        result
    })
}

pub fn figures_and_limits() -> Result<()> {
    println!("\nMedian peak memory of 21 runs");
    let touching = "char table[8 << 20];\nint main(void) { for (int i = 0; i < 8 << 20; i += 4096) ((volatile char *) table)[i] = 1; }";
    for (name, source) in [
        ("an empty C program", "int main(void) {}"),
        ("one that touches 8 MB", touching),
    ] {
        let fixture = task(21, source)?;
        fixture.compile("own", source)?;
        let theirs = median(
            (0..21)
                .map(|_| fixture.peak_kb("./own", &[]))
                .collect::<Result<_>>()?,
        );
        println!(
            "  {name}: {} KB, and {theirs} KB by GNU time",
            median(figures(&fixture.judge(&[])?, "memory_kb"))
        );
    }
    println!("The latest stop in 20 runs, under 1 s and 16 MB");
    let spinner = task(20, "int main(void) { for (volatile int i = 0;; i++); }")?;
    for jobs in ["1", "2"] {
        println!(
            "  an endless loop, {jobs} at a time: {:.0} ms",
            greatest(&figures(&spinner.judge(&["-j", jobs])?, "cpu_ms"))
        );
    }
    let hog = task(
        20,
        "#include <stdlib.h>\nint main(void) { for (;;) *(volatile char *) malloc(4000) = 1; }",
    )?;
    println!(
        "  endless allocation: {:.0} MB",
        greatest(&figures(&hog.judge(&[])?, "memory_kb")) / 1024.0
    );
    Ok(())
}

pub fn verdicts_under_load() -> Result<()> {
    let worker = task(50, &working(steps_for(400.0)?))?;
    let sleeper = task(1, "#include <unistd.h>\nint main(void) { sleep(60); }")?;
    let counted = task(10, &working(1e6))?;
    let mut counts = figures(&counted.judge(&["--instructions"])?, "instructions");
    let (worked, slept) = under_load(|| {
        counts.extend(figures(
            &counted.judge(&["--instructions"])?,
            "instructions",
        ));
        Ok((worker.judge(&[])?, sleeper.judge(&[])?))
    })?;
    let cases = worked["solutions"][0]["cases"]
        .as_array()
        .into_iter()
        .flatten();
    let passes = cases.filter(|case| case["verdict"] == "AC").count();
    println!("\nBeside four busy loops for each core");
    println!(
        "  0.4 s of work under 1 s: AC in {passes} of 50; longest wall time {:.0} ms",
        greatest(&figures(&worked, "wall_ms"))
    );
    println!("  a sleeper: {}", slept["solutions"][0]["verdict"]);
    let least = counts.iter().copied().fold(f64::NAN, f64::min);
    println!(
        "  {} instruction counts, half of them unloaded, differ by {:.4}%",
        counts.len(),
        (greatest(&counts) / least - 1.0) * 100.0
    );
    Ok(())
}

pub fn comparison_error_rates() -> Result<()> {
    println!("\nHow often `grader compare` calls two programs distinct, each trial built afresh");
    let steps = steps_for(20.0)?;
    for (name, first, second) in [
        ("two copies, 20 ms", steps, steps),
        ("two copies, no work", 0.0, 0.0),
        ("20 ms and 20% more work", steps, 1.2 * steps),
    ] {
        let mut distinct = 0;
        for _ in 0..TRIALS {
            let fixture = task(1, &working(first))?;
            fixture.write("solutions/work/b.c", working(second))?;
            distinct += usize::from(
                fixture.judge(&["compare", "work"])?["comparison"][1]["distinct"] == true,
            );
        }
        println!("  {name}: {distinct} of {TRIALS}");
    }
    Ok(())
}

pub fn baselines() -> Result<()> {
    let steps = steps_for(50.0)?;
    let fixture = task(3, &working(steps))?;
    succeed(&mut fixture.grader(&["--json", "old.json"]))?;
    println!("\nHow often a 50 ms program passes --baseline, beside four busy loops for each core");
    for (name, source, runs) in [
        ("unchanged", working(steps), 50),
        ("with a new comment", working(steps) + "// New.\n", 20),
        // Each failure is confirmed for 10 s.
        ("with 50% more work", working(1.5 * steps), 10),
    ] {
        fixture.write("solutions/work/a.c", source)?;
        let passes = |_: &usize| succeed(&mut fixture.grader(&["--baseline", "old.json"])).is_ok();
        let count = under_load(|| Ok((0..runs).filter(passes).count()))?;
        println!("  {name}: {count} of {runs}");
    }
    Ok(())
}
