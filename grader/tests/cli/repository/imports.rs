//! Reads which of the source's modules use which.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::repository;

/// A path from the crate's root, such as `["problem", "select", "Selection"]`.
type ItemPath = Vec<String>;

/// Each module's code, without its tests and comments.
pub fn code_by_module() -> BTreeMap<ItemPath, String> {
    let (source, mut modules) = (repository().join("grader/src"), BTreeMap::new());
    for entry in walkdir::WalkDir::new(&source) {
        let file = entry.unwrap().into_path();
        let below = file.strip_prefix(&source).unwrap().with_extension("");
        let parts = below.iter().map(|part| part.display().to_string());
        let module = Vec::from_iter(parts.filter(|part| part != "mod"));
        let is_code = file.extension().is_some_and(|extension| extension == "rs")
            && !module.iter().any(|part| part == "tests");
        if is_code && module != ["lib"] && module != ["main"] {
            let text = std::fs::read_to_string(&file).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let lines = code.lines().filter(|line| !line.trim().starts_with("//"));
            modules.insert(module, Vec::from_iter(lines).join("\n"));
        }
    }
    modules
}

/// Each set of sibling modules that all reach each other, as in `store: outputs tidy workspace`.
/// A folder uses whatever any module inside it uses.
pub fn rings(modules: &BTreeMap<ItemPath, String>) -> BTreeSet<String> {
    let mut uses = BTreeMap::<ItemPath, BTreeSet<ItemPath>>::new();
    for (module, code) in modules {
        for path in paths_in(code, module, modules) {
            let used = home_of(path, modules);
            let shared = module.iter().zip(&used).take_while(|(a, b)| a == b).count();
            if let (Some(from), Some(to)) = (module.get(..=shared), used.get(..=shared)) {
                uses.entry(from.to_vec()).or_default().insert(to.to_vec());
            }
        }
    }
    let reached_from = |start: &ItemPath| {
        let (mut reached, mut waiting) = (BTreeSet::new(), vec![start]);
        while let Some(module) = waiting.pop() {
            let next = uses.get(module).into_iter().flatten();
            waiting.extend(next.filter(|used| reached.insert((*used).clone())));
        }
        reached
    };
    let ring_of = |module: &ItemPath| {
        let mut ring = reached_from(module);
        ring.retain(|other| reached_from(other).contains(module));
        let names = Vec::from_iter(ring.iter().map(|member| member.last().unwrap().as_str()));
        let folder = module[..module.len() - 1].join("/");
        (!ring.is_empty()).then(|| format!("{folder}: {}", names.join(" ")))
    };
    uses.keys().filter_map(ring_of).collect()
}

/// The module that defines an item, found by following the imports of the modules on its path.
fn home_of(path: ItemPath, modules: &BTreeMap<ItemPath, String>) -> ItemPath {
    let is_module = |length: &usize| modules.contains_key(&path[..*length]);
    let (module, inside) = path.split_at((1..=path.len()).rfind(is_module).unwrap_or(0));
    let (Some(code), Some(item)) = (modules.get(module), inside.first()) else {
        return module.to_vec();
    };
    let statements = code
        .split_inclusive(';')
        .filter_map(|text| Some(text.rsplit_once("use ")?.1));
    let mut imports = statements.flat_map(|statement| paths_in(statement, module, modules));
    let leads_to_item = |import: ItemPath| {
        let (name, from) = import.split_last()?;
        let is_item = name == item || name == "*" && defines(modules.get(from)?, item);
        Some([from, inside].concat()).filter(|onward| is_item && *onward != path)
    };
    (imports.find_map(leads_to_item)).map_or(module.to_vec(), |onward| home_of(onward, modules))
}

fn defines(code: &str, item: &str) -> bool {
    let words = Vec::from_iter(code.split(|character| !is_in_name(character)));
    let keywords = ["const", "enum", "fn", "struct", "trait", "type"];
    (words.windows(2)).any(|pair| keywords.contains(&pair[0]) && pair[1] == item)
}

/// The paths in a module's code that lead into this crate.
fn paths_in(code: &str, module: &[String], modules: &BTreeMap<ItemPath, String>) -> Vec<ItemPath> {
    let mut paths = Vec::new();
    for (end, _) in code.match_indices("::") {
        let before = code[..end].trim_end_matches(is_in_name);
        let first = &code[before.len()..end];
        let is_ours = ["crate", "self", "super"].contains(&first)
            || modules.contains_key(&[module, &[first.to_owned()]].concat());
        if is_ours && !before.ends_with(':') {
            read_tree(&code[before.len()..], module.to_vec(), &mut paths);
        }
    }
    paths
}

/// Reads `a::b` or `a::{b, c::d}` as paths that start at `path`, and returns the text that follows.
fn read_tree<'a>(text: &'a str, mut path: ItemPath, paths: &mut Vec<ItemPath>) -> &'a str {
    let mut text = text.trim_start();
    if text.starts_with('{') {
        while !text.starts_with('}') {
            text = read_tree(&text[1..], path.clone(), paths);
            text = &text[text.find([',', '}']).unwrap()..];
        }
        return &text[1..];
    }
    let rest = text.trim_start_matches(is_in_name);
    match &text[..text.len() - rest.len()] {
        "crate" => path.clear(),
        "super" => _ = path.pop(),
        "" if rest.starts_with('*') => path.push("*".to_owned()),
        "self" | "" => {}
        name => path.push(name.to_owned()),
    }
    if let Some(rest) = rest.strip_prefix("::") {
        return read_tree(rest, path, paths);
    }
    paths.push(path);
    rest
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[test]
fn a_ring_is_found_through_lists_folders_and_the_parents_exports() {
    let modules = [
        ("top", "pub use a::First;\npub struct Shared;"),
        ("top/a", "use super::{Shared, b::{self, Second}};"),
        ("top/b", ""),
        ("top/b/inner", "fn f(_: crate::top::First) {}"),
        ("top/c", "use super::{First, Shared};"),
    ];
    let module = |(path, code): (&str, &str)| {
        (
            path.split('/').map(str::to_owned).collect(),
            code.to_owned(),
        )
    };
    assert_eq!(
        Vec::from_iter(rings(&modules.map(module).into())),
        ["top: a b"]
    );
}
