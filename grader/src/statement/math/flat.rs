//! Formulas that nothing sets apart, and whose indices and exponents may have dropped to the line.

use regex_lite::Captures;

use super::canonical;
use crate::statement::pattern::{pattern, rewrite, table};

/// Stands where the copy showed that a formula ended.
const END: char = '\u{1}';
const SIGNS: &str = "≤≥<>=≠+−*×⋅·/^_|∣…⋯∈∑≦⩽′";

/// A number of the text that is read as a power.
#[derive(Clone, Debug, PartialEq)]
pub struct Power {
    pub written: String,
    pub read: String,
    /// A bound could well be the number as it is written, as 220 could.
    pub is_unsure: bool,
}

/// MathJax breaks the line after each formula.
pub fn join_lines(text: &str) -> String {
    let text = text.replace(END, "");
    pattern!(r"\n([ ,.;:)]|-?th\b)")
        .replace_all(&text, format!("{END}$1"))
        .into_owned()
}

/// Marks the runs of symbols in a piece of prose. Without `is_flat`, a run needs a digit or a sign.
pub fn mark(text: &str, is_flat: bool) -> String {
    let atom = pattern!(
        r"[a-z\u{c0}-\u{d6}\u{d8}-\u{24f}][a-z0-9\u{d8}-\u{24f}]*(?:['’][a-z]+|(?:-[a-z]{2,})+)?",
        r"\d+(?:\.\d+)*",
        r"\.\.\.+|!=",
        r"\s+",
        "(?s)."
    );
    let text = pattern!(r"\b([a-z])-?(th)\b").replace_all(text, format!("$1{END}-$2"));
    let atoms = Vec::from_iter(atom.find_iter(&text).map(|atom| atom.as_str()));
    let (mut marked, mut at) = (String::new(), 0);
    while at < atoms.len() {
        let end = run_end(&atoms, at, is_flat);
        let run = atoms[at..end].concat();
        let has_substance = |symbol: char| {
            symbol.is_ascii_digit()
                || "≤≥≠…".contains(symbol)
                || (is_flat && symbol.is_alphabetic())
        };
        if run.contains(has_substance) || run.contains("...") || matches!(&*run, "<" | ">" | "=") {
            let formula = canonical(&run);
            marked += &format!(
                "⟦{}⟧",
                if is_flat {
                    raise_indices(&formula)
                } else {
                    formula
                }
            );
            at = end;
        } else {
            marked += atoms[at];
            at += 1;
        }
    }
    marked.replace(END, "")
}

fn is_space(atom: &str) -> bool {
    atom.starts_with(char::is_whitespace)
}

fn is_sign(atom: &str) -> bool {
    atom.starts_with("...") || atom == "!=" || SIGNS.contains(atom)
}

fn is_operand(atoms: &[&str], at: usize, is_flat: bool) -> bool {
    let atom = atoms[at];
    let before = atoms[..at]
        .iter()
        .rev()
        .take(3)
        .find(|atom| !is_space(atom))
        .copied()
        .unwrap_or(" ");
    let after = atoms[at + 1..]
        .iter()
        .find(|atom| !is_space(atom))
        .copied()
        .unwrap_or("");
    let is_ended = atoms.get(at + 1).is_some_and(|next| next.starts_with(END));
    let touches_sign = is_sign(before) || is_sign(after);
    if !atom.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return atom.starts_with(|first: char| first.is_ascii_digit());
    }
    let is_english = pattern!("^(?:a[mnst]?|b[ey]|do|go|[hmw]e|i[fnst]?|my|no|o[fnrk]|so|t[ho]|u[ps]|st|nd|rd|and|the|for|are)$").is_match(atom);
    match atom.len() {
        _ if atom == "min" || atom == "max" => matches!(after, "(" | "{"),
        1 if !is_flat => touches_sign,
        _ if !is_flat => false,
        1 => {
            !is_english
                || is_ended
                || touches_sign
                || matches!(
                    after,
                    "," | "(" | ")" | "." | ":" | "—" | "and" | "is" | "-"
                )
        }
        2 | 3 if is_english => {
            is_ended
                || (atom.len() == 2
                    && (before == ","
                        && at > 2
                        && atoms[at.saturating_sub(4)..at]
                            .iter()
                            .any(|atom| is_sign(atom))
                        || atoms.get(at + 1).is_some_and(|next| is_sign(next))))
        }
        2 => true,
        3..=5 => {
            is_ended
                || atom.contains(|digit: char| digit.is_ascii_digit())
                || (atom.len() == 3 && (touches_sign || atom.ends_with("ij")))
        }
        _ => false,
    }
}

