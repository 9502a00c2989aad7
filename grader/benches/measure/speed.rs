//! What the grader costs beyond the work itself.

use std::fmt::Write;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::fixture::{Fixture, GRADER, SUM, succeed};
use crate::peers;
use crate::race::{Runner, median, race};

/// `./bare JOBS COUNT PROGRAM...` starts each program on each case, and checks nothing.
const BARE_LOOP: &str = r#"#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv) {
    int jobs = atoi(argv[1]), count = atoi(argv[2]), job = 0, status;
    while (job + 1 < jobs && fork() == 0) job++;
    for (int i = job + 1; i <= count; i += jobs)
        for (int program = 3; program < argc; program++) {
            char input[64], *args[] = {argv[program], "1", "1", 0};
            pid_t pid;
            sprintf(input, "cases/sum/%d.in", i);
            close(0);
            if (open(input, O_RDONLY) || posix_spawn(&pid, args[0], 0, 0, args, args + 3)) return 1;
            if (waitpid(pid, &status, 0) < 0 || status) return 1;
        }
    return wait(&status) > 0 && status;
}
"#;

pub fn many_small_cases() -> Result<()> {
    let fixture = Fixture::sums(1000)?;
    fixture.compile("sum", SUM)?;
    fixture.compile("bare", BARE_LOOP)?;
    for jobs in ["1", "2"] {
        let mut runners = vec![
            Runner::new(
                "bare posix_spawn + wait",
                fixture.command(fixture.path("bare"), &[jobs, "1000", "./sum"]),
            ),
            Runner::new("grader", fixture.grader(&["-j", jobs])),
        ];
        let parallel: &[_] = if jobs == "1" { &[] } else { &["-j", jobs] };
        runners.push(
            Runner::new("oj", peers::oj(&fixture, "./sum", "cases/sum", parallel)?).at_most(3),
        );
        if jobs == "1" {
            runners.push(
                Runner::new(
                    "competitive-verifier",
                    peers::verifier(&fixture, "./sum", "cases/sum")?,
                )
                .at_most(3),
            );
        }
        race(
            &format!("1,000 a+b cases in C, {jobs} at a time"),
            15,
            runners,
        )?;
    }
    Ok(())
}

pub fn large_outputs() -> Result<()> {
    let fixture = Fixture::new()?;
    let mut answer = String::new();
    let mut random = fastrand::Rng::with_seed(1);
    while answer.len() < 50 << 20 {
        writeln!(answer, "{}", random.u32(..1_000_000_000))?;
    }
    let outputs = [
        ("equal", answer.clone()),
        ("wrong", answer.trim_end().to_owned() + "0\n"),
        ("spaced", answer.replace('\n', " \n")),
    ];
    for (name, output) in outputs {
        // The program only copies a file, so that it hides none of the judge's time.
        let file = fixture.path(format!("data/{name}"));
        fixture.write(&file, output)?;
        let source = format!(
            "#include <fcntl.h>\n#include <unistd.h>\nchar block[1 << 16];\nint main(void) {{ int file = open({file:?}, O_RDONLY), length;\n\
             while ((length = read(file, block, sizeof block)) > 0) if (write(1, block, length) != length) return 1; }}\n"
        );
        fixture.compile(name, &source)?;
        fixture.write(format!("solutions/lines/{name}.c"), &source)?;
        fixture.write(format!("solutions/tokens/{name}.c"), &source)?;
    }
    for task in ["lines", "tokens"] {
        fixture.write(format!("cases/{task}/1.in"), "")?;
        fixture.write(format!("cases/{task}/1.out"), &answer)?;
    }
    fixture.write(
        "judge.toml",
        "[limits]\ntime = 10\n[tasks.tokens]\ncompare = 'tokens'\n[languages.c]\nread = ['data']\n",
    )?;
    let grader = |filter: &str| fixture.grader(&[filter]);
    let runners = vec![
        Runner::new(
            "piped to cmp",
            fixture.command("sh", &["-c", "./equal | cmp - cases/lines/1.out"]),
        ),
        Runner::new("grader, equal", grader("lines/equal.c")),
        Runner::new("grader, wrong in the last token", grader("lines/wrong.c")).exiting(1),
        Runner::new(
            "grader, a trailing space on each line",
            grader("lines/spaced.c"),
        ),
        Runner::new("grader, the same in tokens mode", grader("tokens/spaced.c")),
        Runner::new(
            "oj, equal",
            peers::oj(&fixture, "./equal", "cases/lines", &[])?,
        )
        .at_most(3),
        Runner::new(
            "oj, wrong",
            peers::oj(&fixture, "./wrong", "cases/lines", &[])?,
        )
        .exiting(1)
        .at_most(1),
        Runner::new(
            "competitive-verifier, equal",
            peers::verifier(&fixture, "./equal", "cases/lines")?,
        )
        .at_most(3),
        Runner::new(
            "competitive-verifier, wrong",
            peers::verifier(&fixture, "./wrong", "cases/lines")?,
        )
        .exiting(1)
        .at_most(3),
    ];
    race("A 50 MB output, a number on each line", 15, runners)?;
    println!(
        "  grader's peak memory when wrong: {:.1} MB",
        fixture.peak_kb(GRADER, &["lines/wrong.c"])? / 1024.0
    );
    Ok(())
}

