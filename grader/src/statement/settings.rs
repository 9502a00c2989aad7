//! What a statement says about how a solution is run and its output judged.

use std::time::Duration;

use super::pattern::{pattern, table};
use super::{Files, Judge, Tolerance};
use crate::base::terms::{LimitSettings, MIB};

/// A coarser error is likelier a part of the task, unless its sentence speaks of a verdict.
const COARSEST_UNJUDGED_ERROR: f64 = 0.1;

pub fn judge(text: &str) -> Option<Judge> {
    let mut signs = table! { Judge:
        r"time limit per test|codeforces\.com|\\InputFile" => Judge::Codeforces,
        r"given from Standard Input|atcoder\.jp|Time Limit: [\d.]+ sec / Memory" => Judge::AtCoder,
        r"(?-i)INPUT FORMAT \(|Problem credits:|usaco\.org" => Judge::Usaco,
        r"(?-i)\bCSES\b|Time limit:\W*\d\.\d\d s\b" => Judge::Cses,
        r"\\problemname|kattis\.com|CPU Time limit" => Judge::Kattis,
    };
    signs
        .find(|(sign, _)| sign.is_match(text))
        .map(|(_, judge)| *judge)
}

pub fn limits(text: &str) -> LimitSettings {
    let time = pattern!(
        r"time limit(?: per test| for this \w+)?(?: is)?[\s:]*(\d{1,5}(?:\.\d{1,3})?) ?(ms|millisecond|s\b|sec)"
    )
    .captures(text)
    .and_then(|found| {
        let unit = if found[2].starts_with(['m', 'M']) {
            1e-3
        } else {
            1.0
        };
        Some(Duration::from_secs_f64(
            found[1].parse::<f64>().ok().filter(|&time| time > 0.0)? * unit,
        ))
    });
    let memory =
        pattern!(r"memory limit(?: per test| for this \w+)?(?: is)?[\s:]*(\d{1,7}) ?([kmg])(?:i?b|ilo|ega|iga|ebi)")
            .captures(text)
            .and_then(|found| {
                let unit = match &*found[2].to_lowercase() {
                    "k" => MIB >> 10,
                    "m" => MIB,
                    _ => MIB << 10,
                };
                Some(found[1].parse::<u64>().ok().filter(|&size| size > 0)? * unit)
            });
    LimitSettings {
        time,
        memory,
        ..LimitSettings::default()
    }
}

/// A name that could reach outside its folder is no name of a file here.
pub fn files(text: &str) -> Option<Files> {
    let name = |pattern: &regex_lite::Regex| Some(pattern.captures(text)?[1].to_owned());
    Some(Files {
        input: name(pattern!(
            r"(?m)^\s*input(?: format \(file |(?: file)?:?\s+)(\w[\w-]*\.(?:in|txt))\b"
        ))?,
        output: name(pattern!(
            r"(?m)^\s*output(?: format \(file |(?: file)?:?\s+)(\w[\w-]*\.(?:out|txt))\b"
        ))?,
    })
}