/// Where the run of symbols that starts at `start` ends.
fn run_end(atoms: &[&str], start: usize, is_flat: bool) -> usize {
    const LONGEST: usize = 200;
    let (mut end, mut depth, mut wants_operand) = (start, 0, true);
    for at in start..atoms.len().min(start + LONGEST) {
        let (atom, is_spaced) = (atoms[at], at > start && is_space(atoms[at - 1]));
        let is_group = atom.len() == 3
            && at >= start + 2
            && [atom, atoms[at - 2]]
                .iter()
                .all(|atom| atom.bytes().all(|byte| byte.is_ascii_digit()));
        let precedes_operand = || {
            atoms[at + 1..]
                .iter()
                .position(|atom| !is_space(atom))
                .is_some_and(|gap| {
                    is_operand(atoms, at + 1 + gap, is_flat) || atoms[at + 1 + gap] == "("
                })
        };
        match atom {
            _ if is_space(atom) && at > start => continue,
            "(" | "{" | "[" if wants_operand || !is_spaced => {
                (depth, wants_operand) = (depth + 1, true)
            }
            ")" | "}" | "]" if depth > 0 => (depth, wants_operand) = (depth - 1, false),
            "," | ";" if at > start => {
                wants_operand = true;
                continue;
            }
            "-" if precedes_operand()
                && (at > start || !atoms.get(at + 1).is_some_and(|next| is_space(next))) =>
            {
                wants_operand = true
            }
            "|" | "∣" | "'" if at > start || atom != "'" => {}
            _ if is_sign(atom) => wants_operand = true,
            _ if is_operand(atoms, at, is_flat) && (wants_operand || !is_spaced || is_group) => {
                wants_operand = false
            }
            _ => break,
        }
        if depth == 0 {
            end = at + 1;
        }
    }
    end
}

/// `ai≤109` becomes `a_{i}≤10^9`. [`powers`] tells which numbers were read so.
pub fn raise_indices(formula: &str) -> String {
    let raised = pattern!(
        r"[_^]\{[^{}]*\}|[_^]\w|min|max",
        r"\b(query|case|test|[a-z])([a-z0-9]+)\b",
        r"\b(\d+)\b"
    )
    .replace_all(formula, |found: &Captures| {
        match (found.get(1), found.get(3)) {
            (Some(base), _) => format!("{}_{{{}}}", base.as_str(), &found[2]),
            (_, Some(number)) => {
                power(number.as_str()).map_or(found[0].to_owned(), |power| power.read)
            }
            _ => found[0].to_owned(),
        }
    });
    raised.into_owned()
}

/// Takes into an index what must have been part of it, as in `a1,…,an−1` and `ai<ai+1`.
pub fn widen_indices(formula: &str) -> String {
    let indices = table! { &str:
        r"(…[,<≤ ]?[a-z])_\{(\w+)\}([-+*]\w)" => "${1}_{$2$3}",
        r"([a-z]_\{i\}[<≤>≥≠][a-z])_\{i\}([-+]1)" => "${1}_{i$2}",
        r"([a-z])_\{i\}(-1)([<≤>≥≠][a-z]_\{i\})" => "${1}_{i$2}$3",
        // This may be twice the name or a power of two, so it is left unread.
        r"([≤<]2)([a-z])\b" => "$1?$2",
        r"_\{(\w)\}" => "_$1",
    };
    rewrite(formula, indices)
}

fn power(number: &str) -> Option<Power> {
    let found = pattern!(
        r"^(10)([2-9]|[1-9]\d{1,5})$",
        r"^(2)(1\d|2\d|3[0-2]|6[0-4])$"
    )
    .captures(number)
    .filter(|_| number != "1024")?;
    let (base, exponent) = (
        found.get(1).or(found.get(3))?.as_str(),
        found.get(2).or(found.get(4))?.as_str(),
    );
    Some(Power {
        written: number.to_owned(),
        read: format!("{base}^{exponent}"),
        is_unsure: base == "2" || exponent.parse::<u8>().map_or(true, |zeros| zeros > 18),
    })
}

/// The numbers of a flat text that have two readings.
pub fn powers(text: &str) -> Vec<Power> {
    let mut all: Vec<Power> = Vec::new();
    for found in pattern!(r"(< ?)?\b(\d{3,8})\b( ?[-−] ?1\b)?").captures_iter(text) {
        if let Some(mut power) =
            power(&found[2]).filter(|power| all.iter().all(|known| known.read != power.read))
        {
            power.is_unsure &= found.get(1).is_none() && found.get(3).is_none();
            all.push(power);
        }
    }
    all
}
