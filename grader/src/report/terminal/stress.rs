//! What `grader stress` says.

use anstyle::Style;
use anyhow::Result;

use super::{BAD, Console, DIM, GOOD, Verbosity, paint};
use crate::report::figures::exhibit::Exhibit;
use crate::results::Verdict;
use crate::run::Captured;
use crate::stress::{Failure, Kept, Rig, Search};
use crate::text::{self, count};

const SHOWN_BYTES: usize = 2000;
const SHOWN_LINES: usize = 40;
const SHOWN_ERROR_LINES: usize = 12;

impl Console {
    pub fn stress_began(&self, search: &Search) {
        let (inputs, seed) = (count(search.runs, "input"), search.first_seed);
        if self.verbosity > Verbosity::Quiet {
            self.say(DIM, &format!("Trying up to {inputs} with --seed {seed}"));
        }
    }

    pub fn stress_passed(&self, rig: &Rig, tried: usize) {
        let (inputs, variants) = (count(tried, "input"), count(rig.variants.len(), "variant"));
        if self.verbosity > Verbosity::Quiet {
            self.say(
                GOOD,
                &format!("No failure in {inputs}, each run on {variants}."),
            );
        }
    }

    pub fn stress_failed(&self, rig: &Rig, failure: &Failure, tried: usize) {
        let (headline, origin, bytes) = (headline(rig, failure), failure.origin, bytes(failure));
        let line = format!("{headline} on input {tried} ({origin}, {bytes}). Shrinking it.");
        self.say(Style::new(), &line);
    }

    pub fn shrinking(&self, best: &Failure) {
        self.activity(&format!("Shrinking: {}", bytes(best)));
    }

    /// The small input, with both outputs.
    pub fn shrunk(&self, rig: &Rig, failure: &Failure) -> Result<()> {
        let (run, finding) = (&failure.attempt.run, &failure.attempt.finding);
        let message = finding.message.as_deref().unwrap_or_default();
        self.say(BAD, &format!("\n{}: {message}", headline(rig, failure)));

        let edited = if failure.is_edited {
            "cut down from "
        } else {
            ""
        };
        self.excerpt(
            &format!("Input ({edited}{})", failure.origin),
            &failure.input,
        )?;
        if rig.task.interactor.is_none() {
            if let Some(answer) = &failure.answer {
                self.excerpt(&format!("Output of {}", answer.author), &answer.output)?;
            }
            self.excerpt(&format!("Output of {}", name(rig, failure)), &run.stdout)?;
        }
        if run.stderr.len() > 0 {
            let end = run.stderr.last_lines(SHOWN_ERROR_LINES);
            self.print(&self.exhibit(0, &Exhibit::plain("Standard error", &end)));
        }
        Ok(())
    }

    /// `flags` are those that a rerun must repeat.
    pub fn kept(&self, rig: &Rig, failure: &Failure, kept: &Kept, flags: &[String]) -> Result<()> {
        let task = &rig.task.name;
        match kept {
            Kept::Case(case) => {
                let solution = format!("{task}/{}", name(rig, failure));
                let words = ["grader", "run", &solution, "--case", case];
                let rerun = shlex::try_join(words.into_iter().chain(flags.iter().map(|f| &**f)))?;
                let saved =
                    format!("Saved as cases/{task}/{case}.in, with its answer. To rerun it:");
                self.say(Style::new(), &saved);
                // Not wrapped, so that it can be copied.
                self.print(&paint(Style::new(), format!("   {rerun}\n")));
            }
            Kept::Input(path) => self.say(
                Style::new(),
                &format!(
                    "The input is kept in {path}. With a `reference` in judge.toml it would be \
                     saved as a case."
                ),
            ),
        }
        Ok(())
    }

    fn excerpt(&self, caption: &str, content: &Captured) -> Result<()> {
        if content.len() == 0 {
            self.say(DIM, &format!("{caption}: nothing"));
            return Ok(());
        }
        // A few bytes more, for `clipped` to find the end of a character.
        let head = content.head(SHOWN_BYTES + 4)?;
        let lines = head.split_inclusive(|&byte| byte == b'\n');
        let length: usize = lines.take(SHOWN_LINES).map(<[u8]>::len).sum();
        let shown = text::clipped(&head, length.min(SHOWN_BYTES));
        self.print(&self.exhibit(0, &Exhibit::plain(caption, &shown)));
        Ok(())
    }
}

/// With no reference, there is no telling which of two answers is the wrong one.
fn headline(rig: &Rig, failure: &Failure) -> String {
    let (name, verdict) = (name(rig, failure), failure.attempt.finding.verdict);
    let is_open = verdict == Verdict::WrongAnswer && rig.reference.is_none();
    match (failure.answer.as_ref()).filter(|answer| is_open && answer.author != name) {
        Some(answer) => format!("{name} and {} disagree", answer.author),
        None => format!("{}/{name} gets {verdict}", rig.task.name),
    }
}

fn name<'a>(rig: &'a Rig, failure: &Failure) -> &'a str {
    &rig.variants[failure.variant].solution.name
}

fn bytes(failure: &Failure) -> String {
    count(failure.input.len() as usize, "byte")
}
