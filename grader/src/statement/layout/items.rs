//! The items of one line, from words such as "two integers n and m (…) — the size of the grid".

use super::{Field, Layout, Remark, Role};
use crate::statement::math::{self, Expr, Name, Word};
use crate::statement::page::tokens;
use crate::statement::pattern::pattern;

const NUMBERS: [&str; 10] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
];

/// Items that one noun covers, as in "three positive integers a, b and c".
#[derive(Default)]
struct Group {
    count: Option<String>,
    /// The adjectives and the noun.
    kind: String,
    names: Vec<Word>,
    /// The words that follow, up to the next group.
    rest: String,
}

impl Group {
    fn is_called_text(&self) -> bool {
        pattern!("string|pattern|word|sequence|character|letter").is_match(&self.kind)
    }

    fn fixed_count(&self) -> Option<i128> {
        let count = self.count.as_deref()?;
        if count.contains("pair") {
            Some(2)
        } else {
            number(count)
        }
    }
}

pub fn number(word: &str) -> Option<i128> {
    let position = NUMBERS
        .iter()
        .position(|known| known.eq_ignore_ascii_case(word));
    position
        .map(|position| position as i128 + 1)
        .or_else(|| word.trim_matches(['⟦', '⟧']).parse().ok())
}

/// A count, adjectives and a noun, at the start of a text.
fn noun_phrase(text: &str) -> Option<regex_lite::Captures<'_>> {
    let phrase = pattern!(concat!(
        r"^(?:(?:an? |the )?(?:sequence|array|list) (?:of|from) |exactly )?(?:(<count>|(?:a )?pair of) )?",
        r"((?:(?:an?|single|only|space-separated|positive|non-negative|non-empty|non-zero|distinct|different|pairwise|integer|natural|even|odd|prime|real|binary|bit|lowercase|uppercase|capital|small|latin|english|bracket|DNA) )*",
        r"(?:integers?|numbers?|values?|elements|digits?|strings?|words?|patterns?|characters?|letters?|symbols?|bits|permutation|sequence) )",
    ));
    phrase.captures(text).filter(|found| {
        !pattern!("^(?:numbers?|values?|elements) of ")
            .is_match(&text[found.get(2).map_or(0, |kind| kind.start())..])
    })
}

/// Whether the words after "the next line" list any items, and do not only say what it is about.
pub fn has_items(text: &str) -> bool {
    let text = pattern!(r"\( (?:<f>|<c>|[^()⟦‹])*\) ").replace_all(text, "( ");
    let head = pattern!("[—:]").split(&text).next().unwrap_or_default();
    let mut starts = head.match_indices(' ').map(|(at, _)| at + 1).chain([0]);
    let is_item = |found: regex_lite::Captures| {
        found.get(1).is_some() || pattern!(r"^(?:an?|single) |integer|string ").is_match(&found[2])
    };
    let names_one = pattern!(r"(?:^|contains? |containing |has |have |consists of )(?:<w> ){0,7}⟦\(?[a-z][^⟧]*⟧ (?:$|[,(]|and|of|consisting)").is_match(head);
    let is_bounded = pattern!(r"⟦[a-z][^⟧]*⟧ \( ").is_match(&text);
    starts.any(|at| noun_phrase(&head[at..]).is_some_and(is_item))
        || is_bounded
        || (names_one && !pattern!("descri").is_match(head))
}

/// Adds the items to the last row. `lines` is the number of lines, if they may share one list of items.
pub fn read(
    layout: &mut Layout,
    text: &str,
    lines: Option<&Expr>,
    sentence: usize,
) -> Option<Vec<Remark>> {
    let first = layout.fields.len();
    let (groups, asides) = groups(layout, text);
    let mut remarks = Vec::new();
    let mut remark = |text: String, topic: Vec<usize>, role| {
        remarks.push(Remark {
            sentence,
            text,
            topic,
            role,
        })
    };
    for group in groups {
        let start = layout.fields.len();
        let length = add(layout, &group, text, lines)?;
        let topic = Vec::from_iter(start..layout.fields.len());
        remark(group.kind + &length, topic.clone(), Role::Kind);
        remark(group.rest, topic, Role::Description);
    }
    asides.into_iter().for_each(|aside| {
        remark(
            aside,
            (first..layout.fields.len()).collect(),
            Role::Description,
        )
    });
    (layout.fields.len() > first).then_some(remarks)
}

