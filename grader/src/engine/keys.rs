//! The keys by which a run, or a whole plan, is known to be the same as another.
//!
//! Keys come from content, and hold no absolute path. Each type is taken apart field by field, so
//! that a new field does not compile until someone has decided whether it belongs.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::Result;

use super::Engine;
use super::assignment::Assignment;
use super::data_files::{files_of_case, files_of_task};
use super::options::Options;
use crate::base::terms::Role;
use crate::build::{BuildKind, Built, DataFile, Target, hash_source};
use crate::model::plan::RuleKey;
use crate::model::plan::{Case, CaseOptions, CheckKind, Helper, RunKind, Solution, Task};
use crate::model::results::SolutionResult;
use crate::os;
use crate::store::Key;

/// Figures from another processor are not this machine's, and nor is a verdict that rests on them.
static PROCESSOR: LazyLock<String> = LazyLock::new(os::cpu_model);

/// Gives a program's key, if it has one.
pub type Identify<'a> = &'a dyn Fn(&Target) -> Option<Key>;

#[derive(Clone, Copy, PartialEq)]
pub struct CaseKey {
    /// Covers the input and the answer. Saved results hold this key, so the way it is made must not
    /// change.
    pub files: Key,
    /// Covers all that the case brings to a run.
    pub whole: Key,
}

