//! The editor extension CPH keeps a source's problem in `.cph/.<file name>_<hash>.prob`.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::collector::{Collector, FOREIGN_CHECKER};
use crate::base::text::{self, typed};
use crate::model::plan::parse_whole_file_name;
use crate::problem::config::{Preset, Settings, gives_extra_time};
use crate::problem::formats::companion::{CompanionProblem, Stream};
use crate::problem::listing::{name_of, stem_of};

pub const FOLDER: &str = ".cph";

/// What tells one of CPH's files from another.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Additions {
    /// A problem that was made in the editor has its source's path here.
    url: String,
    src_path: Option<String>,
    custom_checker_path: Option<String>,
}

/// The inputs and answers that have become cases. Each variant's file has its own copy of the samples.
#[derive(Default)]
pub struct Written(HashSet<[String; 2]>);

/// Each file, with the name of its source less the extension.
pub fn list(folder: &Path) -> Vec<(String, PathBuf)> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let paths = entries.map(|entry| entry.path());
    (paths.filter_map(|path| Some((stem_of(source_name(&path)?.as_ref()), path)))).collect()
}

/// The address of a source's own problem, if the files of its namesakes and variants are for others.
pub fn distinct_address(probs: &[&Path], source: &Path) -> Option<String> {
    let latest = latest_of_each_source(probs, source.parent()?);
    if latest.len() < 2 {
        return None;
    }
    let addresses = BTreeMap::from_iter(
        latest
            .iter()
            .filter_map(|(name, prob)| Some((name, address(prob)?))),
    );
    let first = addresses.values().next()?;
    let differ = addresses.values().any(|other| other != first);
    differ.then(|| {
        addresses
            .get(&name_of(source))
            .cloned()
            .unwrap_or_else(|| name_of(source))
    })
}

/// The files to read for sources in `folder`. With a [`distinct_address`], only that problem's.
pub fn choose(probs: &[&Path], folder: &Path, distinct: Option<&str>) -> Vec<PathBuf> {
    let is_wanted = |(name, prob): &(String, &Path)| {
        distinct.is_none_or(|wanted| wanted == address(prob).as_ref().unwrap_or(name))
    };
    let latest = latest_of_each_source(probs, folder).into_iter();
    let mut chosen = Vec::from_iter(latest.filter(is_wanted).map(|(_, prob)| prob.to_owned()));
    // A judge's limits are stronger than those that the editor makes up for a problem of one's own.
    if chosen.len() > 1 {
        chosen.sort_by_cached_key(|prob| address(prob).is_none());
    }
    chosen
}

/// The hash is of the source's path where it was made, so a file that has moved may have several.
/// The one whose saved path ends most like the source's wins, and then the newest.
fn latest_of_each_source<'a>(probs: &[&'a Path], folder: &Path) -> BTreeMap<String, &'a Path> {
    let mut latest = BTreeMap::<String, &Path>::new();
    for &prob in probs {
        let name = source_name(prob).unwrap_or_default();
        let source = folder.join(&name);
        let rank = |prob: &&'a Path| {
            let saved = additions(prob).src_path.unwrap_or_default();
            let parts = saved.rsplit(['/', '\\']).zip(source.iter().rev());
            (
                parts.take_while(|(saved, real)| real == saved).count(),
                prob.metadata().and_then(|file| file.modified()).ok(),
                *prob,
            )
        };
        (latest.entry(name))
            .and_modify(|other| *other = std::cmp::max_by_key(*other, prob, rank))
            .or_insert(prob);
    }
    latest
}

/// A damaged file gets its error when it is read.
fn additions(prob: &Path) -> Additions {
    serde_json::from_str(&text::read_lossy(prob).unwrap_or_default()).unwrap_or_default()
}

fn address(prob: &Path) -> Option<String> {
    Some(additions(prob).url).filter(|url| url.starts_with("http"))
}

fn source_name(prob: &Path) -> Option<String> {
    let name = name_of(prob);
    let (source, _hash) = name
        .strip_prefix('.')?
        .strip_suffix(".prob")?
        .rsplit_once('_')?;
    Some(source.to_owned())
}

pub fn read(path: &Path, written: &mut Written, collector: &mut Collector) -> Result<()> {
    let json = text::read(path)?;
    let defect = || format!("{} is not a problem as CPH saves it", typed(path));
    let problem: CompanionProblem = serde_json::from_str(&json).with_context(defect)?;
    let additions: Additions = serde_json::from_str(&json).with_context(defect)?;
    let texts = (problem.tests.iter())
        .map(|sample| [&sample.input, &sample.output].map(|text| text.trim().to_owned()));
    let texts = Vec::from_iter(texts);
    for ((number, sample), text) in (1..).zip(&problem.tests).zip(&texts) {
        // The editor starts a new problem with a blank test.
        if text.iter().any(|half| !half.is_empty()) && !written.0.contains(text) {
            let case = collector.write(format!("{number}"), &sample.input, Some(&sample.output))?;
            collector.add(case);
        }
    }
    written.0.extend(texts);
    let file = |stream: &Stream| parse_whole_file_name(stream.file_name.as_ref()?).ok();
    let script = additions.custom_checker_path.unwrap_or_default();
    let has_checker = !script.trim().is_empty() && problem.interactive != Some(true);
    let judge = Preset::of_url(&problem.url);
    collector.problem.judge = collector.problem.judge.or(judge);
    let settings = Settings {
        limits: problem.limits(),
        extra_time: judge.is_none().then(|| gives_extra_time(&problem.url)),
        interactive: problem.interactive.filter(|&is_so| is_so),
        checkers: has_checker.then(|| Err(FOREIGN_CHECKER.to_owned())),
        input_file: file(&problem.input),
        output_file: file(&problem.output),
        ..Settings::default()
    };
    collector.state(settings, path);
    Ok(())
}
