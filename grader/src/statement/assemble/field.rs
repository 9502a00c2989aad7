//! Writes one field of a shape, with `?` for what the statement does not give.

use super::bounds::Range;
use crate::statement::claims::Trait;
use crate::statement::layout::{Field, Observed};
use crate::statement::math::Expr;

const UNKNOWN: &str = "?";

/// All that is known of a field.
pub struct Known<'a> {
    pub field: &'a Field,
    pub traits: Vec<&'a Trait>,
    pub observed: &'a Observed<'a>,
}

/// `name[length]: values`, in two parts, since neighbours may share their values.
pub struct Written {
    pub length: String,
    pub values: String,
    pub has_gap: bool,
    /// The values are distinct, though the statement may allow ties.
    pub lacks_ties: bool,
}

impl Known<'_> {
    fn has(&self, wanted: &Trait) -> bool {
        self.traits.contains(&wanted)
    }

    /// The values that every sentence about them allows.
    fn among(&self) -> Option<Vec<&str>> {
        let mut lists = self.traits.iter().filter_map(|known| {
            if let Trait::Among(values) = known {
                Some(values)
            } else {
                None
            }
        });
        let mut values = Vec::from_iter(lists.next()?.iter().map(String::as_str));
        lists.for_each(|list| values.retain(|value| list.iter().any(|other| other == value)));
        let mut seen = std::collections::HashSet::new();
        values.retain(|value| seen.insert(*value));
        Some(values)
    }

    pub fn is_written_as_text(&self) -> bool {
        let has_letters = self
            .among()
            .is_some_and(|values| values.iter().any(|value| value.parse::<i64>().is_err()));
        // "A consists of 0 and 1" is said of an array of numbers too.
        let is_spaced = self.field.count.is_some()
            && !self.field.is_glued
            && self.observed.values().all(|value| value.len() == 1);
        self.field.is_glued
            || has_letters
            || self.has(&Trait::Brackets)
            || self.field.has_text
            || (self.has(&Trait::Text) && !is_spaced)
    }

    /// `lines` is the number of repeats of the block around a single value.
    pub fn written(
        &self,
        range: &Range,
        lines: Option<&Expr>,
        label: &impl Fn(usize) -> String,
    ) -> Written {
        let show = |bound: &Option<Expr>| {
            bound
                .as_ref()
                .map_or(UNKNOWN.to_owned(), |bound| bound.written(label))
        };
        let mut length = self
            .field
            .count
            .as_ref()
            .map_or(String::new(), |count| format!("[{}]", count.written(label)));
        let among = self.among();
        let mut has_gap = false;
        let mut values = if self.is_written_as_text() {
            let are_letters = among
                .as_ref()
                .is_none_or(|values| values.iter().all(|value| value.chars().count() == 1));
            let is_letter = range.high.is_none()
                && self
                    .observed
                    .values()
                    .filter(|value| value.len() == 1)
                    .count()
                    > 2;
            let is_long = (self.has(&Trait::Text) && !is_letter)
                || self.has(&Trait::Brackets)
                || range.high.is_some()
                || self.observed.values().any(|value| value.len() > 1);
            let is_string = !self.field.is_glued && are_letters && is_long;
            if is_string {
                has_gap |= range.high.is_none();
                let (low, high) = (
                    show(&range.low.clone().or(Some(Expr::Number(1)))),
                    show(&range.high),
                );
                length += &match range.high.as_ref().and_then(Expr::field) {
                    _ if low == high => format!("[{low}]"),
                    Some(_) => format!("[{low}..({high})]"),
                    None => format!("[{low}..{high}]"),
                };
            }
            let digits = || {
                let [low, high] = [&range.low, &range.high].map(|bound| {
                    bound
                        .as_ref()?
                        .constant()
                        .filter(|digit| (0..10).contains(digit))
                });
                Some(format!("\"{}-{}\"", low?, high?)).filter(|_| self.field.is_glued)
            };
            match among {
                _ if self.has(&Trait::Brackets) => "brackets".to_owned(),
                Some(values)
                    if are_letters
                        && (is_string || self.field.is_glued || self.field.count.is_none()) =>
                {
                    let first = self.traits.iter().find_map(|known| match known {
                        Trait::First(count) => Some(format!(" first {}", count.written(label))),
                        _ => None,
                    });
                    alphabet(&values) + &first.unwrap_or_default()
                }
                Some(values) => words(&values),
                None => digits().unwrap_or_else(|| {
                    has_gap = true;
                    UNKNOWN.to_owned()
                }),
            }
        } else if let Some(values) = among {
            let mut numbers =
                Vec::from_iter(values.iter().filter_map(|value| value.parse::<i64>().ok()));
            numbers.sort_unstable();
            match numbers[..] {
                [low, .., high] if high.abs_diff(low) + 1 == numbers.len() as u64 => {
                    format!("{low}..{high}")
                }
                _ => words(&values),
            }
        } else if self.is_permutation(range, lines) {
            let is_from_zero = range.low == Some(Expr::Number(0))
                || self.observed.values().any(|value| value == "0");
            return Written {
                length,
                values: if is_from_zero {
                    "permutation from 0"
                } else {
                    "permutation"
                }
                .to_owned(),
                has_gap,
                lacks_ties: false,
            };
        } else {
            has_gap |= range.low.is_none() || range.high.is_none();
            format!("{}..{}", show(&range.low), show(&range.high))
        };
        for known in &self.traits {
            if let Trait::Also(value) = known {
                values = format!("{value} or {values}");
            }
        }
        values.extend(
            range
                .excluded
                .as_ref()
                .map(|other| format!(" != {}", other.written(label))),
        );
        // Ties are left out of an increasing list, unless a rule or a sample allows them.
        let has_ties = self.has(&Trait::Sorted)
            || self
                .observed
                .lists
                .iter()
                .any(|list| list.windows(2).any(|pair| pair[0] == pair[1]));
        let is_distinct = self.has(&Trait::Distinct) || self.has(&Trait::Permutation);
        let lacks_ties = self.has(&Trait::Rising) && !has_ties && !is_distinct;
        let kinds = [
            (self.has(&Trait::Prime), " prime"),
            (is_distinct || lacks_ties, " distinct"),
            (
                self.has(&Trait::Sorted) || self.has(&Trait::Rising),
                " sorted",
            ),
        ];
        values.extend(kinds.into_iter().filter(|kind| kind.0).map(|kind| kind.1));
        Written {
            length,
            values,
            has_gap,
            lacks_ties,
        }
    }

    fn is_permutation(&self, range: &Range, lines: Option<&Expr>) -> bool {
        let Some(count) = self.field.count.as_ref().or(lines) else {
            return false;
        };
        let first = range
            .low
            .as_ref()
            .map_or(Some(1), Expr::constant)
            .filter(|first| matches!(first, 0 | 1));
        let is_full = first.is_some_and(|first| {
            range
                .high
                .as_ref()
                .is_none_or(|high| *high == count.clone().plus(first - 1))
        });
        let is_said = self.has(&Trait::Permutation)
            || (self.has(&Trait::Distinct) && range.high.is_some() && range.low.is_some());
        is_full
            && is_said
            && !self.has(&Trait::Sorted)
            && !self.has(&Trait::Rising)
            && range.excluded.is_none()
    }
}

fn words(values: &[&str]) -> String {
    let quoted = |value: &&str| {
        if value.contains(['#', '(', ')', ',', ';', '?']) {
            format!("\"{value}\"")
        } else {
            (*value).to_owned()
        }
    };
    format!("({})", Vec::from_iter(values.iter().map(quoted)).join(" "))
}

fn alphabet(values: &[&str]) -> String {
    let mut letters = Vec::from_iter(values.iter().flat_map(|value| value.chars()));
    // A dash between two letters would be a range, and a comma a list.
    letters.sort_by_key(|&letter| {
        (
            letter != ',',
            letter == '-',
            !letter.is_ascii_lowercase(),
            letter,
        )
    });
    let runs = letters.chunk_by(|first, second| {
        first.is_ascii_alphanumeric()
            && second.is_ascii_alphanumeric()
            && *first as u32 + 1 == *second as u32
    });
    let text = String::from_iter(runs.map(|run| match run {
        [first, _, _, .., last] => format!("{first}-{last}"),
        _ => String::from_iter(run),
    }));
    if text.contains('"') {
        format!("'{text}'")
    } else {
        format!("\"{text}\"")
    }
}
