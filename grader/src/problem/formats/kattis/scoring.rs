//! How the groups' settings turn cases into a score.

use anyhow::Result;

use super::data::{Data, DataFolder};
use super::manifest::{Manifest, Version};
use crate::base::terms::{LegacyGroup, ScoreMode, ScoredGroup, Scoring, SubtaskRule, VerdictMode};
use crate::problem::formats::reading::MOST_POINTS;
use crate::problem::yaml::Node;

const GRADER_KEYS: [&str; 2] = ["on_reject", "grader_flags"];
const LEGACY_SCORE_KEYS: [&str; 3] = ["accept_score", "reject_score", "range"];
const SCORE_KEYS: [&str; 4] = ["max_score", "score_aggregation", "require_pass", "scoring"];

/// The keys in use decide the scheme, since packages often lag behind their stated version.
pub fn read(manifest: &Manifest, data: &Data) -> Result<Option<Scoring>> {
    let find = |keys: &[&str]| data.folders.iter().find_map(|folder| setting(folder, keys));
    let grader_key = find(&GRADER_KEYS);
    if !manifest.scored {
        return grader_key.map(|_| legacy(manifest, data)).transpose();
    }
    let scoring = match (grader_key.or(find(&LEGACY_SCORE_KEYS)), find(&SCORE_KEYS)) {
        (Some(old), Some(_)) => return Err(old.error("cannot be mixed with 2025-09 scoring keys")),
        (Some(_), None) => legacy(manifest, data)?,
        (None, None) if manifest.version == Version::Legacy => legacy(manifest, data)?,
        (None, _) => current(data)?,
    };
    Ok(Some(scoring))
}

fn setting(folder: &DataFolder, keys: &[&str]) -> Option<Node> {
    keys.iter()
        .map(|key| folder.settings.get(key))
        .find(Node::is_set)
}

fn legacy(manifest: &Manifest, data: &Data) -> Result<Scoring> {
    let group = |folder: &DataFolder| {
        let get = |key: &str| {
            let lineage =
                std::iter::successors(Some(folder), |folder| Some(&data.folders[folder.parent?]));
            // Old packages set some of these for every group at once, in problem.yaml.
            lineage.fold(manifest.grading.get(key), |found, folder| {
                found.or(folder.settings.get(key))
            })
        };
        let on_reject = [
            ("break", false),
            ("continue", true),
            ("first_error", false),
            ("grade", true),
        ];
        let mut group = LegacyGroup {
            name: folder.name.clone(),
            continue_on_reject: get("on_reject").choice(&on_reject)?.unwrap_or(false),
            accept_score: points(&get("accept_score"))?.unwrap_or(1.0),
            reject_score: points(&get("reject_score"))?.unwrap_or(0.0),
            ..LegacyGroup::default()
        };
        if manifest.scored {
            [group.min_score, group.max_score] = range(&get("range"))?;
        }
        set_grader_flags(&mut group, &get("grader_flags"))?;
        Ok(group)
    };
    Ok(Scoring::KattisLegacy {
        scored: manifest.scored,
        groups: data.folders.iter().map(group).collect::<Result<_>>()?,
    })
}

fn points(node: &Node) -> Result<Option<f64>> {
    match node.number()? {
        Some(points) if points.abs() > MOST_POINTS => {
            Err(node.error(format!("is past the limit of {MOST_POINTS:e}")))
        }
        points => Ok(points),
    }
}

fn range(node: &Node) -> Result<[Option<f64>; 2]> {
    let ends: Result<Vec<f64>, _> = node.words()?.iter().map(|end| end.parse()).collect();
    match ends.as_deref() {
        Ok([]) => Ok([None; 2]),
        Ok(&[low, high]) if low <= high => {
            Ok([low, high].map(|end| end.is_finite().then_some(end)))
        }
        _ => Err(node.error("expected the lowest and the highest score, such as `0 100`")),
    }
}

