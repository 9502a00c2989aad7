//! `--explain`, which comes between showing a run's verdicts and saving its reports.

use clap::Args;

use super::Shell;
use crate::engine::{Engine, Options};
use crate::model::results::Report;
use crate::tools::explain;

#[derive(Args)]
pub struct ExplainFlags {
    /// Find the line of a crash, a TLE or an overflow [default: for one solution on a terminal]
    #[arg(long, overrides_with = "no_explain")]
    explain: bool,
    /// Do not look for that line
    #[arg(long)]
    no_explain: bool,
}

impl ExplainFlags {
    pub fn is_wanted(&self, options: &Options, solutions: usize, shell: &Shell) -> bool {
        // Whoever asks for checks wants the line at which one failed, and the library's message lacks that.
        let is_watched = shell.console.is_on_terminal() || options.build.has_checks();
        let is_usual = solutions == 1 && is_watched && !shell.common.quiet;
        !self.no_explain && (self.explain || is_usual)
    }

    /// Adds the explanations to the report, and shows each. It stops at an interrupt.
    pub fn apply(&self, engine: &Engine, report: &mut Report, shell: &Shell) {
        let (console, is_alone) = (&shell.console, report.solutions.len() == 1);
        if !self.is_wanted(&engine.options, report.solutions.len(), shell) {
            return;
        }
        for solution in &mut report.solutions {
            let place = explain::case_to_explain(engine, solution, self.explain);
            let checks_passes =
                self.explain && is_alone && solution.passes() == solution.cases.len();
            if shell.cancel.is_set() || place.is_none() && !checks_passes {
                continue;
            }
            console.activity("Looking for the line to blame. Ctrl-C skips this.");
            match place {
                Some(place) => explain::explain(engine, solution, place),
                None => explain::check_passes(engine, solution),
            }
            console.end_activity();
            console.explanation(solution, is_alone);
        }
    }
}
