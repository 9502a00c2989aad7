//! The cases and the groups under `data/`, in the format's order.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};

use super::files::{self, EntryKind, PackageEntry};
use super::manifest::Manifest;
use super::validators;
use crate::model::plan::Diagnostics;
use crate::model::plan::{Case, CaseOptions, Comparison, Helper, ValidatorArgs};
use crate::problem::cases::links::LinkCounter;
use crate::problem::yaml::Node;

const KEYS: &str = "on_reject grading grader_flags accept_score reject_score range scoring \
    max_score score_aggregation require_pass static_validation_score static_validator_args args \
    input_validator_flags input_validator_args output_validator_flags output_validator_args \
    input_visualizer_args output_visualizer_args full_feedback hint description";

/// The second is the name in drafts.
const INVALID_INPUTS: [&str; 2] = ["invalid_input", "invalid_inputs"];

#[derive(Default)]
pub struct Data {
    pub cases: Vec<Case>,
    /// Every folder, each before those inside it. The first is `data/` itself.
    pub folders: Vec<DataFolder>,
    /// What is wrong with the arguments for the input validators.
    pub defect: Option<String>,
}

pub struct DataFolder {
    /// The path below `data/`.
    pub name: String,
    pub parent: Option<usize>,
    pub has_settings_file: bool,
    pub settings: Node,
    /// How many cases the folder holds, at any depth.
    pub cases: usize,
}

struct DataReader<'a> {
    manifest: &'a Manifest,
    /// The folders at the top of `data/` that are read.
    tops: &'a [&'a str],
    /// Absent where the default validator judges, and empty if the package's own cannot be built.
    checkers: Option<&'a [Helper]>,
    diagnostics: &'a mut Diagnostics,
    data: Data,
    links: LinkCounter,
}

pub fn read(
    manifest: &Manifest,
    checkers: Option<&[Helper]>,
    diagnostics: &mut Diagnostics,
) -> Result<Data> {
    let mut reader = DataReader {
        manifest,
        tops: &["sample", "secret"],
        checkers,
        diagnostics,
        data: Data::default(),
        links: LinkCounter::default(),
    };
    let dir = manifest.dir.join("data");
    let mut options = CaseOptions::default();
    reader.set_validator_args(&mut options, &manifest.validator_flags, Vec::new())?;
    reader.folder(&dir, String::new(), None, &Arc::new(options))?;
    ensure!(
        (reader.data.cases.iter()).any(|case| case.name.starts_with("secret/")),
        "{} has no test cases; if the package generates them, do that first",
        dir.join("secret").display()
    );
    Ok(reader.data)
}

/// The inputs that some input validator must reject.
pub fn invalid_inputs(manifest: &Manifest) -> Result<Vec<Case>> {
    let mut reader = DataReader {
        manifest,
        tops: &INVALID_INPUTS,
        checkers: None,
        diagnostics: &mut Diagnostics::default(),
        data: Data::default(),
        links: LinkCounter::default(),
    };
    reader.folder(
        &manifest.dir.join("data"),
        String::new(),
        None,
        &Arc::default(),
    )?;
    let Data { cases, defect, .. } = reader.data;
    defect.map_or(Ok(cases), |defect| Err(anyhow!(defect)))
}

