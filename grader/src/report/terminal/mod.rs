//! The report that people read as a run goes on.

mod closing;
mod evidence;
mod explanation;
mod growth;
mod layout;
mod live;
mod plan;
mod progress;
mod shape;
mod stress;

pub use stress::Rerun;

use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::adapter::strip_str;
use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use terminal_size::terminal_size_of;

use crate::base::terms::Verdict;
use crate::base::text::{LocatedLine, printable, printable_line};
use crate::os::{self, lock};
use crate::report::figures::wording;
use progress::{Progress, ProgressLine};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    /// Only what went wrong.
    Quiet,
    /// The closing tables too.
    Tables,
    Normal,
    Verbose,
}

/// All text for people goes through here. Its methods escape what they are given.
pub struct Console {
    verbosity: Verbosity,
    /// The run has so many problems that each gets one row.
    is_archive: AtomicBool,
    /// A report has taken standard output.
    uses_stderr: bool,
    /// Every case is listed with its details.
    pub shows_everything: bool,
    /// A compiler's warnings are shown even for a solution that passes.
    pub shows_warnings: bool,
    color: ColorChoice,
    /// Absent when piped, so that lines stay whole for grep.
    size: Option<TerminalSize>,
    /// Where a result's paths start.
    root: Mutex<PathBuf>,
    /// Where the user stands, which `-C` does not change.
    start: PathBuf,
    progress: Mutex<Option<ProgressLine>>,
    listing: Mutex<live::Listing>,
    said_lacks: Mutex<HashSet<String>>,
    /// Text that waits for a clear screen, while it is not known whether anything will be judged.
    held: Mutex<Option<Vec<Held>>>,
}

struct Held {
    text: String,
    is_for_stderr: bool,
}

/// Escapes the text, then colours it.
pub fn paint(style: Style, text: impl AsRef<str>) -> String {
    format!("{style}{}{style:#}", printable(text.as_ref()))
}

pub fn is_github_actions() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

fn is_dumb() -> bool {
    std::env::var_os("TERM").is_some_and(|name| name == "dumb")
}

fn verdict_style(verdict: Verdict, is_expected: bool) -> Style {
    match verdict {
        Verdict::Accepted if is_expected => GOOD,
        Verdict::Skipped => DIM,
        _ if is_expected => WARNING,
        _ => BAD,
    }
}

#[derive(Clone, Copy)]
struct TerminalSize {
    columns: usize,
    rows: usize,
}

impl Console {
    pub fn new(verbosity: Verbosity, color: ColorChoice, uses_stderr: bool) -> Self {
        let size = match uses_stderr {
            true => terminal_size_of(std::io::stderr()),
            false => terminal_size_of(std::io::stdout()),
        };
        let size = size.map(|(width, height)| TerminalSize {
            columns: width.0.into(),
            rows: height.0.into(),
        });
        Self {
            verbosity,
            is_archive: AtomicBool::default(),
            uses_stderr,
            shows_everything: false,
            shows_warnings: false,
            color,
            size: size.filter(|size| size.columns >= 40),
            root: Mutex::default(),
            start: std::env::current_dir().unwrap_or_default(),
            progress: Mutex::default(),
            listing: Mutex::default(),
            said_lacks: Mutex::default(),
            held: Mutex::default(),
        }
    }

    pub fn set_root(&self, root: &Path) {
        root.clone_into(&mut lock(&self.root));
    }

    pub fn set_task_count(&self, tasks: usize) {
        self.is_archive
            .store(wording::is_archive(tasks), Ordering::Relaxed);
    }

    /// Whether an archive's passes are left to its closing table.
    fn is_brief(&self) -> bool {
        self.is_archive.load(Ordering::Relaxed)
            && self.verbosity == Verbosity::Normal
            && !self.shows_everything
    }

    /// Whether a solution that is as expected gets no lines of its own.
    fn is_terse(&self) -> bool {
        self.verbosity < Verbosity::Normal || self.is_brief()
    }

    pub fn is_on_terminal(&self) -> bool {
        match self.uses_stderr {
            true => std::io::stderr().is_terminal(),
            false => std::io::stdout().is_terminal(),
        }
    }

    fn width(&self) -> Option<usize> {
        self.size.map(|size| size.columns)
    }

    /// On a terminal, holds all text back, to go on a clear screen once there is something new to show.
    pub fn begin_screen(&self) {
        match self.size.filter(|_| !is_dumb()) {
            Some(_) => *lock(&self.held) = Some(Vec::new()),
            None => self.print("\n"),
        }
    }

    /// Leaves the last screen as it is, unless it has been cleared already. Returns whether the
    /// screen was kept.
    pub fn keep_last_screen(&self) -> bool {
        lock(&self.held).take().is_some()
    }

    fn show_new_screen(&self) {
        let Some(held) = lock(&self.held).take() else {
            return;
        };
        self.write_as(ColorChoice::Always, CLEAR_SCREEN, self.uses_stderr);
        held.iter()
            .for_each(|piece| self.write(&piece.text, piece.is_for_stderr));
    }

