//! The editor extension CPH keeps a source's problem in `.cph/.<file name>_<hash>.prob`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::read::Reader;
use super::{name_of, stem_of};
use crate::base::text;
use crate::model::plan::parse_whole_file_name;
use crate::problem::config::{Settings, gives_extra_time};
use crate::problem::formats::companion::{Problem, Stream};

pub const FOLDER: &str = ".cph";

/// What CPH adds to Competitive Companion's fields.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Additions {
    src_path: Option<String>,
    custom_checker_path: Option<String>,
}

/// Each file, with the name of its source less the extension.
pub fn list(folder: &Path) -> Vec<(String, PathBuf)> {
    let paths = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    (paths.filter_map(|path| Some((stem_of(source_name(&path)?.as_ref()), path)))).collect()
}

/// The hash is of the source's path where it was made, so a file that has moved may have several.
/// The one whose saved path ends most like the source's wins, and then the newest.
pub fn choose(probs: &[PathBuf], source: &Path) -> Option<PathBuf> {
    if let [only] = probs {
        return Some(only.clone());
    }
    let rank = |prob: &&PathBuf| {
        let json = text::read_lossy(prob).unwrap_or_default();
        let additions: Additions = serde_json::from_str(&json).unwrap_or_default();
        let saved = additions.src_path.unwrap_or_default();
        let parts = saved.rsplit(['/', '\\']).zip(source.iter().rev());
        (
            source_name(prob) == Some(name_of(source)),
            parts.take_while(|(saved, real)| real == saved).count(),
            prob.metadata().and_then(|own| own.modified()).ok(),
            (*prob).clone(),
        )
    };
    probs.iter().max_by_key(rank).cloned()
}

fn source_name(prob: &Path) -> Option<String> {
    let name = name_of(prob);
    let (source, _hash) = name
        .strip_prefix('.')?
        .strip_suffix(".prob")?
        .rsplit_once('_')?;
    Some(source.to_owned())
}

pub fn read(path: &Path, reader: &mut Reader) -> Result<()> {
    let json = text::read(path)?;
    let defect = || format!("{} is not a problem as CPH saves it", path.display());
    let problem: Problem = serde_json::from_str(&json).with_context(defect)?;
    let additions: Additions = serde_json::from_str(&json).with_context(defect)?;
    for (number, sample) in (1..).zip(&problem.tests) {
        // The editor starts a new problem with a blank test.
        if !sample.input.trim().is_empty() || !sample.output.trim().is_empty() {
            let case = reader.write(format!("{number}"), &sample.input, Some(&sample.output))?;
            reader.add(case);
        }
    }
    let file = |stream: &Stream| parse_whole_file_name(stream.file_name.as_ref()?).ok();
    reader.state(Settings {
        limits: problem.limits(),
        extra_time: Some(gives_extra_time(&problem.url) == Some(true)),
        interactive: problem.interactive,
        input_file: file(&problem.input),
        output_file: file(&problem.output),
        ..Settings::default()
    });
    let checker = additions.custom_checker_path.unwrap_or_default();
    reader.tests.has_foreign_checker |= !checker.trim().is_empty();
    Ok(())
}
