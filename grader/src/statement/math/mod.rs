//! Finds the formulas in a text, and writes each in one notation, such as `1≤a_i≤2*10^5`.

mod expr;
mod flat;
mod formula;
mod katex;

use regex_lite::Captures;

use super::pattern::{pattern, rewrite, table};
pub use expr::{Expr, Function, Name, Operator, Span};
pub use flat::{Power, powers};
pub use formula::{Chain, Relation, Word, chains, expression, list, words};

/// How a page writes its formulas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    /// The markup or dollars set each formula apart.
    Tex,
    /// Copied from KaTeX, which gives each formula twice and puts its indices on lines of their own.
    Katex,
    /// Typed, or copied in a way that makes `a_i ≤ 10^5` into `ai≤105`.
    Flat,
}

/// Marks the formulas that the notation sets apart, which may span lines.
pub fn delimit(text: &str, notation: Notation) -> String {
    match notation {
        Notation::Tex => {
            let delimited = pattern!(
                "<f>|<c>",
                r"\$+([^$⟦⟧]{1,400})\$+",
                r"\\[(\[](.{1,400}?)\\[)\]]"
            );
            let marked = delimited.replace_all(text, |found: &Captures| {
                match found.get(1).or(found.get(2)) {
                    Some(tex) => format!("⟦{}⟧", tex.as_str().replace('\n', " ")),
                    None => found[0].to_owned(),
                }
            });
            marked.into_owned()
        }
        Notation::Katex => katex::restore(text),
        Notation::Flat => flat::join_lines(text),
    }
}

/// Marks the formulas that stand bare in a line, and joins the pieces of one formula.
pub fn mark(line: &str, notation: Notation) -> String {
    let pieces = pattern!("<f>|<c>|[^⟦‹]+").replace_all(line, |piece: &Captures| {
        match piece[0].chars().next() {
            Some('⟦') => format!("⟦{}⟧", canonical(&piece[0])),
            Some('‹') => piece[0].to_owned(),
            _ => flat::mark(&piece[0], notation == Notation::Flat),
        }
    });
    let joins = table! { &str:
        "⟦⟧" => "",
        r"(\d)⟧[ ,]*⟦(000)" => "$1$2",
        r"⟧ *(,?) *⟦(,?…)" => "$1$2",
        r"(…,?)⟧ *(,?) *(?:and )?⟦" => "$1$2",
        "⟦(?-i:a)⟧ ‹" => "a ‹",
        r"([≤<])⟧ *([a-z]) *⟦([≤<])" => "$1$2$3",
        r"(?-i)(^| )([b-zB-HJ-Z]) (lines|integers|\(⟦[^⟧]*[≤<])" => "$1⟦$2⟧ $3",
        r"⟦(\w)\^\{ ?th\}⟧" => "⟦$1⟧-th",
        r"((?:min|max)\([^()⟧]*)⟧ *, *⟦" => "$1,",
        // `1≤a`, `b≤n` is one chain, in two pieces.
        r"(⟦\(?-?\d[^,⟧≤<]*[≤<][a-z][\w{}]*)⟧ *, *⟦([a-z][\w{},]*[≤<][^⟧≤<]*⟧)" => "$1,$2",
        r"⟧ *⟦([≤<≥>≠=*^_])" => "$1",
        r"([≤<≥>≠=*^_+])⟧ *⟦" => "$1",
        r"⟧ *, *⟦(?:([^⟧≤<…]*)⟧ *(,) *⟦)?([^⟧≤<]*…)" => ",$1$2$3",
        r"([≤<][^,⟧]*),(\w)⟧ is " => "$1⟧, ⟦$2⟧ is ",
        r"([.,;:])⟧" => "⟧$1",
        r"⟦\(([^()⟧]*[≤<≥>≠=](?:[^()⟧]|\((?:[^()⟧]|\([^()⟧]*\))*\))*)\)⟧" => "(⟦$1⟧)",
        r"⟦([^()⟧≤<]+?) ?\(([^()⟧]*[≤<](?:[^()⟧]|\([^()⟧]*\))*)\)⟧" => "⟦$1⟧ (⟦$2⟧)",
        r"⟦([^()⟧≤<]*)\(((?:[^()⟧]|\((?:[^()⟧]|\([^()⟧]*\))*\))*)⟧" => "⟦$1⟧ (⟦$2⟧",
        r"⟦((?:[^()⟧]|\((?:[^()⟧]|\([^()⟧]*\))*\))*)\)⟧" => "⟦$1⟧)",
        "⟦⟧" => "",
    };
    let joined = rewrite(&pieces, joins);
    match notation {
        Notation::Flat => pattern!("<f>")
            .replace_all(&joined, |formula: &Captures| {
                flat::widen_indices(&formula[0])
            })
            .into_owned(),
        _ => joined,
    }
}

