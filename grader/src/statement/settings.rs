//! What a statement says about how a solution is run and its output judged.

use std::time::Duration;

use super::page::Sentence;
use super::pattern::{pattern, table};
use super::{Files, Judge, Tolerance};
use crate::base::terms::{LimitSettings, MIB};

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
        r"time limit(?: per test)?[\s:]*(\d{1,5}(?:\.\d{1,3})?) ?(ms|millisecond|s\b|sec)"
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
        pattern!(r"memory limit(?: per test)?[\s:]*(\d{1,7}) ?([kmg])(?:i?b|ilo|ega|iga|ebi)")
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

pub fn tolerance(sentences: &[Sentence]) -> Option<Tolerance> {
    sentences
        .iter()
        .map(|sentence| &sentence.text)
        .find_map(|text| {
            pattern!(r"\b(?:error|precision|accuracy|differ(?:s|ence)?|within)\b").find(text)?;
            pattern!("absolute|relative|error|correct|accept").find(text)?;
            let found = pattern!(r"⟦(?:10\^?\{?|1e)-(\d\d?)\}?⟧|⟦(0\.0*[1-9])⟧").captures(text)?;
            let error = found
                .get(1)
                .map_or_else(
                    || found[2].to_owned(),
                    |places| format!("1e-{}", places.as_str()),
                )
                .parse()
                .ok()?;
            let (is_relative, says_absolute) = (
                pattern!("relative").is_match(text),
                pattern!("absolute (?:or|and|error|precision|diff)|(?:or|and) absolute")
                    .is_match(text),
            );
            Some(Tolerance {
                absolute: (says_absolute || !is_relative).then_some(error),
                relative: is_relative.then_some(error),
            })
        })
}

pub fn ignores_case(sentences: &[Sentence]) -> bool {
    let sign = pattern!(
        r"in (?:any|either|arbitrary) (?:letter )?(?:case|register)\b",
        r"case[ -]insensitive",
        r"(?:each|any|every) letter in (?:upper|lower)(?:case)? or",
    );
    sentences
        .iter()
        .any(|sentence| sign.is_match(&sentence.text))
}

pub fn has_many_answers(sentences: &[Sentence]) -> bool {
    let sign = pattern!(
        r"\b(?:print|output|find|return|give|choose) any\b(?: one)?(?: of| valid| such| possible| correct| optimal| suitable| solution| answer| $| ,| \()",
        r"\b(?:print|output) (?:<w> ){0,4}in (?:any|arbitrary) order",
        r"\bany (?:one )?(?:of (?:them|these|those)|(?:<w> ){0,3}(?:solution|answer|output)s?) (?:<w> ){0,6}(?:accepted|correct|do\b)",
        r"(?:multiple|several|many|more than one) (?:<w> ){0,3}(?:solution|answer|way|output)s? [^.]*\b(?:any|whichever)\b",
    );
    sentences
        .iter()
        .any(|sentence| sign.is_match(&sentence.text))
}

pub fn is_interactive(text: &str) -> bool {
    pattern!(r"\b(?:this|the) (?:(?:problem|task) is (?:an? )?|is an? )\W{0,2}interactive")
        .is_match(text)
}
