//! The rules that are in force for a task, and where each came from.

/// Who stated a rule. `problem::rules` ranks these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub enum Authority {
    Flag,
    TaskTable,
    Package,
    /// A file that an editor or a downloader keeps with the tests.
    Tests,
    Statement,
    /// The file in which a shape is kept, with the rules that its statement gave.
    ShapeFile,
    PresetFlag,
    /// The `preset` in a task's table.
    TaskPreset,
    ProjectSettings,
    UserSettings,
    /// The usual rules of the judge that the tests came from.
    Judge,
    UsacoHeader,
    ProjectDefault,
    #[default]
    Default,
}

impl Authority {
    /// Whether nobody chose the rule.
    pub fn is_built_in(self) -> bool {
        matches!(
            self,
            Self::UsacoHeader | Self::ProjectDefault | Self::Default
        )
    }
}

/// Each is shown as its key in judge.toml.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[display(rename_all = "snake_case")]
pub enum RuleKey {
    Time,
    Wall,
    Memory,
    Stack,
    Output,
    ExtraTime,
    ExtraMemory,
    Io,
    File,
    InputFile,
    OutputFile,
    Compare,
    Tolerance,
    IgnoreCase,
    AnyAnswer,
    Interactive,
    Checker,
    Interactor,
    OutputOnly,
    Groups,
    Score,
    Data,
    Flags,
    Link,
    Input,
    Generator,
    Validator,
    Reference,
}

#[derive(Clone, Debug)]
pub struct AppliedRule {
    pub key: RuleKey,
    /// As a person would write it.
    pub value: String,
    pub authority: Authority,
    /// Where a person can find the rule: a file, a table or a flag.
    pub place: String,
}

#[derive(Clone, Debug, Default)]
pub struct AppliedRules(pub Vec<AppliedRule>);

impl AppliedRules {
    pub fn get(&self, key: RuleKey) -> Option<&AppliedRule> {
        self.0.iter().find(|rule| rule.key == key)
    }

    pub fn authority(&self, key: RuleKey) -> Authority {
        self.get(key)
            .map_or_else(Authority::default, |rule| rule.authority)
    }
}