/// A line of a format, in which the spaces between formulas count.
pub fn format_line(line: &str, notation: Notation) -> String {
    let line = canonical(line);
    match notation {
        Notation::Flat => flat::widen_indices(&flat::raise_indices(&line)),
        _ => line,
    }
}

/// A space is left only between two operands.
pub fn canonical(tex: &str) -> String {
    let commands = table! { &str:
        "[⟦⟧‹›]" => "",
        r"\\_" => "_",
        r"\\(?:hspace|color|textcolor|phantom)\*? *\{[^{}]*\}" => " ",
        r"\\not *=|\\neq?|!=|=\u{338}" => "≠",
        r"\\(?:left|right|bigg?[lr]?|displaystyle|rm|bf|it|tt)\b|\\limits|\\!" => "",
        r"\\(?:math(?:rm|it|tt|bf|sf)|text(?:rm|it|tt|bf)?|operatorname|bm|boldsymbol) *\{([^{}]*)\}" => " $1",
        r"\\leq?(?:q|slant)?|<=|[≦⩽]" => "≤",
        r"\\geq?(?:q|slant)?|>=|[≧⩾]" => "≥",
        r"\\lt|&lt;|＜" => "<",
        r"\\gt|&gt;" => ">",
        r"(?-i)\\[lcvd]?dots(?:[cb]\b)?|\.(?: ?\.)+|[⋯⋮]|···" => "…",
        r"\\(?:times|cdot|ast)|[×⋅·∗]" => "*",
        r"(\d)\.10\^" => "$1*10^",
        r"[−–]" => "-",
        r"\\[lr]?vert|\\mid|∣" => "|",
        r"\\[dt]?frac *\{((?:[^{}]|\{[^{}]*\})*)\} *(?:\{([^{}]*)\}|(\d))" => "(($1)/($2$3))",
        r"\\(?:(?:long)?rightarrow|implies)|[⇒⟹]" => "⇒",
        r"\\[lr]floor|[⌊⌋]" => "",
        r"\\(min|max|gcd)" => " $1",
        r"\\b?mod\b|\\%" => "%",
        r"\\sum|Σ" => "∑",
        r"\\in\b" => "∈",
        r"\\ell" => "l",
        r"\\prime|′" => "'",
        r"\\\{|\\lbrace" => "{",
        r"\\\}|\\rbrace" => "}",
        r"\\[,;: ]|\\q?quad|\\enspace|[~\s\u{200b}]" => " ",
        r"\\$|\u{2061}" => "",
        r" +" => " ",
        r" ?([^\w |'{}…]) ?" => "$1",
        r" ?_ ?" => "_",
        r"\{ " => "{",
        r" \}" => "}",
        r"\{,\}" => ",",
        r"([_^])\{(\w|\d+)\}(\W|$)" => "$1$2$3",
        r"(^|[^_^])\{([a-z]{4,})\}" => "$1$2",
        r"\^\{?'\}?" => "'",
        r",? ?…+ ?," => ",…,",
        r",+" => ",",
        r"^ ?i[≠<]j⇒" => "",
        r"^ ?\{([^{}]*[≤<][^{}]*)\} ?$" => "$1",
        r"(\w(?:_\w)?)∈\[([^\[\],]+),([^\[\],]+)\]" => "$2≤$1≤$3",
    };
    let text = rewrite(&raise_superscripts(tex), commands);
    // The commas of `1,000` group digits, and those of `100,200` in a list do not.
    let grouped = pattern!(
        r"(?:^|[^\w^{])\d{1,3}(?: \d{3}|000)+\b",
        r"(^|[^\w^,{])(\d{1,3}(?:,\d{3})*,000|\d{1,3}(?:,\d{3}){2,})\b",
        r"([≤<])(\d{1,3},\d{3})$"
    );
    grouped
        .replace_all(text.trim(), |found: &Captures| {
            let (before, digits) = found[0].split_at(
                found[0]
                    .find(|first: char| first.is_ascii_digit())
                    .unwrap_or(0),
            );
            before.to_owned() + &digits.replace([' ', ','], "")
        })
        .into_owned()
}

fn raise_superscripts(text: &str) -> String {
    let raised = pattern!("[⁰¹²³⁴-⁹]+").replace_all(text, |found: &Captures| {
        let digit = |raised| {
            "⁰¹²³⁴⁵⁶⁷⁸⁹"
                .chars()
                .position(|known| known == raised)
                .map(|digit| digit.to_string())
        };
        format!(
            "^{{{}}}",
            String::from_iter(found[0].chars().filter_map(digit))
        )
    });
    raised.into_owned()
}
