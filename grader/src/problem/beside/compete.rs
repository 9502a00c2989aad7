//! cargo-compete keeps a bin's test suite in `testcases/<alias>.yml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::read::Reader;
use super::stem_of;
use crate::base::terms::LimitSettings;
use crate::base::text::{self, slashed, units};
use crate::model::plan::{Case, CaseOptions};
use crate::problem::config::{Comparing, Mode, Preset, Settings, Tolerance};
use crate::problem::formats::yaml::Node;

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Batch,
    Interactive,
    Unsubmittable,
}

#[derive(Clone, Copy)]
enum Extension {
    Text,
    SystemTestCases,
}

pub fn read(path: &Path, reader: &mut Reader) -> Result<()> {
    let suite = Node::read_verbatim(path)?;
    let kind = suite.get("type").choice(&[
        ("Batch", Type::Batch),
        ("Interactive", Type::Interactive),
        ("Unsubmittable", Type::Unsubmittable),
    ])?;
    ensure!(
        kind.is_some(),
        suite.error("it has no `type`, as cargo-compete's suites have")
    );
    suite.note_unknown_keys("type timelimit match cases extend", reader.notices)?;
    let limits = LimitSettings {
        time: time(&suite.get("timelimit"))?,
        ..LimitSettings::default()
    };
    let comparing = comparing(&suite.get("match"), reader)?;
    reader.state(Settings {
        limits,
        comparing,
        extra_time: Some(false),
        interactive: Some(kind == Some(Type::Interactive)),
        ..Settings::default()
    });
    reader.tests.judge = judge_of(path);

    for (number, node) in (1..).zip(suite.get("cases").items()?) {
        let name = node.get("name").text()?.filter(|name| !name.is_empty());
        let input = node
            .get("in")
            .text()?
            .ok_or_else(|| node.error("it has no `in`"))?;
        let answer = node.get("out").text()?;
        let case = reader.write(
            name.unwrap_or(format!("{number}")),
            &input,
            answer.as_deref(),
        )?;
        let options = own_options(&node, reader)?;
        reader.add(Case { options, ..case });
    }
    for node in suite.get("extend").items()? {
        let kinds = [
            ("Text", Extension::Text),
            ("SystemTestCases", Extension::SystemTestCases),
        ];
        match node.get("type").choice(&kinds)? {
            Some(Extension::Text) => add_files(&node, path.parent().unwrap_or(path), reader)?,
            Some(Extension::SystemTestCases) => {
                let notice =
                    node.error("the judge's own cases are not downloaded; --cases takes a copy");
                reader.notices.push(notice.to_string());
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

fn comparing(node: &Node, reader: &mut Reader) -> Result<Comparing> {
    if !node.is_map() {
        let mode = node.choice(&[
            ("Exact", Mode::Exact),
            ("Lines", Mode::Lines),
            ("SplitWhitespace", Mode::Tokens),
        ])?;
        return Ok(mode.map(Comparing::by).unwrap_or_default());
    }
    let float = node.get("Float");
    if node.get("Checker").is_set() {
        reader.tests.has_foreign_checker = true;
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
fn own_options(node: &Node, reader: &mut Reader) -> Result<Option<Arc<CaseOptions>>> {
    if node.get("timelimit").is_set() {
        let notice = node.error("its own `timelimit` is not used, since a task has one time limit");
        reader.notices.push(notice.to_string());
    }
    let own = Some(comparing(&node.get("match"), reader)?).filter(|own| own.is_set());
    Ok(own.map(|own| {
        Arc::new(CaseOptions {
            comparison: Some(own.comparison()),
            ..CaseOptions::default()
        })
    }))
}

/// Two globs in the manner of .gitignore, whose files are paired by name.
fn add_files(node: &Node, beside: &Path, reader: &mut Reader) -> Result<()> {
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
    let options = own_options(node, reader)?;
    for (name, input) in inputs {
        reader.add(Case {
            answer: answers.remove(&name),
            options: options.clone(),
            name,
            input,
        });
    }
    reader.tests.unpaired.extend(answers.into_values());
    reader.tests.places.push(folder);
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
