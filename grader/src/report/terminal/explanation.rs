//! The lines that a failure is traced to, in a form that editors follow.

use super::{Console, DIM, paint};
use crate::report::figures::explanation::{GUTTER, explained_case, located, remark};
use crate::results::{Explanation, SolutionResult};
use crate::text::printable_line;

impl Console {
    /// A solution that `is_alone` in its run need not be named.
    pub fn explanation(&self, solution: &SolutionResult, is_alone: bool) {
        let Some((case, explanation)) = explained_case(solution) else {
            return;
        };
        let is_first = solution
            .first_failure()
            .is_some_and(|own| own.number == case.number);
        let subject = match is_alone {
            true if is_first => None,
            true => Some(format!("test {}", case.name)),
            false => Some(format!("{}, test {}", solution.full_name(), case.name)),
        };
        let about = subject.as_ref().map(|own| format!(" for {own}"));
        let about = about.unwrap_or_default();
        match explanation {
            Explanation::Nothing(why) => self.say(DIM, &format!("No line found{about}: {why}.")),
            Explanation::Lines(lines) => {
                if subject.is_some() {
                    self.say(DIM, &format!("The {}{about}:", case.verdict));
                }
                for line in lines {
                    let place = self.located(&located(line, &remark(line)));
                    let (gutter, code) = (paint(DIM, GUTTER), printable_line(&line.code));
                    self.print(&format!("{place}{gutter}{code}\n"));
                }
            }
        }
    }
}
