//! `grader stress`

use std::io::Read;
use std::time::Instant;

use anstyle::Style;
use anyhow::{Context, Result, bail, ensure};

use super::Exit;
use super::args::{Cases, Common, Stress};
use super::setup::Setup;
use crate::discover::{self, cases, covers};
use crate::files::Digest;
use crate::pipeline::{Contestant, Entry, Manner, Pipeline, Share};
use crate::plan::{Case, KIB, LimitSettings, MIB, Task};
use crate::report::figures::exhibit::Exhibit;
use crate::report::figures::wording::count;
use crate::report::terminal::{BAD, Console, DIM, GOOD};
use crate::results::Verdict;
use crate::run::{Cancel, Captured};
use crate::stress::{Failure, Rig, Search};
use crate::text;

/// A reference is often a brute force, so it gets more room than the task gives.
const REFERENCE_TIME_FACTOR: u32 = 5;
const REFERENCE_MEMORY: u64 = 1024 * MIB;
const SHOWN_BYTES: usize = 2000;

pub fn stress(args: &Stress, common: &Common, console: &Console, cancel: &Cancel) -> Result<Exit> {
    let mut setup = Setup::new(
        std::slice::from_ref(&args.filter),
        &Cases::default(),
        &args.running,
        common,
    )?;
    setup.project.require_folders()?;
    setup.selection.without_cases = true;
    let chosen = discover::plan(&setup.project, &setup.selection)?.tasks;
    let [chosen] = &chosen[..] else {
        bail!(
            "`{}` matches {} tasks; stress one at a time",
            args.filter,
            chosen.len()
        )
    };
    // The answer comes from the other variants.
    setup.selection.filters.push(chosen.name.clone());
    let (plan, pipeline) = setup.start(console, cancel)?;
    let task = &plan.tasks[0];
    let generator = task.generator.as_ref().with_context(|| {
        format!("stress needs a generator: set `generator` under [tasks.{}] in judge.toml to a program that is run as `gen SEED SIZE`", task.name)
    })?;

    let is_chosen = |name: &str| {
        chosen
            .solutions
            .iter()
            .any(|solution| solution.name == name)
    };
    let is_needed = |share: &Share| {
        is_chosen(&share.solution.name)
            || task
                .reference
                .as_ref()
                .is_none_or(|name| *name == share.solution.name)
    };
    let entries = pipeline.prepare(
        &plan,
        Share::of_task(task).filter(is_needed).collect(),
        console,
    )?;
    let rig = Rig {
        generator: pipeline.build_helper(generator, console)?,
        validator: task
            .validator
            .as_ref()
            .map(|source| pipeline.build_helper(source, console))
            .transpose()?,
        reference: reference(&pipeline, task, &entries)?,
        peers: peers(task, &entries, &is_chosen),
        variants: variants(task, &entries, &is_chosen)?,
        pipeline: &pipeline,
    };
    let has_judge = !task.checkers.is_empty() || task.interactor.is_some();
    if rig.reference.is_none() && entries.len() == 1 && !has_judge {
        console.notice(
            "with one variant and no reference, stress can find only crashes and broken limits",
        );
    }

    let search = Search {
        first_seed: args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000_000)),
        runs: args.runs as usize,
        sizes: args.size.clone(),
    };
    console.say(
        DIM,
        &format!(
            "Trying up to {} with --seed {}",
            count(search.runs, "input"),
            search.first_seed
        ),
    );
    let (failure, tried) = search.run(&rig, console)?;
    let Some(failure) = failure else {
        console.say(
            GOOD,
            &format!(
                "No failure in {}, each run on {}.",
                count(tried, "input"),
                count(rig.variants.len(), "variant")
            ),
        );
        return Ok(Exit::Met);
    };
    vouch_for_reference(&rig, task)?;
    let (name, (seed, size)) = (&rig.variants[failure.variant].solution.name, failure.origin);
    let (verdict, length) = (
        failure.attempt.finding.verdict,
        count(failure.input.len() as usize, "byte"),
    );
    console.say(Style::new(), &format!("{name} got {verdict} on input {tried} (seed {seed}, size {size}, {length}). Shrinking it."));
    let (mut failure, is_done) = rig.shrink(failure, Instant::now() + args.budget, console)?;
    if !is_done {
        console.notice("shrinking ran out of time; --budget gives it more");
    }
    let saved = rig
        .reference
        .is_some()
        .then(|| save(&mut failure, task, &pipeline))
        .transpose()?;
    show(&rig, failure, saved, &setup.flags, console)?;
    Ok(Exit::Unmet)
}

