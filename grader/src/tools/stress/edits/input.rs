//! An input as lines of tokens.

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub(super) lines: Vec<String>,
}

/// Where a token is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TokenPosition {
    pub(super) line: usize,
    pub(super) token: usize,
}

impl Input {
    pub fn parse(text: &str) -> Self {
        let lines = text.lines().map(str::to_owned).collect();
        Self { lines }
    }

    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [line, "\n"]).collect()
    }

    pub fn number(&self, place: TokenPosition) -> Option<i128> {
        self.tokens(place.line).nth(place.token)?.parse().ok()
    }

    /// A line past the last has no tokens.
    pub(super) fn tokens(&self, line: usize) -> impl Iterator<Item = &str> {
        let line = self.lines.get(line).map_or("", String::as_str);
        line.split_ascii_whitespace()
    }

    pub(super) fn width(&self, line: usize) -> usize {
        self.tokens(line).count()
    }

    pub(super) fn edit_line(&mut self, line: usize, edit: impl FnOnce(&mut Vec<String>)) {
        let mut tokens = self.tokens(line).map(str::to_owned).collect();
        edit(&mut tokens);
        self.lines[line] = tokens.join(" ");
    }

    pub(super) fn set(&mut self, place: TokenPosition, value: impl ToString) {
        self.edit_line(place.line, |tokens| tokens[place.token] = value.to_string());
    }
}
