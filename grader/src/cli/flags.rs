//! The flags for cases and for running, which several commands share.
//!
//! `--help` starts with the flags that have no heading, which are those that a contestant needs.
//! The headings follow in the order of their first flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::rules::Rules;
use crate::base::terms::LimitSettings;
use crate::base::text::units::{parse_factor, parse_size, parse_time};
use crate::model::language::Languages;
use crate::os::SandboxMode;
use crate::problem::config::Settings;

const RUNNING: &str = "Running";

#[derive(Args, Default)]
#[command(next_help_heading = None)]
pub struct Cases {
    /// Only the cases or groups that match; may be repeated
    #[arg(long = "case", value_name = "GLOB")]
    pub patterns: Vec<String>,
    /// Take the cases from a folder, zip, package or one input
    #[arg(long = "cases", value_name = "PATH")]
    pub from: Option<PathBuf>,
    /// Count each passing run's instructions with Valgrind
    #[arg(long, conflicts_with_all = ["sanitize", "debug"], help_heading = RUNNING)]
    pub instructions: bool,
    /// Let a TLE run on to X times the limit, to show its true time
    #[arg(long, value_name = "X", value_parser = parse_overtime, help_heading = RUNNING)]
    pub overtime: Option<f64>,
}

#[derive(Args, Default)]
#[command(next_help_heading = None)]
pub struct Running {
    /// The CPU time limit, such as 2s or 500ms
    #[arg(long, value_name = "T", value_parser = parse_time)]
    pub time: Option<Duration>,
    /// The memory limit, such as 256MB
    #[arg(long, value_name = "M", value_parser = parse_size)]
    pub memory: Option<u64>,
    /// Build with memory, undefined-behaviour and overflow checks
    #[arg(long)]
    pub sanitize: bool,
    /// Build with those checks, warnings and -DLOCAL, without ONLINE_JUDGE
    #[arg(long)]
    pub debug: bool,
    #[command(flatten)]
    pub rules: Rules,
    /// How many runs at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = RUNNING)]
    pub jobs: Option<u16>,
    /// Multiply the time limits, for a slower or faster machine
    #[arg(long, value_name = "X", value_parser = parse_factor, help_heading = RUNNING)]
    pub time_scale: Option<f64>,
    /// auto uses the layers that the kernel has, require wants them all, off uses none
    #[arg(
        long,
        value_name = "MODE",
        default_value = "auto",
        hide_possible_values = true,
        help_heading = RUNNING
    )]
    pub sandbox: SandboxMode,
}

impl Running {
    pub fn settings(&self, languages: &Languages) -> anyhow::Result<Settings> {
        let limits = LimitSettings {
            time: self.time,
            memory: self.memory,
            ..LimitSettings::default()
        };
        self.rules.settings(limits, languages)
    }
}

fn parse_overtime(text: &str) -> Result<f64, String> {
    Some(parse_factor(text)?)
        .filter(|&factor| factor >= 1.0)
        .ok_or_else(|| "it is a multiple of the time limit, so at least 1".to_owned())
}