fn set_grader_flags(group: &mut LegacyGroup, node: &Node) -> Result<()> {
    for flag in node.words()? {
        match flag.as_str() {
            "worst_error" | "no_errors" => group.verdict_mode = VerdictMode::WorstError,
            "first_error" => group.verdict_mode = VerdictMode::FirstError,
            "always_accept" => group.verdict_mode = VerdictMode::AlwaysAccept,
            "sum" => group.score_mode = ScoreMode::Sum,
            "avg" => group.score_mode = ScoreMode::Avg,
            "min" => group.score_mode = ScoreMode::Min,
            "max" => group.score_mode = ScoreMode::Max,
            "ignore_sample" => group.ignore_sample = true,
            "accept_if_any_accepted" => group.accept_if_any_accepted = true,
            _ => return Err(node.error(format!("the default grader has no flag `{flag}`"))),
        }
    }
    Ok(())
}

fn current(data: &Data) -> Result<Scoring> {
    let index = data
        .folders
        .iter()
        .position(|folder| folder.name == "secret");
    let top = &data.folders[index.expect("a package has secret cases")];
    let secret = scored_group(top, Some(100.0), SubtaskRule::Sum, &[])?;
    let mut groups = Vec::new();
    for folder in (data.folders.iter()).filter(|folder| folder.name.starts_with("secret/")) {
        if folder.parent == index && folder.has_settings_file {
            groups.push(scored_group(folder, None, SubtaskRule::All, &groups)?);
        } else if let Some(key) = setting(folder, &SCORE_KEYS) {
            return Err(key.error("groups inside groups are not supported"));
        }
    }
    if groups.is_empty() {
        return Ok(Scoring::Kattis { secret, groups });
    }
    if groups.iter().map(|group| group.cases).sum::<usize>() < secret.cases {
        let remedy = "every case must be in a folder that has a test_group.yaml";
        return Err(top
            .settings
            .error(format!("since some cases are in groups, {remedy}")));
    }
    let maxima = groups
        .iter()
        .map(|group| group.max_score.unwrap_or(f64::INFINITY));
    let reachable = match secret.aggregation {
        SubtaskRule::All => 0.0,
        SubtaskRule::Sum => maxima.sum(),
        SubtaskRule::Min => maxima.fold(f64::INFINITY, f64::min),
    };
    if let Some(max) = secret.max_score.filter(|max| reachable > max + 1e-6) {
        let message = format!("the groups can score {reachable}, above the max_score of {max}");
        return Err(top.settings.error(message));
    }
    Ok(Scoring::Kattis { secret, groups })
}

fn scored_group(
    folder: &DataFolder,
    default_max: Option<f64>,
    default_aggregation: SubtaskRule,
    earlier: &[ScoredGroup],
) -> Result<ScoredGroup> {
    // Drafts keep the same settings under `scoring`, by other names.
    let draft = folder.settings.get("scoring");
    let get = |key, draft_key| draft.get(draft_key).or(folder.settings.get(key));
    let max = get("max_score", "score");
    let max_score = match max.text()?.as_deref() {
        None => default_max,
        Some("unbounded") => None,
        Some(_) => points(&max)?,
    };
    let aggregation = get("score_aggregation", "aggregation").choice(&[
        ("pass-fail", SubtaskRule::All),
        ("sum", SubtaskRule::Sum),
        ("min", SubtaskRule::Min),
    ])?;
    let aggregation = aggregation.unwrap_or(default_aggregation);
    if max_score.map_or(aggregation == SubtaskRule::All, |max| max < 0.0) {
        return Err(max.error("this group needs a number of points, 0 or more"));
    }
    let required = get("require_pass", "require_pass");
    let require_pass = required.words()?;
    let is_earlier =
        |name: &str| name == "sample" || earlier.iter().any(|group| group.name == name);
    if let Some(name) = require_pass.iter().find(|name| !is_earlier(name)) {
        return Err(required.error(format!("`{name}` is neither `sample` nor an earlier group")));
    }
    if folder.cases == 0 {
        return Err(folder.settings.error("this group has no test cases"));
    }
    Ok(ScoredGroup {
        name: folder.name.clone(),
        max_score,
        aggregation,
        require_pass,
        cases: folder.cases,
    })
}
