//! A package need not have a checker or an interactor that the user's settings replace.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use crate::base::terms::LimitSettings;
use crate::model::plan::{Helper, Protocol, Source};
use crate::problem::config::Settings;

/// What flags, or a task's table, give in place of the package's.
#[derive(Clone, Copy, Default)]
pub struct Replaced {
    checker: bool,
    comparison: bool,
    interactor: bool,
}

impl Replaced {
    pub fn by(own: &Settings) -> Self {
        Self {
            checker: own.checker.is_some(),
            comparison: own.comparing.is_set(),
            interactor: own.interactor.is_some(),
        }
    }

    /// No comparison applies where there is an interactor.
    fn replaces_checker(self, is_interactive: bool) -> bool {
        self.checker || self.comparison && !is_interactive && !self.interactor
    }

    /// The checkers that were `found`, or else one that holds their place until it is replaced.
    pub fn or_checkers(
        self,
        found: Result<Vec<Helper>>,
        is_interactive: bool,
    ) -> Result<Vec<Helper>> {
        let flags = if is_interactive {
            "--checker"
        } else {
            "--checker or --compare"
        };
        excused(found, self.replaces_checker(is_interactive), flags)
    }

    pub fn or_interactors(self, found: Result<Vec<Helper>>) -> Result<Vec<Helper>> {
        excused(found, self.interactor, "--interactor")
    }
}

fn excused(found: Result<Vec<Helper>>, is_replaced: bool, flags: &str) -> Result<Vec<Helper>> {
    match found {
        Err(_) if is_replaced => Ok(vec![Helper {
            source: Source::File(PathBuf::new()),
            flags: Vec::new(),
            protocol: Protocol::Testlib,
            limits: LimitSettings::default(),
            max_points: None,
        }]),
        found => found.map_err(|error| anyhow!("{error:#}; with --cases, {flags} can replace it")),
    }
}
