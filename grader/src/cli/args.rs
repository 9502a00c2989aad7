//! The command line's grammar.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::error::ContextKind;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::bundle::{self, Bundle};
use super::exec::{self, Exec};
use super::explain::ExplainFlags;
use super::flags::{Cases, Running};
use super::generate::Generate;
use super::inputs::InputFlags;
use super::outputs::Outputs;
use super::stress::Stress;
use super::typed::TypedFlags;
use crate::base::text;
use crate::base::text::units::parse_time;
use crate::problem::config::Preset;
use crate::tools::growth::Sizes;
use crate::tools::scaffold::DEFAULT_PORT;

const FOR_CI: &str = "Projects and CI";
const RUN_EXAMPLES: &str = "Examples:
  grader                              judge every solution in the project
  grader run clocks/linear --case 3   one solution on one case
  grader run 'clocks/bfs-*' --memory 128MB
  grader A.cpp                        one file, on the tests beside it
  grader sol.cpp --cases tests.zip --preset codeforces
  grader students/ --csv marks.csv    rank students/<name>/<task>.cpp
  grader -C path/to/package
  grader --watch

Exit status: 0 all as expected, 1 not as expected, 2 could not judge,
130 interrupted.";

/// A local online judge: builds solutions, runs them on cases under time and memory limits, and
/// compares them.
#[derive(Parser)]
#[command(name = "grader", version, args_conflicts_with_subcommands = true, max_term_width = 80, after_help = RUN_EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub run: Run,
    #[command(flatten)]
    pub common: Common,
    #[arg(skip)]
    pub typed: TypedFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Common options", next_display_order = 100)]
