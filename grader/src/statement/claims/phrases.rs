//! The phrases that statements use about their inputs, and what each means.

use regex_lite::Captures;

use super::GraphTrait::{self, Acyclic, Connected, Directed, NoDoubles, NoLoops, Tree, Undirected};
use super::graphs;
use crate::statement::math::Relation::{self, AtLeast, AtMost, Equal, Greater, Less, Unequal};
use crate::statement::pattern::table;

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
    /// The last group is a noun for values, or for lines, that all differ.
    NoneAlike,
    /// The groups say how often, of which name, and what holds.
    Counted,
    /// The groups are a number of letters, and perhaps their case.
    FirstLetters,
    /// "The number of": what follows is counted, and is no subject.
    Amount,
    Rising,
    /// "No value is …": each value of the only list stands in this relation to the first group.
    NoneIs(Relation),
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
    Permutation,
    Prime,
    Coprime,
    Brackets,
    Graph(&'static [GraphTrait]),
}

/// The first phrase that a text starts with. A group named `next` is left for the phrase after it.
pub fn first(text: &str) -> Option<(Phrase, Captures<'_>)> {
    use Phrase::*;
    let phrases = table! { Phrase:
        r"^(?:(?:it (?:is|can be) )?(?:also |additionally )?(?:guaranteed|given|known) (?:, )?that|it is (?:also )?guaranteed|(?:you|we) (?:may|can) (?:also )?assume(?: that)?|(?:please )?note that|additional constraints? on the input(?: :)?) " => Filler,
        r"^(?:in addition|additionally|moreover|similarly|in other words|that is ,|here|also|always|guaranteed to|besides|however|indeed|in this (?:problem|version)) " => Filler,
        r"^(?:, where |\( )(?:⟦\|[^⟧]*⟧ |, |and )+(?:is|are|denotes?) the lengths? of [^()]*(?:\) |$)" => Filler,
        r"^<f> (?:is|denotes) (?:the|a) length of (?:the )?(?:string )?<f> $|^(?:the )?(?:following )?(?:condition|inequality|constraint) (?P<next>⟦[^⟧]*[≤<≥>≠])" => Filler,
        r"^(?:for|in) (?:each|every|all|any) (?:integers? |pairs? |valid )?(?:⟦\(?[ijk](?:[,=≠<][^⟧]*)?⟧ (?:and ⟦j⟧ )?|⟦[01]≤[ijk][^⟧]*⟧ )(?:\( <f> \) |such that ⟦[01]≤[ijk][^⟧]*⟧ |from <f> to <f> )?" => Filler,
        r"^(?:if|for|when|whenever) (?:all )?(?:\( )?⟦(?:i[≠<]j|\(i,j\)≠[^⟧]*|1≤i<j≤\w)⟧ (?:\) )?(?:, )?(?:then )?(?:either )?|^for ⟦i=1,(?:2,)?…,\w⟧ |^, if provided |^if provided " => Filler,
        r"^(?:for|in|within) (?:each|every|all|an?|the) (?:given )?(?:query|queries|operations?|events?) " => Filler,
        r"^(?:\( )?(?:(?:specified|given) )?(?:over|across|in|for|among|of|from|throughout|within) (?:all (?:<f> )?|the |a |one |each |every |single |of |given )*(?:<tests>|inputs?|files?|queries)(?: data(?: sets)?| files?)? (?:\) )?" => OverTests,
        r"^(?:\( )?(?:both )?inclusive(?:ly)? (?:\) )?|^\( (?:both |in )?<w> \) " => Filler,
        r"^; |^(?:, and|,|and) (?P<next>the|each|all|there|it|that) " => NewClause,

        r"^(?:<w> |⟦[^⟧≤<≥>≠=]*⟧ ){0,6}(?:is|are|forms?|represents?|describes?|denotes?|makes?|defines?) (?:indeed )?(?:an? )?(?:(?:valid|undirected|connected|correct|spanning|weighted) )*trees? (?:structure )?(?:(?:of|with|on) (?:size <f>|<f> (?:vertices|nodes)) )?" => Graph(&[Tree]),
        r"^(?:given |input )?graph (?:⟦G⟧ )?(?:given )?(?:in (?:the )?input )?|^⟦G⟧ is " => Filler,
        r"^simple (?:, that is , .*)?" => Graph(&[NoLoops, NoDoubles]),
        r"^connected (?:, that is , .*)?" => Graph(&[Connected]),
        r"^undirected " => Graph(&[Undirected]),
        r"^directed " => Graph(&[Directed]),
        r"^forest " => Graph(&[Acyclic, Undirected]),
        r"^acyclic |^<none> cycles " => Graph(&[Acyclic]),

        r"^(?:sum of (?:all |the |their )*(?:string |word )?lengths|total (?:sum of (?:the |their )?)?lengths?|summary length|total number of (?:characters|letters)) " => Sum,
        r"^(?:total )?sums? (?:of )?|^total (?:number|value) of " => Sum,
        r"^(?:have|has|of|are of) (?:the )?(?:equal|same) lengths? |^equal $" => EqualLengths,
        r"^length-(\d+) |^length - (<f>) " => LengthIs,
        r"^(?:exactly )?(<count>) (?P<next>(?:(?:lowercase|uppercase|small|capital|english|latin|decimal) )*(?:characters|symbols|letters|digits|bits) )" => LengthIs,
        r"^(odd|even)[ -]length " => LengthParity,
        r"^(?:does not (?:begin|start) with (?:an? )?<c>|(?:(?:is|are) )?(?:written |given )?<none> (?:any )?(?:extra )?leading zeroe?s) " => NoLeadingZero,
        r"^first (?:character|letter|digit) of (<f>) is (not )?(<c>) $" => FirstLetter,
        r"^(?:there (?:are|will be) )?no two (?:<w> )??(<w>) (?:(?:are|will|be|have|share|occupy|lie|stand|located|situated|at|in|on|the) )*(?:coincide|equal|identical|same(?: (<w>))?) " => NoneAlike,
        r"^(?:(?:each|every) (<w>) (?:will )?(?:appears?|occurs?|(?:is|be) (?:given|listed)) (?:in (?:<w> ){1,3})?<atmost> once|no (<w>) (?:will )?(?:appears?|occurs?|(?:is|be) (?:given|listed)) (?:in the input )?(?:more than once|twice)) " => NoneAlike,
        r"^(?:all )?(?:the )?(?:<w> ){1,2}?(?:are|will be|lie|stand) (?:located |situated )?(?:at|in) (?:pairwise )?(?:distinct|different) (points|positions|cells|coordinates|locations) " => NoneAlike,
        r"^(at least|at most|exactly) (<count>) (?:of (?:the )?|(?:values?|numbers?|elements?) (?:of )?)?(⟦[a-z]_\w⟧ (?:is|are|equals) [^,]*)$" => Counted,
        r"^(?:one of )?(?:the )?first (<count>) (?:english |latin )?(?:(lowercase|small|uppercase|capital) )?(?:english |latin )?letters (?:of (?:the )?(?:english |latin )?alphabet )?" => FirstLetters,
        r"^there (?:is|exists) (?:an?|(at least|exactly) one|one or more) ⟦(?:i|\(i,j\))⟧ (?:\( <f> \) )?such that (<f>) (?:is (<c>) )?$" => Exists,
        r"^(?:lengths?|size) " => Length,
        r"^(?:by|in) (?:their |its )?absolute values? |^absolute values? " => Absolute,
        r"^(?:(?:contains?|has|have|there (?:is|are|will be)) )?(at least|at most|exactly) (<count>) (?:occurrences? of |character |letter |symbol )?(<c>) (?:' )?(?:s |characters? |letters? |symbols? )?(?:in the (?:given )?(?:string|input|grid) )?" => Occurs,

        r"^(?:(?:lowercase |uppercase |english |latin )*(?:digits?|letters?|characters?) )?(?:\( )?(?:from |between |one of )?(?:‹(\w)› (?:-|–|—|to|through|, ‹\w› , ⟦…,?⟧ (?:, )?(?:or |and )?)|⟦([aA])(?:-|,?…,?)|([aA]) (?:[-–—]|⟦…⟧|to|through) ?) ?(?:‹(\w)›|([zZ])⟧?) (?:\) )?" => Range,
        r"^(?:lies? )?(?:in|from|within) (?:the )?(?:range|interval|segment) (?:of )?(?:\[ )?⟦\[?([^⟧,…]+)[…,]([^⟧,…\]]+)\]?⟧ (?:\] )?" => Between,
        r"^(?:lies? )?(?:between|from|(?:in|within) (?:the )?range(?: from| of)?) (<f>) (?:and|to|through) (<f>) |^(<f>) (?:to|through) (<f>) " => Between,
        r"^(?:at most|(?:does |do |will )?not exceed(?:s|ing)?|(?:not|no) (?:be )?(?:greater|more|larger|longer|bigger) than|(?:less|smaller) than or equal to|up to) (<count>) |^(<f>) or less " => Compare(AtMost),
        r"^(?:at least|(?:not|no) (?:less|smaller|shorter|fewer) than|(?:greater|larger) than or equal to) (<count>) |^(<f>) or (?:more|greater) " => Compare(AtLeast),
        r"^no (?:value|element|number) (?:(?:in|of) the <w> )?(?:is (?:larger|greater) than|exceeds) (<f>) " => NoneIs(AtMost),
        r"^(?:strictly )?(?:less|smaller) than (<f>) " => Compare(Less),
        r"^(?:strictly )?(?:greater|larger|more) than (<f>) " => Compare(Greater),
        r"^(?:not equal to|not) (<f>) " => Compare(Unequal),
        r"^(?:equals?(?: to)?|exactly) (<f>) (?:$|characters )" => Compare(Equal),
        r"^(?:either )?equals? (?:to )?(?P<next>(?:either )?(?:<f>|<c>) (?:\( [^()]*\) )?(?:,|or) )" => Verb,
        r"^(?:positive|natural) " => CompareTo(AtLeast, 1),
        r"^non-negative " => CompareTo(AtLeast, 0),
        r"^non-zero " => CompareTo(Unequal, 0),
        r"^(?:non-empty|not empty) " => NonEmpty,
        r"^even |^(?:multiples? of|divisible by) (<f>) " => Remainder(0),
        r"^odd " => Remainder(1),

        r"^(?:(?:lowercase|uppercase|capital|small|english|latin) )*(?:letters?|digits?|characters?|symbols?) (?:: )?(?P<next>‹\w› (?:,|and|or) ‹)" => Letters,
        r"^(?:english |latin )?(?:(?:lowercase|small) (?:and|or) (?:uppercase|capital)|(?:uppercase|capital) (?:and|or) (?:lowercase|small)) (?:english |latin )?(?:letters?|characters?) " => Class("a-zA-Z"),
        r"^(?:english |latin )?(?:lowercase|small) (?:english |latin )?(?:alphabet )?(?:letters?|alphabets?|characters?) (?:(?:of|from) (?:the )?(?:english|latin) alphabet )?(?:\( ‹a› . ‹z› \) )?" => Class("a-z"),
        r"^(?:english |latin )?(?:uppercase|capital) (?:english |latin )?(?:alphabet )?(?:letters?|alphabets?|characters?) (?:of (?:the )?(?:english|latin) alphabet )?(?:\( ‹A› . ‹Z› \) )?" => Class("A-Z"),
        r"^(?:english|latin) letters " => Class("a-zA-Z"),
        r"^(?:digits )?zeroe?s? (?:and|or|and / or) ones? " => Class("0-1"),
        r"^(?:decimal )?digits? (?:sequence |string )?" => Class("0-9"),
        r"^(?:binary|bit) (?:strings?|sequence) |^bits |^⟦0'?s?⟧ (?:' )?s and ⟦1'?s?⟧ (?:' )?s " => Class("0-1"),
        r"^DNA sequence " => Class("ACGT"),
        r"^(?:regular|balanced|correct) (?:bracket|parenthesis) (?:sequence|string) " => Brackets,

        r"^(?:(?:given|sorted|listed) )?(?:in (?:the |an? )?)?strictly[ -](?:increasing|ascending) (?:order )?" => Order(Less),
        r"^(?:(?:given|sorted|listed) )?(?:in (?:the |an? )?)?non-decreasing (?:order )?|^sorted in (?:the )?ascending order " => Order(AtMost),
        r"^(?:(?:given|sorted|listed|provided) )?in (?:the |an? )?(?:increasing|ascending) order " => Rising,
        r"^(?:(?:given|sorted|listed) )?(?:in (?:the |an? )?)?non-increasing (?:order )?" => Order(AtLeast),
        r"^(?:pairwise |mutually )?(?:distinct|different|unique) (?:from each other )?" => Distinct,
        r"^permutations? (?:of (?:(?:the )?(?:integers|numbers) )?(?:(?:length|size) <f> |<f> elements |(?:from )?⟦1⟧ (?:to|through) <f> |(?:\{ )?⟦[({]?[01],?[^⟧]*…[^⟧]*⟧ (?:\} )?))?" => Permutation,
        r"^(?:each|every) (?:number|integer) (?:from|between) ⟦1⟧ (?:to|and) ⟦\w⟧ (?:will )?(?:appears?|occurs?) (?:in the <w> )?exactly once (?:in the (?:<w> ){1,2})?$" => Permutation,
        r"^primes? " => Prime,
        r"^(?:co-?|relatively )prime " => Coprime,
        r"^(?:number|amount) of " => Amount,

        r"^(?:(?:given|input|these|both) )?(?:strings|patterns|words) (?:in the input )?|^both of them |^string and the patterns " => Strings,
        r"^(?:string|pattern|word) " => Text,
        r"^(?:given |<f> )?(?:coordinates|points?|pairs?|triples?|tuples?|cells|ranges?|segments|requests?|edges) " => Lines,
        r"^(?:consist(?:s|ing)?|composed|made(?: up)?) (?:only |solely |entirely )?(?:(?:of|from) )?|^contain(?:s|ing)? |^(?:characters?|letters?|symbols?|squares?|cell) " => Letters,
        r"^(?:is|are|has|have|be|being|satisf(?:y|ies|ying)|such that|whose|forms?|will|can be|must be|should be|(?:can|may) only) " => Verb,
        r"^(?:the|an?|and|,|:|all|each|every|both|of|in|with|only|either|one of|following|given|single|input|it|its|their|they|them|these|this|that|then|respectively|long|space-separated|integers?|numbers?|values?|elements?|sequences?|arrays?|matrix|holds?) " => Filler,
    };
    let graphs = graphs::phrases().map(|(pattern, traits)| (pattern, Graph(traits)));
    graphs
        .chain(phrases.map(|(pattern, phrase)| (pattern, *phrase)))
        .find_map(|(pattern, phrase)| Some((phrase, pattern.captures(text)?)))
}
