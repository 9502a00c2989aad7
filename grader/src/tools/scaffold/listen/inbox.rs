//! Makes a task of a problem that has been received.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml_edit::{Table, value};

use crate::base::terms::MIB;
use crate::base::text::{self, printable_line};
use crate::model::plan::parse_whole_file_name;
use crate::problem::config::{JUDGE_TOML, Preset, gives_extra_time};
use crate::problem::formats::companion::{CompanionProblem, Sample};
use crate::problem::is_letter;
use crate::tools::scaffold::toml_file::TomlFile;
use crate::tools::scaffold::writer::{ProjectWriter, Step};
use crate::tools::scaffold::{Template, check_name};

const MAX_SAMPLES: usize = 1000;
const MAX_NAME_BYTES: usize = 60;
/// This file, beside a task's samples, tells a problem that is sent again from another of the same name.
const ORIGIN: &str = "origin.txt";
/// An interactive problem's samples go here, since they are no inputs for its interactor.
const DIALOGUES: &str = "dialogue.md";
const CONTEST_SETTINGS: &str = "# Sources such as A.cpp lie in this folder, and `grader listen` names tasks by their letters.\ncontest = true\n";

/// What became of one request. All its text is safe to print.
#[derive(Debug)]
pub enum Event {
    Received {
        task: String,
        title: String,
        /// The file to write the solution in, if one is made.
        source: Option<String>,
        steps: Vec<Step>,
        /// What is left for the user to do.
        notes: Vec<String>,
    },
    /// Why a request made no task. The listener goes on.
    Refused(String),
}

/// Where problems go.
pub struct Inbox<'a> {
    root: &'a Path,
    /// In a contest's folder, each problem gets a source from this template.
    template: Option<Template>,
    /// How many problems of each batch have come.
    arrivals: HashMap<String, usize>,
}

pub fn parse(json: &[u8]) -> Result<CompanionProblem> {
    let json = str::from_utf8(json).context("the request is not UTF-8")?;
    let problem: CompanionProblem = serde_json::from_str(json)
        .context("the request is not a problem from Competitive Companion")?;
    ensure!(
        problem.tests.len() <= MAX_SAMPLES,
        "the problem has more than the limit of {MAX_SAMPLES} samples"
    );
    Ok(problem)
}

impl<'a> Inbox<'a> {
    pub fn of_project(root: &'a Path) -> Self {
        Self {
            root,
            template: None,
            arrivals: HashMap::new(),
        }
    }

    /// The folder becomes a project with the first problem.
    pub fn of_contest(root: &'a Path, template: Template) -> Self {
        Self {
            template: Some(template),
            ..Self::of_project(root)
        }
    }

