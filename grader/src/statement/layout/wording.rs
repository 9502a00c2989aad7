//! The wordings of an Input section: the ways of naming a line, and the forms that it quotes.

use crate::statement::math::{self, Word};
use crate::statement::pattern::{pattern, rewrite, table};

/// Brings the ways of naming a line to the usual ones, and breaks a sentence before each further line.
pub fn clauses(text: &str) -> String {
    let wordings = table! { &str:
        r"\bwill (contain|consist|begin|start) " => "${1}s ",
        r"\bfirst (?:\( )?and (?:the )?(?:only|single|last) (?:\) )?" => "first ",
        r"(^|^the |[,;] the |and the )(first|second|third) (?:string |one |of the input )?(contains?|consists) " => "$1$2 line $3 ",
        r"^(the )?(?:first|second|third) and (?:the )?(?:second|third|fourth) lines? " => "the next two lines ",
        r"^(?:in|on) (?:the )?(first|second|third|next|only|last) (?:input )?line (?:of (?:the )?input )?(?:, )?there (?:is|are) " => "the $1 line contains ",
        r"^there (?:is|are) (.*?)(?:in|on) (each|the (?:first|second|third|next)) line " => "$2 line contains $1",
        r"^(?:each|every) <w> (?:is (?:given|described|defined|represented) (?:as|by|with))( (?:an?|two|three|four) )" => "each line contains$1",
        r"\b(?:the )?⟦\(?x,y\)?⟧ (coordinates|locations?) |\b(?:the )?⟦x⟧ and ⟦y⟧ (coordinates|locations) " => "integers ⟦x,y⟧ — the $1$2 ",
        r"\bintegers of (⟦[a-z]\W)" => "integers $1",
        r"(?:, and|,|;|:|and) ((?:the |each of the )?(?:first|second|third|fourth|next|following|last) (?:input |<count> )?lines? (?:contain|ha[sv]|consist|of|each))" => "\n$1",
        r"(lines? .*?)[:,;—] (?:where |and )?((?:(?:the )?<ith>|each|every) (?:of (?:them|these lines|the lines|which)|line|one) (?:contains|consists|has) )" => "$1\n$2",
    };
    // A line may be shown as "x y w".
    let shown = pattern!(
        r"(?:(?:in|has|have|of) (?:the )?(?:following )?(?:form|format)|(?:written )?as|looks? like) (?:: )?‹((?:[a-z](?:_\w)? )+[a-z](?:_\w)?)› (?:\( without (?:the )?quotes \) )?"
    );
    let text = shown.replace(text, |found: &regex_lite::Captures| {
        format!("contains values ⟦{}⟧ ", found[1].replace(' ', ","))
    });
    rewrite(&text, wordings)
}

/// The forms in `either "1 k u" or "2 a b"`.
pub fn quoted_forms(text: &str) -> Vec<Vec<Word>> {
    let forms = Vec::from_iter(
        pattern!("<c>|<f>")
            .find_iter(text)
            .filter_map(|quoted| form(quoted.as_str())),
    );
    let has_names = forms.iter().any(|form| form.len() > 1);
    if has_names && pattern!(r"\b(?:forms?|formats?|either)\b").is_match(text) {
        forms
    } else {
        Vec::new()
    }
}

pub fn form(quoted: &str) -> Option<Vec<Word>> {
    let text = quoted.trim_matches(crate::statement::pattern::MARKS);
    let (head, rest) = text.split_once(' ').unwrap_or((text, ""));
    pattern!(r"^(?:\d|[-+?!]|(?-i:[A-Z]+|[a-z]{3,}))$")
        .find(head)
        .filter(|_| quoted.starts_with('‹') || (!rest.is_empty() && head.parse::<u8>().is_ok()))?;
    let rest = math::words(&math::canonical(rest)).filter(|words| {
        words
            .iter()
            .all(|word| word.name().is_some_and(|name| name.base.len() < 4))
    })?;
    Some([vec![Word::Literal(head.to_owned())], rest].concat())
}
