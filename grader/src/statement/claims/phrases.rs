//! The phrases that statements use about their inputs, and what each means.

use regex_lite::Captures;

use super::GraphTrait::{
    self, Acyclic, Connected, Directed, NoDoubles, NoLoops, Reachable, Tree, Undirected,
};
use crate::statement::math::Relation::{self, AtLeast, AtMost, Equal, Greater, Less, Unequal};
use crate::statement::pattern::{pattern, table};

#[derive(Clone, Copy)]
pub enum Phrase {
    /// Words that add nothing.
    Filler,
    /// What follows is said of the subject.
    Verb,
    NewClause,
    /// What follows is about the letters of the subject.
    Letters,
    Length,
    Sum,
    OverTests,
    Absolute,
    /// The subject is the strings of the input, or the last one.
    Strings,
    /// The subject is each line of the last block, as a whole.
    Lines,
    Text,
    /// The first group is a bound.
    Compare(Relation),
    CompareTo(Relation, i128),
    Between,
    /// The first group is the length of the subject.
    LengthIs,
    LengthParity,
    NonEmpty,
    NoLeadingZero,
    /// The groups are a string, perhaps "not", and a letter.
    FirstLetter,
    /// No two lines have the same `x` and `y`.
    PlacesDiffer,
    /// The groups say how often, and what holds of an element or which letter it is.
    Exists,
    EqualLengths,
    /// The groups are a comparison, a number and a letter.
    Occurs,
    /// The remainder on division by the first group, or else by 2.
    Remainder(i128),
    /// The subject, or each of its letters, is in these ranges.
    Class(&'static str),
    /// The groups are the first and the last letter.
    Range,
    Order(Relation),
    Distinct,
    /// No line of the last block comes twice.
    NoRepeats,
    Permutation,
    Prime,
    Brackets,
    Graph(&'static [GraphTrait]),
}

/// The first phrase that a text starts with. A group named `next` is left for the phrase after it.
pub fn first(text: &str) -> Option<(Phrase, Captures<'_>)> {
    use Phrase::*;
    let phrases = table! { Phrase:
        r"^(?:(?:it (?:is|can be) )?(?:also |additionally )?(?:guaranteed|given|known) (?:, )?that|(?:you|we) (?:may|can) (?:also )?assume(?: that)?|(?:please )?note that|additional constraint on the input :) " => Filler,
        r"^(?:in addition|additionally|moreover|similarly|in other words|that is ,|here|also|always|guaranteed to) " => Filler,
        r"^(?:, where |\( )(?:⟦\|[^⟧]*⟧ |, |and )+(?:is|are|denotes?) the lengths? of [^()]*(?:\) |$)" => Filler,
        r"^(?:for|in) (?:each|every|all|any) (?:integers? |pairs? |valid )?(?:⟦\(?[ijk](?:[,=≠<][^⟧]*)?⟧ (?:and ⟦j⟧ )?|⟦[01]≤[ijk][^⟧]*⟧ )(?:\( <f> \) |such that ⟦[01]≤[ijk][^⟧]*⟧ |from <f> to <f> )?" => Filler,
        r"^(?:if|for|when|whenever) (?:all )?(?:\( )?⟦(?:i[≠<]j|\(i,j\)≠[^⟧]*|1≤i<j≤\w)⟧ (?:\) )?(?:, )?(?:then )?(?:either )?|^for ⟦i=1,(?:2,)?…,\w⟧ |^, if provided |^if provided " => Filler,
        r"^(?:for|in|within) (?:each|every|all|an?|the) (?:given )?(?:query|queries|operations?|events?) " => Filler,
        r"^(?:\( )?(?:over|across|in|for|among|of|from|throughout|within) (?:all (?:<f> )?|the |a |one |each |every |single |of |given )*(?:<tests>|inputs?|files?|queries)(?: data| files?)? (?:\) )?" => OverTests,
        r"^(?:\( )?(?:both )?inclusive(?:ly)? (?:\) )?|^\( (?:both |in )?<w> \) " => Filler,
        r"^; |^(?:, and|,|and) (?P<next>the|each|all|there|it|that) " => NewClause,

        r"^(?:<w> ){0,4}(?:graphs?|edges|roads|input|data|they) (?:given )?(?:in (?:the )?input )?(?:is|are|forms?|represents?|describes?|denotes?|makes?) (?:an? )?(?:(?:valid|undirected|connected|correct|spanning) )*trees? (?:(?:of|with|on) <f> vertices )?" => Graph(&[Tree]),
        r"^(?:given |input )?graph (?:⟦G⟧ )?(?:given )?(?:in (?:the )?input )?|^⟦G⟧ is " => Filler,
        r"^simple (?:, that is , .*)?" => Graph(&[NoLoops, NoDoubles]),
        r"^connected (?:, that is , .*)?" => Graph(&[Connected]),
        r"^undirected " => Graph(&[Undirected]),
        r"^acyclic |^(?:does not (?:contain|have) (?:any )?|(?:has|contains) no )cycles " => Graph(&[Acyclic]),

        r"^(?:sum of (?:all |the )*(?:string )?lengths|total (?:sum of (?:the )?)?lengths?|summary length) " => Sum,
        r"^(?:total )?sum (?:of )?|^total (?:number|value) of " => Sum,
        r"^(?:have|has|of|are of) (?:the )?(?:equal|same) lengths? |^equal $" => EqualLengths,
        r"^length-(\d+) |^length - (<f>) " => LengthIs,
        r"^(?:exactly )?(<count>) (?P<next>(?:(?:lowercase|uppercase|small|capital|english|latin|decimal) )*(?:characters|symbols|letters|digits|bits) )" => LengthIs,
        r"^(odd|even)-length " => LengthParity,
        r"^(?:does not (?:begin|start) with (?:an? )?<c>|(?:without|has no|(?:does|do) not (?:contain|have)) (?:any )?(?:extra )?leading zeroe?s) " => NoLeadingZero,
        r"^first (?:character|letter|digit) of (<f>) is (not )?(<c>) $" => FirstLetter,
        r"^no two (?:<w> ){1,2}(?:coincide|(?:are|lie|stand) (?:located )?(?:at|in) the same (?:point|position|location)|have the same (?:coordinates|location|position)) " => PlacesDiffer,
        r"^there (?:is|exists) (?:an?|(at least|exactly) one|one or more) ⟦(?:i|\(i,j\))⟧ (?:\( <f> \) )?such that (<f>) (?:is (<c>) )?$" => Exists,
        r"^(?:lengths?|size) " => Length,
        r"^(?:by|in) (?:their |its )?absolute values? |^absolute values? " => Absolute,
        r"^(?:contains?|has|have|there (?:is|are)) (at least|at most|exactly) (<count>) (?:occurrences? of |characters? |letters? )?(<c>) (?:' )?(?:s )?" => Occurs,

        r"^(?:(?:lowercase |uppercase |english |latin )*(?:digits?|letters?|characters?) )?(?:\( )?(?:from |between |one of )?(?:‹(\w)› (?:-|–|—|to|through|, ‹\w› , ⟦…,?⟧ (?:, )?(?:or |and )?)|⟦([aA])(?:-|,?…,?)|([aA]) (?:[-–—]|⟦…⟧|to|through) ?) ?(?:‹(\w)›|([zZ])⟧?) (?:\) )?" => Range,
        r"^(?:between|from|in the range(?: from)?) (<f>) (?:and|to|through) (<f>) |^(<f>) (?:to|through) (<f>) " => Between,
        r"^(?:at most|(?:does |do |will )?not exceed(?:s|ing)?|(?:not|no) (?:be )?(?:greater|more|larger|longer|bigger) than|(?:less|smaller) than or equal to|up to) (<f>) |^(<f>) or less " => Compare(AtMost),
        r"^(?:at least|(?:not|no) (?:less|smaller|shorter|fewer) than|(?:greater|larger) than or equal to) (<f>) |^(<f>) or (?:more|greater) " => Compare(AtLeast),
        r"^(?:strictly )?(?:less|smaller) than (<f>) " => Compare(Less),
        r"^(?:strictly )?(?:greater|larger|more) than (<f>) " => Compare(Greater),
        r"^(?:not equal to|not) (<f>) " => Compare(Unequal),
        r"^(?:equals?(?: to)?|exactly) (<f>) (?:$|characters )" => Compare(Equal),
        r"^(?:positive|natural) " => CompareTo(AtLeast, 1),
        r"^non-negative " => CompareTo(AtLeast, 0),
        r"^non-zero " => CompareTo(Unequal, 0),
        r"^(?:non-empty|not empty) " => NonEmpty,
        r"^even |^(?:multiples? of|divisible by) (<f>) " => Remainder(0),
        r"^odd " => Remainder(1),

        r"^(?:(?:lowercase|uppercase|capital|small|english|latin) )*(?:letters?|digits?|characters?|symbols?) (?:: )?(?P<next>‹\w› (?:,|and|or) ‹)" => Letters,
        r"^(?:english |latin )?(?:(?:lowercase|small) (?:and|or) (?:uppercase|capital)|(?:uppercase|capital) (?:and|or) (?:lowercase|small)) (?:english |latin )?(?:letters?|characters?) " => Class("a-zA-Z"),
        r"^(?:english |latin )?(?:lowercase|small) (?:english |latin )?(?:alphabet )?(?:letters?|alphabets?|characters?) (?:of (?:the )?(?:english|latin) alphabet )?(?:\( ‹a› . ‹z› \) )?" => Class("a-z"),
        r"^(?:english |latin )?(?:uppercase|capital) (?:english |latin )?(?:alphabet )?(?:letters?|alphabets?|characters?) (?:of (?:the )?(?:english|latin) alphabet )?(?:\( ‹A› . ‹Z› \) )?" => Class("A-Z"),
        r"^(?:english|latin) letters " => Class("a-zA-Z"),
        r"^(?:decimal )?digits? (?:sequence |string )?" => Class("0-9"),
        r"^(?:binary|bit) (?:strings?|sequence) |^bits |^zeroe?s (?:and|or) ones |^⟦0'?s?⟧ (?:' )?s and ⟦1'?s?⟧ (?:' )?s " => Class("0-1"),
        r"^DNA sequence " => Class("ACGT"),
        r"^(?:regular|balanced|correct) (?:bracket|parenthesis) (?:sequence|string) " => Brackets,

        r"^(?:(?:given|sorted|listed) )?(?:in (?:the |an? )?)?strictly[ -](?:increasing|ascending) (?:order )?" => Order(Less),
        r"^(?:(?:given|sorted|listed) )?(?:in (?:the |an? )?)?non-decreasing (?:order )?|^sorted in (?:the )?ascending order " => Order(AtMost),
        r"^(?:(?:given|sorted|listed) )?(?:in (?:the |an? )?)?non-increasing (?:order )?" => Order(AtLeast),
        r"^(?:pairwise |mutually )?(?:distinct|different|unique) (?:from each other )?" => Distinct,
        r"^no (?:range|segment|pair) (?:appears|occurs|is given) (?:more than once|twice) " => NoRepeats,
        r"^permutations? (?:of (?:(?:the )?(?:integers|numbers) )?(?:(?:length|size) <f> |(?:from )?⟦1⟧ (?:to|through) <f> |⟦[({]?1,[^⟧]*⟧ ))?(?:\( that is , .*\) )?" => Permutation,
        r"^primes? " => Prime,

        r"^(?:(?:given|input|these|both) )?(?:strings|patterns|words) (?:in the input )?|^both of them |^string and the patterns " => Strings,
        r"^(?:string|pattern|word) " => Text,
        r"^(?:given |<f> )?(?:coordinates|points?|pairs?|triples?|tuples?|cells|ranges?|segments|requests?|edges) " => Lines,
        r"^(?:consist(?:s|ing)?|composed|made(?: up)?) (?:only |solely |entirely )?(?:of|from) |^contain(?:s|ing)? |^(?:characters?|letters?|symbols?|squares?|cell) " => Letters,
        r"^(?:is|are|has|have|be|being|satisf(?:y|ies|ying)|such that|whose|forms?|will|can be|must be|should be) " => Verb,
        r"^(?:the|an?|and|,|:|all|each|every|both|of|in|with|only|either|one of|following|given|single|input|it|its|their|they|them|these|this|that|then|respectively|long|space-separated|integers?|numbers?|values?|elements?|sequences?|array|holds?) " => Filler,
    };
    let graphs = graph_phrases().filter_map(|(pattern, traits)| {
        Some((
            Graph(traits),
            pattern
                .captures(text)
                .filter(|found| found.get(0).is_some_and(|all| all.start() == 0))?,
        ))
    });
    graphs
        .chain(phrases.filter_map(|(pattern, phrase)| Some((*phrase, pattern.captures(text)?))))
        .next()
}

/// Whole clauses about a graph, whatever its vertices and edges are called.
fn graph_phrases() -> impl Iterator<Item = &'static (regex_lite::Regex, &'static [GraphTrait])> {
    table! { &[GraphTrait]:
        r"^(?:there (?:are|is) |has |contains )?(?:no|neither|without|does not (?:contain|have)(?: any)?) (?:(?:self[ -]?)?loops? (?:,|or|nor|and) (?:no )?(?:multi-?|multiple |double |parallel |duplicate )edges|(?:multi-?|multiple |double |parallel |duplicate )edges (?:,|or|nor|and) (?:no )?(?:self[ -]?)?loops?) " => &[NoLoops, NoDoubles],
        r"^(?:there (?:are|is) |has |contains )?(?:no|does not (?:contain|have)(?: any)?) (?:self[ -]?)?loops? " => &[NoLoops],
        r"^(?:there (?:are|is) |has |contains )?(?:no|does not (?:contain|have)(?: any)?) (?:multi-?|multiple |double |parallel |duplicate )edges " => &[NoDoubles],
        r"^(?:every |each |an? )?<w> (?:always )?(?:is between|connects) two (?:different|distinct) <w> |^no <w> (?:connects an? <w> |is connected )(?:to|with) itself " => &[NoLoops],
        r"^(?:there (?:is|exists|can be) )?(?:at most|not? more than) one <w> (?:between|connecting) (?:any |each |every |a )?(?:two|pair of) <w> " => &[NoDoubles, Undirected],
        r"^(?:each |every |any )(?:pair of|two) <w> (?:is|are) connected (?:by|with) (?:at most|no more than) one <w> |^(?:between|for) (?:each|any|every) (?:pair of|two) <w> (?:, )?there is (?:at most|no more than) one <w> (?:between them )?" => &[NoDoubles, Undirected],
        r"^(?:all |each |every )?<w> (?:is|are) (?:<w> ){0,3}from an? <w> to another <w> $" => &[NoLoops, Directed],
        r"^(?:each )?edge appears at most once (?:in the graph )?" => &[NoDoubles],
        r"^(?:any|every|each) <w> (?:is reachable|can be reached) from (?:any|every) other (?:<w> )*$" => &[Connected],
        r"^(?:(?:it )?is possible to|one can|you can|we can) (?:travel|get|go|move|reach) (?:between (?:any|every) (?:two|pair of) <w>|from (?:any|every|each) <w> to (?:any|every) (?:other )?(?:<w> )?|(?:any|every) (?:other )?<w> from (?:any|every) other(?: <w>)?) ?(?:(?:by|using|via|through|along|moving) (?:<w> )*)?$" => &[Connected],
        r"^(?:there (?:is|exists) )?an? (?:path|route|way) between (?:any|every|each) (?:two|pair of) <w> " => &[Connected],
        r"^(?:each|every|all) <w> (?:<f> )?(?:can be reached|is reachable|are reachable) from <w> ⟦1⟧ (?:(?:by|using|via|with) (?:<w> )*)?$" => &[Reachable],
        r"^(?:all|each|every|the) <w> (?:is|are) (?:an? )?(?:one-way|unidirectional|directed) (?:<w> )?$" => &[Directed],
        r"^(?:all|each|every|the) <w> (?:is|are) (?:an? )?(?:two-way|bidirectional) (?:<w> )?$" => &[Undirected],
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
    let kinds = kinds.filter(|(pattern, traits)| {
        (is_about_input || traits.contains(&Directed) || traits.contains(&Undirected))
            && pattern.is_match(text)
    });
    let is_about_graph = pattern!("loop|edges|between|possible|reach|itself|can ").is_match(text)
        && !pattern!(
            r"\b(?:if|so that|such that|whether|must|should|want|after|not necessarily|may)\b"
        )
        .is_match(text);
    let starts = text
        .match_indices(' ')
        .map(|(at, _)| at + 1)
        .chain([0])
        .filter(|_| is_about_graph);
    let clauses = starts
        .flat_map(|at| graph_phrases().filter(move |(pattern, _)| pattern.is_match(&text[at..])));
    kinds
        .chain(clauses)
        .flat_map(|(_, traits)| traits.iter().copied())
        .collect()
}