fn is_filler(words: &str) -> bool {
    pattern!(r"^(?:(?:[,:—]|and|each|then|followed|follows?|by|the|an?|respectively|separated|spaces?|single|with|per|line|numbers?|values?) )*$").is_match(words)
}

/// The groups of a sentence, and what it has in brackets or before its first group.
fn groups(layout: &Layout, text: &str) -> (Vec<Group>, Vec<String>) {
    let (mut groups, mut asides) = (Vec::<Group>::new(), vec![String::new()]);
    let (mut rest, mut last) = (text, "");
    while let Some(token) = tokens(rest).next() {
        let after = rest.get(token.len()..).unwrap_or_default().trim_start();
        let is_new = |words: &Vec<Word>| {
            let is_declared = |name: &Name| {
                groups.iter().any(|group| {
                    group.names.iter().any(|word| {
                        word.name().is_some_and(|known| {
                            known.base == name.base
                                && (known == name
                                    || group.names.contains(&Word::Dots)
                                    || known.fixed() != name.fixed() && name.fixed().is_empty())
                        })
                    })
                })
            };
            let is_visible = |name: &Name| {
                layout.fields.iter().enumerate().any(|(field, known)| {
                    known.name == *name
                        && known.count.is_none()
                        && layout.rows[layout.rows.len() - 1]
                            .scope
                            .starts_with(layout.scope(field))
                })
            };
            let follows_noun = groups.last().is_some_and(|group| {
                group.kind.ends_with("string ") && group.names.is_empty() && group.rest.is_empty()
            });
            let is_index = |name: &Name| {
                matches!(&*name.base, "i" | "j")
                    && !groups.last().is_some_and(|group| is_filler(&group.rest))
            };
            words.iter().all(|word| !matches!(word, Word::Literal(_)))
                && words.iter().find_map(Word::name).is_some_and(|name| {
                    !is_declared(name) && (follows_noun || !is_visible(name)) && !is_index(name)
                })
        };
        let names = token
            .starts_with('⟦')
            .then(|| math::words(&pattern!(r"^⟦\(([^()]*)\)⟧$").replace(token, "$1")))
            .flatten()
            .filter(is_new)
            .filter(|_| !pattern!("^(?:- th|characters|letters|symbols) ").is_match(after))
            .filter(|_| {
                !(matches!(last, "length" | "size")
                    && groups.last().is_some_and(Group::is_called_text))
            });
        let is_adjacent = groups.last().is_none_or(|group| {
            is_filler(&group.rest) && (group.names.is_empty() || !group.rest.contains(['—', ':']))
        });
        let is_joined = matches!(last, "and" | "by" | "then");
        let is_bounded = pattern!(r"^\( ⟦[^⟧]*[≤<]").is_match(after);
        if let Some(aside) = pattern!(r"^\( ((?:<f>|<c>|[^()⟦‹])*)\) ")
            .captures(rest)
            .filter(|aside| !pattern!("^<c> $").is_match(&aside[1]))
        {
            asides.push(aside[1].to_owned());
            rest = &rest[aside[0].len()..];
            continue;
        }
        let is_named = |found: &regex_lite::Captures| rest[found[0].len()..].starts_with('⟦');
        let is_counted = |found: &regex_lite::Captures| {
            found.get(1).is_some() || pattern!("^an? ").is_match(&found[2])
        };
        let follows = pattern!("^(?:then|follows?|followed|contains)$").is_match(last) || is_joined;
        let is_in_string = groups
            .last()
            .is_some_and(|group| pattern!("string|sequence").is_match(&group.kind));
        let starts_group = |found: &regex_lite::Captures| match groups.is_empty() {
            true => true,
            false if is_in_string && pattern!("characters|letters").is_match(&found[2]) => false,
            false if is_adjacent => is_named(found) || is_counted(found),
            false => follows && is_named(found) && is_counted(found),
        };
        if let Some(found) = noun_phrase(rest).filter(starts_group) {
            groups.push(Group {
                count: found.get(1).map(|count| count.as_str().to_owned()),
                kind: found[2].to_owned(),
                ..Group::default()
            });
            (rest, last) = (&rest[found[0].len()..], "");
            continue;
        }
        let wants_names = groups.last().is_some_and(|group| {
            let wanted = group.fixed_count();
            let is_called_text = group.is_called_text();
            (group.names.is_empty()
                && (is_filler(&group.rest) || (is_bounded && !is_called_text))
                && !(is_called_text && group.rest.contains("of")))
                || (wanted.is_some_and(|wanted| (group.names.len() as i128) < wanted)
                    && !group.names.is_empty()
                    && (is_joined || is_bounded))
        });
        match (names, groups.last_mut()) {
            (Some(names), Some(group))
                if wants_names
                    || (is_adjacent
                        && !group.names.contains(&Word::Dots)
                        && !names.contains(&Word::Dots)) =>
            {
                group.names.extend(names);
                group.rest = if is_adjacent {
                    String::new()
                } else {
                    std::mem::take(&mut group.rest) + "— "
                };
            }
            (Some(names), _) if is_adjacent || is_bounded => groups.push(Group {
                names,
                ..Group::default()
            }),
            (_, Some(group)) => group.rest.extend([token, " "]),
            (_, None) => asides[0].extend([token, " "]),
        }
        (rest, last) = (after, token);
    }
    asides[0] = pattern!(r"\b(?:only|exactly) ")
        .replace_all(&asides[0], "")
        .into_owned();
    (groups, asides)
}

