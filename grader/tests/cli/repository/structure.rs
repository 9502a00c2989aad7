//! Holds the source to what docs/architecture.md says of it.

use std::collections::{BTreeMap, BTreeSet};

use super::imports::{code_by_module, rings};
use crate::support::repository;

/// The siblings that may use each other, and why.
const ALLOWED_RINGS: &[(&str, &str)] = &[
    (
        "build: admission answers cache go includes jvm kind python recipe sources toolchain",
        "A recipe asks each language for its quirks, and the quirks depend on the recipe.",
    ),
    (
        "os: linux macos unix",
        "`unix` picks the kernel's own calls, and those are built on what every Unix shares.",
    ),
    (
        "problem/config: preset settings values",
        "A preset is a bundle of settings, and a table's settings may name a preset.",
    ),
    (
        "store: outputs tidy workspace",
        "A workspace tidies its areas as it closes, and each area is found through the workspace.",
    ),
];

/// Each top-level module's code, without its tests and comments.
fn modules() -> BTreeMap<String, String> {
    let mut modules = BTreeMap::<_, String>::new();
    for (path, code) in code_by_module() {
        modules
            .entry(path[0].clone())
            .or_default()
            .extend(code.lines());
    }
    modules
}

#[test]
fn sibling_modules_form_no_ring_without_a_reason() {
    let is_allowed = |ring: &String| {
        ALLOWED_RINGS.iter().any(|(allowed, _reason)| {
            let members = BTreeSet::from_iter(allowed.split(' '));
            ring.split(' ').all(|word| members.contains(word))
        })
    };
    let mut rings = rings(&code_by_module());
    rings.retain(|ring| !is_allowed(ring));
    assert!(rings.is_empty(), "these use each other: {rings:#?}");
}

#[test]
fn the_manual_draws_the_graph_of_modules_and_it_has_no_ring() {
    let manual = std::fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let table = manual.split("| Module | Job | Uses |").nth(1).unwrap();
    let (mut modules, mut below) = (modules(), BTreeSet::new());
    for row in table.lines().skip(2).take_while(|line| !line.is_empty()) {
        let cells = Vec::from_iter(row.split('|').map(|cell| cell.trim().trim_matches('`')));
        let (name, drawn) = (cells[1], BTreeSet::from_iter(cells[3].split_whitespace()));
        let code = modules.remove(name).expect(name);
        let mut used = BTreeSet::new();
        for path in code.split("crate::").skip(1) {
            let is_name = |c: char| c.is_alphanumeric() || c == '_';
            match path.strip_prefix('{') {
                Some(list) => used.extend(list.split('}').next().unwrap().split(", ")),
                None => used.extend(path.split(|c| !is_name(c)).next()),
            }
        }
        // Nearly every module uses this one, so the manual says that once.
        let shared = BTreeSet::from(["base"]);
        used.remove(name);
        assert!(
            used.is_subset(&below),
            "{name} uses one that is listed after it: {used:?}"
        );
        assert_eq!(&used - &shared, drawn, "what {name} uses");
        below.insert(name);
    }
    assert!(modules.is_empty(), "not drawn: {:?}", modules.keys());
}

#[test]
fn only_os_knows_the_system_and_only_report_and_cli_print() {
    let system = [
        "libc::",
        "rustix::",
        "std::os::",
        "\"/proc",
        "\"/dev/",
        "cfg(unix",
        "cfg(target_",
        "unsafe ",
    ];
    let printing = ["println!", "print!(", "io::stdout", "io::stderr", "Console"];
    for (name, code) in modules() {
        let has = |words: &[&'static str]| words.iter().copied().find(|word| code.contains(word));
        assert_eq!(has(&system).filter(|_| name != "os"), None, "in {name}");
        // A launcher has nobody else to tell that it cannot start.
        let may_print = ["report", "cli", "os"].contains(&&*name);
        assert_eq!(has(&printing).filter(|_| !may_print), None, "in {name}");
    }
}

#[test]
fn only_the_platform_and_the_table_of_languages_ask_which_system_this_is() {
    let asks = |code: &str| {
        let conditions = ["cfg(", "cfg!(", "cfg_attr("]
            .iter()
            .flat_map(|start| code.split(start).skip(1));
        let mut conditions = conditions.map(|rest| rest.split(')').next().unwrap());
        conditions.any(|condition| {
            ["unix", "windows", "target_"]
                .iter()
                .any(|name| condition.contains(name))
        })
    };
    let asking = modules().into_iter().filter(|(_, code)| asks(code));
    assert_eq!(
        Vec::from_iter(asking.map(|(name, _)| name)),
        ["os", "problem"]
    );
}
