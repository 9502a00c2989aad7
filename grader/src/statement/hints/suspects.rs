//! Sentences of the story that may restrict the input, though they promise nothing outright.

use crate::statement::assemble::Assembled;
use crate::statement::claims::without_waivers;
use crate::statement::layout::{Layout, Observed};
use crate::statement::page::Sentence;
use crate::statement::pattern::pattern;

/// The sentences of a story whose word for a rule fits the samples, though the shape has no such rule.
pub fn suspects<'a>(
    layout: &Layout,
    observed: &[Observed],
    sentences: &'a [Sentence],
    assembled: &'a Assembled,
) -> impl Iterator<Item = usize> + 'a {
    let lists = || {
        (0..layout.fields.len())
            .filter(|&field| layout.fields[field].count.is_some() && !layout.fields[field].is_glued)
            .map(|field| &observed[field].lists)
    };
    let has_distinct = lists().any(|lists| {
        lists
            .iter()
            .all(|list| std::collections::HashSet::<&&str>::from_iter(list).len() == list.len())
    });
    let has_sorted = lists().any(|lists| {
        lists.iter().all(|list| {
            list.iter()
                .map(|value| value.parse::<i64>().ok())
                .is_sorted()
        })
    });
    let has_lists = (0..layout.fields.len()).any(|field| layout.is_list(field));
    let lacks = |words: &[&str]| words.iter().all(|word| !assembled.text.contains(word));
    let signs = [
        (
            has_distinct && lacks(&["distinct", "permutation"]),
            pattern!(
                r"\b(?:distinct|different|unique) (?:positive )?(?:integers|numbers|elements|values)|are (?:all |pairwise )*(?:distinct|different)|permutation|no two"
            ),
        ),
        (
            has_sorted && lacks(&["sorted"]),
            pattern!(
                r"(?:given|ha(?:s|ve)|is|are) (?:an? )?(?:sorted|non-decreasing|(?:strictly )?increasing)|⟦[^⟧]*_1[<≤][^⟧]*…"
            ),
        ),
        (
            lacks(&["tree(", "..i", "graph("]) && !assembled.has_edges,
            pattern!(r"(?:given|ha(?:s|ve)|there is) an? (?:<w> ){0,2}tree"),
        ),
        (
            has_lists && lacks(&["distinct", "permutation", "tree(", "graph("]),
            pattern!(
                r"^(?:there are|\S+ (?:\S+ )?ha(?:s|ve)|all|each|every) .*\b(?:at|in) (?:an? )?(?:distinct|different) (?:point|position|location|coordinate)",
                r"^(?:each|every) <w> (?:has|is <w> (?:with|by)) a (?:distinct|different) ",
                r"^no two <w> (?:have|are|share) .*\bsame\b",
            ),
        ),
        (
            has_lists,
            pattern!(r"^the (?:total|sum) .* (?:is|are) (?:correct|equal|the same|zero) $"),
        ),
        (
            assembled.has_edges && lacks(&["tree("]),
            pattern!(
                r"\b(?:given|is|ha(?:s|ve)) an? (?:<w> ){0,3}(?:cactus|bipartite|planar|tournament)\b"
            ),
        ),
        // A list of n-1 parents need not make a tree.
        (
            lacks(&["tree(", "..i"]) && !lacks(&["-1]", "-1 {"]),
            pattern!(r"\btrees?\b.*\b(?:root|vert|node)|\b(?:root|vert|node).*\btrees?\b"),
        ),
        (
            assembled.has_edges && lacks(&["tree(", "connected", "reachable"]),
            pattern!(
                r"\b(?:can|possible|is an?|exists?)\b.*\b(?:reach|get|travel|go|path|route|way)\b.*\b(?:<any> (?:two|pair|other)|from <any>)\b",
                r"\b(?:<any> (?:two|pair of) <w>|from <any> <w>) .*\b(?:can|possible|there (?:is|exists))\b.*\b(?:reach|get|travel|go|path|route|way)\b",
                r"\b(?:is|are) connected $|\bconnected (?:<w> )?graph",
            ),
        ),
        (
            true,
            pattern!(
                r"^(?:the <w> of (?:each|every)|all (?:the )?)(?: ?<w>){1,3} (?:is|are) (?:an integer|(?:pairwise )?(?:distinct|different)|even|odd) (?:$|and )|\bno three\b"
            ),
        ),
        (
            true,
            pattern!(
                r"(?:given|ha(?:s|ve)|there is) an? (?:<w> ){0,2}(?:convex|simple polygon|(?:regular|balanced|correct) bracket|palindrom)"
            ),
        ),
    ];
    (0..sentences.len()).filter(move |&index| {
        let text = &without_waivers(&sentences[index].text);
        signs
            .iter()
            .any(|(applies, sign)| *applies && sign.is_match(text))
            && !pattern!(r"^(?:recall|we call|find out|determine) |\bwhether\b|(?:task|goal) is to")
                .is_match(text)
    })
}
