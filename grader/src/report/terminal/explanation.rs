//! The lines that a failure is traced to, in a form that editors follow.

use super::{Console, DIM, WARNING, paint};
use crate::base::text::printable_line;
use crate::model::results::{Explanation, SolutionResult};
use crate::report::figures::explanation::{GUTTER, explained_case, located, remark};

impl Console {
    /// A solution that `is_alone` in its run need not be named.
    pub fn explanation(&self, solution: &SolutionResult, is_alone: bool) {
        let Some((case, explanation)) = explained_case(solution) else {
            return;
        };
        let test = match is_alone {
            true => format!("test {}", case.name),
            false => format!("{}, test {}", solution.full_name(), case.name),
        };
        // The evidence above is that of the first failure.
        let first = solution.first_failure();
        let is_evident = is_alone && first.is_none_or(|first| first.number == case.number);
        match explanation {
            Explanation::Nothing(why) if is_evident => {
                self.say(DIM, &format!("No line found: {why}."))
            }
            Explanation::Nothing(why) => {
                self.say(DIM, &format!("No line found for {test}: {why}."))
            }
            Explanation::Lines(lines) => {
                if first.is_none() {
                    self.say(
                        WARNING,
                        &format!("It passes, but checks found this in {test}:"),
                    );
                } else if !is_evident {
                    self.say(DIM, &format!("The {} of {test}:", case.verdict));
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
