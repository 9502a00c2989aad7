//! What is known of the online judges. The rules and their sources are in presets.toml.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::settings::{Comparing, CompilerFlags, Mode, Settings};
use super::values::{Size, Time};
use crate::base::terms::LimitSettings;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Deserialize,
    clap::ValueEnum,
    derive_more::Display,
)]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum Preset {
    Usaco,
    Codeforces,
    Atcoder,
    Cses,
    Kattis,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct JudgeTable {
    sites: Vec<String>,
    time: Time,
    memory: Size,
    extra_time: bool,
    extra_memory: bool,
    compare: Mode,
    flags: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    stacks: BTreeMap<String, Size>,
}

static JUDGES: LazyLock<BTreeMap<Preset, JudgeTable>> = LazyLock::new(|| {
    toml::from_str(include_str!("presets.toml")).expect("the built-in presets are sound")
});

/// Judges without a preset that give slow languages more time.
const SITES_WITH_EXTRA_TIME: [&str; 3] = ["acmicpc.net", "codechef.com", "hackerrank.com"];

impl Preset {
    /// The preset of the judge whose problem is at `url`.
    pub fn of_url(url: &str) -> Option<Self> {
        let hosts_it = |judge: &JudgeTable| judge.sites.iter().any(|site| is_on(site, url));
        (JUDGES.iter()).find_map(|(&preset, judge)| hosts_it(judge).then_some(preset))
    }

    /// No preset ignores letter case, since every judge has problems in which it counts.
    pub fn settings(self) -> Settings {
        let judge = &JUDGES[&self];
        let stacks = (judge.stacks.iter()).map(|(language, size)| (language.clone(), size.0));
        Settings {
            limits: LimitSettings {
                time: Some(judge.time.0),
                memory: Some(judge.memory.0),
                ..LimitSettings::default()
            },
            stacks: (!judge.stacks.is_empty()).then(|| stacks.collect()),
            extra_time: Some(judge.extra_time),
            extra_memory: Some(judge.extra_memory),
            comparing: Comparing::by(judge.compare),
            flags: CompilerFlags(judge.flags.clone()),
            ..Settings::default()
        }
    }
}

/// Whether the problem at `url` is on a judge that has no preset, and gives slow languages more time.
pub fn gives_extra_time(url: &str) -> bool {
    SITES_WITH_EXTRA_TIME.iter().any(|site| is_on(site, url))
}

fn is_on(site: &str, url: &str) -> bool {
    let host = url.split('/').nth(2).unwrap_or_default();
    (host.strip_suffix(site)).is_some_and(|before| before.is_empty() || before.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;
    use crate::problem::config::Config;

    #[test]
    fn every_preset_has_rules_for_built_in_languages_alone() {
        let folder = tempfile::tempdir().unwrap();
        let languages = Config::load(folder.path(), None).unwrap().languages;
        for preset in Preset::value_variants() {
            let judge = &JUDGES[preset];
            for name in judge.flags.keys().chain(judge.stacks.keys()) {
                assert!(languages.named(name).is_some(), "{preset}: {name}");
            }
        }
    }

    #[test]
    fn a_judge_is_known_by_its_host_alone() {
        for (url, preset) in [
            ("https://open.kattis.com/problems/a", Some(Preset::Kattis)),
            ("https://cses.fi/1", Some(Preset::Cses)),
            ("https://notcses.fi/1", None),
            ("https://example.com/cses.fi", None),
            ("", None),
        ] {
            assert_eq!(Preset::of_url(url), preset, "{url}");
        }
    }
}
