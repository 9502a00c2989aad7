//! Names that one sentence gives to what another leaves nameless.

use crate::statement::layout::{Layout, Remark};
use crate::statement::math::{self, Expr, Name};
use crate::statement::page::Sentence;
use crate::statement::pattern::pattern;

/// "n integers: the array" has its bounds as `x_i`, if that is the one name left over.
pub fn name_the_nameless(layout: &mut Layout, remarks: &[Remark]) {
    for remark in remarks {
        let formulas = pattern!("<f>")
            .find_iter(&remark.text)
            .filter_map(|formula| math::chains(formula.as_str()));
        let terms = Vec::from_iter(formulas.flatten().flat_map(|chain| chain.groups.concat()));
        let mut names = Vec::from_iter(
            terms
                .iter()
                .flat_map(Expr::names)
                .filter(|name| layout.find(name).is_empty() && !Name::is_running(&name.base)),
        );
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| seen.insert(&name.base));
        let is_nameless = |field: &usize| {
            layout.fields[*field].name.base.is_empty()
                && (remark.topic.is_empty() || remark.topic.contains(field))
        };
        let fields = Vec::from_iter((0..layout.fields.len()).filter(is_nameless));
        // One plain name is likelier the length of a string than a value.
        if fields.len() == 1 || fields.iter().any(|&field| layout.fields[field].has_text) {
            names.retain(|name| !name.running().is_empty());
        }
        if fields.len() == names.len() {
            for (field, name) in fields.into_iter().zip(names) {
                layout.fields[field].name = name.clone();
            }
        }
    }
}

/// After "City 1 is Oulu", a route from Oulu is one from city 1.
pub fn number_the_first_vertex(remarks: &mut [Remark], sentences: &[Sentence]) {
    let naming = pattern!(r"(<w> ⟦1⟧) is (?-i:([A-Z]\S+)) ");
    if let Some(found) = sentences
        .iter()
        .find_map(|sentence| naming.captures(&sentence.text))
    {
        for remark in remarks {
            remark.text = remark.text.replace(
                &format!("from {} ", &found[2]),
                &format!("from {} ", &found[1]),
            );
        }
    }
}
