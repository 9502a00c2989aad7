//! The last line of a terminal, which says what is going on.

use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

use terminal_size::terminal_size_of;
use unicode_width::UnicodeWidthChar;

const BAR_COLUMNS: usize = 30;
const ERASE_LINE: &str = "\r\x1b[K";
/// `stress` and `compare` have news thousands of times a second, so only a short burst is all drawn.
const FRAME: Duration = Duration::from_millis(50);
const BURST: Duration = Duration::from_secs(1);

pub enum Progress {
    /// They must be printable, and one line.
    Words(String),
    Bar {
        done: usize,
        total: usize,
    },
}

/// It is on standard error until it is dropped.
pub struct ProgressLine {
    progress: Progress,
    /// When the frames so far would have ended, had each lasted a [`FRAME`].
    frames_end: Instant,
}

impl Progress {
    /// A line that wrapped could not be erased.
    fn line(&self, columns: usize) -> String {
        let whole = match *self {
            Self::Words(ref words) => words.clone(),
            Self::Bar { done, total } => {
                let share = done as f64 / total.max(1) as f64;
                let bar = "=".repeat((share.min(1.0) * BAR_COLUMNS as f64) as usize) + ">";
                format!("[{bar:BAR_COLUMNS$.BAR_COLUMNS$}] {done}/{total}")
            }
        };
        let mut used = 0;
        let fits = |letter: &char| {
            used += letter.width().unwrap_or(0);
            used < columns
        };
        whole.chars().take_while(fits).collect()
    }
}

impl ProgressLine {
    /// Where standard error is a terminal that can erase a line.
    pub fn show(progress: Progress) -> Option<Self> {
        let frames_end = Instant::now();
        let can_erase = stderr().is_terminal() && !super::is_dumb();
        can_erase
            .then(|| Self {
                progress,
                frames_end,
            })
            .inspect(Self::draw)
    }

    pub fn replace(&mut self, progress: Progress) {
        self.progress = progress;
        self.draw_if_due();
    }

    pub fn advance(&mut self) {
        if let Progress::Bar { done, .. } = &mut self.progress {
            *done += 1;
            self.draw_if_due();
        }
    }

    /// Moves it below what `write` prints.
    pub fn make_way(&self, write: impl FnOnce()) {
        put(ERASE_LINE);
        write();
        self.draw();
    }

    fn draw_if_due(&mut self) {
        let now = Instant::now();
        if self.frames_end < now + BURST {
            self.frames_end = self.frames_end.max(now) + FRAME;
            self.draw();
        }
    }

    fn draw(&self) {
        let columns = terminal_size_of(stderr()).map_or(80, |(width, _)| width.0.into());
        put(&[ERASE_LINE, &self.progress.line(columns)].concat());
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        put(ERASE_LINE);
    }
}

fn put(text: &str) {
    _ = stderr().write_all(text.as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bar_keeps_its_width_and_no_line_reaches_the_edge() {
        let bar = |done, total| Progress::Bar { done, total }.line(80);
        assert_eq!(bar(0, 0), "[>                             ] 0/0");
        assert_eq!(bar(1, 3), "[==========>                   ] 1/3");
        assert_eq!(bar(4, 3), "[==============================] 4/3");
        assert_eq!(Progress::Words("a漢字b".to_owned()).line(5), "a漢");
    }
}
