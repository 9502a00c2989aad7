//! What `grader stress` says.

use anstyle::Style;

use super::{BAD, Console, DIM, GOOD, Verbosity, paint};
use crate::base::terms::{KIB, Verdict};
use crate::base::text::units::{show_size, show_time};
use crate::base::text::{count, printable_line, thousands};
use crate::report::figures::text_block::TextBlock;
use crate::report::figures::{NEAR, run_command};
use crate::shape::InputRecipe;
use crate::tools::stress::{Answers, Event, Excerpt, FailingInput, Outcome, Peak, Stage, Worst};
use std::time::Duration;

/// The arguments that a command must repeat.
pub struct Rerun<'a> {
    /// The flags that `grader run` needs.
    pub flags: &'a [String],
    /// A saved case lies where the task does not look.
    pub saves_apart: bool,
    /// All that `gen` needs but the input's origin.
    pub for_gen: &'a [String],
}

impl Rerun<'_> {
    fn gen_command(&self, origin: InputRecipe) -> String {
        let valued = [
            ("--size", origin.has_size.then(|| origin.size.to_string())),
            ("--seed", Some(origin.seed.to_string())),
            ("--style", origin.style.map(|style| style.to_string())),
            ("--lengths", origin.lengths.word().map(str::to_owned)),
        ];
        let mut words = vec!["grader", "gen"];
        words.extend(self.for_gen.iter().map(String::as_str));
        for (flag, value) in &valued {
            words.extend(value.iter().flat_map(|value| [*flag, value]));
        }
        shlex::try_join(words).unwrap_or_default()
    }
}

impl Console {
    pub fn stress_event(&self, event: Event) {
        match event {
            Event::NothingToCompare => self.notice(
                "with no reference and no second variant to trust, stress can find only crashes \
                 and broken limits",
            ),
            Event::Began(search) => {
                let (inputs, seed) = (count(search.runs, "input"), search.first_seed);
                self.unless_quiet(DIM, &format!("Trying up to {inputs} with --seed {seed}"));
                self.begin_judging(search.runs);
            }
            Event::BeganAtBounds {
                inputs,
                size,
                is_sanitized,
            } => {
                let size = size
                    .map(|size| format!(" at size {}", thousands(size)))
                    .unwrap_or_default();
                let how = if is_sanitized {
                    ", under the sanitizers"
                } else {
                    ""
                };
                self.end_activity();
                self.unless_quiet(
                    DIM,
                    &format!("Trying up to {}{size}{how}", count(inputs, "hard input")),
                );
                self.begin_judging(inputs);
            }
            Event::SizeLowered { size, fault } => {
                let cause = fault.map_or(
                    "larger inputs took too long to answer".to_owned(),
                    |fault| format!("the reference fails on larger inputs ({fault})"),
                );
                self.notice(&format!(
                    "{cause}, so their size was kept to {}",
                    thousands(size)
                ))
            }
            Event::ValuesLowered => {
                self.notice("large values took too long to answer, so they were kept small")
            }
            Event::NoSanitizers(why) => {
                self.notice(&format!("the sanitizers could not be used: {why}"))
            }
            Event::ShapeWouldHelp => self.notice(
                "a generator can only be asked for other inputs; \
                 with a shape in --input, this one could be shrunk further",
            ),
            Event::InputTried => self.advance(),
            Event::EveryInputWasTheSame => self.notice(
                "every input was the same; the generator is run as \
                 `gen SEED SIZE`, and should use SEED",
            ),
            Event::Found(found) => {
                let (tried, origin, size) =
                    (found.inputs_tried, found.origin, bytes(found.input_bytes));
                let line = format!(
                    "{} on input {tried} ({origin}, {size}). Shrinking it.",
                    headline(found)
                );
                self.say(Style::new(), &line);
            }
            Event::SeedDoesNotRepeat => self.notice(
                "the generator gave two inputs for one SEED, \
                 so --seed cannot repeat this run",
            ),
            Event::Shrinking { bytes: size } => {
                self.activity(&format!("Shrinking: {}", bytes(size)))
            }
            Event::ShrinkingRanOutOfTime => {
                self.notice("shrinking ran out of time; --budget gives it more")
            }
            Event::Shrunk(found) => self.failing_input(found),
        }
    }