    /// Adds what the project lacks of this problem, and changes nothing that it has.
    pub(super) fn add(&mut self, problem: &CompanionProblem) -> Result<Event> {
        let is_contest = self.template.is_some();
        let mut project = ProjectWriter::new(self.root);
        if is_contest && !project.has(JUDGE_TOML) {
            project.create(JUDGE_TOML, CONTEST_SETTINGS)?;
        }
        let mut settings = TomlFile::open(&self.root.join(JUDGE_TOML), "")?;
        // USACO knows a task by the name of its files, and so does a solution's header.
        let usual = || slug(file(problem).unwrap_or(&problem.name));
        let base = (is_contest.then(|| self.letter(problem)).flatten()).unwrap_or_else(usual);
        let task = task_name(&base, problem, &project, &settings);

        project.create(&format!("cases/{task}/{ORIGIN}"), &origin(problem))?;
        let (samples, dialogues) = match problem.interactive {
            Some(true) => (&[][..], &problem.tests[..]),
            _ => (&problem.tests[..], &[][..]),
        };
        if !dialogues.is_empty() {
            let text = String::from_iter(dialogues.iter().map(|Sample { input, output }| {
                let (input, output) = (input.trim_end(), output.trim_end());
                format!("The judge says:\n\n```\n{input}\n```\n\nThe solution says:\n\n```\n{output}\n```\n\n")
            }));
            project.create(&format!("cases/{task}/{DIALOGUES}"), &text)?;
        }
        for (number, sample) in (1..).zip(samples) {
            let [input, answer] =
                ["in", "out"].map(|end| format!("cases/{task}/sample-{number}.{end}"));
            if project.has(&input) {
                // The input may have been edited, and then the sample's answer would be wrong for it.
                project.keep(&input);
            } else {
                project.create(&answer, &sample.output)?;
                project.create(&input, &sample.input)?;
            }
        }

        let (table, mut notes) = table(problem, is_contest);
        if settings.get(&["tasks", &task]).is_some() {
            project.keep(JUDGE_TOML);
        } else {
            add_task(&mut settings, &task, table)?;
            project.save(JUDGE_TOML, &settings)?;
        }
        if problem.interactive == Some(true)
            && settings.get(&["tasks", &task, "interactor"]).is_none()
        {
            notes.push(format!(
                "this problem is interactive, so it needs `--interactor FILE`, or an `interactor` in its table in {JUDGE_TOML}"
            ));
        }
        if problem.tests.is_empty() {
            notes.push(format!(
                "no samples came with it; add cases to cases/{task}/"
            ));
        }
        let source = self.template.as_ref().map(|template| {
            let source = format!("{task}.{}", template.extension);
            project
                .create(&source, &template.fill(&task, &task))
                .map(|()| source)
        });
        Ok(Event::Received {
            source: source.transpose()?,
            task,
            title: printable_line(&problem.name),
            steps: project.steps,
            notes,
        })
    }

    /// The problem's letter: from its title, as in `A. Sum` and `Problem B2 - Tree`, or else from
    /// its place in the contest.
    fn letter(&mut self, problem: &CompanionProblem) -> Option<String> {
        let batch = problem.batch.as_ref().filter(|batch| batch.size > 1);
        let place = batch.map(|batch| {
            let arrived = self.arrivals.entry(batch.id.clone()).or_default();
            *arrived += 1;
            *arrived - 1
        });
        let title = problem
            .name
            .strip_prefix("Problem ")
            .unwrap_or(&problem.name);
        let labels = [". ", " - ", ": ", ") "].map(|mark| Some(title.split_once(mark)?.0));
        match labels.into_iter().flatten().find(|label| is_letter(label)) {
            Some(letter) => Some(letter.to_uppercase()),
            None => ('A'..='Z')
                .nth(place?)
                .filter(|_| file(problem).is_none())
                .map(String::from),
        }
    }
}

/// The first of `base`, `base-2`, ... that is this problem's already, or is nobody's.
fn task_name(
    base: &str,
    problem: &CompanionProblem,
    project: &ProjectWriter,
    settings: &TomlFile,
) -> String {
    let origin = origin(problem);
    let fits = |task: &str| match text::read(&project.root.join(format!("cases/{task}/{ORIGIN}"))) {
        Ok(saved) => saved.lines().take(2).eq(origin.lines()),
        Err(_) => {
            !project.has(&format!("cases/{task}")) && settings.get(&["tasks", task]).is_none()
        }
    };
    let (mut task, mut number) = (base.to_owned(), 1);
    while crate::os::name_defect(&task).is_some() || !fits(&task) {
        number += 1;
        task = format!("{base}-{number}");
    }
    task
}

/// The title and the address, without the parts of the address that differ between visits.
fn origin(problem: &CompanionProblem) -> String {
    let (page, query) = problem.url.split_once('?').unwrap_or((&problem.url, ""));
    // On USACO's training pages `a` is the user's login, which must not be saved either.
    let varies = |pair: &&str| {
        pair.starts_with("lang=")
            || pair.starts_with("locale=")
            || (pair.starts_with("a=") && page.ends_with("/usacoprob2"))
    };
    let query = Vec::from_iter(query.split('&').filter(|pair| !varies(pair))).join("&");
    let url = format!("{page}?{query}");
    let url = printable_line(url.trim_end_matches('?'));
    format!("{}\n{url}\n", printable_line(&problem.name))
}

