//! Holds a test to the hash that its package states.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};

use crate::base::streams::Content;
use crate::model::plan::TestRecipe;

pub fn check(recipe: &TestRecipe, path: &Path, content: Content) -> Result<()> {
    let Some(stated) = recipe.hashes.get(path) else {
        return Ok(());
    };
    ensure!(
        sha256(content)?.eq_ignore_ascii_case(stated),
        "{} does not have the hash that the package states, so it is not the published test; \
         the package has been edited, or this compiler makes its programs behave differently",
        path.file_name().unwrap_or_default().display()
    );
    Ok(())
}

fn sha256(content: Content) -> Result<String> {
    let (mut reader, mut hasher) = (content.open()?, Sha256::new());
    let mut chunk = vec![0; 1 << 16];
    while let length @ 1.. = reader.read(&mut chunk)? {
        hasher.update(&chunk[..length]);
    }
    let digest = hasher.finalize();
    Ok(digest.iter().map(|byte| format!("{byte:02x}")).collect())
}
