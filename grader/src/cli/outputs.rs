//! The end that the judging commands share: the reports, then the exit status.

use std::collections::HashSet;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Exit;
use super::args::Outputs;
use crate::files::write_atomically;
use crate::report::figures::wording;
use crate::report::terminal::{Console, is_github_actions};
use crate::report::{github, html, json, junit, markdown};
use crate::results::{Report, Verdict};

type Renderer = fn(&Report) -> String;

impl Outputs {
    fn requested(&self) -> impl Iterator<Item = (&Path, Renderer)> {
        let all: [(_, Renderer); 4] = [
            (&self.json, json::render),
            (&self.junit, junit::render),
            (&self.markdown, markdown::render),
            (&self.html, html::render),
        ];
        all.into_iter()
            .filter_map(|(path, render)| Some((path.as_deref()?, render)))
    }

    pub fn takes_stdout(&self) -> bool {
        self.requested().any(|(path, _)| is_stdout(path))
    }

    /// Finds what would spoil the reports before the work is done, not after.
    pub fn check(&self) -> Result<()> {
        let mut taken = HashSet::new();
        for (path, _) in self.requested() {
            let shown = path.display();
            let place = (!is_stdout(path)).then(|| std::path::absolute(path).ok());
            ensure!(taken.insert(place), "two reports cannot both go to {shown}");
            ensure!(
                is_stdout(path) || !path.is_dir(),
                "cannot write a report to {shown}, which is a folder"
            );
            ensure!(
                !self.is_precious(path),
                "will not write a report over {shown}; give the report a file name of its own"
            );
        }
        Ok(())
    }

    /// `--json sol.cpp` and `--html result.json` are forgotten file names, and would destroy work.
    fn is_precious(&self, path: &Path) -> bool {
        let extension = path.extension().and_then(|extension| extension.to_str());
        let is_of_a_precious_kind = match extension.unwrap_or_default() {
            "c" | "cc" | "cpp" | "rs" | "py" | "java" | "toml" | "in" | "ans" => true,
            "out" => path.with_extension("in").is_file(),
            "json" => self.json.as_deref() != Some(path),
            _ => false,
        };
        is_of_a_precious_kind && path.is_file()
    }

    pub fn publish(&self, report: &Report, console: &Console) -> Result<Exit> {
        console.closing(report);
        // One report that cannot be written must not cost the others.
        let mut written: Vec<_> = self
            .requested()
            .map(|(path, render)| write(path, &render(report)))
            .collect();
        if is_github_actions() {
            console.print_commands(&github::annotations(report));
        }
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
        {
            let file = std::fs::File::options()
                .append(true)
                .create(true)
                .open(path);
            let appended =
                file.and_then(|mut file| file.write_all(github::step_summary(report).as_bytes()));
            written.push(appended.context("cannot write to GITHUB_STEP_SUMMARY"));
        }
        written.into_iter().collect::<Result<()>>()?;
        Ok(exit_status(report))
    }
}

fn exit_status(report: &Report) -> Exit {
    let solutions = || report.solutions.iter();
    let judged_nothing =
        solutions().all(|solution| solution.verdict == Verdict::Skipped) && report.shard.is_none();
    if judged_nothing || report.interrupted || solutions().any(wording::has_judge_error) {
        Exit::CouldNotJudge
    } else if solutions().any(|solution| !solution.as_expected)
        || wording::regressions(report).next().is_some()
    {
        Exit::Unmet
    } else {
        Exit::Met
    }
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

fn write(path: &Path, content: &str) -> Result<()> {
    if is_stdout(path) {
        return to_stdout(content.as_bytes());
    }
    write_atomically(path, content.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn to_stdout(content: &[u8]) -> Result<()> {
    match std::io::stdout()
        .write_all(content)
        .and_then(|()| std::io::stdout().flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(()),
    }
}