    pub fn stress_outcome(&self, outcome: &Outcome, rerun: &Rerun) {
        self.end_activity();
        let Some(found) = &outcome.failure else {
            return self.no_failure(outcome);
        };
        let path = self.path(&found.input_path);
        let (words, command) = match &found.case {
            Some(_) if rerun.saves_apart => {
                let flags = [&["--cases".to_owned(), path.clone()], rerun.flags].concat();
                (
                    format!("Saved outside the package as {path}, with its answer. To rerun it:"),
                    run_command(found.filter.clone(), None, &flags),
                )
            }
            Some(case) => (
                format!("Saved as {path}, with its answer. To rerun it:"),
                run_command(found.filter.clone(), Some(case), rerun.flags),
            ),
            None if found.stage == Stage::Small || found.is_edited => {
                let remedy = "With a reference it would be saved as a case.";
                return self.say(
                    Style::new(),
                    &format!("The input is kept in {path}. {remedy}"),
                );
            }
            None => (
                format!("The input is kept in {path}. To make it again:"),
                rerun.gen_command(found.origin),
            ),
        };
        self.say(Style::new(), &words);
        // The command is not wrapped, so that it can be copied.
        self.print(&paint(
            Style::new(),
            format!("   {}\n", printable_line(command)),
        ));
    }

    fn no_failure(&self, outcome: &Outcome) {
        let (inputs, variants) = (
            count(outcome.small_inputs + outcome.hard_inputs, "input"),
            count(outcome.variants, "variant"),
        );
        self.unless_quiet(
            GOOD,
            &format!("No failure in {inputs}, each run on {variants}."),
        );
        for Worst {
            variant,
            cpu_ms,
            memory_kb,
            ..
        } in &outcome.worst
        {
            let line = |what: &str, peak: &Peak, show: &dyn Fn(f64) -> String| {
                let share = 100.0 * peak.value / peak.limit;
                let style = if share < 100.0 * NEAR {
                    Style::new()
                } else {
                    BAD
                };
                self.unless_quiet(
                    style,
                    &format!(
                        "{variant}: {what} {}, {share:.0}% of {}, on {}",
                        show(peak.value),
                        show(peak.limit),
                        peak.origin
                    ),
                );
            };
            line("slowest", cpu_ms, &|ms| {
                show_time(Duration::from_secs_f64(ms / 1000.0))
            });
            line("largest", memory_kb, &|kb| show_size(kb as u64 * KIB));
        }
        if let Some(caveat) = caveat(outcome) {
            self.unless_quiet(Style::new(), &caveat);
        }
    }

    fn failing_input(&self, found: &FailingInput) {
        self.end_activity();
        let headline = format!("\n{}: {}", printable_line(headline(found)), found.message);
        self.print(&self.paragraph(0, BAD, &headline));
        let show = |caption: &str, text: &str| {
            self.print(&self.text_block(0, &TextBlock::plain(caption, text)))
        };
        if found.stage == Stage::Small || found.verdict == Verdict::WrongAnswer {
            let edited = found.is_edited.then_some("cut down from ");
            show(
                &format!("Input ({}{})", edited.unwrap_or_default(), found.origin),
                &found.input,
            );
            for Excerpt { author, text } in &found.outputs {
                show(&format!("Output of {author}"), text);
            }
        } else {
            let mixed = if found.origin.style.is_none() {
                ", mixed styles"
            } else {
                ""
            };
            self.say(
                Style::new(),
                &format!(
                    "Input: {}{mixed}, {}",
                    found.origin,
                    bytes(found.input_bytes)
                ),
            );
        }
        if let Some(transcript) = &found.transcript {
            show("Dialogue", transcript);
        }
        if !found.stderr.is_empty() {
            show("Standard error", &found.stderr);
        }
    }

    fn unless_quiet(&self, style: Style, text: &str) {
        if self.verbosity > Verbosity::Quiet {
            self.say(style, text);
        }
    }
}

/// What a pass does not show about the answers.
fn caveat(outcome: &Outcome) -> Option<String> {
    let small = outcome.small_inputs - outcome.small_inputs_checked;
    let hard = outcome.hard_inputs - outcome.hard_inputs_checked;
    Some(match outcome.answers {
        Answers::OwnToChecker => format!(
            "The checker had no answer but the solution's own{}; --reference FILE gives it one.",
            if hard > 0 {
                ", and saw no hard input"
            } else {
                ""
            }
        ),
        Answers::OfAnother if small > 0 => format!(
            "Answers were not checked on {}, since no other variant ran to its end.",
            count(small + hard, "input")
        ),
        _ if hard == 0 => return None,
        Answers::None => {
            "Answers were not checked; --reference FILE checks them against a brute force."
                .to_owned()
        }
        Answers::OfAnother => format!(
            "Answers were not checked on {hard} of the hard inputs, which were beyond the reference."
        ),
    })
}

fn headline(found: &FailingInput) -> String {
    match &found.disagrees_with {
        Some(other) => format!("{} and {other} disagree", found.variant),
        None => format!("{}/{} gets {}", found.task, found.variant, found.verdict),
    }
}

fn bytes(size: u64) -> String {
    count(size as usize, "byte")
}
