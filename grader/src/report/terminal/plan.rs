//! `--list`: what would be judged, on which tests, and under which rules.

use anstyle::Style;

use super::{BOLD, Console, DIM, Verbosity, paint};
use crate::base::text::{a_few, count, printable_line, typed};
use crate::model::plan::{AppliedRule, Plan, RuleKey, Solution, Task};
use crate::report::figures::tables::{Cell, Table};
use crate::report::figures::wording;

impl Console {
    pub fn plan(&self, plan: &Plan) {
        let is_verbose = self.verbosity == Verbosity::Verbose;
        for note in plan
            .diagnostics
            .all()
            .iter()
            .filter(|said| said.broken_task.is_none())
        {
            self.notice(&note.message);
            for file in note.files.iter().filter(|_| is_verbose) {
                self.write(
                    &paint(DIM, format!("   {}\n", printable_line(typed(file)))),
                    true,
                );
            }
        }
        if wording::is_archive(plan.tasks.len()) && !is_verbose {
            self.print(&(self.table(&rows(&plan.tasks)) + "\n"));
        } else {
            (plan.tasks.iter())
                .for_each(|task| self.print(&(self.planned(task, is_verbose) + "\n")));
        }
        self.print(&self.task_errors(&Vec::from_iter(plan.diagnostics.errors())));
        let solutions = plan.tasks.iter().map(|task| task.solutions.len()).sum();
        let cases = plan.tasks.iter().map(|task| task.cases.len()).sum();
        let words = format!(
            "{} of {} would be judged, on {}.",
            count(solutions, "solution"),
            count(plan.tasks.len(), "problem"),
            count(cases, "test")
        );
        self.say(Style::new(), &words);
    }

    fn planned(&self, task: &Task, is_verbose: bool) -> String {
        let line = |label: &str, text: String| {
            let label = format!("  {label:12} ");
            let text = self.paragraph(label.len(), Style::new(), &printable_line(text));
            label + text.trim_start_matches(' ')
        };
        let mut text = paint(BOLD, printable_line(&task.name)) + "\n";
        text.extend(
            task.solutions
                .iter()
                .map(|solution| line("solution", described(solution))),
        );
        let names = task.cases.iter().map(|case| case.name.clone());
        let names = match is_verbose {
            true => Vec::from_iter(names).join(", "),
            false => a_few(names),
        };
        text += &line("tests", format!("{}: {names}", tests(task)));
        if task.limits.time.is_none() && task.derived_time.is_some() {
            text += &line(
                "time",
                "to be derived from the package's own solutions".to_owned(),
            );
        }
        for rule in &task.applied.0 {
            text += &line(
                &rule.key.to_string(),
                format!("{} ({})", rule.value, rule.place),
            );
        }
        text
    }
}

fn described(solution: &Solution) -> String {
    let (name, source) = (&solution.name, typed(solution.source.path()));
    let codes = Vec::from_iter(
        solution
            .expectation
            .verdicts()
            .iter()
            .map(|verdict| verdict.code()),
    );
    let fate = match &solution.skip {
        Some(cause) => format!("skipped, as {cause}"),
        None if solution.waives_failures && codes != ["AC"] => {
            format!("may be {}", codes.join(" or "))
        }
        None => format!("must be {}", codes.join(" or ")),
    };
    match *name == source {
        true => format!("{name}, {fate}"),
        false => format!("{name} ({source}), {fate}"),
    }
}

fn tests(task: &Task) -> String {
    format!("{} in {}", task.cases.len(), task.case_places)
}

/// The limits, and whatever else somebody has chosen.
fn rows(tasks: &[Task]) -> Table<'static> {
    let row = |task: &Task| {
        let is_shown = |rule: &&AppliedRule| match rule.key {
            RuleKey::Time | RuleKey::Memory => true,
            RuleKey::ExtraTime => false,
            _ => !rule.authority.is_built_in(),
        };
        let shown = Vec::from_iter(task.applied.0.iter().filter(is_shown));
        let of_one_place = |rules: &[&AppliedRule]| {
            let values = rules.iter().map(|rule| match rule.key {
                RuleKey::Time | RuleKey::Memory => rule.value.clone(),
                key => format!("{key} {}", rule.value),
            });
            format!("{} ({})", Vec::from_iter(values).join(", "), rules[0].place)
        };
        let rules = shown.chunk_by(|a, b| a.place == b.place).map(of_one_place);
        [
            Cell::Name(task.name.clone()),
            Cell::Name(a_few(
                task.solutions.iter().map(|solution| solution.name.clone()),
            )),
            Cell::Name(tests(task)),
            Cell::Name(Vec::from_iter(rules).join("; ")),
        ]
    };
    Table {
        footnote: Some("-v lists every test and every rule.".to_owned()),
        ..Table::new(
            ["Problem", "Solutions", "Tests", "Rules"],
            tasks.iter().map(row).collect(),
        )
    }
}
