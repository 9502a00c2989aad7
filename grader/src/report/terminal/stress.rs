//! What `grader stress` says.

use anstyle::Style;

use super::{BAD, Console, DIM, GOOD, Verbosity, paint};
use crate::base::terms::{KIB, Verdict};
use crate::base::text::units::{show_size, show_time};
use crate::base::text::{count, printable_line, shell_line, thousands};
use crate::report::figures::text_block::TextBlock;
use crate::report::figures::{NEAR, run_command};
use crate::shape::InputRecipe;
use crate::tools::stress::{
    Answers, Counts, Event, Excerpt, FailingInput, HardPass, Outcome, Peak, Stage, Technique, Worst,
};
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
        shell_line(words)
    }
}

impl Console {
    pub fn stress_event(&self, event: Event) {
        match event {
            Event::NothingToCompare => self.notice(
                "with no reference and no second variant to trust, stress can find only crashes \
                 and broken limits",
            ),
            Event::OpponentDropped { name, fault } => {
                self.notice(&format!("no answer is taken from {name}, which {fault}"))
            }
            Event::Began(settings) => {
                let inputs = settings.runs.map_or("inputs".to_owned(), |runs| {
                    format!("up to {}", count(runs, "input"))
                });
                let time = settings
                    .time
                    .map(|time| format!(" for {}", show_time(time)));
                let (time, seed) = (time.unwrap_or_default(), settings.first_seed);
                self.unless_quiet(DIM, &format!("Trying {inputs}{time} with --seed {seed}"));
            }
            Event::Searching { inputs } => {
                self.activity(&format!("Tried {}", count(inputs, "input")))
            }
            Event::BeganHard { inputs, size, pass } => {
                let size = size.map(|size| format!(" at size {}", thousands(size)));
                let hard = count(inputs, "hard input");
                let words = match pass {
                    HardPass::Limits => format!("Trying up to {hard}{}", size.unwrap_or_default()),
                    HardPass::Sanitizers => format!("Trying {hard} under the sanitizers"),
                    HardPass::Answers => format!("Checking the answers to {hard}"),
                };
                self.end_activity();
                self.unless_quiet(DIM, &words);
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
            Event::HardInputTried => self.advance(),
            Event::Found(found) => {
                let (tried, origin, size) =
                    (found.inputs_tried, &found.origin, bytes(found.input_bytes));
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
        self.caution(&found.doubts);
        let path = self.path(&found.input_path);
        let run_case = |case| run_command(found.filter.clone(), Some(case), rerun.flags);
        let (words, command) = match &found.case {
            Some(case) if found.stage == Stage::Case => ("To rerun it:".to_owned(), run_case(case)),
            Some(_) if rerun.saves_apart => {
                let flags = [&["--cases".to_owned(), path.clone()], rerun.flags].concat();
                (
                    format!("Saved outside the package as {path}, with its answer. To rerun it:"),
                    run_command(found.filter.clone(), None, &flags),
                )
            }
            Some(case) => (
                format!("Saved as {path}, with its answer. To rerun it:"),
                run_case(case),
            ),
            None if found.origin.technique == Technique::Hard && !found.is_edited => (
                format!("The input is kept in {path}. To make it again:"),
                rerun.gen_command(found.origin.recipe),
            ),
            None => {
                let remedy = match outcome.answers {
                    Answers::OfReference | Answers::Any => "",
                    _ if !found.doubts.is_empty() => "",
                    _ if found.stage != Stage::Small => "",
                    _ => " With a reference it would be saved as a case.",
                };
                return self.say(
                    Style::new(),
                    &format!("The input is kept in {path}.{remedy}"),
                );
            }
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
            count(outcome.counts.inputs(), "input"),
            count(outcome.variants, "variant"),
        );
        self.unless_quiet(
            GOOD,
            &format!("No failure in {inputs}, each run on {variants}."),
        );
        self.unless_quiet(Style::new(), &what_was_tried(&outcome.counts));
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
        let remarks = [
            (outcome.lacks_hard_inputs).then_some(
                "No input was made for the bounds, so this says little about the limits.",
            ),
            (outcome.has_one_output)
                .then_some("Every output was the same, so the inputs may miss what matters."),
        ];
        for remark in caveat(outcome)
            .as_deref()
            .into_iter()
            .chain(remarks.into_iter().flatten())
        {
            self.unless_quiet(Style::new(), remark);
        }
        if let Some(doubt) = &outcome.first_doubt {
            self.notice(&format!(
                "a doubtful input is not held against the solution; {doubt}"
            ));
        }
    }

    fn failing_input(&self, found: &FailingInput) {
        self.end_activity();
        let headline = format!("\n{}: {}", printable_line(headline(found)), found.message);
        self.print(&self.paragraph(0, BAD, &headline));
        let show = |caption: &str, text: &str| {
            self.print(&self.text_block(0, &TextBlock::plain(caption, text)))
        };
        if matches!(found.stage, Stage::Case | Stage::Small)
            || found.verdict == Verdict::WrongAnswer
        {
            let edited = found.is_edited.then_some("cut down from ");
            show(
                &format!("Input ({}{})", edited.unwrap_or_default(), found.origin),
                &found.input,
            );
            for Excerpt {
                author,
                text,
                is_expected,
            } in &found.outputs
            {
                match is_expected {
                    true => show("Expected output", text),
                    false => show(&format!("Output of {author}"), text),
                }
            }
        } else {
            let mixed = if found.origin.has_recipe() && found.origin.recipe.style.is_none() {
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
        if let Some(finding) = &found.reference_finding {
            self.notice(&format!(
                "the answer may be what is wrong, since under the sanitizers {finding}"
            ));
        }
    }

    fn unless_quiet(&self, style: Style, text: &str) {
        if self.verbosity > Verbosity::Quiet {
            self.say(style, text);
        }
    }
}

fn what_was_tried(counts: &Counts) -> String {
    let size = counts
        .largest_size
        .map(|size| format!("size {} and ", thousands(size)));
    let mut words = format!(
        "They were all different, up to {}{}, and {} had their answers checked.",
        size.unwrap_or_default(),
        bytes(counts.largest_bytes),
        thousands(counts.checked() as u64)
    );
    if counts.cases > 0 {
        words += &format!(
            " The task's {} ran first.",
            count(counts.cases, "small case")
        );
    }
    if counts.rejected_inputs > 0 {
        words += &format!(
            " The validator rejected {} more.",
            thousands(counts.rejected_inputs)
        );
    }
    if counts.doubtful_inputs > 0 {
        words += &format!(
            " {} left out.",
            match counts.doubtful_inputs {
                1 => "1 doubtful input was".to_owned(),
                inputs => format!("{} were", count(inputs, "doubtful input")),
            }
        );
    }
    words
}

/// Why some answers were not checked.
fn caveat(
    Outcome {
        counts, answers, ..
    }: &Outcome,
) -> Option<String> {
    let unchecked = counts.inputs() - counts.checked();
    Some(match answers {
        Answers::OwnToChecker => {
            "The checker had no answer but the solution's own; --reference FILE gives it one."
                .to_owned()
        }
        _ if unchecked == 0 => return None,
        Answers::Any => {
            "Answers were not checked, since several may be right; --checker FILE checks them."
                .to_owned()
        }
        Answers::None => {
            "Answers were not checked; --reference FILE checks them against a brute force."
                .to_owned()
        }
        Answers::OfPeers => format!(
            "Answers were not checked on {}, since no other variant ran to its end.",
            count(unchecked, "input")
        ),
        Answers::OfReference => format!(
            "Answers were not checked on {}, which were beyond the reference.",
            count(unchecked, "input")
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
