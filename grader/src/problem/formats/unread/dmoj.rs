//! DMOJ's format, whose cases may have any names, and usually lie in a zip.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Home, has_key};
use crate::base::text::{printable_line, shell_word, typed};
use crate::model::plan::Case;
use crate::os::Cancel;
use crate::problem::cases::{self, Answers, CaseFile};
use crate::problem::formats::inside;
use crate::problem::formats::yaml::Node;

pub const MANIFEST: &str = "init.yml";
/// Each is read, or has words of its own in the notice.
const KEYS_OF_PROBLEM: &str = "archive test_cases in out points checker signature_grader \
    interactive custom_judge generator";
const KEYS_OF_CASE: &str = "batched in out points";

pub fn is_at(root: &Path) -> bool {
    has_key(&root.join(MANIFEST), &["test_cases", "archive"])
}

pub fn ignored(root: &Path, problem: &Node) -> Result<Vec<String>> {
    let mut ignored =
        vec!["the limits, which DMOJ keeps on its site (--time, --memory)".to_owned()];
    let checker = problem.get("checker");
    let name = match checker.is_map() {
        true => checker.get("name").text()?,
        false => checker.text()?,
    };
    let (name, args) = (name.as_deref().unwrap_or("standard"), checker.get("args"));
    let flag = match name {
        "standard" => "--compare tokens".to_owned(),
        "identical" => "--compare exact".to_owned(),
        "rstripped" => "--compare lines".to_owned(),
        "floats" | "floatsabs" | "floatsrel" => {
            let digits = args.get("precision").number()?.unwrap_or(6.0);
            format!("--tolerance 1e-{digits}")
        }
        _ => "--checker, for testlib's or Kattis's protocol".to_owned(),
    };
    ignored.push(format!("the checker `{name}` ({flag})"));

    let grader = problem.get("signature_grader");
    let mut links = Vec::new();
    for file in [grader.get("entry").text()?, grader.get("header").text()?] {
        links.extend(file.map(|own| format!("--link {}", shell_word(&typed(&root.join(own))))));
    }
    ignored.extend((!links.is_empty()).then(|| format!("the grader ({})", links.join(" "))));
    for (key, words) in [
        ("interactive", "the interactor (--interactor)"),
        (
            "custom_judge",
            "the custom judge (--checker or --interactor)",
        ),
        ("generator", "the generator, and the cases that it makes"),
    ] {
        ignored.extend(problem.get(key).is_set().then(|| words.to_owned()));
    }
    ignored.push("the points (`groups` in judge.toml)".to_owned());
    let mut of_cases = BTreeSet::new();
    add_keys_of_cases(&problem.get("test_cases"), &mut of_cases)?;
    for (keys, place) in [
        (other_keys(problem, KEYS_OF_PROBLEM)?, ""),
        (of_cases, " in `test_cases`"),
    ] {
        let keys = Vec::from_iter(keys).join("`, `");
        ignored.extend((!keys.is_empty()).then(|| format!("`{keys}`{place}")));
    }
    Ok(ignored)
}

fn other_keys(node: &Node, known: &str) -> Result<BTreeSet<String>> {
    let keys = node.entries()?.into_iter().map(|(key, _)| key);
    Ok((keys.filter(|key| known.split_whitespace().all(|own| own != key))).collect())
}

fn add_keys_of_cases(cases: &Node, keys: &mut BTreeSet<String>) -> Result<()> {
    if cases.is_map() {
        keys.extend(other_keys(cases, "")?);
        return Ok(());
    }
    for case in cases.items()? {
        keys.extend(other_keys(&case, KEYS_OF_CASE)?);
        add_keys_of_cases(&case.get("batched"), keys)?;
    }
    Ok(())
}

/// The cases that an init.yml in `root` lists, or else those in its zip. `None` leaves them to be
/// found in `root` as in any folder.
pub fn cases(
    root: &Path,
    answers: Answers,
    scratch: &Path,
    cancel: &Cancel,
    notices: &mut Vec<String>,
) -> Result<Option<Vec<Case>>> {
    if !is_at(root) {
        return Ok(None);
    }
    let problem = Node::read(&root.join(MANIFEST), &[])?;
    let archive = problem.get("archive").text()?;
    let archive = archive.map(|name| inside(root, &name)).transpose()?;
    let mut folder = root.to_owned();
    // The zip may have been unpacked in its place.
    if let Some(zip) = archive.filter(|zip| zip.exists()) {
        folder = tempfile::tempdir_in(scratch)?.keep();
        cases::extract(&zip, &folder, cancel)?;
    }
    let mut files = Vec::new();
    list(&problem, &Files::default(), "test_cases", &mut files)?;
    if files.is_empty() {
        if folder == root {
            return Ok(None);
        }
        notices.extend(Home::at(root).map(|own| own.notice()));
        return cases::find(&folder, answers, notices).map(Some);
    }
    notices.extend(Home::at(root).map(|own| own.notice()));

    let (mut cases, mut seen, mut names) = (Vec::new(), HashSet::new(), HashSet::new());
    let find = |name: &String| -> Result<PathBuf> {
        let (path, shown) = (inside(&folder, name)?, printable_line(name));
        ensure!(path.is_file(), "there is no file {shown}");
        Ok(path)
    };
    // A batch may repeat the cases of an earlier one.
    for Files { input, answer } in files.into_iter().filter(|own| seen.insert(own.clone())) {
        let (listed, manifest) = (input.unwrap_or_default(), || typed(&root.join(MANIFEST)));
        ensure!(
            answer.is_some() || answers == Answers::Optional,
            "{} gives {} no answer; pass --checker or --interactor",
            manifest(),
            printable_line(&listed)
        );
        let input = find(&listed).with_context(manifest)?;
        let usual = CaseFile::below(&folder, input.clone()).map(|own| own.name);
        let numbered = format!("{listed}-{}", cases.len() + 1);
        let mut choices = usual.into_iter().chain([listed, numbered]);
        cases.push(Case {
            name: choices
                .find(|own| names.insert(own.clone()))
                .unwrap_or_default(),
            input,
            answer: answer
                .as_ref()
                .map(find)
                .transpose()
                .with_context(manifest)?,
            options: None,
        });
    }
    Ok(Some(cases))
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Files {
    input: Option<String>,
    answer: Option<String>,
}

/// A case inherits from its batch, and that from the problem.
fn list(node: &Node, inherited: &Files, key: &str, found: &mut Vec<Files>) -> Result<()> {
    let files = Files {
        input: node.get("in").text()?.or(inherited.input.clone()),
        answer: node.get("out").text()?.or(inherited.answer.clone()),
    };
    match node.get(key) {
        // It holds patterns for the files' names.
        children if children.is_map() => {}
        children if children.is_set() => {
            for child in children.items()? {
                list(&child, &files, "batched", found)?;
            }
        }
        _ => found.extend(files.input.is_some().then_some(files)),
    }
    Ok(())
}
