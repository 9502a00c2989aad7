//! A mistake in the text of a shape, and how it is pointed out.

use unicode_width::UnicodeWidthStr;

use crate::base::text;

#[derive(Debug)]
pub struct Mistake {
    pub at: usize,
    pub words: String,
}

impl Mistake {
    pub fn new(at: usize, words: impl Into<String>) -> Self {
        Self {
            at,
            words: words.into(),
        }
    }

    pub fn shown_in(&self, shape: &str) -> String {
        let start = shape[..self.at]
            .rfind('\n')
            .map_or(0, |newline| newline + 1);
        let shown = |part: &str| text::printable(part.replace('\t', " "));
        let line = shown(shape[start..].lines().next().unwrap_or_default());
        let indent = " ".repeat(shown(&shape[start..self.at]).width());
        format!("in the shape, {}\n  {line}\n  {indent}^", self.words)
    }
}
