//! What DMOJ's init.yml says beyond its cases.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use crate::base::text::{shell_word, typed};
use crate::problem::yaml::{Node, has_key};

pub const MANIFEST: &str = "init.yml";
/// Each of these keys is read, or has words of its own in the notice.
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
        links.extend(file.map(|name| format!("--link {}", shell_word(&typed(&root.join(name))))));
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
    Ok((keys.filter(|key| known.split_whitespace().all(|known_key| known_key != key))).collect())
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
