//! Refuses YAML that the loader would expand without bound, or follow until its stack is full.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use yaml_rust2::parser::{Event, Parser};

use crate::base::terms::MIB;

pub const LARGEST_FILE: u64 = 2 * MIB;
const MOST_LEVELS: usize = 64;

/// A mistake in the text is left for the loader to report.
pub fn check(text: &str, place: &str) -> Result<()> {
    let mut parser = Parser::new_from_str(text);
    // Each value counts as its length and one more, with aliases written out.
    let (mut size, mut aliased) = (0, 0);
    let (mut open, mut sizes) = (Vec::new(), HashMap::new());
    while let Ok((event, mark)) = parser.next_token() {
        match event {
            Event::StreamEnd => break,
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, size));
                size += 1;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                sizes.extend(open.pop().map(|(anchor, start)| (anchor, size - start)));
            }
            Event::Scalar(text, _, anchor, _) => {
                size += text.len() as u64 + 1;
                sizes.insert(anchor, text.len() as u64 + 1);
            }
            Event::Alias(anchor) => {
                let copied = sizes.get(&anchor).copied().unwrap_or(1);
                (size, aliased) = (size + copied, aliased + copied);
            }
            _ => {}
        }
        ensure!(
            open.len() <= MOST_LEVELS && aliased <= LARGEST_FILE,
            "{place}:{}: past the limit of {MOST_LEVELS} levels, or of {} MB from aliases",
            mark.line(),
            LARGEST_FILE / MIB
        );
    }
    Ok(())
}
