//! Adds a task or a variant.

mod cargo;
mod template;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Result, ensure};

use super::check_name;
use super::writer::{ProjectWriter, Step};
pub use template::Template;

/// Adds `solutions/<task>/<variant>`.
pub fn new_solution(
    root: &Path,
    task: &str,
    variant: Option<&str>,
    template: &Template,
) -> Result<Vec<Step>> {
    check_name("task", task)?;
    variant.map_or(Ok(()), |variant| check_name("variant", variant))?;
    let folder = format!("solutions/{task}");
    let (language, extension) = (&*template.language, &*template.extension);
    let variant = match variant {
        Some(variant) => without_extension(variant, language, extension)?,
        None if extension == "java" => "Main",
        None => "main",
    };
    let source = template.fill(task, variant);

    let mut project = ProjectWriter::new(root);
    let has_files = |path: &str| (root.join(path).read_dir()).is_ok_and(|mut d| d.next().is_some());
    let is_new_task = !has_files(&folder) && !has_files(&format!("cases/{task}"));
    if extension == "rs" && cargo::suits(&project, task, variant)? {
        cargo::add_bin(&mut project, task, variant, &source)?;
    } else {
        project.create(&format!("{folder}/{variant}.{extension}"), &source)?;
    }
    if is_new_task {
        // The built-in templates solve this case, so the first run passes.
        project.create(&format!("cases/{task}/1.in"), "1 2\n")?;
        project.create(&format!("cases/{task}/1.out"), "3\n")?;
    }
    Ok(project.steps)
}

fn without_extension<'a>(variant: &'a str, language: &str, extension: &str) -> Result<&'a str> {
    let Some((stem, typed)) = variant.rsplit_once('.') else {
        return Ok(variant);
    };
    if typed == extension {
        return Ok(stem);
    }
    ensure!(
        template::built_in(typed).is_none(),
        "{variant} is not a name for a {language} file; end it with .{extension}, or with nothing"
    );
    Ok(variant)
}
