//! Times commands side by side.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

pub struct Runner {
    name: String,
    command: Command,
    /// The exit status that shows that the command did its work.
    status: i32,
    /// A slow runner sits out the rounds after this many.
    most_rounds: usize,
}

impl Runner {
    pub fn new(name: &str, command: Command) -> Self {
        Self {
            name: name.to_owned(),
            command,
            status: 0,
            most_rounds: usize::MAX,
        }
    }

    pub fn exiting(self, status: i32) -> Self {
        Self { status, ..self }
    }

    pub fn at_most(self, most_rounds: usize) -> Self {
        Self {
            most_rounds,
            ..self
        }
    }

    pub fn milliseconds(&mut self) -> Result<f64> {
        let start = Instant::now();
        let status = self
            .command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()?;
        ensure!(
            status.code() == Some(self.status),
            "{} ended with {status}",
            self.name
        );
        Ok(start.elapsed().as_secs_f64() * 1000.0)
    }
}

/// Runs each once a round, in shuffled order, after a warm-up. A ratio is the median, over the
/// rounds, of its time over the first runner's in the same round.
pub fn race(title: &str, rounds: usize, mut runners: Vec<Runner>) -> Result<()> {
    println!("\n{title}");
    for runner in runners.iter_mut().filter(|runner| runner.most_rounds > 1) {
        runner.milliseconds()?;
    }
    let mut times = vec![Vec::new(); runners.len()];
    let mut order: Vec<_> = (0..runners.len()).collect();
    for round in 0..rounds {
        fastrand::shuffle(&mut order);
        for &index in &order {
            if round < runners[index].most_rounds {
                times[index].push(runners[index].milliseconds()?);
            }
        }
    }
    for (runner, measured) in runners.iter().zip(&times) {
        let ratio = median(
            measured
                .iter()
                .zip(&times[0])
                .map(|(time, first)| time / first)
                .collect(),
        );
        println!(
            "  {:44} {:9.1} ms {ratio:8.2}x",
            runner.name,
            median(measured.clone())
        );
    }
    Ok(())
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
