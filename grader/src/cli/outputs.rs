//! The end that the judging commands share: the reports, then the exit status.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::Exit;
use crate::base::text::RealPath;
use crate::model::results::{self, Outcome, Report};
use crate::os::OPEN_STREAMS;
use crate::problem::Project;
use crate::report::terminal::{Console, is_github_actions};
use crate::report::{csv, github, html, json, junit, markdown};
use crate::store::{Workspace, keep_previous, spare_name, write_atomically};

/// Even an empty file with one of these extensions is half of a case.
const CASE_EXTENSIONS: [&str; 3] = ["in", "out", "ans"];
/// This many bytes at the start of a file tell whether it is a report.
const OPENING_BYTES: u64 = 512;

#[derive(Args, Default)]
#[command(next_help_heading = "Reports (- is standard output)")]
pub struct Outputs {
    /// Save the whole result as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write Markdown
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Write one self-contained HTML page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write several people's standings for a spreadsheet
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
}

/// A kind of report, and how to know an earlier one.
struct ReportFormat {
    render: fn(&Report) -> String,
    extensions: &'static [&'static str],
    /// Tells from the start of a file whether the grader wrote it.
    is_opening: fn(&str) -> bool,
    /// People add notes and marks to such a report, and its start does not show that.
    may_be_edited: bool,
}

const JSON: ReportFormat = ReportFormat {
    render: json::render,
    extensions: &["json"],
    is_opening: |start| {
        start.starts_with("{\n  \"schema\"") && start.contains("\"grader_version\"")
            || start.starts_with("{\n  \"stress_schema\"")
    },
    may_be_edited: false,
};
const JUNIT: ReportFormat = ReportFormat {
    render: junit::render,
    extensions: &["xml"],
    is_opening: |start| start.starts_with("<?xml") && start.contains("<testsuites name=\"grader\""),
    may_be_edited: false,
};
const MARKDOWN: ReportFormat = ReportFormat {
    render: markdown::render,
    extensions: &["md", "markdown"],
    is_opening: |start| start.starts_with("## ✓") || start.starts_with("## ✗"),
    may_be_edited: true,
};
const HTML: ReportFormat = ReportFormat {
    render: html::render,
    extensions: &["html", "htm"],
    is_opening: |start| start.starts_with("<!DOCTYPE html>") && start.contains("<title>grader: "),
    may_be_edited: false,
};
const CSV: ReportFormat = ReportFormat {
    render: csv::render,
    extensions: &["csv"],
    is_opening: csv::is_opening,
    may_be_edited: true,
};

/// Where a command saves JSON that is not a result.
pub struct JsonFile<'a>(&'a Path);

impl<'a> JsonFile<'a> {
    pub fn new(path: &'a Path) -> Result<Self> {
        JSON.check(path)?;
        let holds_result =
            !is_stdout(path) && !is_stream(path) && path.is_file() && results::load(path).is_ok();
        ensure!(
            !holds_result,
            "will not write over the result in {}",
            path.display()
        );
        Ok(Self(path))
    }

    pub fn write(self, content: &impl serde::Serialize, console: &Console) -> Result<()> {
        JSON.write(
            self.0,
            &(serde_json::to_string_pretty(content)? + "\n"),
            console,
        )
    }
}

impl ReportFormat {
    fn check(&self, path: &Path) -> Result<()> {
        let shown = path.display();
        ensure!(
            is_stdout(path) || !path.is_dir(),
            "cannot write a report to {shown}, which is a folder"
        );
        ensure!(
            !self.is_foreign(path) || self.is_named_for_it(path),
            "will not write a report over {shown}; give the report a file name of its own"
        );
        Ok(())
    }

    /// `--json sol.cpp` and `--html result.json` are forgotten file names.
    fn is_named_for_it(&self, path: &Path) -> bool {
        (path.real_path()).is_ok_and(|file| has_extension(&file, self.extensions))
    }

    /// Whether a report at `path` would replace something that is not an earlier report.
    fn is_foreign(&self, path: &Path) -> bool {
        if is_stdout(path) || is_stream(path) || !path.is_file() {
            return false;
        }
        let mut start = Vec::new();
        match File::open(path).and_then(|file| file.take(OPENING_BYTES).read_to_end(&mut start)) {
            Ok(0) => has_extension(path, &CASE_EXTENSIONS),
            Ok(_) => !(self.is_opening)(&String::from_utf8_lossy(&start)),
            Err(_) => true,
        }
    }

    /// `--markdown README.md` and `--junit problem.xml` may be slips too, so the old file is kept.
    fn write(&self, path: &Path, content: &str, console: &Console) -> Result<()> {
        let is_file = !is_stdout(path) && !is_stream(path);
        let workspace = (self.may_be_edited && is_file)
            .then(workspace)
            .transpose()?;
        let has_text = || {
            path.metadata()
                .is_ok_and(|file| file.is_file() && file.len() > 0)
        };
        if self.is_foreign(path) {
            set_aside(path, "was no report", console)?;
        } else if has_text()
            && workspace
                .as_ref()
                .is_some_and(|workspace| !workspace.has_written(path))
        {
            set_aside(path, "may have been edited", console)?;
        }
        write(path, content)?;
        workspace.inspect(|workspace| workspace.note_written(path));
        Ok(())
    }
}

/// Writing a report is no reason to start a `.grader/`.
fn workspace() -> Result<Workspace> {
    let (root, _) = Project::locate(&[])?;
    Workspace::open(root.join(".grader").is_dir().then_some(&root))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    (extensions.iter()).any(|known| extension.eq_ignore_ascii_case(known))
}

