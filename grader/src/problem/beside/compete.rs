//! cargo-compete keeps a bin's test suite in `testcases/<alias>.yml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::collector::{Collector, FOREIGN_CHECKER};
use crate::base::terms::LimitSettings;
use crate::base::text::{self, slashed, units};
use crate::model::plan::{Case, CaseOptions};
use crate::problem::config::{Comparing, Mode, Preset, Settings, Tolerance};
use crate::problem::listing::stem_of;
use crate::problem::yaml::Node;

#[derive(Clone, Copy, PartialEq)]
enum SuiteType {
    Batch,
    Interactive,
    Unsubmittable,
}

#[derive(Clone, Copy)]
enum Extension {
    Text,
    SystemTestCases,
}

pub fn read(path: &Path, collector: &mut Collector) -> Result<()> {
    let suite = Node::read_verbatim(path)?;
    let kind = suite.get("type").choice(&[
        ("Batch", SuiteType::Batch),
        ("Interactive", SuiteType::Interactive),
        ("Unsubmittable", SuiteType::Unsubmittable),
    ])?;
    ensure!(
        kind.is_some(),
        suite.error("it has no `type`, as cargo-compete's suites have")
    );
    suite.note_unknown_keys("type timelimit match cases extend", collector.diagnostics)?;
    let limits = LimitSettings {
        time: time(&suite.get("timelimit"))?,
        ..LimitSettings::default()
    };
    let comparing = comparing(&suite.get("match"), path, collector)?;
    let settings = Settings {
        limits,
        comparing,
        extra_time: Some(false),
        interactive: (kind == Some(SuiteType::Interactive)).then_some(true),
        ..Settings::default()
    };
    collector.state(settings, path);
    collector.problem.judge = judge_of(path);

    for (number, node) in (1..).zip(suite.get("cases").items()?) {
        let name = node.get("name").text()?.filter(|name| !name.is_empty());
        let input = node
            .get("in")
            .text()?
            .ok_or_else(|| node.error("it has no `in`"))?;
        let answer = node.get("out").text()?;
        let case = collector.write(
            name.unwrap_or(format!("{number}")),
            &input,
            answer.as_deref(),
        )?;
        let options = case_options(&node, path, collector)?;
        collector.add(Case { options, ..case });
    }
    for node in suite.get("extend").items()? {
        let kinds = [
            ("Text", Extension::Text),
            ("SystemTestCases", Extension::SystemTestCases),
        ];
        match node.get("type").choice(&kinds)? {
            Some(Extension::Text) => add_files(&node, path, collector)?,
            Some(Extension::SystemTestCases) => {
                let notice =
                    node.error("the judge's own cases are not downloaded; --cases takes a copy");
                collector.diagnostics.note(notice.to_string());
            }
            None => return Err(node.error("it has no `type`")),
        }
    }
    Ok(())
}

/// `2s`, or `2s 500ms`.
fn time(node: &Node) -> Result<Option<Duration>> {
    let parse = |text: String| {
        let parts = || text.split(' ').map(units::parse_time).sum::<Result<_, _>>();
        units::parse_time(&text).or_else(|why| parts().map_err(|_| node.error(why)))
    };
    node.text()?.map(parse).transpose()
}

fn comparing(node: &Node, suite: &Path, collector: &mut Collector) -> Result<Comparing> {
    if !node.is_map() {
        let mode = node.choice(&[
            ("Exact", Mode::Exact),
            // Its lines must be equal, trailing spaces and all.
            ("Lines", Mode::Usaco),
            ("SplitWhitespace", Mode::Tokens),
        ])?;
        return Ok(mode.map(Comparing::by).unwrap_or_default());
    }
    let float = node.get("Float");
    if node.get("Checker").is_set() {
        let settings = Settings {
            checkers: Some(Err(FOREIGN_CHECKER.to_owned())),
            ..Settings::default()
        };
        collector.state(settings, suite);
        return Ok(Comparing::default());
    }
    ensure!(float.is_map(), node.error("expected `Float` or `Checker`"));
    let error = |key: &str| anyhow::Ok(float.get(key).number()?.unwrap_or(0.0));
    Ok(Comparing {
        tolerance: Some(Tolerance {
            absolute: error("absolute_error")?,
            relative: error("relative_error")?,
        }),
        ..Comparing::default()
    })
}

/// What a case, or a folder of them, says against its suite.
fn case_options(
    node: &Node,
    suite: &Path,
    collector: &mut Collector,
) -> Result<Option<Arc<CaseOptions>>> {
    if node.get("timelimit").is_set() {
        let notice = node.error("its own `timelimit` is not used, since a task has one time limit");
        collector.diagnostics.note(notice.to_string());
    }
    let stated =
        Some(comparing(&node.get("match"), suite, collector)?).filter(|stated| stated.is_set());
    Ok(stated.map(|stated| {
        Arc::new(CaseOptions {
            comparison: Some(stated.comparison()),
            ..CaseOptions::default()
        })
    }))
}

/// Two globs in the manner of .gitignore, whose files are paired by name.
fn add_files(node: &Node, suite: &Path, collector: &mut Collector) -> Result<()> {
    let beside = suite.parent().unwrap_or(suite);
    let required =
        |key: &str| (node.get(key).text()?).ok_or_else(|| node.error(format!("it has no `{key}`")));
    let folder = PathBuf::from_iter(beside.join(required("path")?).components());
    let matching = |key: &str| {
        let glob = match required(key)? {
            glob if glob.contains('/') => glob.trim_start_matches('/').to_owned(),
            glob => format!("**/{glob}"),
        };
        let mut files = BTreeMap::new();
        for entry in WalkDir::new(&folder).into_iter().flatten() {
            let path = entry.into_path();
            let below = slashed(path.strip_prefix(&folder)?);
            if fast_glob::glob_match(&glob, &*below) && path.is_file() {
                let twin = files.insert(stem_of(&path), path.clone());
                ensure!(
                    twin.is_none(),
                    node.error(format!("two files are named {}", stem_of(&path)))
                );
            }
        }
        anyhow::Ok(files)
    };
    let (inputs, mut answers) = (matching("in")?, matching("out")?);
    let options = case_options(node, suite, collector)?;
    for (name, input) in inputs {
        collector.add(Case {
            answer: answers.remove(&name),
            options: options.clone(),
            name,
            input,
        });
    }
    collector.unpaired.extend(answers.into_values());
    collector.problem.places.push(folder);
    Ok(())
}

/// A suite has no memory limit, but its package names the problem's address.
fn judge_of(suite: &Path) -> Option<Preset> {
    let manifest = text::read(&suite.parent()?.with_file_name("Cargo.toml")).ok()?;
    let manifest = toml::Value::Table(manifest.parse().ok()?);
    let keys = ["package", "metadata", "cargo-compete", "bin"];
    let bins = keys
        .iter()
        .try_fold(&manifest, |table, key| table.get(key))?;
    let stem = stem_of(suite);
    let (_, bin) = bins.as_table()?.iter().find(|(name, bin)| {
        **name == stem || bin.get("alias").and_then(toml::Value::as_str) == Some(&stem)
    })?;
    let problem = bin.get("problem")?;
    Preset::of_url(problem.get("url").unwrap_or(problem).as_str()?)
}
