//! Tells the sentences that may restrict an input from those that only explain it.

use std::borrow::Cow;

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
pub fn says_no_rule(text: &str) -> bool {
    let talk = pattern!(
        r"^(?:all |every )?(?:of )?(?:the )?(?:given |input )?(?:input )?(?:values?|numbers?|inputs?|coordinates) (?:given )?(?:(?:in|of) (?:the )?input )?(?:except (?:for )?(?:<f> |and |, )+)?(?:is|are) (?:all |an )?integers? $",
        r"^(?:all )?(?:the )?(?:<w> ){1,7}(?:is|are) (?:separated (?:by|with) (?:a |single |exactly |one )*spaces?|written in decimal notation|space-separated|written without (?:separators|spaces)) $",
        r"^(?:note that )?there (?:is|are) no (?:additional )?(?:limit|constraint|bound)s? (?:on|to) ",
        r"^(?:<w> ){1,3}does not contain (?:any )?spaces $|^additional constraints? on (?:the )?input $",
        r"^(?:\( )?(?:fixed|added|modified) (?:at )?⟦",
    );
    let advice = pattern!(
        r"% ?(?:⟦?lld|⟦?I_?\{?64)|\bhack(?:s|ing)?\b|\bcin\b|fast (?:input|io)|\b(?:32|64)⟧? ?- ?bit (?:integer )?(?:data )?types? $",
    );
    // "Then t test cases follow", in any order of these words.
    let announcement = pattern!(concat!(
        r"^(?:(?:<tests>|<count>|queries|query|lines?|blocks|descriptions?|describ(?:e|es|ed|ing)|follow(?:s|ed|ing)?|contains?|consists?|given|written|presented|specified|",
        r"input|data|file|multiple|several|more|single|separate|individual|independent|themselves|next|then|after|this|that|there|each|every|the|an?|of|in|on|by|as|or|is|are|has|way|format|what|sets|below|comes?|their|them|per|it|for|[,:]) )+$",
    ));
    talk.is_match(text)
        || (advice.is_match(text) && !is_restrictive(text))
        || (announcement.is_match(text)
            && pattern!("test|case|quer|line").is_match(text)
            && !pattern!("[≤<≥>≠=∈]").is_match(text))
}

/// Whether a text says what values mean, and has no sign of a rule.
pub fn is_explanation(text: &str) -> bool {
    let explains = pattern!(
        r"\b(?:denotes?|means?|represents?|describes?|indicates?|stands? for|corresponds? to|shows?|specif(?:y|ies)|numbered|indexed|enumerated|bidirectional|two-way|undirected|independent)\b",
        r"^(?:otherwise|for example|see |they are the |have a look)",
        r"^(?:specifically , )?(?:the (?:<ith>|first|second|third) (?:<w> ){1,4}(?:in the <ith> <w> )?|<f> )is (?:the |<f> )",
        r"\b(?:given|listed|written|numbered) in (?:the )?(?:same )?order (?:in which|they|from|as|of (?:the )?input)",
        r"^(?:<w> ){1,2}(?:<f> )?is [^ ]+ (?:[^ ] )?(?:, )?and (?:<w> ){1,2}(?:<f> )?is (?:[^ ]+ ){1,4}$",
    );
    // "If c = 0, the cell is not empty" gives the meaning of a value.
    let defines = pattern!(
        r"^(?:<w> ){0,3}(?:, )?if (?:⟦[^⟧]*=-?\d*⟧ |(?:[^ ]+ ){1,12}(?:is|equals)(?: equal to| an?)? (?:<c>|⟦-?\d⟧) )",
        r"(?:is|equals|equal to) (?:<c>|⟦-?\d⟧|one|zero) (?:, )?(?:if|when) ",
        r"(?:<c>|⟦-?\d⟧) (?:, )?(?:means|denotes|represents|stands for|corresponds to) ",
        r"if ⟦[^⟧]*=-?\d⟧ $",
        r"^(?:<w> ){0,2}⟦[^⟧=]*=-?\d⟧ (?:means|denotes|indicates|if) |^otherwise (?:, )?⟦[^⟧=]*=-?\d⟧ $",
        r"^if (?:[^ ]+ ){1,10}(?:contains <c>|(?:is|equals)(?: equal)?(?: to)? (?:zero|one)) , ",
    );
    let numbering = pattern!(
        r"(?:numbered|indexed|enumerated) (?:with |by )?(?:integers |numbers )?(?:from <f> to <f>)|^(?:you may )?assume that|same order"
    );
    let plain = numbering.replace_all(text, "");
    let is_weak = pattern!(r"\b(?:no|not|never|neither|none|without|only|always|must|valid|correct|equal|same)\b|⟦[^⟧]*=").is_match(&plain);
    (explains.is_match(text) && !is_restrictive(&plain) && !is_weak)
        || (defines.is_match(text) && !is_firm(text) && !is_restrictive(text))
}

