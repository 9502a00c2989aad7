//! The folder in which a Kattis validator leaves its messages, its score and the next pass's input.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::base::streams::{Captured, Content};
use crate::base::text;

pub const MESSAGES: [&str; 3] = ["judgemessage.txt", "teammessage.txt", "judgeerror.txt"];
pub const SCORE: &str = "score.txt";
pub const MULTIPLIER: &str = "score_multiplier.txt";
pub const NEXT_INPUT: &str = "nextpass.in";
pub const LONGEST_FEEDBACK: usize = 4000;

/// What a Kattis validator has written. A folder has no content.
#[derive(Default)]
pub struct FeedbackFolder(pub BTreeMap<String, Option<Captured>>);

impl FeedbackFolder {
    pub fn take_next_input(&mut self) -> Option<Captured> {
        self.0.remove(NEXT_INPUT)?
    }

    pub fn tells_judges(&self, text: &str) -> Result<bool> {
        let holds = |content: Content| content.contains(text.as_bytes());
        Ok(self.content(MESSAGES[0]).map_or(Ok(false), holds)?)
    }

    pub fn content(&self, name: &str) -> Option<Content<'_>> {
        Some(self.0.get(name)?.as_ref()?.content())
    }

    pub fn start_of(&self, name: &str) -> Result<Option<String>> {
        let start = self
            .content(name)
            .map(|content| content.head(LONGEST_FEEDBACK));
        Ok((start.transpose()?).map(|start| text::printable(start.trim_ascii())))
    }
}
