//! The last line of a terminal, which says what is going on.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub enum Progress {
    /// The words must be printable, and on one line.
    Words(String),
    Bar {
        done: usize,
        total: usize,
    },
}

/// The line stays on standard error until this is dropped.
pub struct ProgressLine {
    bar: ProgressBar,
    /// `stress` has new words thousands of times a second, too often to parse a style each time.
    shows_words: bool,
}

impl ProgressLine {
    /// Returns `None` unless standard error is a terminal that can erase a line.
    pub fn show(progress: Progress) -> Option<Self> {
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        let mut line = (!bar.is_hidden()).then_some(Self {
            bar,
            shows_words: false,
        })?;
        line.replace(progress);
        Some(line)
    }

    pub fn replace(&mut self, progress: Progress) {
        let style =
            |template| ProgressStyle::with_template(template).expect("the template is valid");
        match progress {
            Progress::Words(words) => {
                if !std::mem::replace(&mut self.shows_words, true) {
                    self.bar.set_style(style("{wide_msg}"));
                }
                self.bar.set_message(words);
            }
            Progress::Bar { done, total } => {
                self.shows_words = false;
                self.bar
                    .set_style(style("[{bar:30}] {pos}/{len}").progress_chars("=> "));
                self.bar.update(|state| {
                    state.set_len(total as u64);
                    state.set_pos(done as u64);
                });
            }
        }
    }

    pub fn advance(&mut self) {
        self.bar.inc(1);
    }

    /// Moves the line below what `write` prints.
    pub fn make_way(&self, write: impl FnOnce()) {
        self.bar.suspend(write);
    }
}