/// Keeps a copy of a person's file that is about to be replaced, and says why and where.
pub fn set_aside(path: &Path, why: &str, console: &Console) -> Result<()> {
    let shown = path.display();
    let previous = keep_previous(path)
        .with_context(|| format!("will not write over {shown}, since no copy of it can be kept"))?;
    console.notice(&format!(
        "{shown} {why}, so it is kept as {}",
        previous.display()
    ));
    Ok(())
}

impl Outputs {
    fn requested(&self) -> impl Iterator<Item = (&Path, ReportFormat)> {
        let all = [
            (&self.json, JSON),
            (&self.junit, JUNIT),
            (&self.markdown, MARKDOWN),
            (&self.html, HTML),
            (&self.csv, CSV),
        ];
        all.into_iter()
            .filter_map(|(path, format)| Some((path.as_deref()?, format)))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.requested().map(|(path, _)| path)
    }

    pub fn takes_stdout(&self) -> bool {
        self.paths().any(is_stdout)
    }

    /// Finds what would spoil the reports before the work is done, not after.
    pub fn check(&self) -> Result<()> {
        let mut taken = HashSet::new();
        for (path, format) in self.requested() {
            let shown = path.display();
            let place = (!is_stdout(path)).then(|| std::path::absolute(path).ok());
            ensure!(taken.insert(place), "two reports cannot both go to {shown}");
            format.check(path)?;
        }
        Ok(())
    }

    /// Refuses `--csv` where there would be nothing to write.
    pub fn check_standings(&self, has_standings: bool) -> Result<()> {
        ensure!(
            self.csv.is_none() || has_standings,
            "--csv writes standings, which need a whole run of several people's sources, as in `grader students/`"
        );
        Ok(())
    }

    pub fn publish(&self, report: &Report, console: &Console) -> Result<Exit> {
        console.closing(report);
        self.save(report, console)
    }

    pub fn save(&self, report: &Report, console: &Console) -> Result<Exit> {
        self.save_sparing(None, report, console)
    }

    /// A run that fails must not become its own `baseline`, since the next run would then pass.
    pub fn save_sparing(
        &self,
        baseline: Option<&Path>,
        report: &Report,
        console: &Console,
    ) -> Result<Exit> {
        let spared = baseline.filter(|_| !matches!(report.outcome(), Outcome::Met));
        let spared = spared.and_then(|path| path.real_path().ok());
        // One report that cannot be written must not cost the others.
        let save = |(path, format): (&Path, ReportFormat)| {
            let place = match self.json.as_deref() == Some(path) {
                true if spared.is_some() && path.real_path().ok() == spared => {
                    let place = spare_name(path, "failed", |spare| !JSON.is_foreign(spare));
                    console.notice(&format!(
                        "{} stays the baseline, and this result is in {}",
                        path.display(),
                        place.display()
                    ));
                    place
                }
                true => place_for_result(path, report, console)?,
                false => path.to_owned(),
            };
            format.write(&place, &(format.render)(report), console)
        };
        let mut written = Vec::from_iter(self.requested().map(save));
        if is_github_actions() {
            let root = root_in_repository().unwrap_or_default();
            console.print_commands(&github::annotations(report, &root));
        }
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
        {
            let appended = append(path.as_ref(), github::step_summary(report).as_bytes());
            written.push(appended.context("cannot write to GITHUB_STEP_SUMMARY"));
        }
        written.into_iter().collect::<Result<()>>()?;
        Ok(match report.outcome() {
            Outcome::Met => Exit::Met,
            Outcome::Unmet => Exit::Unmet,
            Outcome::CouldNotJudge => Exit::CouldNotJudge,
        })
    }
}

/// A complete result is never lost to an incomplete one. Scripts count on finding the result of a
/// run that stopped by its own rules at `path`, so then the earlier result is moved aside.
fn place_for_result(path: &Path, report: &Report, console: &Console) -> Result<PathBuf> {
    let is_whole = |report: &Report| report.complete && !report.interrupted;
    let holds_whole = || !is_stream(path) && results::load(path).is_ok_and(|old| is_whole(&old));
    if is_whole(report) || is_stdout(path) || !holds_whole() {
        return Ok(path.to_owned());
    }
    let beside = |ending| spare_name(path, ending, |spare| !JSON.is_foreign(spare));
    let [partial, previous] = ["partial", "previous"].map(beside);
    if report.interrupted {
        console.notice(&format!(
            "{} keeps its complete result, and this one is in {}",
            path.display(),
            partial.display()
        ));
        return Ok(partial);
    }
    let shown = previous.display();
    write_atomically(&previous, &std::fs::read(path)?)
        .with_context(|| format!("cannot write {shown}"))?;
    console.notice(&format!(
        "this result is incomplete, so the complete one before it is kept in {shown}"
    ));
    Ok(path.to_owned())
}

fn root_in_repository() -> Option<PathBuf> {
    let repository = PathBuf::from(std::env::var_os("GITHUB_WORKSPACE")?);
    let (root, _) = Project::locate(&[]).ok()?;
    Some(
        root.strip_prefix(repository.real_path().ok()?)
            .ok()?
            .to_owned(),
    )
}

pub fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new(OPEN_STREAMS[0])
}

/// An open descriptor, which may lead to a log that must not be replaced.
pub fn is_stream(path: &Path) -> bool {
    OPEN_STREAMS.iter().any(|stream| path.starts_with(stream))
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let content = content.as_ref();
    if is_stdout(path) {
        return to_stdout(content);
    }
    let written = match is_stream(path) {
        true => append(path, content),
        false => write_atomically(path, content),
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn append(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = File::options().append(true).create(true).open(path)?;
    file.write_all(content)
}

pub fn to_stdout(content: &[u8]) -> Result<()> {
    match io::stdout()
        .write_all(content)
        .and_then(|()| io::stdout().flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(()),
    }
}
