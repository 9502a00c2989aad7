//! The comment that USACO's training pages want at the top of a source file.

use std::path::Path;

use crate::base::streams::Content;

/// The name after `TASK:` or `PROG:`.
pub fn task_name(source: &Path) -> Option<String> {
    let start = Content::file(source).text_if(true).head(4096).ok()?;
    parse(&String::from_utf8_lossy(&start))
}

/// A header copied from another task must not rename the files that the code really uses.
pub fn file_name(source: &Path, task: &str) -> Option<String> {
    let name = task_name(source)?;
    let opens_tasks_file = |code: String| code.contains(&format!("{task}.in"));
    let is_stale = name != task && crate::base::text::read(source).is_ok_and(opens_tasks_file);
    Some(if is_stale { task.to_owned() } else { name })
}

fn parse(text: &str) -> Option<String> {
    let rest = ["TASK", "PROG"]
        .into_iter()
        .flat_map(|key| text.match_indices(key))
        .find_map(|(at, key)| {
            let stands_alone = !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
            text[at + key.len()..]
                .trim_start_matches([' ', '\t'])
                .strip_prefix(':')
                .filter(|_| stands_alone)
        })?;
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    let line = rest.lines().next()?.trim_start();
    let (name, after) = line.split_at(line.find(|c| !is_part(c)).unwrap_or(line.len()));
    // "TASK: sum two numbers" is a description, "TASK: https://…" an address, and `TASK: &str` code.
    let next = after.trim_start_matches([' ', '\t', '\r', ',', ';']);
    let may_follow = ["LANG", "ID", "*", "}", "\"", "'", "//", "#"];
    let is_whole = next.is_empty() || may_follow.iter().any(|start| next.starts_with(start));
    (!name.is_empty() && is_whole).then(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn headers_are_found_in_any_comment() {
        for text in [
            "/*\nID: a\nPROG: ride\nLANG: C\n*/",
            "// TASK:ride\nint x;",
            "/* TASK : ride */\n",
            "# PROG: ride LANG: PYTHON3\n",
        ] {
            assert_eq!(parse(text).as_deref(), Some("ride"), "{text}");
        }
        for text in [
            "const TASK: &str = \"a\";",
            "// TASK: sum two numbers\n",
            "// TASK: https://example.org/problem/1\n",
            "// TASK: A (easy version)\n",
            "// SUBTASK: one\n",
        ] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
