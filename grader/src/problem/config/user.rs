//! A person's own settings, which rank below those of any project.

use std::path::PathBuf;

use anyhow::Result;
use toml::{Table, Value};

use super::{ConfigFile, Document, Languages};

/// The folder of the user's own judge.toml and `templates/`, which need not exist.
pub fn user_folder() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
    let named = named.filter(|path| path.is_absolute());
    let folder = named.or_else(|| Some(std::env::home_dir()?.join(".config")))?;
    Some(folder.join("grader"))
}

/// The languages as both files change them, with the project's keys winning one by one.
pub fn languages(project: &Document, user: &Document) -> Result<Languages> {
    let of =
        |document: &Document| Languages::new(document.parse::<ConfigFile>()?.languages, document);
    let rows_of = |document: &Document| match document.parse::<Table>()?.remove("languages") {
        Some(Value::Table(rows)) => anyhow::Ok(rows),
        _ => Ok(Table::new()),
    };
    let (users_alone, mut rows, changes) = (of(user)?, rows_of(user)?, rows_of(project)?);
    if changes.is_empty() {
        return Ok(users_alone);
    }
    for (name, change) in changes {
        match (rows.get_mut(&name), change) {
            (Some(Value::Table(row)), Value::Table(change)) => row.extend(change),
            (_, change) => _ = rows.insert(name, change),
        }
    }
    let both = Document {
        name: format!("{} with {}", project.name, user.name),
        text: Table::from_iter([("languages".to_owned(), rows.into())]).to_string(),
    };
    // The project's own file has the line that a person can mend.
    of(&both).map_err(|error| of(project).err().unwrap_or(error))
}
