//! The `#if` groups of a file, and the little that is known of their conditions on any judge.

use anyhow::{Result, bail, ensure};

use crate::build::scan::c::{Directive, Line, first_word};

const DEEPEST: usize = 100;
/// A longer condition is not evaluated, which bounds the work on it.
const LONGEST_CONDITION: usize = 400;

pub enum Part {
    Line(Line),
    Group(Group),
}

pub struct Group {
    pub branches: Vec<Branch>,
    /// The group's `#endif`.
    pub end: Line,
}

pub struct Branch {
    pub opening: Line,
    pub parts: Vec<Part>,
}

pub fn group(lines: impl Iterator<Item = Line>) -> Result<Vec<Part>> {
    let (mut top, mut open) = (Vec::new(), Vec::<Vec<Branch>>::new());
    for line in lines {
        let name = line
            .directive()
            .map(|directive| directive.name)
            .unwrap_or_default();
        let branch = |opening| Branch {
            opening,
            parts: Vec::new(),
        };
        let part = match (name.as_str(), open.last_mut()) {
            ("if" | "ifdef" | "ifndef", _) => {
                ensure!(open.len() < DEEPEST, "its `#if`s are over {DEEPEST} deep");
                open.push(vec![branch(line)]);
                continue;
            }
            ("elif" | "elifdef" | "elifndef" | "else", Some(branches)) => {
                branches.push(branch(line));
                continue;
            }
            ("endif", Some(_)) => Part::Group(Group {
                branches: open.pop().unwrap_or_default(),
                end: line,
            }),
            ("elif" | "else" | "endif", None) => bail!("it has an `#{name}` with no `#if`"),
            _ => Part::Line(line),
        };
        let branch = open.last_mut().and_then(|branches| branches.last_mut());
        branch
            .map_or(&mut top, |branch| &mut branch.parts)
            .push(part);
    }
    ensure!(open.is_empty(), "it has an `#if` with no `#endif`");
    Ok(top)
}

impl Group {
    /// The group's include guard: the macro that the group tests with `#ifndef` and then defines at once.
    pub fn guard(&self) -> Option<String> {
        let [Branch { opening, parts }] = &self.branches[..] else {
            return None;
        };
        let condition = condition(opening);
        let name = defined_name(condition.strip_prefix('!')?.trim())?;
        let defined = parts.iter().find_map(|part| match part {
            Part::Line(line) => line
                .directive()
                .filter(|directive| directive.name == "define"),
            Part::Group(_) => None,
        })?;
        (first_word(&defined.operand).0 == name).then(|| name.to_owned())
    }
}

/// The line's condition, as `#if` would spell it.
pub fn condition(opening: &Line) -> String {
    match opening.directive() {
        Some(Directive { name, operand }) if name.ends_with("ndef") => {
            format!("!defined {operand}")
        }
        Some(Directive { name, operand }) if name.ends_with("def") => format!("defined {operand}"),
        Some(Directive { name, operand }) if name.ends_with("if") => operand,
        _ => "1".to_owned(),
    }
}

fn defined_name(text: &str) -> Option<&str> {
    let ("defined", rest) = first_word(text) else {
        return None;
    };
    let (name, rest) = first_word(in_parentheses(rest).unwrap_or(rest));
    rest.is_empty().then_some(name)
}

fn in_parentheses(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('(')?.strip_suffix(')')?;
    let mut depth = 0_usize;
    for byte in inside.bytes() {
        depth = (depth + usize::from(byte == b'(')).checked_sub(usize::from(byte == b')'))?;
    }
    Some(inside.trim())
}

/// `None` when the condition may go either way. `is_absent` takes a macro's name, or a `__has_include`.
pub fn truth(text: &str, is_absent: &dyn Fn(&str) -> bool) -> Option<bool> {
    let text = text.trim();
    if text.len() > LONGEST_CONDITION || text.contains('?') {
        return None;
    }
    for (operator, decisive) in [("||", true), ("&&", false)] {
        let is_outermost =
            |before: &str| before.matches('(').count() == before.matches(')').count();
        let mut places = text.match_indices(operator).map(|(at, _)| at);
        if let Some(at) = places.find(|&at| is_outermost(&text[..at])) {
            let sides = [&text[..at], &text[at + 2..]].map(|side| truth(side, is_absent));
            return match sides.contains(&Some(decisive)) {
                true => Some(decisive),
                false => sides[0].and(sides[1]),
            };
        }
    }
    match (text, text.strip_prefix('!'), in_parentheses(text)) {
        ("0" | "false", ..) => Some(false),
        ("1" | "true", ..) => Some(true),
        (_, Some(rest), _) => truth(rest, is_absent).map(|holds| !holds),
        (_, _, Some(inside)) => truth(inside, is_absent),
        _ => is_absent(defined_name(text).unwrap_or(text)).then_some(false),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_condition_is_decided_only_when_that_is_sure() {
        for (text, known) in [
            ("defined(LOCAL) && __cplusplus > 201703", Some(false)),
            ("!defined LOCAL || X", Some(true)),
            ("(LOCAL) || (0)", Some(false)),
            ("LOCAL || X", None),
            ("!(X && LOCAL && Y) && Z", None),
            ("LOCAL == 0", None),
            ("X ? 1 : Y && LOCAL", None),
        ] {
            assert_eq!(super::truth(text, &|name| name == "LOCAL"), known, "{text}");
        }
    }
}