/// Adds a group's fields. The result says how long a string is, if its count did.
fn add(layout: &mut Layout, group: &Group, text: &str, lines: Option<&Expr>) -> Option<String> {
    let fixed = group.fixed_count();
    let count = fixed
        .map(Expr::Number)
        .or_else(|| layout.count(group.count.as_deref()?));
    let are_letters = pattern!("(?:characters|letters|symbols|bits) $").is_match(&group.kind);
    let mut names = group.names.clone();
    if names.is_empty() && !are_letters {
        names = bounded_names(layout, text);
        names.truncate(if fixed == Some(names.len() as i128) {
            names.len()
        } else {
            usize::from(
                names.len() == 1 && (fixed.is_none() || !names[0].name()?.running().is_empty()),
            )
        });
    }
    let name = names
        .iter()
        .find_map(Word::name)
        .cloned()
        .unwrap_or_default();
    let is_listed = names.contains(&Word::Dots);
    if is_listed && lines.is_none() || (names.len() > 1 && !is_listed) {
        let first = layout.fields.len();
        if layout.add_words(&names).is_some() {
            return Some(String::new());
        }
        (layout.fields.len() == first && count.is_some()).then_some(())?;
    }
    let is_half_named = fixed.is_some_and(|fixed| fixed > 1)
        && !is_listed
        && !names.is_empty()
        && name.running().is_empty();
    (!is_half_named).then_some(())?;
    if fixed == Some(2) && names.is_empty() && !are_letters && lines != Some(&Expr::Number(2)) {
        layout.add_field(Field::default())?;
        return layout.add_field(Field::default()).map(|_| String::new());
    }
    let mut field = Field {
        is_vague: group.count.is_none() && (is_listed || group.kind.ends_with("s ")),
        name,
        first_index: 1,
        is_glued: are_letters,
        ..Field::default()
    };
    if is_listed {
        field.name.indices = vec![Name::EVERY.to_owned()];
    }
    match (count, &group.count) {
        (None, Some(length)) if are_letters => {
            layout.add_field(Field {
                is_glued: false,
                ..field
            })?;
            return Some(format!("of length {length} "));
        }
        (None, Some(_)) => return None,
        (count, _) => {
            field.count = count
                .filter(|count| *count != Expr::Number(1) && (Some(count) != lines || are_letters))
        }
    }
    layout.add_field(field).map(|_| String::new())
}

/// The new names that a sentence gives bounds for, as in "n integers (1 ≤ a_i ≤ 9)".
fn bounded_names(layout: &Layout, text: &str) -> Vec<Word> {
    let mut names: Vec<Name> = Vec::new();
    for chain in pattern!("<f>")
        .find_iter(text)
        .filter_map(|formula| math::chains(formula.as_str()))
        .flatten()
    {
        for name in chain.groups.iter().flatten().flat_map(Expr::names) {
            if layout.find(name).is_empty()
                && !matches!(&*name.base, "i" | "j")
                && names.iter().all(|known| known.base != name.base)
            {
                names.push(name.clone());
            }
        }
    }
    names
        .into_iter()
        .map(|name| Word::Name {
            name,
            is_glued: false,
        })
        .collect()
}
