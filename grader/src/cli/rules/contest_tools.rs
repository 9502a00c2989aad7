//! The `tools/` folder that an AtCoder Heuristic Contest hands out.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::base::text::read_lossy;

const SCORER: &str = "tools/src/bin/vis.rs";
const TESTER: &str = "tools/src/bin/tester.rs";
const INPUTS: &str = "tools/in";

/// The contest's checker, or else its interactor.
pub struct ContestTools {
    pub scorer: Option<PathBuf>,
    pub tester: Option<PathBuf>,
}

impl ContestTools {
    /// Looks in the current folder.
    pub fn find() -> Result<Self> {
        // Entrants give the same name to programs of their own, which take no command.
        let is_interactive =
            read_lossy(TESTER.as_ref()).is_ok_and(|source| source.contains("<command>"));
        ensure!(
            is_interactive || Path::new(SCORER).is_file(),
            "--protocol ahc: there is no {SCORER} here; unpack the contest's tools, or pass --checker or --interactor"
        );
        Ok(Self {
            scorer: (!is_interactive).then(|| SCORER.into()),
            tester: is_interactive.then(|| TESTER.into()),
        })
    }

    pub fn inputs() -> Result<PathBuf> {
        ensure!(
            Path::new(INPUTS).is_dir(),
            "there is no {INPUTS}; `cargo run --release --bin gen seeds.txt` in tools/ makes it, or pass --cases"
        );
        Ok(INPUTS.into())
    }
}

/// Whether a helper's source has the text that a contest's scorer prints. Such a scorer must be
/// known before it is run, since it refuses testlib's arguments.
pub fn prints_a_score(source: &Path) -> bool {
    read_lossy(source).is_ok_and(|code| {
        !code.contains("testlib.h")
            && ["\"Score =", "'Score ="]
                .iter()
                .any(|text| code.contains(text))
    })
}
