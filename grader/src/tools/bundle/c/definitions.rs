//! Which of the macros that flags define go into a bundle, since no judge will pass those flags.

use crate::build::is_judges_macro;

#[derive(Default)]
pub struct Definitions {
    /// The lines that take the flags' place.
    pub lines: String,
    /// The macros that the user's settings switch on, and that the bundle goes without.
    pub switches: Vec<String>,
}

impl Definitions {
    /// A language's flags hold for all that a person builds. So a macro with no value there tells
    /// that person's machine from the judge's, whatever it is called.
    pub fn of(language_flags: &[String], task_flags: &[String]) -> Self {
        let mut found = Self::default();
        for (flags, is_for_all) in [(language_flags, true), (task_flags, false)] {
            for definition in definitions(flags) {
                let (head, value) = definition.split_once('=').unwrap_or((definition, "1"));
                let name = head.split('(').next().unwrap_or(head);
                let is_librarys = name.starts_with(if is_for_all { "_" } else { "_GLIBCXX_" });
                if is_local_macro(name) || is_judges_macro(name) || is_librarys {
                    continue;
                }
                match is_for_all && ["1", "true"].contains(&value) {
                    true => found.switches.push(name.to_owned()),
                    false => found.lines += &format!("#undef {name}\n#define {head} {value}\n"),
                }
            }
        }
        found
    }
}

/// People define such macros on their own machines, and no judge does.
pub fn is_local_macro(name: &str) -> bool {
    ["LOCAL", "_LOCAL", "LOCAL_DEBUG", "DEBUG", "_DEBUG"].contains(&name)
}

/// The values of the `-D` flags.
fn definitions(flags: &[String]) -> impl Iterator<Item = &str> {
    (flags.iter().enumerate()).filter_map(|(place, flag)| match flag.strip_prefix("-D")? {
        "" => flags.get(place + 1).map(String::as_str),
        definition => Some(definition),
    })
}
