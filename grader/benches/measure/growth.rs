//! How often `compare --grow` names the growth of a program whose growth is known.

use anyhow::{Context, Result, bail};

use crate::fixture::Fixture;

/// Each C++ program is the rest of this `main`, and leaves its answer in `r`.
const CPP_START: &str = "#include <algorithm>\n#include <cstdio>\n#include <map>\n#include <numeric>\n\
    #include <set>\n#include <unordered_map>\n#include <vector>\nusing namespace std;\n\
    int main() { long n, r = 0; scanf(\"%ld\", &n);\n\
    vector<long> a; for (long x; scanf(\"%ld\", &x) == 1;) a.push_back(x);\n";
const PYTHON_START: &str =
    "import itertools, sys\nn, *a = map(int, sys.stdin.read().split())\nr = 0\n";

/// Times cannot be relied on to tell n from n log n.
fn class(growth: &str) -> &str {
    if growth == "n log n" { "n" } else { growth }
}

/// The fit was tuned on the programs above the blank line of `growth.txt`. The programs below that
/// line must never be used for tuning.
pub fn known_growth() -> Result<()> {
    let (tuned, held_out) = include_str!("growth.txt")
        .split_once("\n\n")
        .unwrap_or_default();
    score("that it was tuned on", tuned)?;
    score("that were held out", held_out)
}

/// A line has a file's name, its growth, its input and its code.
fn score(title: &str, programs: &str) -> Result<()> {
    println!("\nFitted growth of programs {title}, with 1 s and 256 MB");
    let (fixture, mut right, mut withheld) = (Fixture::new()?, 0, 0);
    for line in programs.lines() {
        let [file, growth, input, body] = Vec::from_iter(line.split(" @ "))[..] else {
            bail!("cannot read `{line}`");
        };
        let shape = match input {
            "array" => "n: 1..1e6; a[n]: 1..1e9",
            "few" => "n: 1..40; a[n]: 1..1e9",
            _ => "n: 1..1e9",
        };
        let source = match file.ends_with(".py") {
            true => format!("{PYTHON_START}{body}\nprint(r)\n"),
            false => format!("{CPP_START}{body}\nprintf(\"%ld\\n\", r); }}\n"),
        };
        fixture.write(file, source)?;
        let args = [
            "compare",
            file,
            "--grow",
            "--input",
            shape,
            "--time=1s",
            "--memory=256MB",
        ];
        let result = fixture.judge(&args).context(file.to_owned())?;
        let found = &result["growth"][0];
        let fit = found["fit"].as_str();
        right += usize::from(fit.map(class) == Some(class(growth)));
        withheld += usize::from(fit.is_none());
        let (fit, largest) = (fit.unwrap_or("withheld"), &found["largest_passing"]);
        println!("  {file:15} is {growth:8} fitted {fit:9} up to {largest}");
    }
    let all = programs.lines().count();
    println!(
        "  {right} of {all} right, {withheld} withheld and {} wrong",
        all - right - withheld
    );
    Ok(())
}
