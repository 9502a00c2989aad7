//! Describes a failing input, and puts it where the user can get at it.

use anyhow::Result;
use serde::Serialize;

use super::bounds::Worst;
use super::round::Failure;
use super::setup::StressSetup;
use crate::base::streams::Captured;
use crate::base::terms::Verdict;
use crate::base::text;
use crate::engine::judge::Hint;
use crate::shape::InputRecipe;

const SHOWN_BYTES: usize = 2000;
const SHOWN_LINES: usize = 40;

const SHOWN_DIALOGUE_LINES: usize = 30;
const SCHEMA: u32 = 1;

/// This is saved as JSON, so its fields keep their names.
#[derive(Serialize)]
pub struct Outcome {
    stress_schema: u32,
    pub variants: usize,
    pub small_inputs: usize,
    #[serde(skip)]
    pub small_inputs_checked: usize,
    pub hard_inputs: usize,
    pub hard_inputs_checked: usize,
    #[serde(skip)]
    pub answers: Answers,
    pub sanitized_inputs: usize,
    pub worst: Vec<Worst>,
    pub failure: Option<FailingInput>,
}

/// What an output was held to.
#[derive(Clone, Copy)]
pub enum Answers {
    None,
    /// A checker was given the output as the answer too.
    OwnToChecker,
    OfAnother,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Small,
    Hard,
    Sanitized,
}

#[derive(Serialize)]
pub struct FailingInput {
    pub task: String,
    pub variant: String,
    pub verdict: Verdict,
    pub message: String,
    /// The variant that gave the answer. With no reference, there is no telling which variant is
    /// wrong.
    pub disagrees_with: Option<String>,
    pub stage: Stage,
    #[serde(skip)]
    pub inputs_tried: usize,
    /// What selects the variant on a command line.
    #[serde(skip)]
    pub filter: String,
    pub origin: InputRecipe,
    pub is_edited: bool,
    pub input: String,
    pub input_bytes: u64,
    /// The answer, if there is one, and then what the variant printed.
    pub outputs: Vec<Excerpt>,
    pub stderr: String,
    pub transcript: Option<String>,
    /// Where the whole input is kept, and the name of the case that it has become.
    pub input_path: String,
    pub case: Option<String>,
}

#[derive(Serialize)]
pub struct Excerpt {
    pub author: String,
    pub text: String,
}

impl Outcome {
    pub(super) fn new(setup: &StressSetup) -> Self {
        let answers = match setup.task.checkers() {
            _ if setup.reference.is_some() || setup.peers.len() > 1 => Answers::OfAnother,
            [] => Answers::None,
            _ => Answers::OwnToChecker,
        };
        Self {
            stress_schema: SCHEMA,
            answers,
            variants: setup.variants.len(),
            small_inputs: 0,
            small_inputs_checked: 0,
            hard_inputs: 0,
            hard_inputs_checked: 0,
            sanitized_inputs: 0,
            worst: Vec::new(),
            failure: None,
        }
    }
}

impl StressSetup<'_> {
    pub fn hints(&self, failure: &mut Failure) -> Vec<Hint> {
        let (runner, case) = (&self.variants[failure.variant], (&failure.input).into());
        (self.engine.pool).alone(|worker| runner.hints(worker, case, true, &mut failure.attempt))
    }

    pub fn describe(
        &self,
        failure: &Failure,
        stage: Stage,
        so_far: &Outcome,
    ) -> Result<FailingInput> {
        let (run, finding) = (&failure.attempt.run, &failure.attempt.finding);
        let runner = &self.variants[failure.variant];
        let variant = &runner.solution.name;
        let answer = (failure.answer.as_ref()).map(|answer| (&answer.author, answer.output()));
        let outputs = (answer.into_iter().chain([(variant, &run.stdout)]))
            .filter(|_| self.task.interactor().is_none());
        let excerpt = |(author, output): (&String, _)| {
            Ok(Excerpt {
                author: author.clone(),
                text: start_of(output)?,
            })
        };
        let is_open = finding.verdict() == Verdict::WrongAnswer && self.reference.is_none();
        Ok(FailingInput {
            task: self.task.name.clone(),
            variant: variant.clone(),
            verdict: finding.verdict(),
            message: finding.to_string(),
            disagrees_with: (answer.map(|(author, _)| author.clone()))
                .filter(|author| is_open && author != variant),
            stage,
            inputs_tried: so_far.small_inputs + so_far.hard_inputs,
            filter: (runner.solution.filter.clone())
                .unwrap_or_else(|| format!("{}/{variant}", self.task.name)),
            origin: failure.origin,
            is_edited: failure.is_edited,
            input: start_of(&failure.input)?,
            input_bytes: failure.input.len(),
            outputs: outputs.map(excerpt).collect::<Result<_>>()?,
            stderr: runner.telling_stderr(run),
            transcript: (failure.attempt.transcript.as_ref())
                .map(|log| log.last_lines(SHOWN_DIALOGUE_LINES)),
            input_path: String::new(),
            case: None,
        })
    }

    /// With no answer to trust, only the input is kept.
    pub fn keep(
        &self,
        failure: &Failure,
        may_be_case: bool,
        found: &mut FailingInput,
    ) -> Result<()> {
        let Some(answer) = failure
            .answer
            .as_ref()
            .filter(|_| may_be_case && self.reference.is_some())
        else {
            found.input_path = self.keep_input(&failure.input)?;
            return Ok(());
        };
        let saved = self.inputs.save("stress", &failure.input, answer)?;
        (found.input_path, found.case) =
            (self.engine.builder.shown(&saved.input), Some(saved.name));
        Ok(())
    }

    /// Returns the saved input's path from the root.
    pub(super) fn keep_input(&self, input: &Captured) -> Result<String> {
        Ok(self.engine.builder.shown(&self.inputs.keep(input)?))
    }
}

fn start_of(text: &Captured) -> Result<String> {
    // A few bytes more, for `clipped` to find the end of a character.
    let head = text.content().head(SHOWN_BYTES + 4)?;
    let lines = head.split_inclusive(|&byte| byte == b'\n');
    let length: usize = lines.take(SHOWN_LINES).map(<[u8]>::len).sum();
    Ok(text::clipped(&head, length.min(SHOWN_BYTES)))
}