pub struct Common {
    /// Act as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub directory: Option<PathBuf>,
    /// Print only what went wrong
    #[arg(short, long, global = true, overrides_with = "verbose")]
    pub quiet: bool,
    /// List every case, with warnings, standard error and each failure's details
    #[arg(short, long, global = true)]
    pub verbose: bool,
    /// When to use colour
    #[arg(long, value_name = "WHEN", global = true, default_value = "auto")]
    pub color: clap::ColorChoice,
    /// Ignore your own judge.toml and templates in ~/.config/grader
    #[arg(long, global = true)]
    pub no_user_config: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Judge solutions (the default command)
    #[command(after_help = RUN_EXAMPLES)]
    Run(Run),
    /// Time a task's correct variants against each other, with intervals
    #[command(
        after_help = "Examples:\n  grader compare checker\n  grader compare checker mirror symmetry --case 8 --budget 30s\n  grader compare tour --grow\n  grader compare a.cpp b.cpp --input 'n: 1..2e5; a[n]: 1..1e9' --size 1e3..2e5"
    )]
    Compare(Compare),
    /// Merge saved results or shards, and render them
    #[command(
        after_help = "Examples:\n  grader report shard-*.json --junit junit.xml\n  grader report result.json --html result.html"
    )]
    Report(Report),
    /// Find an input that a solution gets wrong or cannot handle, and shrink it
    #[command(
        after_help = "Examples:\n  grader stress A.cpp\n  grader stress A.cpp --statement A.html\n  grader stress A.cpp --input 'n: 1..2e5; a[n]: 1..1e9' --reference brute.py\n  grader stress A.cpp --input 'n: 1..1e5; tree(n)'\n  grader stress clocks/linear --runs 10000 --seed 1 --size 9"
    )]
    Stress(Stress),
    /// Print an input, or save it as a case
    #[command(
        after_help = "Examples:\n  grader gen --input 'n: 1..2e5; a[n]: 1..1e9' --size max\n  grader gen clocks --seed 7 --save"
    )]
    Gen(Generate),
    /// Run a solution on any input, or under gdb, without judging its output
    #[command(after_help = exec::EXAMPLES)]
    Exec(Exec),
    /// Make one file to submit from a source and its libraries, and judge that
    #[command(after_help = bundle::EXAMPLES)]
    Bundle(Bundle),
    /// Start a project in this folder
    #[command(after_help = "Examples:\n  grader init\n  grader init --preset usaco")]
    Init {
        /// A judge's usual limits, in place of 1 s and 16 MB; its other rules are written commented out
        #[arg(long)]
        preset: Option<Preset>,
    },
    /// Add a task or a variant from a template
    #[command(after_help = "Examples:\n  grader new sum\n  grader new sum/brute --lang python")]
    New {
        #[arg(value_name = "TASK[/VARIANT]")]
        name: String,
        /// A language, such as cpp, python or go; `grader doctor` lists them [default: the most used]
        #[arg(long, value_name = "L")]
        lang: Option<String>,
    },
    /// Copy downloaded cases into the project
    #[command(after_help = "Examples:\n  grader import ~/Downloads/gates_bronze.zip --task gates")]
    Import {
        #[arg(value_name = "ZIP_OR_DIR")]
        source: PathBuf,
        /// The task that the cases are for
        #[arg(long)]
        task: String,
        /// Replace cases that differ
        #[arg(long)]
        force: bool,
    },
    /// Receive problems from the Competitive Companion browser extension
    #[command(after_help = "Examples:\n  grader listen\n  grader listen --port 10043")]
    Listen {
        /// The port on 127.0.0.1
        #[arg(long, value_name = "P", default_value_t = DEFAULT_PORT)]
        port: u16,
        /// The language of the sources made where there is no project [default: your template's, or cpp]
        #[arg(long, value_name = "L")]
        lang: Option<String>,
    },
    /// Check the sandbox, the toolchains and the steadiness of timing
    #[command(after_help = "Examples:\n  grader doctor")]
    Doctor,
    /// Print a completion script for a shell
    #[command(
        after_help = "Examples:\n  source <(grader completions bash)\n  grader completions fish > ~/.config/fish/completions/grader.fish"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Run {
    /// A task, task/variant, a glob, or a source file
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// Judge again on every save
    #[arg(long, conflicts_with_all = ["shard", "baseline", "csv"])]
    pub watch: bool,
    /// Print each case's output, standard error and dialogue, even if it passes
    #[arg(long, conflicts_with = "cached")]
    pub show: bool,
    #[command(flatten)]
    pub explain: ExplainFlags,
    /// Say what would be judged, on which tests and under which rules, and build nothing
    #[arg(long, conflicts_with_all = ["watch", "shard", "baseline", "validate", "Outputs"])]
    pub list: bool,
    #[command(flatten)]
    pub running: Running,
    #[command(flatten)]
    pub cases: Cases,
    /// Stop at the first unexpected result
    #[arg(long, help_heading = FOR_CI)]
    pub fail_fast: bool,
    /// Stop each solution at its first failing case, and go on to the next
    #[arg(long, help_heading = FOR_CI)]
    pub first_failure: bool,
    /// Reuse the results of runs in which nothing has changed
    #[arg(long, conflicts_with = "watch", help_heading = FOR_CI)]
    pub cached: bool,
    /// First hold each input to the task's validators or shape
    #[arg(long, conflicts_with = "watch", help_heading = FOR_CI)]
    pub validate: bool,
    /// Do the Kth of N equal shares of the work
    #[arg(long, value_name = "K/N", value_parser = parse_shard, help_heading = FOR_CI)]
    pub shard: Option<(usize, usize)>,
    /// Fail on what is worse than in this JSON result
    #[arg(long, value_name = "FILE", help_heading = FOR_CI)]
    pub baseline: Option<PathBuf>,
    /// List the failures that the baseline already has, and fail only on others
    // A run that stopped at a known failure would never reach a new one.
    #[arg(long, requires = "baseline", conflicts_with_all = ["fail_fast", "first_failure", "watch", "list"], help_heading = FOR_CI)]
    pub only_new: bool,
    #[command(flatten)]
    pub outputs: Outputs,
}

const ON_CASES_ONLY: [&str; 4] = ["patterns", "from", "instructions", "overtime"];