impl DataReader<'_> {
    fn is_for_judging(&self) -> bool {
        self.tops != INVALID_INPUTS
    }

    fn folder(
        &mut self,
        dir: &Path,
        name: String,
        parent: Option<usize>,
        inherited: &Arc<CaseOptions>,
    ) -> Result<()> {
        self.links.enter(dir)?;
        let entries = files::list(dir)?;
        let named: HashMap<_, _> = entries.iter().map(|entry| (&*entry.name, entry)).collect();
        let file = named.get("test_group.yaml").or(named.get("testdata.yaml"));
        let absent = dir.join("test_group.yaml");
        let settings = self.settings(file.map_or(&absent, |file| &file.path))?;
        let options = self.options(&settings, inherited)?;

        let prefix = parent.map_or_else(String::new, |_| format!("{name}/"));
        let (index, first_case) = (self.data.folders.len(), self.data.cases.len());
        self.data.folders.push(DataFolder {
            name,
            parent,
            has_settings_file: file.is_some(),
            settings,
            cases: 0,
        });

        let (mut items, mut orphans) = (Vec::new(), Vec::new());
        for entry in &entries {
            let has_input = |stem| named.contains_key(&*format!("{stem}.in"));
            match (entry.kind, entry.name.rsplit_once('.')) {
                _ if parent.is_none() && !self.tops.contains(&&*entry.name) => {}
                (EntryKind::Folder, Some((stem, "files"))) if has_input(stem) => {}
                (EntryKind::Folder, _) => items.push((&*entry.name, entry)),
                (_, Some((stem, "in"))) => items.push((stem, entry)),
                (_, Some((stem, "ans"))) if !has_input(stem) => orphans.push(&entry.path),
                (EntryKind::BrokenLink, None) => ensure_present(entry)?,
                _ => {}
            }
        }
        if let Some(first) = orphans.first() {
            let (count, first) = (orphans.len(), first.display());
            (self.diagnostics).note(format!("ignored {count} .ans with no .in, such as {first}"));
        }
        items.sort_by_key(|&(stem, _)| stem);
        for (stem, entry) in items {
            let name = format!("{prefix}{stem}");
            if entry.kind == EntryKind::Folder {
                self.folder(&entry.path, name, Some(index), &options)?;
            } else {
                let beside = |extension: &str| named.get(&*format!("{stem}.{extension}")).copied();
                self.case(name, entry, beside, &options)?;
            }
        }
        self.data.folders[index].cases = self.data.cases.len() - first_case;
        Ok(())
    }

    fn case<'e>(
        &mut self,
        name: String,
        input: &PackageEntry,
        beside: impl Fn(&str) -> Option<&'e PackageEntry>,
        inherited: &Arc<CaseOptions>,
    ) -> Result<()> {
        let answer = beside("ans");
        ensure!(
            answer.is_some() || self.manifest.interactive || !self.is_for_judging(),
            "{} has no .ans file beside it",
            input.path.display()
        );
        ensure_present(input)?;
        answer.map_or(Ok(()), ensure_present)?;
        let mut options = Arc::clone(inherited);
        if let Some(file) = beside("yaml") {
            let settings = self.settings(&file.path)?;
            options = self.options(&settings, inherited)?;
        }
        if let Some(folder) = beside("files") {
            files::below(&folder.path)?;
            Arc::make_mut(&mut options).files = Some(folder.path.clone());
        }
        self.data.cases.push(Case {
            name,
            input: input.path.clone(),
            answer: answer.map(|answer| answer.path.clone()),
            options: Some(options),
        });
        Ok(())
    }

    fn settings(&mut self, path: &Path) -> Result<Node> {
        let settings = Node::read(path, &self.manifest.constants)?;
        settings.note_unknown_keys(KEYS, self.diagnostics)?;
        let grading = settings.get("grading");
        if grading.text()?.is_some_and(|grader| grader != "default") {
            return Err(grading.error("custom graders are not supported"));
        }
        let static_score = settings.get("static_validation_score");
        if static_score.is_set() {
            return Err(static_score.error("static validation is not supported"));
        }
        Ok(settings)
    }

    /// The inherited options themselves, unless `settings` replace some.
    fn options(
        &mut self,
        settings: &Node,
        inherited: &Arc<CaseOptions>,
    ) -> Result<Arc<CaseOptions>> {
        let mut options = Arc::clone(inherited);
        let args = settings.get("args");
        if args.is_set() {
            Arc::make_mut(&mut options).solution_args = args.words()?;
        }
        let args = settings.get("input_validator_args");
        let args = args.or(settings.get("input_validator_flags"));
        match args.is_set().then(|| validator_args(&args)) {
            Some(Ok(args)) => Arc::make_mut(&mut options).validator_args = args,
            Some(Err(error)) => _ = self.data.defect.get_or_insert(error.to_string()),
            None => {}
        }
        let args = settings.get("output_validator_args");
        let args = args.or(settings.get("output_validator_flags"));
        if args.is_set() && self.is_for_judging() {
            let (changed, first) = (
                Arc::make_mut(&mut options),
                self.manifest.validator_flags.words()?,
            );
            changed.only_checker = self.checker_named(&args.get("name"))?;
            let words = if args.is_map() {
                args.get("flags")
            } else {
                args
            };
            self.set_validator_args(changed, &words, first)?;
        }
        Ok(options)
    }

    /// The index, among the output validators, of the one that `node` names.
    fn checker_named(&self, node: &Node) -> Result<Option<usize>> {
        let (Some(name), Some(checkers @ [_, ..])) = (node.text()?, self.checkers) else {
            return Ok(None);
        };
        let place = checkers
            .iter()
            .position(|checker| checker.source.is_named(&name));
        let lack = || node.error(format!("there is no output validator `{name}`"));
        place.map(Some).ok_or_else(lack)
    }

    fn set_validator_args(
        &self,
        options: &mut CaseOptions,
        node: &Node,
        mut args: Vec<String>,
    ) -> Result<()> {
        args.extend(node.words()?);
        if self.checkers.is_none() {
            let rules = validators::default_rules(&args, self.manifest.version);
            let rules = rules.map_err(|error| node.error(error))?;
            options.comparison = Some(Comparison::Tokens(rules));
        } else {
            options.checker_args = args;
        }
        Ok(())
    }
}

fn ensure_present(entry: &PackageEntry) -> Result<()> {
    let path = entry.path.display();
    ensure!(
        entry.kind != EntryKind::BrokenLink,
        "{path} is a link to nothing"
    );
    Ok(())
}

/// Reads the input validators' arguments: words for all, a map from names to words, or the legacy map of `name` and `flags`.
fn validator_args(node: &Node) -> Result<ValidatorArgs> {
    let mut args = ValidatorArgs::default();
    if !node.is_map() {
        args.for_all = node.words()?;
    } else if let Some(name) = node.get("name").text().ok().flatten() {
        args.by_name.push((name, node.get("flags").words()?));
    } else {
        for (name, words) in node.entries()? {
            args.by_name.push((name, words.words()?));
        }
    }
    Ok(args)
}
