//! Folders that each link to the ones before them double the number of cases with every folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::base::text::RealPath;

const MOST_VISITS: usize = 1000;

/// How often one walk has come to each folder by a link.
#[derive(Default)]
pub struct LinkCounter(HashMap<PathBuf, usize>);

impl LinkCounter {
    pub fn enter(&mut self, folder: &Path) -> Result<()> {
        if folder.is_symlink() {
            let real = folder.real_path()?;
            let visits = self.0.entry(real.clone()).or_default();
            *visits += 1;
            ensure!(
                *visits <= MOST_VISITS,
                "symbolic links lead to {} by more than the limit of {MOST_VISITS} paths; link to cases, and not to groups that link on",
                real.display()
            );
        }
        Ok(())
    }
}
