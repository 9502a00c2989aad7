//! Tells the sentences that may restrict an input from those that only explain it.

use crate::statement::pattern::pattern;

/// Whether a sentence outside the Input section promises something about the input.
pub fn is_guarantee(text: &str) -> bool {
    let promise = pattern!(
        r"guarantee|\bpromised that|(?:not|never) (?:be )?given as|\bin (?:all|the) (?:given )?tests "
    );
    let assumption =
        pattern!(r"\b(?:may|can|safely) (?:also )?assume|\bit is (?:known|given) that")
            .replace(text, "");
    let follows = pattern!(
        r"under (?:the |these )?(?:given )?(?:constraints|restrictions)|constraints (?:of this problem )?guarantee",
        r"can be (?:shown|proved|proven)|(?:irreducible|rational) (?:fraction|number)",
        r"not guaranteed|(?:to|can|cannot) guarantee",
    );
    let is_assumed = assumption.len() < text.len()
        && (is_restrictive(&assumption)
            || pattern!("exists?|always|answer|possible|no ").is_match(text));
    (promise.is_match(text) || is_assumed) && !follows.is_match(text)
}

/// Whether a sentence says nothing that a shape could get wrong.
pub fn is_empty_talk(text: &str) -> bool {
    let talk = pattern!(
        r"^(?:all |every )?(?:of )?(?:the )?(?:given |input )?(?:input )?(?:values?|numbers?|inputs?|coordinates) (?:given )?(?:(?:in|of) (?:the )?input )?(?:except (?:for )?(?:<f> |and |, )+)?(?:is|are) (?:all |an )?integers? $",
        r"% ?(?:⟦?lld|⟦?I_?\{?64)|\bhack(?:s|ing)?\b|\bcin\b|fast (?:input|io)|\b(?:32|64)⟧? ?- ?bit (?:integer )?(?:data )?types? $",
        r"^(?:all )?(?:the )?(?:<w> ){1,7}(?:is|are) (?:separated (?:by|with) (?:a |single |one )*spaces?|space-separated|written without (?:separators|spaces)) $",
        r"^(?:note that )?there (?:is|are) no (?:additional )?(?:limit|constraint|bound)s? (?:on|to) ",
        r"^(?:\( )?(?:fixed|added|modified) (?:at )?⟦",
    );
    // "Then t test cases follow", in any order of these words.
    let announcement = pattern!(concat!(
        r"^(?:(?:<tests>|<count>|queries|query|lines?|blocks|descriptions?|describ(?:e|es|ed|ing)|follow(?:s|ed|ing)?|contains?|consists?|given|written|presented|specified|",
        r"input|data|file|multiple|several|more|single|separate|individual|independent|themselves|next|then|after|this|that|there|each|every|the|an?|of|in|on|by|as|or|is|are|has|way|format|[,:]) )+$",
    ));
    talk.is_match(text)
        || (announcement.is_match(text)
            && pattern!("test|case|quer|line").is_match(text)
            && !pattern!("[≤<≥>≠=∈]").is_match(text))
}

