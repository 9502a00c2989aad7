//! The file that `grader bundle -o` writes, and what was there before.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::outputs::write;
use crate::base::terms::BUNDLE_MARK;
use crate::base::text::RealPath;
use crate::model::plan::Task;
use crate::report::terminal::Console;
use crate::tools::bundle::Candidate;

const JUDGING_FILES: [&str; 5] = ["toml", "yaml", "in", "out", "ans"];

pub fn ensure_replaceable(output: &Path, candidate: &Candidate, task: &Task) -> Result<()> {
    let shown = output.display();
    ensure!(
        !output.is_dir(),
        "cannot write the bundle to {shown}, which is a folder"
    );
    let Ok(real) = output.real_path() else {
        return Ok(());
    };
    let cases = (task.cases.iter()).flat_map(|case| [&case.input].into_iter().chain(&case.answer));
    let helpers = task.helpers().map(|own| own.source.path());
    let bundled = &candidate.bundled;
    let files = (bundled
        .files
        .iter()
        .chain(&bundled.left_out)
        .chain(cases)
        .chain(&candidate.solution.link))
    .map(PathBuf::as_path);
    let mut needed = files.chain(helpers).flat_map(RealPath::real_path);
    let is_for_judging =
        (real.extension()).is_some_and(|own| JUDGING_FILES.iter().any(|known| own == *known));
    ensure!(
        !is_for_judging && needed.all(|own| own != real),
        "will not write over {shown}, which the bundle is made from or judged by"
    );
    Ok(())
}

/// `-o B.cpp` may be a slip, and must not cost a solution.
pub fn keep_handwritten(output: &Path, console: &Console) -> Result<()> {
    let is_plain_file = output.symlink_metadata().is_ok_and(|own| own.is_file());
    let old = if is_plain_file {
        std::fs::read(output)?
    } else {
        Vec::new()
    };
    if !old.is_empty() && !old.starts_with(BUNDLE_MARK.as_bytes()) {
        let previous = PathBuf::from(format!("{}.previous", output.display()));
        write(&previous, &old)?;
        console.notice(&format!(
            "{} was no bundle, so it is kept as {}",
            output.display(),
            previous.display()
        ));
    }
    Ok(())
}
