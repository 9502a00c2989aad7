//! The valid inputs that a search has met, and makes more of.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use anyhow::Result;

use super::constants::constants_of;
use super::origin::Stage;
use super::series::Judged;
use super::setup::StressSetup;
use crate::base::streams::Content;
use crate::base::terms::KIB;
use crate::store::Key;

/// Inputs are kept for this many different outputs, and this many of the latest for each.
const MOST_OUTPUTS: usize = 256;
const MOST_FOR_OUTPUT: usize = 8;
/// A longer input is kept only if it is the slowest.
pub const LONGEST_PARENT: u64 = 2 * KIB;
/// A shorter time is mostly noise.
pub const LONG_RUN: Duration = Duration::from_millis(60);

pub struct Parent {
    pub text: Vec<u8>,
    /// The task's case, if the input is one.
    pub case: Option<String>,
}

#[derive(Default)]
pub struct Corpus {
    cases: Vec<Parent>,
    /// Each output is drawn equally often, so a rare answer gets as much attention as the usual one.
    by_output: Vec<VecDeque<Parent>>,
    places: HashMap<Option<Key>, usize>,
    pub constants: Vec<String>,
    pub slowest: Best<Duration>,
    pub with_largest_answer: Best<f64>,
}

/// The input with the highest score so far.
#[derive(Default)]
pub struct Best<Score> {
    score: Score,
    pub parent: Option<Parent>,
}

impl<Score: PartialOrd> Best<Score> {
    /// An equal score wins, so that a climb can cross level ground.
    fn offer(&mut self, score: Score, text: &[u8]) {
        if score >= self.score {
            let text = text.to_vec();
            (self.score, self.parent) = (score, Some(Parent { text, case: None }));
        }
    }
}

impl Corpus {
    pub fn new(setup: &StressSetup) -> Result<Self> {
        let mut cases = Vec::new();
        for case in setup.inputs.small_cases() {
            let text = Content::file(&case.input).text_if(true).head(usize::MAX)?;
            let fitted = setup.inputs.shape().and_then(|shape| shape.read(text).ok());
            cases.extend(fitted.map(|fitted| Parent {
                text: fitted.text,
                case: Some(case.name.clone()),
            }));
        }
        Ok(Self {
            cases,
            constants: constants_of(setup),
            ..Self::default()
        })
    }

    /// `work` is the time that the variants took beyond their start.
    pub fn learn(&mut self, judged: &mut Judged, work: Duration) {
        let round = &judged.round;
        let (Some(text), Some(run), None) = (judged.text.take(), round.runs.first(), &round.doubt)
        else {
            return;
        };
        if work >= LONG_RUN {
            self.slowest.offer(work, &text);
        }
        if judged.stage == Stage::Small
            && judged.bytes <= LONGEST_PARENT
            && round.no_answer.is_none()
        {
            if run.magnitude > 1.0 {
                self.with_largest_answer.offer(run.magnitude, &text);
            }
            self.add(text, run.output);
        }
    }

    /// `output` is the digest of what the first variant printed.
    fn add(&mut self, text: Vec<u8>, output: Option<Key>) {
        if !self.places.contains_key(&output) && self.by_output.len() < MOST_OUTPUTS {
            self.places.insert(output, self.by_output.len());
            self.by_output.push(VecDeque::new());
        }
        if let Some(&place) = self.places.get(&output) {
            self.by_output[place].push_front(Parent { text, case: None });
            self.by_output[place].truncate(MOST_FOR_OUTPUT);
        }
    }

    /// The task's cases in turn. The longest comes first, since it has the most structure.
    pub fn case(&self, turn: u64) -> Option<&Parent> {
        self.cases
            .iter()
            .rev()
            .nth((turn as usize).checked_rem(self.cases.len())?)
    }

    /// One of the task's cases for one draw in three.
    pub fn pick(&self, random: &mut fastrand::Rng) -> Option<&Parent> {
        let mut place = |count: usize| random.u64(..count.max(1) as u64) as usize;
        if !self.cases.is_empty() && (self.by_output.is_empty() || place(3) == 0) {
            return self.cases.get(place(self.cases.len()));
        }
        let inputs = self.by_output.get(place(self.by_output.len()))?;
        inputs.get(place(inputs.len()))
    }
}
