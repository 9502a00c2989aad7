//! What statements say of a graph, whatever its vertices and edges are called.

use super::GraphTrait::{
    self, Acyclic, Connected, Directed, Mutual, NoDoubles, NoLoops, Reachable, Route, Tree,
    Undirected,
};
use super::signs::without_waivers;
use crate::statement::pattern::{pattern, table};

/// Whole clauses, and what each claims.
pub fn phrases() -> impl Iterator<Item = &'static (regex_lite::Regex, &'static [GraphTrait])> {
    table! { &[GraphTrait]:
        r"^<none> (?:(?:self[ -]?)?loops? (?:,|or|nor|and) (?:no )?(?:multi-?|multiple |double |parallel |duplicate )edges|(?:multi-?|multiple |double |parallel |duplicate )edges (?:\( [^()]*\) )?(?:,|or|nor|and) (?:no )?(?:self[ -]?)?loops?) (?:\( [^()]*\) )?(?:in the (?:given )?graph )?" => &[NoLoops, NoDoubles],
        r"^<none> (?:(?:self[ -]?)?loops?|<w> from (?:an?|the) <w> to itself) (?:in the (?:given )?graph )?" => &[NoLoops],
        r"^<none> (?:multi-?|multiple |double |parallel |duplicate )(?:edges|roads) (?:in the (?:given )?graph )?" => &[NoDoubles],
        r"^(?:every |each |an? )?<w> (?:is (?:bidirectional|two-way) and )?(?:always )?(?:is between|connects) two (?:different|distinct) <w> |^no <w> (?:connects an? <w> |is connected )(?:to|with) itself " => &[NoLoops],
        r"^(?:there (?:is|exists|can be|will be) )?<atmost> one <w> (?:between|connecting) (?:the <w>|(?:<any> |a )?(?:two|pair of) <w>) in (?:each|one|the same) direction " => &[NoDoubles, Directed],
        r"^(?:there (?:is|exists|can be|will be) )?<atmost> one (?:<w> ){1,2}(?:between|connecting) (?:<any> |a )?(?:two|pair of) <w> " => &[NoDoubles, Undirected],
        r"^(?:<any> (?:pair of|two) <w> (?:(?:is|are|can be) (?:directly )?connected (?:by|with)|ha(?:s|ve)) <atmost>|no (?:pair of|two) <w> (?:is|are) connected (?:by|with) more than) one <w> (?:between them )?" => &[NoDoubles, Undirected],
        r"^(?:between|for) <any> (?:pair of|two) <w> (?:<f> )?(?:, )?(?:there (?:is|exists|can be) )?<atmost> one <w> (?:exists )?(?:(?:between|connecting) (?:them|<f> and <f>) )?" => &[NoDoubles, Undirected],
        r"^(?:there are )?no two <w> (?:connect(?:ing)?|share) the same (?:pair of <w>|two <w>|endpoints) " => &[NoDoubles, Undirected],
        r"^(?:<any>|the same) (?:unordered pair|pair of <w>|unordered pair of <w>|edge|road) (?:<f> )?(?:will )?(?:appears?|occurs?|(?:is|be) (?:listed|mentioned|given)) (?:in (?:<w> ){1,3})?<atmost> once (?:in the <w> )?" => &[NoDoubles, Undirected],
        r"^(?:all |each |every )?<w> (?:is|are) (?:<w> ){0,3}from an? <w> to another <w> $" => &[NoLoops, Directed],
        r"^<any> <w> (?:is reachable|can be reached) from <any> other (?:<w> )*$" => &[Connected, Mutual],
        concat!(
            r"^(?:from <any> <w> (?:, )?)?(?:(?:it )?is (?:always )?possible to|(?:one|you|we) can) (?:travel|get|go|move|reach|pass|walk) ",
            r"(?:between <any> (?:two|pair of) <w> |(?:from (?:<any>|one) <w> )?(?:to )?<any> other (?:<w> )?|from <any> <w> to <any> <w> |(?:to )?<any> (?:other )?<w> from <any> (?:<w> ){1,2})",
            r"(?:, )?(?:(?:by|using|via|through|along|moving) (?:<w> ){1,6})?$",
        ) => &[Connected, Mutual],
        r"^there is (?:exactly one|a unique) (?:simple )?(?:path|route|way) between <any> (?:two|pair of) <w> " => &[Tree],
        r"^(?:there (?:is|exists) (?:always )?)?(?:an?|some|at least one) (?:path|route|way) (?:between <any> (?:two|pair of) <w> |from <any> <w> to <any> other (?:<w> )?$)" => &[Connected, Mutual],
        r"^<any> <w> (?:<f> )?(?:can be reached|is reachable|are reachable) from <w> ⟦1⟧ (?:(?:by|using|via|with) (?:<w> )*)?$" => &[Reachable],
        r"^(?:there (?:is|exists) (?:always )?(?:an?|at least one) (?:route|path|way)|it is (?:always )?possible to (?:get|travel|go)) from <w> ⟦1⟧ to <any> (?:other )?<w> $" => &[Reachable],
        r"^(?:there (?:is|exists) (?:always )?(?:an?|at least one) (?:route|path|way)|it is (?:always )?possible to (?:get|travel|go)) from <w> ⟦1⟧ to (?:<w> <f>|(?-i:[A-Z])\S+) $" => &[Reachable, Route],
        r"^(?:<any>|the) <w> (?:is|are) (?:an? )?(?:one-way|unidirectional|directed) (?:<w> )?$" => &[Directed],
        r"^(?:<any>|the) <w> (?:is|are) (?:an? )?(?:two-way|bidirectional) (?:<w> )?$" => &[Undirected],
    }
}

/// What a sentence of the story suggests about a graph in the input.
pub fn graph_hints(text: &str) -> Vec<GraphTrait> {
    let is_about_input = pattern!(
        r"\b(?:given|there (?:is|are)|ha(?:s|ve)|consider|let|consists?|is an?|got|found)\b"
    )
    .is_match(text);
    let kinds = table! { &[GraphTrait]:
        r"\bsimple (?:(?:and|,|connected|undirected|directed|weighted|edge-weighted) )*graph" => &[NoLoops, NoDoubles],
        r"\bconnected (?:(?:and|,|simple|undirected|directed|weighted|edge-weighted) )*graph" => &[Connected],
        r"\bacyclic (?:directed )?graph|\bDAG\b" => &[Acyclic],
        r"\b(?:directed|one-way|unidirectional|oriented) " => &[Directed],
        r"\b(?:undirected|two-way|bidirectional(?:ly)?) " => &[Undirected],
    };
    let asserted = without_waivers(text);
    let kinds = kinds.filter(|(pattern, traits)| {
        (is_about_input || traits.contains(&Directed) || traits.contains(&Undirected))
            && pattern.is_match(&asserted)
    });
    let is_about_graph = pattern!("loop|edges|between|possible|reach|itself|can ").is_match(text)
        && !pattern!(
            r"\b(?:if|so that|such that|whether|must|should|want|after|not necessarily|not guaranteed|may)\b"
        )
        .is_match(text);
    let starts = text
        .match_indices(' ')
        .map(|(at, _)| at + 1)
        .chain([0])
        .filter(|_| is_about_graph);
    let clauses =
        starts.flat_map(|at| phrases().filter(move |(pattern, _)| pattern.is_match(&text[at..])));
    kinds
        .chain(clauses)
        .flat_map(|(_, traits)| traits.iter().copied())
        .collect()
}