fn reference<'a>(
    pipeline: &Pipeline,
    task: &Task,
    entries: &[Entry<'a>],
) -> Result<Option<Contestant<'a>>> {
    let Some(entry) = entries
        .iter()
        .find(|entry| Some(&entry.solution.name) == task.reference.as_ref())
    else {
        return Ok(None);
    };
    let own = task.limits.resolve(1.0);
    let memory = Some(own.memory.max(REFERENCE_MEMORY));
    let limits = LimitSettings {
        time: Some(own.time * REFERENCE_TIME_FACTOR),
        memory,
        output: task.limits.output,
        ..LimitSettings::default()
    };
    Ok(Some(pipeline.with_limits(built(entry)?, limits)))
}

/// Those under test come last, so that they are the ones held to an answer.
fn peers<'a>(
    task: &Task,
    entries: &'a [Entry],
    is_chosen: &dyn Fn(&str) -> bool,
) -> Vec<&'a Contestant<'a>> {
    let may_be_wrong = |entry: &Entry| {
        entry
            .solution
            .expectation
            .rules
            .iter()
            .all(|rule| rule.permitted.contains(&Verdict::WrongAnswer))
    };
    let trusted = entries.iter().filter(|entry| {
        task.reference.is_none() && task.interactor.is_none() && !may_be_wrong(entry)
    });
    let mut peers: Vec<_> = trusted
        .filter_map(|entry| entry.contestant.as_ref())
        .collect();
    peers.sort_by_key(|peer| is_chosen(&peer.solution.name));
    peers
}

fn variants<'a>(
    task: &Task,
    entries: &'a [Entry],
    is_chosen: &dyn Fn(&str) -> bool,
) -> Result<Vec<&'a Contestant<'a>>> {
    let chosen = entries.iter().filter(|entry| {
        is_chosen(&entry.solution.name) && Some(&entry.solution.name) != task.reference.as_ref()
    });
    let variants = chosen
        .filter(|entry| !entry.result.expected.contains(&entry.result.verdict))
        .map(built)
        .collect::<Result<Vec<_>>>()?;
    ensure!(
        !variants.is_empty(),
        "there is no variant to stress but the reference; `grader new {}/NAME` adds one",
        task.name
    );
    Ok(variants)
}

fn built<'a, 'b>(entry: &'a Entry<'b>) -> Result<&'a Contestant<'b>> {
    let complaint = entry.result.message.as_deref().unwrap_or_default();
    entry.contestant.as_ref().with_context(|| {
        format!(
            "{} does not compile:\n{complaint}",
            entry.result.full_name()
        )
    })
}

/// A reference that fails the task's own small cases cannot convict anyone.
fn vouch_for_reference(rig: &Rig, task: &Task) -> Result<()> {
    let Some(reference) = &rig.reference else {
        return Ok(());
    };
    let known = cases::find(
        &rig.pipeline.project.cases_folder(&task.name),
        cases::Answers::Optional,
    )
    .unwrap_or_default();
    let is_small = |case: &&Case| {
        !covers("stress-*", &case.name) && case.input.metadata().is_ok_and(|file| file.len() <= KIB)
    };
    for case in known.iter().filter(is_small).take(5) {
        let finding = reference
            .attempt(&mut rig.pipeline.worker(), case, Manner::default())?
            .finding;
        if finding.verdict == Verdict::WrongAnswer {
            bail!(
                "the reference, {}, is itself wrong on case {}: {}",
                reference.solution.name,
                case.name,
                finding.message.unwrap_or_default()
            );
        } else if finding.verdict != Verdict::Accepted {
            break;
        }
    }
    Ok(())
}

