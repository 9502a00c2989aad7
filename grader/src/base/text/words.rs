//! Numbers, lists and suggestions as a sentence has them.

use std::fmt;

use crate::base::terms::Objective;

const MOST_CHOICES: usize = 7;
const MOST_LISTED: usize = 4;

/// `1,234,567`.
pub fn thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// `1,234,567`, or six digits of a fraction, and more if its whole part has more.
impl fmt::Display for Objective {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Whole(whole @ ..0) => write!(out, "-{}", Self::Whole(-whole)),
            Self::Whole(whole) => match u64::try_from(whole) {
                Ok(whole) => out.write_str(&thousands(whole)),
                Err(_) => write!(out, "{},{:03}", Self::Whole(whole / 1000), whole % 1000),
            },
            Self::Fractional(value) => {
                let places = (5.0 - value.abs().log10().floor()).clamp(1.0, 15.0) as usize;
                let fixed = format!("{value:.places$}");
                out.write_str(fixed.trim_end_matches('0').trim_end_matches('.'))
            }
        }
    }
}

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", thousands(number as u64))
}

/// `a, b, c and 7 more`. Only the names that are shown are made.
pub fn a_few(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = names.len().saturating_sub(MOST_LISTED);
    let shown = Vec::from_iter(names.take(MOST_LISTED)).join(", ");
    match more {
        0 => shown,
        _ => format!("{shown} and {more} more"),
    }
}

/// Whether `typed` is `known` with a slip for each three letters, or the start or the end of it.
pub fn is_close(typed: &str, known: &str) -> bool {
    let plain = |text: &str| text.to_lowercase().replace('+', "p").replace('-', "_");
    let (typed, known) = (plain(typed), plain(known));
    let slips = typed.chars().count().min(known.chars().count()) / 3;
    let is_part = |part: &str, whole: &str, least| match whole.strip_prefix(part) {
        Some(rest) => part.len() >= least || rest.starts_with(['.', '_']),
        None => whole.ends_with(&format!("_{part}")),
    };
    strsim::osa_distance(&typed, &known) <= slips
        || is_part(&typed, &known, 2)
        || is_part(&known, &typed, 3)
}

/// The end of an error about a name that is not among `known`. It offers the name that was likely
/// meant, or else the nearest few.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    suggest_among(name, Vec::from_iter(known))
}

fn suggest_among<'a>(name: &str, known: Vec<&'a str>) -> String {
    let name = name.to_lowercase();
    // `linear` is a good try at `clocks/linear`.
    let spellings = |known: &'a str| [known, known.rsplit('/').next().unwrap_or(known)];
    let likeness = |known| {
        let [whole, last] =
            spellings(known).map(|text| strsim::jaro_winkler(&name, &text.to_lowercase()));
        whole.max(last)
    };
    let mut ranked: Vec<_> = known
        .into_iter()
        .map(|known| (likeness(known), known))
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let close = (ranked.iter()).find(|(_, known)| {
        spellings(known)
            .iter()
            .any(|spelling| is_close(&name, spelling))
    });
    match (close, &ranked[..]) {
        (Some((_, meant)), _) => format!("; did you mean `{meant}`?"),
        (_, []) => String::new(),
        (_, [(_, only)]) => format!("; the only choice is `{only}`"),
        _ => {
            let choices: Vec<_> = ranked
                .iter()
                .take(MOST_CHOICES)
                .map(|(_, known)| format!("`{known}`"))
                .collect();
            let more = if ranked.len() > MOST_CHOICES {
                ", ..."
            } else {
                ""
            };
            format!("; the choices are {}{more}", choices.join(", "))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_lists_read_as_prose() {
        assert_eq!(count(1, "case"), "1 case");
        assert_eq!(count(1_002_030, "case"), "1,002,030 cases");
        let up_to = |end: u8| a_few((1..end).map(|n| n.to_string()));
        assert_eq!(
            [up_to(5), up_to(7)],
            ["1, 2, 3, 4", "1, 2, 3, 4 and 2 more"]
        );
    }

    #[test]
    fn a_score_shows_every_digit_that_counts() {
        for (score, shown) in [
            (Objective::Whole(1 << 65), "36,893,488,147,419,103,232"),
            (Objective::Whole(-1234), "-1,234"),
            (Objective::Fractional(0.00123456789), "0.00123457"),
            (Objective::Fractional(1200.0), "1200"),
            (Objective::Fractional(0.0), "0"),
        ] {
            assert_eq!(score.to_string(), shown);
        }
    }

    #[test]
    fn only_a_likely_name_is_suggested() {
        let known = ["sum", "sum/linear"];
        assert_eq!(suggest("Summ", known), "; did you mean `sum`?");
        assert_eq!(suggest("linear", known), "; did you mean `sum/linear`?");
        assert_eq!(
            suggest("xyz", known),
            "; the choices are `sum`, `sum/linear`"
        );
        assert_eq!(suggest("xyz", []), "");
        assert_eq!(suggest("xyz", ["sum"]), "; the only choice is `sum`");
        for (typed, known) in [
            ("ignore_case", "io"),
            ("grader", "generator"),
            ("interactive", "instructions"),
        ] {
            assert!(!is_close(typed, known), "{typed}");
        }
        for (typed, known) in [
            ("ignore-case", "ignore_case"),
            ("time_limit", "time"),
            ("tmie", "time"),
        ] {
            assert!(is_close(typed, known), "{typed}");
        }
    }
}