/// The `NAME` of `NAME.in` and `NAME.out`, if every file that the problem uses fits that form.
fn file(problem: &CompanionProblem) -> Option<&str> {
    let [input, output] =
        [&problem.input, &problem.output].map(|stream| stream.file_name.as_deref());
    let (name, _) = input.or(output)?.rsplit_once('.')?;
    let fits =
        |file: Option<&str>, end| file.is_none_or(|file| file.strip_prefix(name) == Some(end));
    (fits(input, ".in") && fits(output, ".out") && check_name("file", name).is_ok()).then_some(name)
}

/// The task's table, and notes on what it could not say.
fn table(problem: &CompanionProblem, is_contest: bool) -> (Table, Vec<String>) {
    let (mut table, mut notes, limits) = (Table::new(), Vec::new(), problem.limits());
    let time = limits.time.map(|time| match time.subsec_millis() {
        0 => format!("{}s", time.as_secs()),
        _ => format!("{}ms", time.as_millis()),
    });
    let memory = limits.memory.map(|bytes| format!("{}MB", bytes / MIB));
    for (key, limit) in [("time", time), ("memory", memory)] {
        match limit {
            Some(limit) => table[key] = value(limit),
            None => notes.push(format!(
                "no usable {key} limit came with it; set `{key}` in {JUDGE_TOML}"
            )),
        }
    }
    if let Some(preset) = Preset::of_url(&problem.url) {
        table["preset"] = value(preset.to_string());
    } else if is_contest && !gives_extra_time(&problem.url) {
        // Most judges give slow languages no extra time. A project keeps its own rule.
        table["extra_time"] = value(false);
    }
    if problem.interactive == Some(true) {
        table["interactive"] = value(true);
    }

    let streams = [
        ("input_file", &problem.input),
        ("output_file", &problem.output),
    ];
    let files = Vec::from_iter(
        streams
            .iter()
            .filter_map(|(key, stream)| Some((*key, stream.file_name.as_deref()?))),
    );
    if let Some((_, odd)) = files
        .iter()
        .find(|(_, name)| parse_whole_file_name(name).is_err())
    {
        let odd = printable_line(odd);
        notes.push(format!(
            "its judge uses {odd:.80}, which is no plain name; use stdin and stdout here"
        ));
        return (table, notes);
    }
    // With one file and one standard stream, only the default allows both.
    if files.len() == 2 {
        table["io"] = value("files");
    }
    match file(problem) {
        Some(name) => table["file"] = value(name),
        None => files
            .into_iter()
            .for_each(|(key, name)| table[key] = value(name)),
    }
    (table, notes)
}

fn add_task(settings: &mut TomlFile, task: &str, mut table: Table) -> Result<()> {
    let mut tasks = Table::new();
    tasks.set_implicit(true);
    if !settings
        .document
        .entry("tasks")
        .or_insert(tasks.into())
        .is_inline_table()
    {
        settings.place_last(&mut table);
    }
    (settings.document["tasks"].as_table_like_mut())
        .with_context(|| format!("`tasks` in {JUDGE_TOML} is not a table"))?
        .insert(task, table.into());
    Ok(())
}

/// `A. Two Sums` becomes `a-two-sums`. Only letters and digits survive, so it is never a path.
fn slug(title: &str) -> String {
    let title = title.to_lowercase().replace(['\'', '’'], "");
    let words = title
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty());
    let slug: String = (Vec::from_iter(words).join("-").char_indices())
        .take_while(|(index, _)| *index < MAX_NAME_BYTES)
        .map(|(_, character)| character)
        .collect();
    match slug.trim_end_matches('-') {
        "" => "problem".to_owned(),
        slug => slug.to_owned(),
    }
}