impl Engine<'_> {
    /// Covers all that goes into the solution's runs except their cases. The solution must have
    /// been built.
    pub fn built_key(&self, task: &Task, solution: &Solution) -> Option<Key> {
        let identify = |target: &Target| match self.built(target).ok()? {
            Built::Ready(program) => program.key,
            Built::Failed(words) | Built::NoToolchain(words) => Some(Key::of(words)),
        };
        self.solution_key(task, solution, &identify)
    }

    /// As [`Self::built_key`], from the records of earlier builds.
    pub(super) fn known_key(&self, task: &Task, solution: &Solution) -> Option<Key> {
        self.solution_key(task, solution, &|target| {
            Some(self.builder.known(target)?.key)
        })
    }

    fn solution_key(&self, task: &Task, solution: &Solution, identify: Identify) -> Option<Key> {
        // The sandbox's layers stand for its mode. The other options that are left out change no
        // run.
        let Options {
            time_scale,
            overtime,
            build,
            instructions,
            cached: _,
            shown: _,
            jobs: _,
            sandbox: _,
            waives_failures: _,
            has_all_cases: _,
            flags: _,
        } = self.options;
        let with_surroundings = |target: &Target| self.with_surroundings(target, identify(target)?);
        // A reused failure brings its hint along, and the hint depends on who stated the rule.
        let options = (
            time_scale,
            overtime,
            build,
            instructions,
            [
                RuleKey::Time,
                RuleKey::Memory,
                RuleKey::Stack,
                RuleKey::Compare,
            ]
            .map(|key| task.applied.authority(key)),
            task.is_timed_here,
        );
        let rules = rules_key(task, solution, build, &with_surroundings)?;
        Some(Key::of((
            env!("GRADER_SOURCE_HASH"),
            options,
            (&self.machine.layers, &*PROCESSOR),
            // A result says which of the expected messages it has.
            Vec::from_iter(solution.expectation.messages()),
            rules,
        )))
    }

    /// Adds to a program's key how it is run, and what it can read as it runs.
    fn with_surroundings(&self, target: &Target, program: Key) -> Option<Key> {
        let language = self.builder.language(&target.source).map(|row| &**row);
        // A program with no toolchain has no reach, and is not run.
        Some(Key::of((
            program,
            language,
            self.builder.key_of_reach(target),
        )))
    }

    /// Covers all that decides what the solution costs on a case, except the machine and the limits.
    fn build_hash(&self, task: &Task, solution: &Solution) -> Option<Key> {
        let identify = |target: &Target| {
            let program = match self.programs.get(target) {
                Some(Built::Ready(program)) => program.key.or_else(|| program.executables_key())?,
                Some(_) => return None,
                None => self.builder.known(target)?.key,
            };
            self.with_surroundings(target, program)
        };
        let helper = |helper: &Helper| identify(&Target::helper(&helper.source, &helper.flags));
        Some(Key::of((
            identify(&self.target(solution))?,
            run_key(&task.run, &helper)?,
            keys_of_data(files_of_task(task).ok()?).ok()?,
            (self.options.build, &self.machine.layers),
        )))
    }

    /// A case that cannot be read has no key, and is JE when it is run.
    pub fn case_keys(&self, task: &Task) -> Result<Arc<[Option<CaseKey>]>> {
        let keys = (self.pool).map(&task.cases, |_, case| Ok(case_key(task, case).ok()))?;
        Ok(keys.into())
    }

    /// Gives the solutions their hashes, and returns the plan's. Every shard must come to the same
    /// plan's hash, so it covers nothing that needs a build, or that may differ between machines.
    pub(super) fn add_hashes(
        &self,
        assignments: &[Assignment],
        solutions: &mut [SolutionResult],
    ) -> Result<Key> {
        let mut by_task: HashMap<_, Vec<_>> = HashMap::new();
        for (assignment, result) in assignments.iter().zip(solutions) {
            let hash = self.source_hash(assignment.solution);
            result.source_hash = hash.map(|key| key.to_string()).unwrap_or_default();
            let build = self.build_hash(assignment.task, assignment.solution);
            result.build_hash = build.map(|key| key.to_string());
            let results = by_task.entry(&assignment.task.name).or_default();
            results.push(result);
        }
        // Many solutions share a checker.
        let code_by_target = RefCell::new(HashMap::new());
        let hash_code = |target: &Target| {
            let mut known = code_by_target.borrow_mut();
            let code = (known.entry(target.clone())).or_insert_with(|| match target.role {
                Role::Helper => self.builder.project_code_of(target),
                // The shards that run a solution compare its own hash.
                Role::Solution => Vec::new(),
            });
            let others =
                Vec::from_iter(target.link.iter().chain(&*code).map(|path| path.as_path()));
            hash_source(&target.source, &others).ok()
        };
        let by_source = |target: &Target| {
            let language = self.builder.language(&target.source);
            Some(Key::of((
                hash_code(target),
                language.map(|language| &language.flags),
                Vec::from_iter(target.flags.iter().filter(|flag| !names_a_place(flag))),
            )))
        };
        let options = &self.options;
        let mut parts = vec![Key::of((
            options.time_scale,
            options.build,
            options.instructions,
        ))];
        for task in &self.plan.tasks {
            let keys = self.case_keys(task)?;
            let scorer =
                |helper: &Helper| hash_code(&Target::helper(&helper.source, &helper.flags));
            let scorers = (task.goal).map(|_| Key::of(Vec::from_iter(task.helpers().map(scorer))));
            for result in by_task.entry(&task.name).or_default() {
                result.scorer_hash = scorers.map(|key| key.to_string());
                for case in &mut result.cases {
                    case.hash =
                        keys[case.number - 1].map_or_else(String::new, |key| key.files.to_string());
                }
            }
            parts.extend(keys.iter().flatten().map(|key| key.whole));
            for solution in &task.solutions {
                parts.extend(rules_key(task, solution, options.build, &by_source));
                parts.push(Key::of((&solution.expectation, &task.scoring)));
            }
        }
        Ok(Key::of(parts))
    }

    /// Only the project's own files count, since the system's headers differ between machines.
    fn source_hash(&self, solution: &Solution) -> Result<Key> {
        let source = &solution.source;
        let listed = match self.programs.get(&self.target(solution)) {
            Some(Built::Ready(program)) => program.dependencies.clone(),
            Some(_) => Vec::new(),
            None => (self.builder.known(&self.target(solution)))
                .map_or_else(Vec::new, |known| known.dependencies),
        };
        let in_project = listed.iter().filter(|path| {
            path.starts_with(self.builder.root) && *path != source.path() && path.is_file()
        });
        let all = in_project.chain(&solution.link).map(|path| path.as_path());
        hash_source(source, &Vec::from_iter(all))
    }
}