/// Whether a text has a word that promises or demands.
pub fn is_firm(text: &str) -> bool {
    pattern!(r"\b(?:guarantee|assume|only|must|always|never|at (?:most|least)|exactly|no two)")
        .is_match(&text.replace("not guaranteed", ""))
}

/// Takes out the traits that a text denies or leaves open, as in "a not necessarily simple graph".
pub fn without_waivers(text: &str) -> Cow<'_, str> {
    pattern!(concat!(
        r"\b(?:not (?:necessar\w+ |always |(?:have|guaranteed) to )?(?:be )?(?:an? )?|non-|possibly |maybe )",
        r"(?:(?:simple|connected|acyclic|directed|distinct|different|sorted) (?:and |n?or )?)+",
        r"|\bnot guaranteed (?:, )?that [^,;]*",
    ))
    .replace_all(text, "")
}

/// Whether a sentence only tells what some names stand for, as "Kite i has the weight w_i" does.
pub fn gives_meaning(text: &str) -> bool {
    text.contains('⟦') && is_plain(text)
}

/// Whether a text has not even a faint sign of a rule.
pub fn is_plain(text: &str) -> bool {
    let signs = pattern!(
        r"\b(?:no|not|none|never|neither|nor|cannot|without|except|only|always|must|should|all|any|every|each|both|same|identical|valid|correct)\b",
        r"\b(?:possible|exists?|there|order\w*|forms?|tree|parent|ancestor|cycles?|sum|total|generat\w+|random\w*|chosen|obtain\w*|satisf\w+|such|if|let)\b",
        r"\b(?:range|within|inside|outside|lies?|consists?|contains?|follow\w*|given|input|format|constraints?|limit\w*|than|zero|empty|letters?|digits?|characters?)\b",
        r"<c>|⟦[^⟧]*[=+*/^]|length of <f>|(?:is|equal to) the number",
        r"\b(?:is|are|be|equals?(?: to)?|of|between|from) (?:an? |either )?⟦-?\d",
        r"\b(?:is|are|be|equals?(?: to)?) (?:an? |either )?(?:<w>|⟦[a-z]⟧) (?:$|or |and |, )",
    );
    !signs.is_match(text) && !is_restrictive(text)
}

/// The length of "that is, …" at the start of a text, if it adds no promise of its own.
pub fn restatement_length(text: &str) -> Option<usize> {
    let found = pattern!(
        r"^\( (?:that is|in other words) (?:<f>|[^()⟦])*\) ",
        r"^(?:, )?(?:or )?(?:that is|in other words|that means|formally) .*"
    )
    .find(text)?;
    let adds = pattern!(r"\band (?:the|there|each|all|it|that|no)\b|also|guarantee|moreover");
    (!adds.is_match(found.as_str())).then_some(found.end())
}

/// Whether a description has a clear sign of a rule.
pub fn is_restrictive(text: &str) -> bool {
    let harmless = pattern!(
        r"(?:number|amount) of (?:distinct|different|unique)",
        r"(?:size|length|number) of (?:elements in )?(?:the |an? |each )?(?:<w> )?permutations?|permutation (?:size|length)",
        r"⟦[01]≤[ij]≤[^⟧≤]*⟧",
        r"not necessarily <w>|to be sorted|(?:in|de)creasing (?:it|the|by)\b",
        r"(?:from|between) (?:<w> )?⟦[a-z][^⟧]*⟧ (?:to|and)",
        r"connected (?:by|with|to)|are (?:directly )?connected",
    );
    let signs = pattern!(
        r"\b(?:guarantee\w*|assume|distinct|different|unique|pairwise|sorted|(?:in|de)creasing|(?:a|de)scending|\w*clockwise|permutations?|connected|convex|symmetric|adjacency)\b",
        r"\b(?:at (?:most|least)|exactly|no two|never|even\b|odd\b|(?:co-?)?primes?|powers? of (?:two|⟦)|divisible|multiples? of|exceed\w*|(?:less|greater|more|smaller|larger) than)",
        r"\b(?:(?:regular|balanced|correct) (?:bracket|paren)|positive|negative|non-(?:zero|empty)|real\b|fractional|decimal point|encoded|encrypted|palindrom)",
        r"(?:from|between) <f> (?:to|and) <f>|[≤<≥>≠∈]|⟦\?⟧",
    );
    signs.is_match(&harmless.replace_all(&pattern!("<c>").replace_all(text, "‹›"), ""))
}
