//! Adds a Rust variant as a bin of its task's package, and the package to the workspace.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml_edit::{Array, ArrayOfTables, Item, Table, TableLike, Value, value};

use super::template::files_with_extension;
use crate::tools::scaffold::toml_file::TomlFile;
use crate::tools::scaffold::writer::ProjectWriter;

const WORKSPACE: &str = "solutions/Cargo.toml";

fn manifest_of(task: &str) -> String {
    format!("solutions/{task}/Cargo.toml")
}

/// Whether the variant should be a bin and not a loose file.
pub fn suits(project: &ProjectWriter, task: &str, variant: &str) -> Result<bool> {
    let is_bin_name = (task.chars().chain(variant.chars()))
        .all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    if project.has(&manifest_of(task)) {
        ensure!(
            is_bin_name,
            "`{task}-{variant}` cannot name a Cargo bin; use only ASCII letters, digits, - and _"
        );
        return Ok(true);
    }
    // A new manifest would hide the loose files.
    let folder = project.root.join("solutions").join(task);
    Ok(is_bin_name && files_with_extension(&folder, "rs").is_empty())
}

pub fn add_bin(project: &mut ProjectWriter, task: &str, variant: &str, source: &str) -> Result<()> {
    let manifest = manifest_of(task);
    // The package's name has a prefix because Cargo refuses some tasks' names, such as `1a`.
    let initial = include_str!("../templates/package.template").replace("{{task}}", task);
    let mut package = TomlFile::open(&project.root.join(&manifest), &initial)?;
    if let Some(path) = existing_bin(project, &package, task, variant) {
        project.keep(&path);
        return Ok(());
    }

    // Both edits are made in memory first, so that a broken manifest leaves nothing behind.
    let path = format!("src/bin/{task}-{variant}.rs");
    let finds_bins = package
        .get(&["package", "autobins"])
        .and_then(Item::as_bool);
    let lists_bins = finds_bins == Some(false) || package.get(&["bin"]).is_some();
    if lists_bins {
        declare_bin(&mut package, &format!("{task}-{variant}"), &path)
            .with_context(|| format!("`bin` in {manifest} is not a list of tables"))?;
    }
    let workspace = match package.get(&["workspace"]) {
        Some(_) => None,
        None => workspace_with(project, task)?,
    };
    project.create(&format!("solutions/{task}/{path}"), source)?;
    if lists_bins || !project.has(&manifest) {
        project.save(&manifest, &package)?;
    }
    workspace.map_or(Ok(()), |workspace| project.save(WORKSPACE, &workspace))
}

/// The source of the variant, if the package declares it or Cargo finds it by itself.
fn existing_bin(
    project: &ProjectWriter,
    package: &TomlFile,
    task: &str,
    variant: &str,
) -> Option<String> {
    let names = [format!("{task}-{variant}"), variant.to_owned()];
    let bins = package.get(&["bin"]);
    let declared = (0..)
        .map_while(|index| bins?.get(index))
        .filter(|bin| {
            names
                .iter()
                .any(|name| bin.get("name").and_then(Item::as_str) == Some(name))
        })
        .filter_map(|bin| Some(format!("solutions/{task}/{}", bin.get("path")?.as_str()?)));
    let found = (names.iter())
        .flat_map(|name| {
            [".rs", "/main.rs"].map(|end| format!("solutions/{task}/src/bin/{name}{end}"))
        })
        .filter(|path| project.has(path));
    declared.chain(found).next()
}

fn declare_bin(package: &mut TomlFile, name: &str, path: &str) -> Option<()> {
    let mut bin = Table::from_iter([("name", name), ("path", path)]);
    if let Some(inline) = package.document.get_mut("bin").and_then(Item::as_array_mut) {
        push(inline, bin.into_inline_table().into());
        return Some(());
    }
    package.place_last(&mut bin);
    let bins = (package.document.entry("bin")).or_insert(ArrayOfTables::new().into());
    bins.as_array_of_tables_mut()?.push(bin);
    Some(())
}

/// The workspace with `task` added, or `None` if it already says what to do with it.
fn workspace_with(project: &ProjectWriter, task: &str) -> Result<Option<TomlFile>> {
    let initial = include_str!("../templates/workspace.template");
    let mut workspace = TomlFile::open(&project.root.join(WORKSPACE), initial)?;
    let is_listed = ["members", "exclude"]
        .into_iter()
        .filter_map(|key| workspace.get(&["workspace", key])?.as_array())
        .flatten()
        .filter_map(Value::as_str)
        .any(|glob| {
            fast_glob::glob_match(glob.trim_start_matches("./").trim_end_matches('/'), task)
        });
    if is_listed {
        return Ok(None);
    }

    let mut tasks = vec![task.to_owned()];
    if !project.has(WORKSPACE) {
        // Cargo refuses a package below a workspace that does not list it.
        tasks.extend(packages_without_workspace(&project.root.join("solutions")));
        tasks.sort();
        tasks.dedup();
    }
    let table = (workspace.document.entry("workspace")).or_insert(toml_edit::table());
    let members = (table.as_table_like_mut().and_then(members_of))
        .with_context(|| format!("`workspace.members` in {WORKSPACE} is not a list"))?;
    for task in tasks {
        push(members, task.into());
    }
    Ok(Some(workspace))
}

fn members_of(workspace: &mut dyn TableLike) -> Option<&mut Array> {
    (workspace.entry("members").or_insert(value(Array::new()))).as_array_mut()
}

fn packages_without_workspace(solutions: &Path) -> impl Iterator<Item = String> {
    let is_package = |manifest: &Path| {
        TomlFile::open(manifest, "").is_ok_and(|found| {
            found.get(&["package"]).is_some() && found.get(&["workspace"]).is_none()
        })
    };
    (solutions.read_dir().into_iter().flatten().flatten())
        .filter(move |entry| is_package(&entry.path().join("Cargo.toml")))
        .filter_map(|entry| entry.file_name().into_string().ok())
}

/// Appends to a list. If the list has an entry on each line, each comment stays beside its entry.
fn push(list: &mut Array, mut entry: Value) {
    let mut end = list.trailing().as_str().unwrap_or_default().to_owned();
    if let Some(last) = list.iter_mut().last() {
        end.insert_str(
            0,
            last.decor()
                .suffix()
                .and_then(|s| s.as_str())
                .unwrap_or_default(),
        );
        last.decor_mut().set_suffix("");
    }
    let Some((comments, closing_indent)) = end.rsplit_once('\n') else {
        return list.push(entry);
    };
    entry.decor_mut().set_prefix(format!("{comments}\n    "));
    list.push_formatted(entry);
    list.set_trailing_comma(true);
    list.set_trailing(format!("\n{closing_indent}"));
}