fn rules_key(
    task: &Task,
    solution: &Solution,
    build: BuildKind,
    identify: Identify,
) -> Option<Key> {
    // Scores and expectations only sum runs up. The other fields that are left out are for stress
    // or hints, or end up in `limits`.
    let Task {
        name: task_name,
        limits,
        is_timed_here: _,
        ignores_time_factors,
        ignores_memory_allowances,
        stacks,
        run,
        rules: run_rules,
        validation: _,
        file,
        input_file,
        output_file,
        data: _,
        applied: _,
        case_places: _,
        short_name,
        check,
        keeps_bytes,
        cases: _,
        recipe: _,
        solutions: _,
        derived_time: _,
        scoring: _,
        goal,
        shape: _,
        shape_file: _,
        statement: _,
        brute_forces: _,
        new_cases: _,
        new_case_options: _,
        generator: _,
        validator: _,
        reference: _,
    } = task;
    // The program's key covers the source, the flags and the linked files.
    let Solution {
        name,
        skip,
        source: _,
        flags: _,
        link: _,
        usaco_name,
        expectation: _,
        waives_failures: _,
        is_bystander: _,
        sets_time_limit: _,
        filter: _,
        is_optional: _,
    } = solution;
    let helper = |helper: &Helper| {
        let Helper {
            source,
            flags,
            protocol,
            limits,
            max_points,
        } = helper;
        Some(Key::of((
            identify(&Target::helper(source, flags))?,
            protocol,
            limits,
            max_points,
        )))
    };
    let run = (run_key(run, &helper)?, run_rules);
    let check = match check {
        CheckKind::Comparison(comparison) => Key::of(comparison),
        CheckKind::Checkers(checkers) => {
            Key::of(checkers.iter().map(helper).collect::<Option<Vec<_>>>()?)
        }
        CheckKind::Interactor => Key::default(),
        CheckKind::InteractorsResult => Key::of("the interactor's result"),
        CheckKind::AnyAnswer => Key::of("any answer"),
    };
    let check = goal.map_or(check, |goal| Key::of((check, goal)));
    let program = match skip {
        Some(_) => Key::default(),
        None => identify(&Target::solution(solution, build))?,
    };
    // These are the files that `data` names.
    let data = keys_of_data(files_of_task(task).ok()?).ok()?;
    let files = (short_name, file, input_file, output_file, usaco_name, data);
    let by_language = (ignores_time_factors, ignores_memory_allowances, stacks);
    let rules = (limits, by_language, run, check, keeps_bytes);
    Some(Key::of((task_name, name, program, rules, files)))
}

fn run_key(run: &RunKind, helper: &dyn Fn(&Helper) -> Option<Key>) -> Option<Key> {
    Some(match run {
        RunKind::Batch(io) => Key::of(io),
        RunKind::Interactive(interactor) => helper(interactor)?,
        RunKind::MultiPass { each, most } => Key::of((run_key(each, helper)?, most)),
    })
}

/// Where a folder of headers lies differs between machines.
fn names_a_place(flag: &str) -> bool {
    (flag.strip_prefix("-I")).is_some_and(|folder| Path::new(folder).is_absolute())
}

/// The keys of each file's place and of its content.
fn keys_of_data(files: Vec<DataFile>) -> Result<Vec<(Key, Key)>> {
    let keys = |file: DataFile| {
        Ok((
            Key::of_path(&file.place),
            Key::of_files(&[&file.path], false)?,
        ))
    };
    files.into_iter().map(keys).collect()
}

fn case_key(task: &Task, case: &Case) -> Result<CaseKey> {
    let Case {
        name,
        input,
        answer,
        options,
    } = case;
    let paths = Vec::from_iter([&**input].into_iter().chain(answer.as_deref()));
    let files = match &task.recipe {
        // A file that is generated need not have been made yet.
        Some(recipe) => {
            let key = |path: &&Path| match recipe.identities.get(*path) {
                Some(identity) => Ok(Key::of(identity)),
                None => Key::of_files(&[path], !task.keeps_bytes),
            };
            Key::of(paths.iter().map(key).collect::<Result<Vec<_>, _>>()?)
        }
        None => Key::of_files(&paths, !task.keeps_bytes)?,
    };
    let provided = keys_of_data(files_of_case(options.as_deref())?)?;
    let options = options.as_deref().map(|options| {
        let CaseOptions {
            comparison,
            checker_args,
            only_checker,
            solution_args,
            validator_args: _,
            files: _,
            full_points,
        } = options;
        (
            comparison,
            checker_args,
            only_checker,
            solution_args,
            full_points,
        )
    });
    let whole = Key::of((name, files, options, provided));
    Ok(CaseKey { files, whole })
}
