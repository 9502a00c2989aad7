//! The file that `grader bundle -o` writes, and what was there before.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::outputs::{is_stream, set_aside, write};
use crate::base::text::RealPath;
use crate::model::plan::Task;
use crate::report::terminal::Console;
use crate::store::Workspace;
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
    let helpers = task.helpers().map(|helper| helper.source.path());
    let bundled = &candidate.bundled;
    let files = (bundled
        .files
        .iter()
        .chain(&bundled.left_out)
        .chain(cases)
        .chain(&candidate.solution.link))
    .map(PathBuf::as_path);
    let mut needed = files.chain(helpers).flat_map(RealPath::real_path);
    let is_for_judging = (real.extension())
        .is_some_and(|extension| JUDGING_FILES.iter().any(|known| extension == *known));
    ensure!(
        !is_for_judging && needed.all(|file| file != real),
        "will not write over {shown}, which the bundle is made from or judged by"
    );
    Ok(())
}

/// `-o B.cpp` may be a slip, and a bundle may have been edited by hand. Neither must cost any work.
pub fn write_bundle(
    output: &Path,
    text: &[u8],
    workspace: &Workspace,
    console: &Console,
) -> Result<()> {
    if is_stream(output) || !output.is_file() && output.exists() {
        return write(output, text);
    }
    let is_needless = |old: Vec<u8>| old.is_empty() || old == text;
    if output.exists()
        && !workspace.has_written(output)
        && !std::fs::read(output).is_ok_and(is_needless)
    {
        set_aside(output, "was no bundle, or was edited", console)?;
    }
    write(output, text)?;
    workspace.note_written(output);
    Ok(())
}
