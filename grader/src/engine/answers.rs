//! Stands in for a run, where the solution is a folder of answers.

use std::io::Read;

use anyhow::{Context, Result};

use super::attempt::{Attempt, CaseData};
use super::case_runner::CaseRunner;
use crate::base::streams::{Captured, Content};
use crate::base::terms::{MIB, Role};
use crate::engine::judge::Finding;
use crate::model::plan::Answers;
use crate::os::{Execution, Overflow, Worker};

impl CaseRunner<'_> {
    pub(super) fn hand_in(
        &self,
        worker: &dyn Worker,
        answers: &Answers,
        case: CaseData,
    ) -> Result<Attempt> {
        let name = case.name.with_context(|| self.is_no_program())?;
        // A large copy goes beside the checker's folder, since that folder is emptied before the
        // checker starts.
        let folder = worker.folder(Role::Helper);
        let mut output = Captured::new(folder.parent().unwrap_or(folder));
        let (limit, file) = (self.limits.output, answers.files.get(name));
        if let Some(file) = file {
            let content = Content::file(file).text_if(!self.task.keeps_bytes);
            let (mut reader, mut chunk) = (content.open()?.take(limit + 1), Vec::new());
            while (&mut reader).take(MIB).read_to_end(&mut chunk)? > 0 {
                output.push(&chunk)?;
                chunk.clear();
            }
        }
        let overflow = Overflow::Stdout;
        let finding = match file {
            None => Finding::NoAnswer,
            Some(_) if output.len() > limit => Finding::OverOutput { limit, overflow },
            Some(_) => Finding::ACCEPTED,
        };
        Ok(Attempt {
            was_run: false,
            ..Attempt::new(Execution::of_output(output), finding)
        })
    }

    pub(super) fn is_no_program(&self) -> String {
        let (task, name) = (&self.task.name, &self.solution.name);
        format!(
            "{task}/{name} is a folder of answers, so it can be neither timed nor given new inputs"
        )
    }
}
