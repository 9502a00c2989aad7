//! How fast shapes make inputs.

use anyhow::Result;

use crate::fixture::{Fixture, SUM};
use crate::race::{Runner, median, race};

const EXAMPLES: &str = include_str!("../../src/shape/tests/examples.txt");

pub fn writing_and_iterating() -> Result<()> {
    let fixture = Fixture::new()?;
    println!("\nThe largest uniform input, with the whole command's time");
    for shape in EXAMPLES.lines() {
        let command = || {
            fixture.grader(&[
                "gen", "--input", shape, "--size", "max", "--style", "uniform", "--seed", "1",
            ])
        };
        let megabytes = command().output()?.stdout.len() as f64 / f64::from(1 << 20);
        let mut runner = Runner::new(shape, command());
        let ms = median(
            (0..11)
                .map(|_| runner.milliseconds())
                .collect::<Result<_>>()?,
        );
        println!(
            "  {megabytes:4.1} MB {ms:6.1} ms {:5.0} MB/s  {shape}",
            1000.0 * megabytes / ms
        );
    }

    fixture.compile("A", SUM)?;
    fixture.compile("brute", SUM)?;
    fixture.write("gen.py", "import random, sys\nrandom.seed(sys.argv[1])\nprint(random.randint(1, 99), random.randint(1, 99))\n")?;
    let script = "for i in $(seq 300); do /usr/bin/python3 gen.py $i >in; ./A <in >a; ./brute <in >b; cmp a b || exit; done";
    let stress = [
        "stress",
        "A.c",
        "--reference",
        "brute.c",
        "--input",
        "a: 1..99, b: 1..99",
        "--size",
        "1..99",
        "--runs",
        "300",
        "-j1",
    ];
    let runners = vec![
        Runner::new("grader stress, one job", fixture.grader(&stress)),
        Runner::new(
            "a shell loop with a Python generator",
            fixture.command("sh", &["-c", script]),
        ),
    ];
    race("300 iterations", 3, runners)
}