#[derive(Args)]
pub struct Compare {
    /// A task, or the first of the source files to compare
    pub task: String,
    /// The variants to compare [default: all]
    #[arg(value_name = "VARIANT")]
    pub variants: Vec<String>,
    /// Run at rising sizes, up to the bound or until each variant breaks a limit
    #[arg(long, conflicts_with = "size", conflicts_with_all = ON_CASES_ONLY)]
    pub grow: bool,
    /// Run at these sizes, such as 8,12,16 or 8..20
    #[arg(long, value_name = "SIZES", conflicts_with_all = ON_CASES_ONLY)]
    pub size: Option<Sizes>,
    /// How long to go on timing [default: 10s, or 30s at rising sizes]
    #[arg(long, value_name = "T", value_parser = parse_time)]
    pub budget: Option<Duration>,
    #[command(flatten)]
    pub inputs: InputFlags,
    #[command(flatten)]
    pub running: Running,
    #[command(flatten)]
    pub cases: Cases,
    #[command(flatten)]
    pub outputs: Outputs,
}

#[derive(Args)]
pub struct Report {
    /// One whole result, or all the shards of one
    #[arg(value_name = "RESULT.json", required = true)]
    pub results: Vec<PathBuf>,
    #[command(flatten)]
    pub outputs: Outputs,
}

impl Cli {
    /// Lets options come before the command's name, as in `grader -C DIR -j1 stress TASK`.
    pub fn parse_in_any_order(mut args: Vec<OsString>) -> Self {
        let mut grammar = Self::command();
        let valued: Vec<_> = grammar
            .get_arguments()
            .filter(|arg| arg.get_action().takes_values())
            .collect();
        let awaits_value = |word: &str| match word.strip_prefix("--") {
            Some(long) => valued.iter().any(|arg| arg.get_long() == Some(long)),
            None => {
                word[1..].find(|short| valued.iter().any(|arg| arg.get_short() == Some(short)))
                    == Some(word.len().max(2) - 2)
            }
        };
        let mut place = 1;
        while let Some(option) = args
            .get(place)
            .map(|word| word.to_string_lossy())
            .filter(|word| word.starts_with('-') && word != "--")
        {
            place += 1 + usize::from(awaits_value(&option));
        }
        if args
            .get(place)
            .is_some_and(|word| grammar.find_subcommand(word).is_some())
        {
            args[1..=place].rotate_right(1);
        }
        // `try_parse_from` would build the grammar a second time.
        let mut matches = (grammar.try_get_matches_from_mut(args))
            .unwrap_or_else(|error| without_far_guess(error).exit());
        let typed = TypedFlags::new(&grammar, &matches);
        let cli = Self::from_arg_matches_mut(&mut matches)
            .unwrap_or_else(|error| error.format(&mut grammar).exit());
        Self { typed, ..cli }
    }
}

impl Common {
    pub fn user_folder(&self) -> Option<PathBuf> {
        crate::problem::config::user_folder().filter(|_| !self.no_user_config)
    }
}

/// clap suggests a flag that merely shares some letters with the unknown one.
fn without_far_guess(mut error: clap::Error) -> clap::Error {
    let flag = |kind| {
        Some(
            error
                .get(kind)?
                .to_string()
                .trim_start_matches('-')
                .to_owned(),
        )
    };
    if let (Some(typed), Some(guess)) = (
        flag(ContextKind::InvalidArg),
        flag(ContextKind::SuggestedArg),
    ) && !text::is_close(&typed, &guess)
    {
        error.remove(ContextKind::SuggestedArg);
        error.remove(ContextKind::Usage);
    }
    error
}

fn parse_shard(text: &str) -> Result<(usize, usize), String> {
    let shard = text
        .split_once('/')
        .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    let is_valid =
        |&(index, count): &(usize, usize)| (1..=count).contains(&index) && count <= 100_000;
    shard
        .filter(is_valid)
        .ok_or_else(|| "expected K/N with K from 1 to N, such as 2/4".to_owned())
}