/// Whether a text says what values mean, or what is allowed, and has no sign of a rule.
pub fn is_explanation(text: &str) -> bool {
    let explains = pattern!(
        r"\b(?:denotes?|means?|represents?|describes?|indicates?|stands? for|corresponds? to|shows?|specif(?:y|ies)|numbered|indexed|enumerated|bidirectional|two-way|undirected|independent)\b",
        r"^(?:otherwise|for example|see |they are the |have a look)",
        r"^(?:specifically , )?(?:the (?:<ith>|first|second|third) (?:<w> ){1,4}(?:in the <ith> <w> )?|<f> )is (?:the |<f> )",
        r"\b(?:given|listed|written|numbered) in (?:the )?(?:same )?order (?:in which|they|from|as|of (?:the )?input)",
        r"^(?:<w> ){1,2}(?:<f> )?is [^ ]+ (?:[^ ] )?(?:, )?and (?:<w> ){1,2}(?:<f> )?is (?:[^ ]+ ){1,4}$",
    );
    let is_firm =
        pattern!(r"\b(?:guarantee|assume|only|must|always|never|at (?:most|least)|exactly|no two)")
            .is_match(&text.replace("not guaranteed", ""));
    // "If c = 0, the cell is not empty" gives the meaning of a value.
    let defines = pattern!(
        r"^(?:<w> ){0,3}(?:, )?if (?:⟦[^⟧]*=-?\d*⟧ |(?:[^ ]+ ){1,12}(?:is|equals)(?: equal to| an?)? (?:<c>|⟦-?\d⟧) )",
        r"(?:is|equals|equal to) (?:<c>|⟦-?\d⟧|one|zero) (?:, )?(?:if|when) ",
        r"(?:<c>|⟦-?\d⟧) (?:, )?(?:means|denotes|represents|stands for|corresponds to) ",
        r"if ⟦[^⟧]*=-?\d⟧ $",
    );
    let allows = pattern!(
        r"\b(?:may|can|might) (?:not |also |even |partially )?(?:be|coincide|contain|have|connect|appear|occur|repeat|overlap|intersect|exist|stand)\b",
        r"not necessarily|not guaranteed|is (?:possible|acceptable) that|are allowed",
    );
    let is_denial =
        pattern!(r"\b(?:no|none|cannot)\b|(?:can|may) not (?:be (?:equal|the same)|c|h|a|o|r|i)")
            .is_match(text);
    let numbering = pattern!(
        r"(?:numbered|indexed|enumerated) (?:with |by )?(?:integers |numbers )?(?:from <f> to <f>)|^(?:you may )?assume that|same order"
    );
    let plain = numbering.replace_all(text, "");
    let is_weak = pattern!(r"\b(?:no|not|never|neither|none|without|only|always|must|valid|correct|equal|same)\b|⟦[^⟧]*=").is_match(&plain);
    (explains.is_match(text) && !is_restrictive(&plain) && !is_weak)
        || (defines.is_match(text) && !is_firm && !is_restrictive(text))
        || (allows.is_match(text)
            && !is_firm
            && !is_denial
            && !pattern!("[≤<≥>]|<c>").is_match(text))
}

/// Whether a description has a clear sign of a rule.
pub fn is_restrictive(text: &str) -> bool {
    let harmless = pattern!(
        r"(?:number|amount) of (?:distinct|different|unique)",
        r"(?:size|length|number) of (?:elements in )?(?:the |an? |each )?(?:<w> )?permutations?|permutation (?:size|length)",
        r"⟦[01]≤[ij]≤[^⟧≤]*⟧",
        r"not necessarily <w>",
        r"(?:from|between) (?:<w> )?⟦[a-z][^⟧]*⟧ (?:to|and)",
        r"connected (?:by|with|to)|are (?:directly )?connected",
    );
    let signs = pattern!(
        r"\b(?:guarantee\w*|assume|distinct|different|unique|pairwise|sorted|(?:in|de)creasing|(?:a|de)scending|\w*clockwise|permutations?|connected|convex|symmetric)\b",
        r"\b(?:at (?:most|least)|exactly|no two|never|even|odd|(?:co-?)?primes?|powers? of (?:two|⟦)|divisible|multiples? of|exceed\w*|(?:less|greater|more|smaller|larger) than)",
        r"\b(?:(?:regular|balanced|correct) (?:bracket|paren)|positive|negative|non-(?:zero|empty)|real|fractional|decimal point|encoded|encrypted|palindrom)",
        r"(?:from|between) <f> (?:to|and) <f>|[≤<≥>≠∈]|⟦\?⟧",
    );
    signs.is_match(&harmless.replace_all(&pattern!("<c>").replace_all(text, "‹›"), ""))
}
