//! What the commands that make inputs say of a shape that nobody typed.

use anstyle::Style;

use super::{Console, DIM, Verbosity, WARNING, defused, paint};
use crate::base::text::printable_line;

impl Console {
    /// Shows the lines of a shape file on standard error. With `-q`, only its doubts are shown.
    pub fn shape(&self, caption: &str, lines: &str, doubts: &[String]) {
        let mut text = String::new();
        if self.verbosity > Verbosity::Quiet {
            text += &self.paragraph(0, DIM, &printable_line(caption));
            // A shape is not wrapped, so that it can be copied.
            for line in lines.lines() {
                text += &match line.starts_with('#') {
                    true => self.paragraph(3, DIM, line),
                    false => paint(Style::new(), format!("   {line}")) + "\n",
                };
            }
        }
        if !doubts.is_empty() {
            text += &self.paragraph(
                0,
                WARNING,
                "The shape may allow inputs that the statement does not:",
            );
            text += &self.list_of(doubts);
        }
        self.write(&defused(&text), true);
    }

    /// Follows a failure on an input that a shape with these doubts has made.
    pub fn caution(&self, doubts: &[String]) {
        if !doubts.is_empty() {
            let words = "This holds only if the input meets what the shape leaves in doubt, so it is not saved as a case:";
            self.print(&(self.paragraph(0, WARNING, words) + &self.list_of(doubts)));
        }
    }

    /// A sentence on standard error, unless `-q` is given.
    pub fn aside(&self, text: &str) {
        if self.verbosity > Verbosity::Quiet {
            self.prompt(text);
        }
    }

    pub fn prompt(&self, text: &str) {
        self.write(
            &defused(&self.paragraph(0, Style::new(), &printable_line(text))),
            true,
        );
    }

    fn list_of(&self, doubts: &[String]) -> String {
        let item =
            |doubt: &String| self.paragraph(3, WARNING, &format!("- {}", printable_line(doubt)));
        doubts.iter().map(item).collect()
    }
}
