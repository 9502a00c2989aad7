//! The valid inputs that a search has met, and makes more of.

use std::collections::{HashMap, VecDeque};

use anyhow::Result;

use super::setup::StressSetup;
use crate::base::streams::Content;
use crate::store::Key;

/// Inputs are kept for this many different outputs, and this many of the latest for each.
const MOST_OUTPUTS: usize = 256;
const MOST_FOR_OUTPUT: usize = 8;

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
            ..Self::default()
        })
    }

    /// `output` is the digest of what the first variant printed.
    pub fn add(&mut self, text: Vec<u8>, output: Option<Key>) {
        if !self.places.contains_key(&output) && self.by_output.len() < MOST_OUTPUTS {
            self.places.insert(output, self.by_output.len());
            self.by_output.push(VecDeque::new());
        }
        if let Some(&place) = self.places.get(&output) {
            self.by_output[place].push_front(Parent { text, case: None });
            self.by_output[place].truncate(MOST_FOR_OUTPUT);
        }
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
