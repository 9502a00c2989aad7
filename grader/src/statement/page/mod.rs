//! From a text in any markup to the sections of a statement, and their sentences.

mod html;
mod latex;
mod markdown;
mod sections;
mod sentences;

use super::math::Notation;
use super::pattern::{MARKS, pattern};
pub use sections::Sections;
pub use sentences::{Sentence, sentences, tokens};

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub text: String,
    /// The markup kept this line as it was typed, as it does a sample's.
    pub is_verbatim: bool,
}

pub struct Page {
    pub lines: Vec<Line>,
    /// There was no markup, so nothing says where a formula or a sample ends.
    pub is_plain: bool,
}

impl Page {
    pub fn notation(&self) -> Notation {
        let any = |pattern: &regex_lite::Regex| {
            self.lines.iter().any(|line| pattern.is_match(&line.text))
        };
        if any(pattern!(
            r"⟦|\$[^$]*\\(?:le|dots|ldots)[^$]*\$|\$[a-z]\$|\\\("
        )) {
            Notation::Tex
        } else if self.is_plain && any(pattern!(r"^(?:\u{200b}|≤|[\u{1d400}-\u{1d7ff}])$")) {
            Notation::Katex
        } else {
            Notation::Flat
        }
    }

    pub fn read(text: &str) -> Self {
        let text = without_marks(text)
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace('\u{feff}', "");
        let is_markdown = pattern!(
            r"(?m)^(?:#{1,6} +\**|\*\*)(?:input|constraints)",
            "(?m)^```"
        )
        .is_match(&text);
        let is_document = pattern!(r"^\s*<(?:!doctype|html)").is_match(&text);
        let mut is_plain = false;
        let mut lines = if is_markdown && !is_document {
            without_code_formulas(markdown::read(&text))
        } else if pattern!(r"</(?:p|div|pre|h[1-6]|html)>").is_match(&text) {
            html::read(&text)
        } else if pattern!(r"\\(?:(?:sub)?section\*?\{|InputFile|begin\{Input\})").is_match(&text) {
            latex::read(&text)
        } else {
            let line = |text: &str| Line {
                text: text.to_owned(),
                is_verbatim: false,
            };
            is_plain = true;
            text.lines().map(line).collect()
        };
        // This comes after the markup, whose entities may stand for such spaces.
        let is_odd_space = |character: char| character.is_whitespace() && !character.is_ascii();
        for line in &mut lines {
            line.text = line.text.replace(is_odd_space, " ");
        }
        Self { lines, is_plain }
    }
}

/// Only the reader may set marks, since the patterns rely on each mark being closed.
fn without_marks(text: &str) -> String {
    text.replace(MARKS, "'")
}

/// Some pages set their formulas as code. Those are read as if they were typed in the text.
fn without_code_formulas(mut lines: Vec<Line>) -> Vec<Line> {
    let is_formula = |line: &Line| pattern!(r"‹[^›]*\d ?(?:≤|<=)").is_match(&line.text);
    if lines.iter().any(is_formula) {
        for line in &mut lines {
            line.text = line.text.replace(['‹', '›'], "");
        }
    }
    lines
}

/// Gathers running text into lines, as a browser would show it.
#[derive(Default)]
struct Writer {
    lines: Vec<Line>,
    line: String,
    is_verbatim: bool,
}

impl Writer {
    fn text(&mut self, text: &str) {
        for character in text.chars() {
            match character {
                '\n' if self.is_verbatim => self.push_line(),
                '\n' | '\t' if !self.is_verbatim => self.line.push(' '),
                _ => self.line.push(character),
            }
        }
    }

    fn formula(&mut self, tex: &str) {
        self.line.extend(["⟦", &tex.replace('\n', " "), "⟧"]);
    }

    fn end_line(&mut self) {
        match self.line.trim().is_empty() {
            true => self.line.clear(),
            false => self.push_line(),
        }
    }

    fn set_verbatim(&mut self, is_verbatim: bool) {
        self.end_line();
        // An empty line keeps two verbatim blocks apart.
        self.lines.extend(self.is_verbatim.then(Line::default));
        self.is_verbatim = is_verbatim;
    }

    fn push_line(&mut self) {
        let text = std::mem::take(&mut self.line);
        self.lines.push(Line {
            text,
            is_verbatim: self.is_verbatim,
        });
    }

    fn finish(mut self) -> Vec<Line> {
        self.end_line();
        self.lines
    }
}
