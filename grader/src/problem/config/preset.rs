//! What is known of the online judges: their usual rules, and their addresses.

use std::time::Duration;

use serde::Deserialize;

use super::settings::{Comparing, CompilerFlags, Mode, Settings};
use crate::base::terms::{LimitSettings, MIB};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum, derive_more::Display)]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum Preset {
    /// 2 s (twice that for Python and Java), 256 MB, C++17
    Usaco,
    /// 2 s, 256 MB, C++20
    Codeforces,
    /// 2 s, 1024 MB, C++23
    Atcoder,
    /// 1 s, 512 MB, C++20
    Cses,
}

const SITES: [(&str, Preset); 5] = [
    ("usaco.org", Preset::Usaco),
    ("usaco.training", Preset::Usaco),
    ("codeforces.com", Preset::Codeforces),
    ("atcoder.jp", Preset::Atcoder),
    ("cses.fi", Preset::Cses),
];
/// Judges without a preset, and whether they give slow languages more time.
const OTHER_SITES: [(&str, bool); 4] = [
    ("acmicpc.net", true),
    ("codechef.com", true),
    ("hackerrank.com", true),
    ("kattis.com", false),
];

impl Preset {
    /// The preset of the judge whose problem is at `url`.
    pub fn of_url(url: &str) -> Option<Self> {
        find_site(&SITES, url)
    }

    pub fn limits(self) -> LimitSettings {
        let (seconds, megabytes) = match self {
            Self::Usaco | Self::Codeforces => (2, 256),
            Self::Atcoder => (2, 1024),
            Self::Cses => (1, 512),
        };
        LimitSettings {
            time: Some(Duration::from_secs(seconds)),
            memory: Some(megabytes * MIB),
            ..LimitSettings::default()
        }
    }

    /// No preset ignores letter case, since every judge has problems in which it counts.
    pub fn settings(self) -> Settings {
        let (mode, flags): (_, &[&str]) = match self {
            Self::Usaco => (Mode::Usaco, &["-std=c++17"]),
            Self::Codeforces | Self::Cses => (Mode::Tokens, &["-std=c++20"]),
            Self::Atcoder => (Mode::Tokens, &["-std=gnu++23", "-DATCODER"]),
        };
        Settings {
            limits: self.limits(),
            extra_time: Some(self.gives_extra_time()),
            comparing: Comparing::by(mode),
            flags: CompilerFlags::for_c_and_cpp(flags.iter().map(|&flag| flag.to_owned())),
            ..Settings::default()
        }
    }

    fn gives_extra_time(self) -> bool {
        self == Self::Usaco
    }
}

/// Whether the judge at `url` gives slow languages more than the stated time, if that is known.
pub fn gives_extra_time(url: &str) -> Option<bool> {
    (Preset::of_url(url).map(Preset::gives_extra_time)).or_else(|| find_site(&OTHER_SITES, url))
}

fn find_site<T: Copy>(sites: &[(&str, T)], url: &str) -> Option<T> {
    let host = format!(".{}", url.split('/').nth(2)?);
    let found = (sites.iter()).find(|(site, _)| host.ends_with(&format!(".{site}")));
    found.map(|&(_, fact)| fact)
}
