//! The format's verdict requirements, in the grader's terms.

use anyhow::Result;

use super::manifest::{Manifest, Version};
use crate::base::terms::Verdict::{self, *};
use crate::base::terms::{LegacyGroup, Overall, Rule, Scoring, VerdictMode};
use crate::problem::yaml::Node;

/// The format has no verdict for memory or for output. Too much memory is a run-time error. A run
/// that is stopped for its output could have ended as any failure where output is not capped.
const VERDICTS: [(&str, &[Verdict]); 4] = [
    ("AC", &[Accepted]),
    ("WA", &[WrongAnswer, OutputLimit]),
    ("TLE", &[TimeLimit, OutputLimit]),
    ("RTE", &[RuntimeError, MemoryLimit, OutputLimit]),
];
pub const ANY: &str = "AC WA TLE RTE";

/// What the format asks of a folder, if it defines it.
pub fn of_folder(folder: &str, manifest: &Manifest, scoring: Option<&Scoring>) -> Option<Rule> {
    let legacy = |permitted, required| Rule {
        overall: Some(Overall::Suffices),
        ..rule(permitted, required)
    };
    let is_old = manifest.version != Version::V2025;
    Some(match folder {
        "accepted" => accepted(manifest, scoring),
        "wrong_answer" if is_old => legacy("AC WA", "WA"),
        "time_limit_exceeded" if is_old => legacy("AC WA TLE", "TLE"),
        "run_time_error" if is_old => legacy(ANY, "RTE"),
        "partially_accepted" if is_old => partial(manifest, scoring),
        "wrong_answer" => rule("AC WA", "WA"),
        "time_limit_exceeded" => rule("AC TLE", "TLE"),
        "run_time_error" => rule("AC RTE", "RTE"),
        "rejected" => rule(ANY, "WA TLE RTE"),
        "brute_force" => rule("AC TLE RTE", "TLE RTE"),
        _ => return None,
    })
}

fn partial(manifest: &Manifest, scoring: Option<&Scoring>) -> Rule {
    let overall = legacy_groups(scoring).first().map(|root| Overall::Partial {
        best: best_score(manifest, root),
    });
    Rule {
        overall,
        ..rule(ANY, "")
    }
}

/// Where the grader's flags forgive a failed case, it is the solution's verdict that must be AC.
fn accepted(manifest: &Manifest, scoring: Option<&Scoring>) -> Rule {
    let forgives = |group: &LegacyGroup| {
        group.accept_if_any_accepted || group.verdict_mode == VerdictMode::AlwaysAccept
    };
    match legacy_groups(scoring) {
        groups @ [root, ..] if groups.iter().any(forgives) => Rule {
            overall: Some(Overall::Suffices),
            score: best_score(manifest, root).map(|best| (best, best)),
            ..rule("AC", "AC")
        },
        _ => rule("AC", ""),
    }
}

fn legacy_groups(scoring: Option<&Scoring>) -> &[LegacyGroup] {
    match scoring {
        Some(Scoring::KattisLegacy { groups, .. }) => groups,
        _ => &[],
    }
}

fn best_score(manifest: &Manifest, root: &LegacyGroup) -> Option<f64> {
    let objective = manifest.grading.get("objective").text();
    match objective.ok().flatten().as_deref() {
        Some("min") => root.min_score,
        _ => root.max_score,
    }
}

pub fn rule(permitted: &str, required: &str) -> Rule {
    Rule {
        permitted: verdicts(|code| permitted.contains(code)),
        required: verdicts(|code| required.contains(code)),
        ..Rule::default()
    }
}

/// The grader's verdicts for the format's codes that are `listed`, with MLE and OLE last.
fn verdicts(listed: impl Fn(&str) -> bool) -> Vec<Verdict> {
    let order = [
        Accepted,
        WrongAnswer,
        TimeLimit,
        RuntimeError,
        MemoryLimit,
        OutputLimit,
    ];
    let is_meant = |verdict: &Verdict| {
        (VERDICTS.iter()).any(|(code, meant)| listed(code) && meant.contains(verdict))
    };
    order.into_iter().filter(is_meant).collect()
}

/// Replaces the parts of the rule that `settings` give. Returns whether it may bound the time limit.
pub fn amend(rule: &mut Rule, settings: &Node) -> Result<bool> {
    for (key, list) in [
        ("permitted", &mut rule.permitted),
        ("required", &mut rule.required),
    ] {
        let node = settings.get(key);
        if node.is_set() {
            let codes = node.words()?;
            for code in &codes {
                node.meaning(code, &VERDICTS)?;
            }
            *list = verdicts(|code| codes.iter().any(|listed| listed == code));
            rule.overall = None;
        }
    }
    rule.message = settings
        .get("message")
        .text()?
        .filter(|text| !text.is_empty());
    let score = settings.get("score");
    let ends: Result<Vec<f64>, _> = score.words()?.iter().map(|end| end.parse()).collect();
    rule.score = match ends.as_deref() {
        Ok([]) => None,
        Ok(&[score]) if score.is_finite() => Some((score, score)),
        Ok(&[low, high]) if low <= high => Some((low.max(f64::MIN), high.min(f64::MAX))),
        _ => return Err(score.error("expected a number, or [lowest, highest]")),
    };
    let uses = ["true", "false", "lower", "upper"].map(|word| (word, word));
    let used = settings.get("use_for_time_limit").choice(&uses)?;
    match used {
        Some("lower") => rule.permitted.retain(|&verdict| verdict != TimeLimit),
        Some("upper") => rule.required = verdicts(|code| code == "TLE"),
        _ => {}
    }
    Ok(used != Some("false"))
}