/// The name comes from the content, so finding it again adds nothing. Returns the name.
fn save(failure: &mut Failure, task: &Task, pipeline: &Pipeline) -> Result<String> {
    let mut digest = Digest::default();
    let files = [
        ("out", failure.answer.as_ref().map(|(answer, _)| answer)),
        ("in", Some(&failure.input)),
    ];
    let files = || {
        files
            .into_iter()
            .filter_map(|(extension, content)| Some((extension, content?)))
    };
    files().try_for_each(|(_, content)| digest.add(content.reader()))?;
    let name = format!("stress-{}", &digest.finish()[..8]);
    for (extension, content) in files() {
        let path = pipeline
            .project
            .cases_folder(&task.name)
            .join(format!("{name}.{extension}"));
        if !path.exists() {
            let mut bytes = Vec::new();
            content.reader().read_to_end(&mut bytes)?;
            crate::files::write_atomically(&path, &bytes)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(name)
}

fn show(
    rig: &Rig,
    mut failure: Failure,
    saved: Option<String>,
    flags: &[String],
    console: &Console,
) -> Result<()> {
    let variant = rig.variants[failure.variant];
    let (task, name, finding) = (
        &variant.task.name,
        &variant.solution.name,
        &failure.attempt.finding,
    );
    let outcome = match &failure.answer {
        Some((_, peer)) if rig.reference.is_none() && finding.verdict == Verdict::WrongAnswer => {
            format!("{name} and {peer} disagree")
        }
        _ => format!("{task}/{name} gets {}", finding.verdict),
    };
    console.say(
        BAD,
        &format!(
            "\n{outcome}: {}",
            finding.message.as_deref().unwrap_or_default()
        ),
    );
    let exhibit = |caption: &str, content: &Captured| {
        let shown = text::clipped(content.head(SHOWN_BYTES + 4)?, SHOWN_BYTES);
        console.print(&console.exhibit(0, &Exhibit::plain(caption, &shown)));
        anyhow::Ok(())
    };
    let (seed, size) = failure.origin;
    exhibit(
        &format!(
            "Input ({}seed {seed}, size {size})",
            if failure.is_edited {
                "cut down from "
            } else {
                ""
            }
        ),
        &failure.input,
    )?;
    if let Some((answer, source)) = &failure.answer {
        exhibit(&format!("Output of {source}"), answer)?;
    }
    exhibit(&format!("Output of {name}"), &failure.attempt.run.stdout)?;
    if failure.attempt.run.stderr.len() > 0 {
        console.print(&console.exhibit(
            0,
            &Exhibit::plain("Standard error", &failure.attempt.run.stderr.last_lines(12)),
        ));
    }
    match saved {
        Some(case) => {
            let rerun =
                ["grader", "run", &format!("{task}/{name}"), "--case", &case].map(str::to_owned);
            let rerun = shlex::try_join(rerun.iter().chain(flags).map(String::as_str))?;
            console.say(
                Style::new(),
                &format!(
                    "Saved as cases/{task}/{case}.in, with its answer. To rerun it:\n   {rerun}"
                ),
            );
        }
        None => {
            let path = rig
                .pipeline
                .workspace
                .folder()
                .join("outputs")
                .join(task)
                .join("stress.in");
            failure.input.keep(&path)?;
            console.say(Style::new(), &format!("The input is kept in {}. With a `reference` in judge.toml it would be saved as a case.", rig.pipeline.shown(&path)));
        }
    }
    Ok(())
}
