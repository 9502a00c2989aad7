//! `grader --validate`

use anyhow::{Result, bail, ensure};

use super::Shell;
use crate::base::text::{count, printable_line};
use crate::engine::{Assignment, Engine};
use crate::report::terminal::DIM;
use crate::tools::inputs;

const MOST_SHOWN: usize = 10;

/// A verdict on an invalid input would mean nothing, so that is an error. Returns the notices.
pub fn validate(engine: &Engine, assignments: &[Assignment], shell: &Shell) -> Result<Vec<String>> {
    let (validated, console) = (inputs::validate(engine, assignments)?, &shell.console);
    (validated.omissions.iter()).for_each(|notice| console.notice(notice));
    let objections = &validated.objections;
    if !objections.is_empty() {
        let mut words = format!(
            "{} failed validation, so nothing is judged",
            count(objections.len(), "input")
        );
        for objection in objections.iter().take(MOST_SHOWN) {
            let indented = objection.words.replace('\n', "\n   | ");
            words += &format!("\n{}: {indented}", printable_line(&objection.case));
        }
        if objections.len() > MOST_SHOWN {
            words += &format!("\nand {} more", objections.len() - MOST_SHOWN);
        }
        bail!(words);
    }
    ensure!(
        validated.inputs > 0 || assignments.is_empty(),
        "--validate has nothing to check the inputs with"
    );
    if !shell.common.quiet {
        console.say(
            DIM,
            &format!("{} passed validation.", count(validated.inputs, "input")),
        );
    }
    Ok(validated.omissions)
}
