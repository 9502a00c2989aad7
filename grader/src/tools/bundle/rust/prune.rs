//! Leaves out the libraries' modules that nothing names.
//!
//! It goes by names alone, so it keeps too much where two things share one, and too little where an
//! `impl` is used and never named. So its result is only a proposal, which the compiler must confirm.

use std::collections::{HashMap, HashSet};

use super::tokens::{self, Item, Token, starts_with, text_at};
use crate::tools::bundle::bundled::Form;

/// A module or a re-export, which is kept or left out as a whole.
#[derive(Default)]
struct Prunable {
    parent: Option<usize>,
    /// The unit is kept if its parent is kept, and kept code has one of these mentions.
    names: Vec<Mention>,
    /// The unit and its parent are both kept if kept code mentions one of these macros.
    macros: Vec<Mention>,
    mentions: Vec<Mention>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Mention {
    Word(String),
    /// The word stands before `::`, or in a `use`.
    Module(String),
    /// The word stands before `::*`.
    Glob(String),
    Always,
}

/// Takes the program's tokens, and each library's with its name.
pub fn prune(program: &[Token], libraries: &mut [(&str, &mut Vec<Token>)], form: Form) {
    let mut units = vec![Prunable::default()];
    units[0].names.push(Mention::Always);
    units[0].mentions = mentions(program);
    for (name, root) in libraries.iter() {
        survey(root.to_vec(), name, 0, &mut units);
    }
    let mut kept = kept_units(&units).into_iter().skip(1);
    for (_, root) in libraries {
        retain(root, &mut kept, form);
    }
}

fn is_reexport(item: &Item) -> bool {
    item.kind() == "use" && item.is_public()
}

/// Adds units for what is in a module, in the order in which [`retain`] meets them.
fn survey(module: Vec<Token>, name: &str, module_unit: usize, units: &mut Vec<Prunable>) {
    let mut items = tokens::items(module);
    let types = (items.iter())
        .filter(|item| ["struct", "enum", "trait", "type", "union"].contains(&item.kind()));
    let types = HashSet::<String>::from_iter(types.map(|item| item.name().to_owned()));
    for item in &mut items {
        let (parent, child) = (Some(module_unit), item.name().to_owned());
        let is_for_macros = item.attribute("macro_use").is_some();
        if let Some(inside) = item.module() {
            let mut names = vec![Mention::Module(child.clone())];
            names.extend(is_for_macros.then_some(Mention::Always));
            units.push(Prunable {
                parent,
                names,
                ..Prunable::default()
            });
            survey(std::mem::take(inside), &child, units.len() - 1, units);
        } else if is_reexport(item) {
            let names = item
                .imported_names()
                .into_iter()
                .map(|imported| match imported {
                    "*" | "_" => Mention::Always,
                    _ => Mention::Word(imported.to_owned()),
                });
            units.push(Prunable {
                parent,
                names: names.chain([Mention::Glob(name.to_owned())]).collect(),
                macros: Vec::new(),
                mentions: mentions(&item.tokens),
            });
        } else {
            let unit = &mut units[module_unit];
            unit.mentions.extend(mentions(&item.tokens));
            if item.attribute("macro_export").is_some() {
                unit.macros.push(Mention::Word(child));
            } else if item.kind() == "impl" && module_unit != 0 {
                unit.macros.extend(extended_types(item, &types));
            }
        }
    }
}

/// The types from elsewhere that an `impl` adds to, unless the `impl` involves a type of its own module.
fn extended_types(item: &Item, own_types: &HashSet<String>) -> Vec<Mention> {
    let header = item
        .proper()
        .iter()
        .take_while(|token| !["where", "{"].contains(&&*token.text));
    let words = Vec::from_iter(header.map(|token| &token.text));
    if words.iter().any(|word| own_types.contains(*word)) {
        return Vec::new();
    }
    let after_trait = words
        .rsplit(|word| *word == "for")
        .next()
        .unwrap_or_default();
    let has_parameters = words.get(1).is_some_and(|word| *word == "<");
    let parameters = (words.iter()).take_while(|word| has_parameters && **word != ">");
    let is_type = |word: &&&String| {
        let is_parameter = word.len() == 1 && parameters.clone().any(|other| other == *word);
        word.starts_with(char::is_uppercase) && !is_parameter
    };
    let (mut depth, mut found) = (0, Vec::new());
    for word in after_trait {
        depth += i32::from(*word == "<") - i32::from(*word == ">");
        found.extend((depth <= 0 && is_type(&word)).then(|| Mention::Word((*word).clone())));
    }
    found
}

fn mentions(code: &[Token]) -> Vec<Mention> {
    let mut found = HashSet::new();
    tokens::visit(code, &mut |rest| {
        let word = &rest[0].text;
        if word == "use" {
            let end = rest.iter().position(|token| token.text == ";");
            tokens::visit(&rest[..end.unwrap_or(rest.len())], &mut |path| {
                found.insert(Mention::Module(path[0].text.clone()));
            });
        } else if rest[0].is_word() {
            found.insert(Mention::Word(word.clone()));
            found.extend((text_at(rest, 1) == "::").then(|| Mention::Module(word.clone())));
            found
                .extend(starts_with(&rest[1..], &["::", "*"]).then(|| Mention::Glob(word.clone())));
        }
    });
    found.into_iter().collect()
}

fn kept_units(units: &[Prunable]) -> Vec<bool> {
    let (mut waiting, mut children) = (HashMap::<_, Vec<_>>::new(), vec![Vec::new(); units.len()]);
    for (place, unit) in units.iter().enumerate() {
        (unit.names.iter().chain(&unit.macros))
            .for_each(|name| waiting.entry(name).or_default().push(place));
        unit.parent.inspect(|&parent| children[parent].push(place));
    }
    let (mut kept, mut seen) = (vec![false; units.len()], HashSet::from([&Mention::Always]));
    let (mut to_consider, mut is_needed) = (vec![0], vec![false; units.len()]);
    while let Some(place) = to_consider.pop() {
        let unit = &units[place];
        let has = |names: &[Mention]| names.iter().any(|name| seen.contains(name));
        let is_named = has(&unit.names) && unit.parent.is_none_or(|parent| kept[parent]);
        if kept[place] || !(is_needed[place] || is_named || has(&unit.macros)) {
            continue;
        }
        kept[place] = true;
        unit.parent.inspect(|&parent| is_needed[parent] = true);
        to_consider.extend(children[place].iter().chain(&unit.parent));
        for mention in &unit.mentions {
            seen.insert(mention);
            to_consider.extend(waiting.remove(mention).unwrap_or_default());
        }
    }
    kept
}

fn retain(module: &mut Vec<Token>, kept: &mut impl Iterator<Item = bool>, form: Form) {
    let mut items = tokens::items(std::mem::take(module));
    items.retain_mut(|item| {
        let is_unit = is_reexport(item) || item.module().is_some();
        let is_kept = !is_unit || kept.next() == Some(true);
        if let Some(inside) = item.module() {
            retain(inside, kept, form);
        }
        let (false, Form::Marked { keeps_unused }) = (is_kept, form) else {
            return is_kept;
        };
        let condition = if keeps_unused { "all" } else { "any" };
        (item.tokens).splice(..0, tokens::of(&format!("#[cfg({condition}())]")));
        true
    });
    *module = tokens::joined(items);
}