/// The error that a sentence allows an answer. An error that the task itself is about is none.
pub fn tolerance(sentence: &str) -> Option<Tolerance> {
    let amounts = pattern!(r"⟦(?:(?:([\d.]+)\*)?10\^?\{?|([\d.]+)e)-(\d\d?)\}?⟧|⟦(0\.0*[1-9])⟧");
    let amounts = Vec::from_iter(amounts.captures_iter(sentence).filter_map(|found| {
        let factor = found.get(1).or(found.get(2)).or(found.get(4));
        let factor = factor.map_or("1", |factor| factor.as_str());
        let places = found.get(3).map_or("0", |places| places.as_str());
        let amount: f64 = format!("{factor}e-{places}").parse().ok()?;
        Some((found.get(0)?.start(), amount))
    }));
    let least = amounts.iter().map(|&(_, amount)| amount).reduce(f64::min)?;
    let is_verdict = pattern!(r"\b(?:correct\w*|accept\w*|valid\w*|judge\w*|jury)\b")
        .is_match(sentence)
        && pattern!(r"\b(?:error|precision|accuracy|differ(?:s|ence)?|within)\b")
            .is_match(sentence);
    let demand = pattern!(
        r"\b(?:with|within|to|have) (?:(?:an?|the|absolute|relative|or|and|<f>) )*(?:error|precision|accuracy)\b",
        r"\b(?:error|precision) (?:(?:of|in) (?:<w> ){1,3})?(?:should|must|may)|\baccurate to\b",
    );
    (is_verdict || (demand.is_match(sentence) && least <= COARSEST_UNJUDGED_ERROR)).then_some(())?;

    let [absolute, relative] = [pattern!(r"absolute(?:ly| [^v])"), pattern!("relative")]
        .map(|kind| kind.find(sentence).map(|kind| kind.start()));
    // The amounts all follow their kinds, as in "an absolute error of 0.01", or all precede them.
    let do_kinds_lead = absolute
        .into_iter()
        .chain(relative)
        .any(|kind| kind < amounts[0].0);
    let amount_of = |kind: usize| {
        let nearest = match do_kinds_lead {
            true => amounts.iter().find(|&&(place, _)| place > kind),
            false => amounts.iter().rfind(|&&(place, _)| place < kind),
        };
        nearest.map_or(least, |&(_, amount)| amount)
    };
    let (absolute, relative) = (absolute.map(amount_of), relative.map(amount_of));
    // Two different errors that must both hold are no choice of either.
    let must_both_hold = absolute.is_some() && absolute != relative && !sentence.contains(" or ");
    Some(match relative {
        Some(_) if !must_both_hold => Tolerance { absolute, relative },
        _ => Tolerance {
            absolute: absolute.filter(|_| relative.is_none()).or(Some(least)),
            relative: None,
        },
    })
}

/// "In any case" must be said of what is printed, since it also means "whatever happens".
pub fn ignores_case(sentence: &str) -> bool {
    let sign = pattern!(
        concat!(
            r"(?:\( |\b(?:print|output)(?:ed)? (?:(?:<c>|(?-i:[A-Z]\w*)|each|every|all|the|your|of|in|and|or|,|/|",
            r"letters?|characters?|words?|answers?|strings?|them|\( [^()]*\)) )*)in (?:any|either|arbitrary) case\b",
        ),
        r"in (?:any|either|arbitrary) (?:letter case|register|case \( (?:upper|lower))",
        r"(?:\((?: both)?|(?:checker|judge|output|answer) is) case[ -]insensitive",
        r"(?:each|any|every) letter in (?:upper|lower)(?:case)? or",
    );
    sign.is_match(sentence)
}

/// "Any" must be what the reader is told to print, or what is said to be accepted.
pub fn has_many_answers(sentence: &str) -> bool {
    let denied = pattern!(r"\b(?:not|cannot|can't|never|(?:impossible|unable) to) <w> any ");
    let sign = pattern!(
        concat!(
            r"(?:\b(?:print|output)|<order>(?:find|return|give)) any (?:one )?",
            r"(?:of|valid|such|possible|correct|optimal|suitable|solution|answer|$|[,;()])",
        ),
        r"\b(?:print|output) (?:<w> ){0,4}in (?:any|arbitrary) (?:order|of the optimal)",
        concat!(
            r"<order>(?:printing )?any (?:one )?(?:of (?:them|these|those)|(?:<w> ){0,3}(?:solution|answer|output)s?) ",
            r"(?:<w> ){0,6}(?:accepted|acceptable|correct|do)\b",
        ),
        concat!(
            r"\b(?:if|when|in case) (?:<w> ){0,3}(?:multiple|several|many|more than one) .*",
            r"(?:(?:\b(?:print|output) (?:(?:<w> ){1,3}of )?|(?:<order>|you (?:can|may) )(?:find|choose|use|pick) )(?:any|whichever) |",
            r"\bany (?:one )?(?:of them )?(?:is|will|can|may) (?:be )?(?:accept|allowed|considered|printed|do\b))",
        ),
    );
    sign.is_match(&denied.replace_all(sentence, ""))
}

/// The words must start a sentence, since they may also be said of another version of the problem.
pub fn is_interactive(text: &str) -> bool {
    pattern!(concat!(
        r"(?m)(?:^|[.!:]|\b(?:note|remember) that|\bin this \w+,)\W*",
        r"(?:this|the) (?:(?:problem|task) is (?:an? )?|is an? )\W{0,2}interactive",
    ))
    .is_match(text)
}
