//! The lines of a section as sentences, with every formula marked and in one notation.

use super::Line;
use crate::base::text;
use crate::statement::math::{self, Notation};
use crate::statement::pattern::{pattern, rewrite, table};

const SHOWN_BYTES: usize = 400;
/// Some phrases are looked for at each word, so a longer sentence is cut into pieces.
const MOST_TOKENS: usize = 200;

#[derive(Clone, Debug)]
pub struct Sentence {
    /// Words, signs, formulas and literals, each followed by one space. There is no full stop.
    pub text: String,
    /// The line as it was, if it has no words and so may be a line of a format.
    pub format: Option<String>,
}

impl Sentence {
    /// The sentence as a person would write it, safe to print.
    pub fn shown(&self) -> String {
        let spacing = table! { &str: r" ([,:;)])" => "$1", r"\( " => "(", r"⟧ - (th|st|nd|rd)\b" => "-$1", "[⟦⟧]" => "", "[‹›]" => "`" };
        text::clipped(rewrite(self.text.trim_end(), spacing), SHOWN_BYTES)
    }
}

pub fn sentences(lines: &[Line], notation: Notation) -> Vec<Sentence> {
    let text = Vec::from_iter(lines.iter().map(|line| line.text.as_str())).join("\n");
    let text = math::delimit(&text, notation);
    // Text from a printed page is wrapped, where a list of constraints has an item on each line.
    let text =
        pattern!(r"(?-i)([a-z]{2},?) *\n *([a-z(⟦])|(⟧,?) *\n *((?:and|or|lines?|integers?)\b)")
            .replace_all(&text, |found: &regex_lite::Captures| match notation {
                Notation::Tex => found[0].to_owned(),
                _ => found[0].replace('\n', " "),
            });
    let mut all = Vec::new();
    for line in text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && *line != "Copy")
    {
        let outside = pattern!("<f>", r"\\[a-z]+", "query|case|test").replace_all(line, "");
        let format = (line.len() <= 10 * MOST_TOKENS
            && !pattern!("[a-z]{3}|[—(]").is_match(&outside))
        .then(|| math::format_line(line, notation));
        let marked = math::mark(&literals(line), notation);
        if format.is_some() {
            all.push(Sentence {
                text: spaced(marked.trim_end_matches('.')),
                format,
            });
            continue;
        }
        let ends = table! { &str:
            r"^[-*•] +" => "",
            r"([\w⟧›])\.\)( |$)" => "$1).$2",
            r"(?-i)([^ ][.!?]|[⟧)›] \.) +([A-Z⟦‹(]|[a-z]-th)" => "$1\n$2",
            r"(?m)\. *$" => "",
            r"(?m)([\w⟧)])[!?:] *$" => "$1",
            r"(?m)^\(((?:<f>|[^()⟦\n])*)\)$" => "$1",
        };
        let marked = rewrite(&marked, ends);
        all.extend(marked.lines().flat_map(pieces));
    }
    all
}

/// Each piece of a sentence that is too long ends with a formula that nothing understands.
fn pieces(text: &str) -> Vec<Sentence> {
    let text = spaced(text);
    let words = Vec::from_iter(tokens(&text));
    let end = if words.len() > MOST_TOKENS {
        " ⟦?⟧ "
    } else {
        " "
    };
    let piece = |words: &[&str]| Sentence {
        text: words.join(" ") + end,
        format: None,
    };
    words.chunks(MOST_TOKENS).map(piece).collect()
}

/// Spells out abbreviations, marks quoted text as literal, and leaves no marks inside a literal.
fn literals(line: &str) -> String {
    let quotes = table! { &str:
        r"\bi\.\s?e\.,?" => "that is,",
        r"\be\.\s?g\.,?" => "for example,",
        r#"["“«'‘`](<c>)["”»'’]"# => "$1",
        r#"(^|[ (])["“«]([^"“”«»]{1,60})["”»]"# => "$1‹$2›",
        r"(^|[ (])['‘`]([^ '’]{1,12})['’`]" => "$1‹$2›",
    };
    let line = rewrite(line, quotes);
    let bare = |found: &regex_lite::Captures| {
        let inside = pattern!("<f>").replace_all(&found[1], |formula: &regex_lite::Captures| {
            math::canonical(&formula[0])
        });
        format!(
            "‹{}›",
            inside.replace(crate::statement::pattern::MARKS, "").trim()
        )
    };
    pattern!("‹((?:[^‹›]|<c>)*)›")
        .replace_all(&line, bare)
        .into_owned()
}

fn spaced(text: &str) -> String {
    let wording = table! { &str:
        "’" => "'",
        r"\u{200b}" => " ",
        r" (?:-{1,3}|–) " => " — ",
        r"\b(does|do|is|are)n't\b" => "$1 not",
        r"\bbi-directional" => "bidirectional",
        r"\bnon-?descending" => "non-decreasing",
        r"\bvertexes" => "vertices",
        r"\b(?:large|big)( (?:and small )?(?:english |latin )?letter)" => "capital$1",
        r"\bwon't\b" => "will not",
        r"\bit's\b" => "it is",
        r"\b(space|non)[ -](separated|negative|empty|decreasing|increasing|zero)" => "$1-$2",
        r"\bnon(negative|empty|decreasing|zero)" => "non-$1",
        r"\binte?r?ge?r?e?r(s?)\b" => "integer$1",
        r"\b(lower|upper)[ -]case" => "${1}case",
    };
    tokens(&rewrite(text, wording))
        .flat_map(|token| [token, " "])
        .collect()
}

pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    pattern!(
        "<f>",
        "<c>",
        r"[a-z](?:[\w'\u{c0}-\u{24f}-]*[\w\u{c0}-\u{24f}])?",
        r"\S"
    )
    .find_iter(text)
    .map(|token| token.as_str())
}
