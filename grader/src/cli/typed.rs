//! The flags as they were typed, for the commands that a report offers to run again.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};

use crate::base::text::slashed;

/// In the grammar's order.
#[derive(Default)]
pub struct TypedFlags(Vec<TypedFlag>);

struct TypedFlag {
    /// The name of the flag's field.
    id: String,
    words: Vec<String>,
}

impl TypedFlags {
    /// The grammar must have been used to get the matches, so that its commands have the global flags.
    pub fn new(grammar: &Command, matches: &ArgMatches) -> Self {
        let inner = matches.subcommand();
        if let Some((command, matches)) =
            inner.and_then(|(name, inner)| Some((grammar.find_subcommand(name)?, inner)))
        {
            return Self::new(command, matches);
        }
        let typed = grammar.get_arguments().filter_map(|arg| {
            let id = arg.get_id().as_str();
            let long = arg.get_long().map(|long| format!("--{long}"));
            let flag = long.or(arg.get_short().map(|short| format!("-{short}")))?;
            let is_typed = matches.try_contains_id(id).unwrap_or(false)
                && matches.value_source(id) == Some(ValueSource::CommandLine);
            let with_value = |value: &std::ffi::OsStr| match slashed(value) {
                _ if !arg.get_action().takes_values() => vec![flag.clone()],
                value if value.starts_with('-') => vec![format!("{flag}={value}")],
                value => vec![flag.clone(), value],
            };
            let words = is_typed
                .then(|| matches.get_raw(id))??
                .flat_map(with_value)
                .collect();
            Some(TypedFlag {
                id: id.to_owned(),
                words,
            })
        });
        Self(typed.collect())
    }

    /// The flags of the fields with these names.
    pub fn named(&self, ids: &[&str]) -> Vec<String> {
        self.words(|id| ids.contains(&id))
    }

    /// All the flags of a group but those of the fields with these names.
    pub fn of_group<Group: Args>(&self, except: &[&str]) -> Vec<String> {
        let group = Group::augment_args(Command::new(""));
        self.words(|id| {
            !except.contains(&id) && group.get_arguments().any(|arg| arg.get_id() == id)
        })
    }

    fn words(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let wanted = self.0.iter().filter(|flag| is_wanted(&flag.id));
        wanted.flat_map(|flag| flag.words.clone()).collect()
    }
}
