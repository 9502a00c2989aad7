//! `grader init`, `new`, `import` and `listen`: the commands that add to a project.

use std::path::Path;

use anstyle::Style;
use anyhow::{Context, Result, bail, ensure};

use super::{Exit, Shell};
use crate::base::text::{self, count, slashed};
use crate::model::language::{Language, Languages};
use crate::model::plan::{Diagnostics, FileNames, Io, Task};
use crate::problem::config::{Layer, Preset};
use crate::problem::{Project, RootKind};
use crate::report::terminal::{BOLD, Console, DIM};
use crate::tools::scaffold::{self, Event, Inbox, Listener, Step, Template};

pub fn init(preset: Option<Preset>, console: &Console) -> Result<Exit> {
    let (here, (root, kind)) = (std::env::current_dir()?, Project::locate(&[])?);
    if let (RootKind::Package(format), true) = (kind, root == here) {
        bail!("this is {format}, which `grader` judges as it is");
    }
    list(&scaffold::init(&here, preset)?, console);
    console.say(DIM, "Next: `grader new TASK` starts a task.");
    Ok(Exit::Met)
}

pub fn new(name: &str, language: Option<&str>, shell: &Shell) -> Result<Exit> {
    let (project, console) = (find(shell)?, &shell.console);
    let name = slashed(name);
    let name = name.trim_end_matches('/');
    let (task, variant) = name
        .split_once('/')
        .map_or((name, None), |(task, variant)| (task, Some(variant)));
    let languages = &project.config.languages;
    let typed_extension = variant.and_then(|variant| Path::new(variant).extension()?.to_str());
    let language = language
        .map(|name| language_named(name, languages))
        .transpose()?;
    let language = language.or_else(|| {
        languages
            .with_extension(typed_extension?)
            .map(|language| &**language)
    });
    let language = language.map(|language| {
        let extensions = &language.extensions;
        let typed = extensions
            .iter()
            .find(|known| Some(known.as_str()) == typed_extension);
        (
            language.name.as_str(),
            typed.unwrap_or(&extensions[0]).as_str(),
        )
    });
    let root = project.require_folders()?;
    let template = Template::for_task(root, &project.config, task, language)?;
    list(
        &scaffold::new_solution(root, task, variant, &template)?,
        console,
    );
    mention_users(&template, console);
    if let Ok(Some(Layer { settings, .. })) = project.config.table(task, root)
        && settings.io == Some(Io::Files)
    {
        let named = Task {
            name: task.to_owned(),
            file: settings.file,
            input_file: settings.input_file,
            output_file: settings.output_file,
            ..Task::default()
        };
        let FileNames { input, output } = named.files(None);
        console.notice(&format!(
            "this task reads {input} and writes {output}; the built-in templates do not"
        ));
    }
    let next = format!("Next: `grader run {task} --watch` judges it on every save.");
    console.say(DIM, &next);
    Ok(Exit::Met)
}

pub fn import(source: &Path, task: &str, force: bool, shell: &Shell) -> Result<Exit> {
    let (project, console, mut notices) = (find(shell)?, &shell.console, Diagnostics::default());
    let root = project.require_folders()?;
    let cases = scaffold::import(root, source, task, force, &shell.cancel, &mut notices)?;
    notices.notes().for_each(|notice| console.notice(notice));
    let done = format!("Imported {} into cases/{task}/", count(cases, "case"));
    console.say(Style::new(), &done);
    Ok(Exit::Met)
}

pub fn listen(port: u16, language: Option<&str>, shell: &Shell) -> Result<Exit> {
    let (project, console, here) = (find(shell)?, &shell.console, std::env::current_dir()?);
    let config = &project.config;
    let mut inbox = if project.kind == RootKind::None || config.is_contest {
        let language = language
            .map(|name| language_named(name, &config.languages))
            .transpose()?;
        let template = Template::for_contest(&project.root, config, language)?;
        mention_users(&template, console);
        // A folder below a contest's is for another contest, unless it is that contest's cases.
        let is_in_cases = here.starts_with(project.root.join("cases"));
        Inbox::of_contest(if is_in_cases { &project.root } else { &here }, template)
    } else {
        ensure!(
            language.is_none(),
            "in a project, `listen` makes no sources; give --lang to `grader new`"
        );
        Inbox::of_project(project.require_folders()?)
    };
    let listener = Listener::bind(port)?;
    let address = format!("127.0.0.1:{}", listener.port());
    let ready = format!("Listening for Competitive Companion on {address}. Ctrl-C stops.");
    console.say(Style::new(), &ready);
    let mut tell = |event| match event {
        Event::Received {
            task,
            title,
            source,
            steps,
            notes,
        } => {
            console.say(BOLD, &format!("Received {title}"));
            list(&steps, console);
            notes.iter().for_each(|note| console.notice(note));
            let next = match source {
                Some(source) => format!("Next: `grader {source}` judges it."),
                None => format!("Next: `grader new {task}` starts a solution."),
            };
            console.say(DIM, &next);
        }
        Event::Refused(why) => console.notice(&why),
    };
    listener.serve(&mut inbox, &|| shell.cancel.is_interrupted(), &mut tell)?;
    Ok(Exit::Met)
}

fn find(shell: &Shell) -> Result<Project> {
    Project::find(&[], shell.common.user_folder())
}

/// By its name, or by one of its extensions.
fn language_named<'a>(name: &str, languages: &'a Languages) -> Result<&'a Language> {
    let found = (languages.named(&name.to_lowercase())).or(languages.with_extension(name));
    let suggestion = text::suggest(name, languages.all().iter().map(|known| &*known.name));
    Ok(found.with_context(|| format!("there is no language `{name}`{suggestion}"))?)
}

fn mention_users(template: &Template, console: &Console) {
    if let Some(path) = &template.users_file {
        console.say(
            DIM,
            &format!("The template is your own, {}.", path.display()),
        );
    }
}

fn list(steps: &[Step], console: &Console) {
    (steps.iter()).for_each(|step| console.say(Style::new(), &step.to_string()));
}
