//! What one more small input costs `stress`, against two cold starts.

use anyhow::Result;

use crate::fixture::Fixture;
use crate::race::{Runner, median};

const ROUNDS: usize = 5;
const COLD_INPUTS: usize = 40;
const WARM_INPUTS: usize = 2000;

const PYTHON: &str = "a, b = map(int, input().split())\nprint(a + b)\n";
const CPP: &str = "#include <iostream>\nint main() { long a, b; std::cin >> a >> b; std::cout << a + b << '\\n'; }\n";
const JAVA: &str = "class Main { public static void main(String[] args) {
    java.util.Scanner in = new java.util.Scanner(System.in);
    System.out.println(in.nextLong() + in.nextLong());
} }\n";

pub fn small_inputs() -> Result<()> {
    println!("\nOne more small input for two programs, one job: cold, in `stress`, and the ratio");
    for (extension, code) in [
        ("cpp", CPP),
        ("py", PYTHON),
        ("pypy", PYTHON),
        ("java", JAVA),
    ] {
        let (few, many) = (
            sums(extension, code, 1)?,
            sums(extension, code, 1 + COLD_INPUTS)?,
        );
        let judge = |fixture: &Fixture| Runner::new("judging", fixture.grader(&["sum", "-j1"]));
        let stress = |runs: usize| {
            let args = [
                "stress",
                "sum",
                "-j1",
                "--seed",
                "1",
                "--runs",
                &runs.to_string(),
            ];
            Runner::new("stress", few.grader(&args))
        };
        let cold = difference(judge(&few), judge(&many))? / COLD_INPUTS as f64;
        let warm = difference(stress(100), stress(100 + WARM_INPUTS))? / WARM_INPUTS as f64;
        println!(
            "  {extension:5} {cold:7.2} ms {warm:7.2} ms {:6.1}x",
            cold / warm
        );
    }
    Ok(())
}

/// The task `sum`, with a shape, a solution and a reference.
fn sums(extension: &str, code: &str, cases: usize) -> Result<Fixture> {
    let fixture = Fixture::new()?;
    for name in ["fast", "brute"] {
        fixture.write(format!("solutions/sum/{name}.{extension}"), code)?;
    }
    for case in 1..=cases {
        fixture.write(format!("cases/sum/{case}.in"), format!("{case} 2\n"))?;
        fixture.write(format!("cases/sum/{case}.out"), format!("{}\n", case + 2))?;
    }
    let settings = "[tasks.sum]\nmemory = '256MB'\ninput = 'a: 1..1e9, b: 1..1e9'";
    fixture.write(
        "judge.toml",
        format!("{settings}\nreference = 'brute.{extension}'\n"),
    )?;
    Ok(fixture)
}

/// The milliseconds by which the second takes longer. That leaves out builds and other fixed work.
fn difference(mut shorter: Runner, mut longer: Runner) -> Result<f64> {
    shorter.milliseconds()?;
    longer.milliseconds()?;
    let differences = (0..ROUNDS).map(|_| Ok(longer.milliseconds()? - shorter.milliseconds()?));
    Ok(median(differences.collect::<Result<_>>()?))
}
