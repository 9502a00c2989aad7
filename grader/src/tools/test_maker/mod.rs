//! Carries out a package's recipe: its generators make the inputs, and its main solution the answers.

mod hashes;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::base::streams::{Captured, Content};
use crate::base::terms::{LimitSettings, MIB, Role, Verdict};
use crate::base::text::printable_line;
use crate::base::text::units::show_size;
use crate::build::{BuildKind, Program, Target};
use crate::engine::{
    Assignment, CaseData, CaseRunner, Engine, Event, NotRun, RunOverrides, helper_limits,
};
use crate::model::plan::{Call, Case, InputStep, Outlet, Task, TestRecipe};
use crate::os::{Execution, Job, Provided, Worker};
use crate::store::{PROBLEMS_KEPT, ProblemCache};
use crate::tools::inputs::{ending, said};

/// The limits of a generator, and the least limits of the main solution. Neither program is being
/// judged.
const TIME: Duration = Duration::from_secs(120);
const MEMORY: u64 = 4096 * MIB;
const LARGEST_SET: u64 = PROBLEMS_KEPT / 2;

type Generators<'a> = HashMap<&'a Call, Arc<Program>>;

/// Sees to it that the task's cases exist.
pub fn provide(engine: &Engine, task: &Task, cache: &ProblemCache) -> Result<()> {
    let Some(recipe) = task
        .recipe
        .as_deref()
        .filter(|_| unmade(task).next().is_some())
    else {
        return Ok(());
    };
    let on_wait = || engine.reporter.report(Event::WaitingForTests(&task.name));
    let make = || {
        let languages = engine.builder.languages.with_built_in_flags();
        let maker = TestMaker {
            engine: &engine.for_jury(&languages),
            recipe,
            bytes: AtomicU64::new(0),
        };
        maker.make_all()
    };
    (cache.provide(&recipe.folder, &engine.pool.cancel, &on_wait, make))
        .with_context(|| format!("cannot make the tests of {}", recipe.jury.name))
}

/// The task's cases that its package does not hold whole.
pub fn unmade(task: &Task) -> impl Iterator<Item = &Case> {
    let is_made =
        |path: &PathBuf| (task.recipe.iter()).any(|recipe| path.starts_with(&recipe.folder));
    (task.cases.iter()).filter(move |case| is_made(&case.input) || case.answer.iter().any(is_made))
}

struct TestMaker<'a> {
    engine: &'a Engine<'a>,
    recipe: &'a TestRecipe,
    bytes: AtomicU64,
}

