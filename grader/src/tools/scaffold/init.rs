//! Starts a project.

use std::path::Path;

use anyhow::Result;

use super::writer::{ProjectWriter, Step};
use crate::base::terms::MIB;
use crate::problem::config::{JUDGE_TOML, Preset};

/// Adds whatever `dir` lacks of judge.toml, `cases/` and `solutions/`.
pub fn init(dir: &Path, preset: Option<Preset>) -> Result<Vec<Step>> {
    let limits = preset.map(|preset| preset.settings().limits);
    let limits = limits.unwrap_or_default().resolve(1.0);
    let defaults = preset.map(|preset| format!("[defaults]\npreset = \"{preset}\"\n\n"));
    let settings = include_str!("templates/judge.template")
        .replace("{{time}}", &format!("{}s", limits.time.as_secs()))
        .replace("{{memory}}", &format!("{}MB", limits.memory / MIB))
        .replace("{{defaults}}", &defaults.unwrap_or_default());
    let mut project = ProjectWriter::new(dir);
    project.create(JUDGE_TOML, &settings)?;
    project.create_folder("cases/")?;
    project.create_folder("solutions/")?;
    Ok(project.steps)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::scaffold::tests::{lines, read};

    #[test]
    fn a_second_init_changes_nothing() {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().join("new");
        let steps = init(&root, Some(Preset::Usaco)).unwrap();
        assert_eq!(
            lines(&steps),
            "created judge.toml, created cases/, created solutions/"
        );
        let steps = init(&root, None).unwrap();
        assert_eq!(
            lines(&steps),
            "kept judge.toml, kept cases/, kept solutions/"
        );

        let settings: toml::Table = read(&root, JUDGE_TOML).parse().unwrap();
        assert_eq!(
            settings,
            "limits = { time = '2s', memory = '256MB' }\ndefaults.preset = 'usaco'"
                .parse()
                .unwrap()
        );
    }
}