    /// Prints text whose parts have been through [`paint`].
    pub fn print(&self, painted: &str) {
        self.write(&defused(painted), self.uses_stderr);
    }

    /// A sentence, wrapped to the terminal.
    pub fn say(&self, style: Style, text: &str) {
        self.print(&self.paragraph(0, style, &printable_line(text)));
    }

    /// A line of a checklist: a short label, and text that wraps beside it.
    pub fn item(&self, style: Style, label: &str, text: &str) {
        let label = format!("  {label:9}");
        let text = self.paragraph(label.len(), Style::new(), text);
        self.print(&(paint(style, &label) + text.trim_start_matches(' ')));
    }

    pub fn notice(&self, text: &str) {
        self.write(
            &defused(&self.paragraph(0, WARNING, &printable_line(format!("note: {text}")))),
            true,
        );
    }

    pub fn error(&self, error: &anyhow::Error) {
        self.end_activity();
        self.show_new_screen();
        let message = os::describe_error(error);
        let (first, rest) = message.split_once('\n').unwrap_or((&message, ""));
        // Indented, so that no name with a newline in it can pass for a line of the grader's.
        let rest = String::from_iter(rest.lines().map(|line| format!("  {}\n", printable(line))));
        let first = match LocatedLine::parse(first).filter(|line| line.column.is_some()) {
            Some(located) => {
                let words = &format!("error: {}", located.words);
                paint(
                    BAD,
                    self.located(&LocatedLine { words, ..located }).trim_end(),
                ) + "\n"
            }
            None => self.paragraph(0, BAD, &format!("error: {first}")),
        };
        self.write(&defused(&(first + &rest)), true);
    }

    /// Workflow commands, which are meant to be obeyed.
    pub fn print_commands(&self, commands: &str) {
        self.write(commands, self.uses_stderr);
    }

    /// Tells of slow work that comes before the judging.
    fn step(&self, text: &str) {
        self.show_new_screen();
        if self.is_brief() {
            self.activity(text);
        } else if self.verbosity >= Verbosity::Tables {
            let line = printable_line(text);
            self.write(&defused(&self.paragraph(0, DIM, &line)), true);
        }
    }

    /// Shows what is going on, on a terminal only, until the next activity.
    pub fn activity(&self, text: &str) {
        self.show_progress(Progress::Words(printable_line(text)));
    }

    pub fn end_activity(&self) {
        *lock(&self.progress) = None;
    }

    fn show_progress(&self, progress: Progress) {
        match &mut *lock(&self.progress) {
            Some(line) => line.replace(progress),
            line if self.verbosity > Verbosity::Quiet => *line = ProgressLine::show(progress),
            None => {}
        }
    }

    fn write(&self, text: &str, is_for_stderr: bool) {
        if let Some(held) = &mut *lock(&self.held) {
            let text = text.to_owned();
            return held.push(Held {
                text,
                is_for_stderr,
            });
        }
        self.write_as(self.color, text, is_for_stderr);
    }

    /// Errors are dropped: after `grader | head`, the exit status and the report files still count.
    fn write_as(&self, color: ColorChoice, text: &str, is_for_stderr: bool) {
        let write = || {
            _ = if is_for_stderr {
                write_whole(std::io::stderr(), color, text)
            } else {
                write_whole(std::io::stdout(), color, text)
            };
        };
        match &*lock(&self.progress) {
            Some(line) => line.make_way(write),
            None => write(),
        }
    }

    fn paragraph(&self, indent: usize, style: Style, text: &str) -> String {
        let room = self.width().map_or(usize::MAX, |width| width - indent);
        let text = printable(text);
        let lines = text.lines().flat_map(|line| layout::wrap(line, room));
        lines
            .map(|line| format!("{:indent$}{style}{line}{style:#}\n", ""))
            .collect()
    }
}

/// Strips colours first, where they are not wanted, so that the text costs one system call.
fn write_whole(mut stream: impl RawStream, color: ColorChoice, text: &str) -> std::io::Result<()> {
    let color = if color == ColorChoice::Auto {
        AutoStream::choice(&stream)
    } else {
        color
    };
    if color == ColorChoice::Never {
        stream.write_all(strip_str(text).to_string().as_bytes())
    } else {
        stream.write_all(text.as_bytes())
    }
}

/// Under GitHub Actions, a line that looks like a workflow command is obeyed, whoever wrote it.
fn defused(text: &str) -> String {
    if !is_github_actions() {
        return text.to_owned();
    }
    let defuse = |line: &str| {
        let is_command = strip_str(line).to_string().trim_start().starts_with("::");
        if is_command {
            line.replacen("::", ":\\x3a", 1)
        } else {
            line.to_owned()
        }
        .replace("##[", "##\\x5b")
    };
    text.split_inclusive('\n').map(defuse).collect()
}
