//! Ways to make an input smaller, knowing only that it is lines of tokens.
//!
//! The edits are guesses, and many give an invalid input. The task's validator sorts those out.

mod cut;
mod lists;
mod numbers;
#[cfg(test)]
mod tests;

pub use lists::List;
pub use numbers::lower_values;

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    lines: Vec<String>,
}

/// Where a token is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TokenPosition {
    line: usize,
    token: usize,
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
    fn tokens(&self, line: usize) -> impl Iterator<Item = &str> {
        let line = self.lines.get(line).map_or("", String::as_str);
        line.split_ascii_whitespace()
    }

    fn width(&self, line: usize) -> usize {
        self.tokens(line).count()
    }

    fn edit_line(&mut self, line: usize, edit: impl FnOnce(&mut Vec<String>)) {
        let mut tokens = self.tokens(line).map(str::to_owned).collect();
        edit(&mut tokens);
        self.lines[line] = tokens.join(" ");
    }

    fn set(&mut self, place: TokenPosition, value: impl ToString) {
        self.edit_line(place.line, |tokens| tokens[place.token] = value.to_string());
    }
}
