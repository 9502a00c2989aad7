//! Describes a failing input, and puts it where the user can get at it.

use anyhow::Result;
use serde::Serialize;

use super::failure::{Excerpt, FailingInput, Failure, start_of};
use super::origin::Stage;
use super::search::Search;
use super::setup::StressSetup;
use super::tally::{Counts, Worst};
use crate::base::streams::{Captured, Content};
use crate::base::terms::Verdict;
use crate::engine::judge::Hint;
use crate::model::plan::Case;

const SHOWN_DIALOGUE_LINES: usize = 30;
const SCHEMA: u32 = 1;

/// This is saved as JSON, so its fields keep their names.
#[derive(Serialize)]
pub struct Outcome {
    stress_schema: u32,
    pub variants: usize,
    #[serde(flatten)]
    pub counts: Counts,
    #[serde(skip)]
    pub answers: Answers,
    /// Why the first doubtful input was one.
    #[serde(skip)]
    pub first_doubt: Option<String>,
    #[serde(skip)]
    pub has_one_output: bool,
    /// No input was made for the bounds, since the user or a generator chose the sizes.
    #[serde(skip)]
    pub lacks_hard_inputs: bool,
    pub worst: Vec<Worst>,
    pub failure: Option<FailingInput>,
}

/// What an output was held to.
#[derive(Clone, Copy)]
pub enum Answers {
    None,
    /// Several answers may be right, and there is no checker.
    Any,
    /// A checker was given the output as the answer too.
    OwnToChecker,
    OfPeers,
    OfReference,
}

impl Outcome {
    pub(super) fn new(search: &Search) -> Self {
        let (setup, tally) = (search.setup, &search.tally);
        let answers = match setup.task.checkers() {
            _ if setup.task.takes_any_answer() => Answers::Any,
            _ if setup.reference.is_some() => Answers::OfReference,
            _ if setup.has_opponent() => Answers::OfPeers,
            [] => Answers::None,
            _ => Answers::OwnToChecker,
        };
        Self {
            stress_schema: SCHEMA,
            variants: setup.variants.len(),
            counts: tally.counts.clone(),
            answers,
            first_doubt: tally.first_doubt.clone(),
            has_one_output: tally.has_one_output() && setup.task.interactor().is_none(),
            lacks_hard_inputs: search.hard.is_empty(),
            worst: Vec::new(),
            failure: None,
        }
    }
}

impl StressSetup<'_> {
    pub fn hints(&self, failure: &mut Failure) -> Vec<Hint> {
        let case = self
            .case_of(failure)
            .map_or((&failure.input).into(), Into::into);
        let runner = &self.variants[failure.variant];
        (self.engine.pool).alone(|worker| runner.hints(worker, case, true, &mut failure.attempt))
    }

    /// The task's own case, if that is what failed.
    fn case_of(&self, failure: &Failure) -> Option<&Case> {
        let name = failure
            .origin
            .case
            .as_ref()
            .filter(|_| failure.stage == Stage::Case)?;
        self.task.cases.iter().find(|case| case.name == *name)
    }

    pub fn describe(&self, failure: &Failure, so_far: &Outcome) -> Result<FailingInput> {
        let (run, finding) = (&failure.attempt.run, &failure.attempt.finding);
        let runner = &self.variants[failure.variant];
        let variant = &runner.solution.name;
        let author = failure.answer.as_ref().map(|answer| &answer.author);
        let author = author.filter(|author| *author != variant);
        let is_open = finding.verdict() == Verdict::WrongAnswer && self.reference.is_none();
        Ok(FailingInput {
            task: self.task.name.clone(),
            variant: variant.clone(),
            verdict: finding.verdict(),
            message: finding.to_string(),
            disagrees_with: author.filter(|_| is_open).cloned(),
            doubts: match failure.stage {
                Stage::Case => Vec::new(),
                _ => self.task.doubts().to_vec(),
            },
            reference_finding: None,
            stage: failure.stage,
            inputs_tried: so_far.counts.inputs(),
            filter: (runner.solution.filter.clone())
                .unwrap_or_else(|| format!("{}/{variant}", self.task.name)),
            origin: failure.origin.clone(),
            is_edited: failure.is_edited,
            input: start_of(failure.input.content())?,
            input_bytes: failure.input.len(),
            outputs: self.outputs(failure)?,
            stderr: runner.telling_stderr(run),
            transcript: (failure.attempt.transcript.as_ref())
                .map(|log| log.last_lines(SHOWN_DIALOGUE_LINES)),
            input_path: String::new(),
            case: None,
        })
    }

    fn outputs(&self, failure: &Failure) -> Result<Vec<Excerpt>> {
        let variant = &self.variants[failure.variant].solution.name;
        let excerpt = |author: &str, content, is_expected| {
            anyhow::Ok(Excerpt {
                author: author.to_owned(),
                text: start_of(content)?,
                is_expected,
            })
        };
        let mut outputs = Vec::new();
        if self.task.interactor().is_some() {
            return Ok(outputs);
        } else if let Some(path) = self.case_of(failure).and_then(|case| case.answer.as_ref()) {
            outputs.push(excerpt(
                &self.engine.builder.shown(path),
                Content::file(path).text_if(true),
                true,
            )?);
        } else if let Some(answer) = failure
            .answer
            .as_ref()
            .filter(|answer| answer.author != *variant)
        {
            outputs.push(excerpt(&answer.author, answer.output().content(), false)?);
        }
        outputs.push(excerpt(
            variant,
            failure.attempt.run.stdout.content(),
            false,
        )?);
        Ok(outputs)
    }

    /// With no answer to trust, or an input that may be illegal, only the input is kept.
    pub fn keep(
        &self,
        failure: &Failure,
        may_be_case: bool,
        found: &mut FailingInput,
    ) -> Result<()> {
        if let Some(case) = self.case_of(failure) {
            (found.input_path, found.case) = (
                self.engine.builder.shown(&case.input),
                Some(case.name.clone()),
            );
            return Ok(());
        }
        let Some(answer) = failure
            .answer
            .as_ref()
            .filter(|_| may_be_case && self.reference.is_some() && found.doubts.is_empty())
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