impl TestMaker<'_> {
    fn make_all(&self) -> Result<()> {
        let (engine, TestRecipe { inputs, jury, .. }) = (self.engine, self.recipe);
        let is_shipped = |path: &&Path| !self.recipe.identities.contains_key(*path);
        for path in (self.recipe.hashes.keys().map(|path| &**path)).filter(is_shipped) {
            hashes::check(self.recipe, path, Content::file(path).text_if(true))?;
        }
        if let (Some(case), []) = (jury.cases.first(), &jury.solutions[..]) {
            bail!(
                "the answer of test {} can be neither found nor made: the package has no main solution",
                case.name
            );
        }
        let calls = || inputs.iter().flat_map(|step| step.call.pipeline());
        let mut targets = Vec::from_iter(calls().map(generator));
        targets.extend(
            Assignment::of_task(jury).flat_map(|assignment| assignment.targets(BuildKind::Plain)),
        );
        engine.build_sources(targets)?;
        let built = |call| Ok((call, engine.helper_program(&generator(call))?));
        let generators: Generators = calls().map(built).collect::<Result<_>>()?;
        let main = self.main_solution()?;

        engine.reporter.report(Event::MakingTests {
            task: &jury.name,
            runs: inputs.len() + jury.cases.len(),
        });
        let advance = |()| engine.reporter.report(Event::TestMade);
        (engine.pool).map(inputs, |worker, step| {
            self.make_inputs(worker, step, &generators).map(advance)
        })?;
        if let Some(main) = &main {
            let of_inputs = self.bytes.load(Relaxed);
            (engine.pool).map(&jury.cases, |worker, case| {
                self.make_answer(worker, main, case).map(advance)
            })?;
            // One answer may well be empty, and an interactor need write none.
            let may_be_empty = jury.cases.len() == 1 || jury.interactor().is_some();
            ensure!(
                self.bytes.load(Relaxed) > of_inputs || may_be_empty,
                "the main solution {} wrote nothing to {} on any test",
                main.solution.name,
                printable_line(jury.output_file.as_deref().unwrap_or("standard output"))
            );
        }
        engine.reporter.report(Event::TestsMade);
        Ok(())
    }

    fn main_solution(&self) -> Result<Option<CaseRunner<'_>>> {
        let jury = &self.recipe.jury;
        let Some(main) = jury.solutions.first() else {
            return Ok(None);
        };
        let limits = LimitSettings {
            time: jury.limits.time.map(|limit| 10 * limit).max(Some(TIME)),
            memory: jury.limits.memory.max(Some(MEMORY)),
            stack: jury.limits.memory,
            output: Some(1024 * MIB),
            wall: None,
        };
        match self
            .engine
            .custom_runner(jury, main, limits, BuildKind::Plain)?
        {
            Ok(runner) => Ok(Some(runner)),
            Err(NotRun { why, .. }) => {
                bail!("the main solution {} cannot be built:\n{why}", main.name)
            }
        }
    }

    /// The generators of a pipeline run one after another, each on the whole output of the last.
    fn generate(
        &self,
        worker: &mut dyn Worker,
        call: &Call,
        generators: &Generators,
    ) -> Result<Execution> {
        let earlier =
            (call.fed_by.as_ref()).map(|earlier| self.generate(worker, earlier, generators));
        let earlier = earlier.transpose()?;
        let limits = LimitSettings {
            time: Some(TIME),
            memory: Some(MEMORY),
            ..LimitSettings::default()
        };
        let limits = helper_limits(limits, self.engine.options.time_scale);
        let files = self.recipe.resources.iter().map(|path| Provided {
            place: path.file_name().unwrap_or_default().into(),
            content: Some(Content::file(path)),
        });
        let job = Job {
            files: files.collect(),
            ..generators[call].helper_job(limits, &call.args)
        };
        let run = worker.run(&job.reading(earlier.as_ref().map(|run| run.stdout.content())))?;
        ensure!(
            run.succeeded(),
            "the generator `{}` {}{}",
            command(call),
            ending(&run),
            said(&run)
        );
        Ok(run)
    }

    fn make_inputs(
        &self,
        worker: &mut dyn Worker,
        step: &InputStep,
        generators: &Generators,
    ) -> Result<()> {
        let mut run = self.generate(worker, &step.call, generators)?;
        for (outlet, path) in &step.outputs {
            let Outlet::File(names) = outlet else {
                self.keep(&mut run.stdout, path)?;
                continue;
            };
            let mut files = names
                .iter()
                .map(|name| worker.take_file(Role::Helper, name));
            let file = files.find_map(Result::transpose).with_context(|| {
                let name = printable_line(&names[0]);
                format!(
                    "the generator `{}` wrote no file `{name}`",
                    command(&step.call)
                )
            })?;
            self.keep(&mut file?, path)?;
        }
        Ok(())
    }

    fn make_answer(&self, worker: &mut dyn Worker, main: &CaseRunner, case: &Case) -> Result<()> {
        let unanswered = CaseData {
            answer: None,
            ..case.into()
        };
        let mut attempt = main.perform(worker, unanswered, RunOverrides::default())?;
        // An interactor may give the main solution less than full points.
        let (finding, verdict) = (&attempt.finding, attempt.finding.verdict());
        ensure!(
            verdict == Verdict::Accepted || finding.award().is_some(),
            "the main solution {} got {verdict} on test {}: {finding}",
            main.solution.name,
            case.name
        );
        if let (Some(name), None) = (&main.task.output_file, main.task.interactor()) {
            ensure!(
                attempt.run.stdout.len() > 0
                    || attempt.run.files.iter().any(|file| *file == **name),
                "the main solution {} wrote no file `{}` on test {}",
                main.solution.name,
                printable_line(name),
                case.name
            );
        }
        (case.answer.iter()).try_for_each(|path| self.keep(&mut attempt.run.stdout, path))
    }

    fn keep(&self, output: &mut Captured, path: &Path) -> Result<()> {
        ensure!(
            self.bytes.fetch_add(output.len(), Relaxed) + output.len() <= LARGEST_SET,
            "they take more than the limit of {}",
            show_size(LARGEST_SET)
        );
        hashes::check(self.recipe, path, output.content())?;
        (output.keep(path)).with_context(|| format!("cannot write {}", path.display()))
    }
}

fn generator(call: &Call) -> Target {
    Target::helper(&call.source, &call.flags)
}

fn command(call: &Call) -> String {
    let name = call.source.path().file_name().unwrap_or_default();
    printable_line(format!("{} {}", name.display(), call.args.join(" ")).trim_end())
}