pub fn one_tiny_case() -> Result<()> {
    let (loose, cargo, crowded) = (Fixture::sums(1)?, Fixture::new()?, Fixture::sums(1)?);
    loose.compile("sum", SUM)?;
    succeed(&mut cargo.grader(&["init"]))?;
    succeed(&mut cargo.grader(&["new", "sum", "--lang", "rust"]))?;
    for task in 1..500 {
        crowded.write(format!("solutions/task{task}/sum.c"), SUM)?;
        // Reading this task's cases would be an error.
        crowded.write(format!("cases/task{task}/unanswered.in"), "")?;
    }
    let runners = vec![
        Runner::new("grader, a loose file", loose.grader(&[])),
        Runner::new("grader, one task of 500", crowded.grader(&["sum"])),
        Runner::new("grader, with Cargo", cargo.grader(&[])),
        Runner::new("oj", peers::oj(&loose, "./sum", "cases/sum", &[])?).at_most(9),
        Runner::new(
            "competitive-verifier",
            peers::verifier(&loose, "./sum", "cases/sum")?,
        )
        .at_most(9),
    ];
    race(
        "Everything built, one tiny case, the whole command",
        41,
        runners,
    )?;
    println!(
        "  programs built for one task of 500: {}",
        crowded.path(".grader/build").read_dir()?.count()
    );
    Ok(())
}

pub fn very_many_cases() -> Result<()> {
    let (few, many) = (Fixture::sums(10_000)?, Fixture::sums(100_000)?);
    let args = ["--json", "result.json"];
    let runners = vec![
        Runner::new("10,000 cases", few.grader(&args)),
        Runner::new("100,000 cases", many.grader(&args)),
    ];
    race("Ten times the cases, with --json", 3, runners)?;
    println!(
        "  peak memory at 100,000: {:.0} MB",
        many.peak_kb(GRADER, &args)? / 1024.0
    );
    Ok(())
}

pub fn stress_iterations() -> Result<()> {
    let fixture = Fixture::sums(1000)?;
    let generator = "#include <stdio.h>\nint main(int argc, char **argv) { printf(\"%s %s\\n\", argv[1], argv[2]); }\n";
    fixture.write(
        "judge.toml",
        "[tasks.sum]\ngenerator = 'gen.c'\nreference = 'sum.c'\n",
    )?;
    fixture.write("solutions/sum/other.c", SUM)?;
    for (name, source) in [
        ("gen", generator),
        ("sum", SUM),
        ("other", SUM),
        ("bare", BARE_LOOP),
    ] {
        fixture.compile(name, source)?;
    }
    for jobs in ["1", "2"] {
        let runners = vec![
            Runner::new(
                "its 3,000 bare launches",
                fixture.command(
                    fixture.path("bare"),
                    &[jobs, "1000", "./gen", "./sum", "./other"],
                ),
            ),
            Runner::new(
                "grader stress",
                fixture.grader(&["stress", "sum", "--runs", "1000", "-j", jobs]),
            ),
        ];
        race(
            &format!("1,000 stress iterations, {jobs} at a time"),
            5,
            runners,
        )?;
    }
    crate::warm::small_inputs()
}

pub fn watch_latency() -> Result<()> {
    let fixture = Fixture::sums(1)?;
    let mut watcher = fixture
        .grader(&["--watch"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let mut lines = BufReader::new(watcher.stdout.take().context("no output")?)
        .lines()
        .map_while(Result::ok);
    let mut delays = Vec::new();
    for save in 0..21 {
        lines
            .find(|line| line.starts_with("Watching"))
            .context("the watcher ended")?;
        std::thread::sleep(Duration::from_millis(100));
        let start = Instant::now();
        fixture.write("cases/sum/1.in", format!("{save} {}\n", 3 - save))?;
        lines
            .find(|line| line.contains("TEST OK"))
            .context("the watcher ended")?;
        delays.push(start.elapsed().as_secs_f64() * 1000.0);
    }
    watcher.kill()?;
    watcher.wait()?;
    println!(
        "\nFrom saving a case to its verdict under --watch: {:.0} ms",
        median(delays)
    );
    Ok(())
}
