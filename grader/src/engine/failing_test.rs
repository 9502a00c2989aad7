//! Finds which of the many tests in one input a wrong line of output belongs to.

use std::time::{Duration, Instant};

use super::attempt::{Attempt, CaseData, RunOverrides};
use super::case_runner::CaseRunner;
use crate::base::streams::Content;
use crate::base::terms::Verdict;
use crate::base::text;
use crate::engine::judge::Hint;
use crate::os::Worker;

/// The tests of a larger input, or with a larger output, are not told apart.
const LARGEST_SPLIT: usize = 4 << 20;
/// How long to go on running tests alone, just for a hint.
const PATIENCE: Duration = Duration::from_secs(2);
const SHOWN_BYTES: usize = 400;

impl CaseRunner<'_> {
    pub(super) fn failing_test(
        &self,
        worker: &mut dyn Worker,
        case: CaseData,
        attempt: &Attempt,
    ) -> Option<Hint> {
        let shape = (self.task.shape.as_ref()).filter(|shape| shape.most_tests().is_some())?;
        let wrong_line = usize::try_from(attempt.mismatch.as_ref()?.line).ok()?;
        let input = shape.read(whole(case.input)?).ok()?;
        let tests = Vec::from_iter(input.tests());
        if tests.len() < 2 {
            return None;
        }
        let has_line_for_each = |content| lines(content) == Some(tests.len());
        let number =
            if has_line_for_each(case.answer?) && has_line_for_each(attempt.run.stdout.content()) {
                wrong_line
            } else {
                self.test_that_prints(worker, &tests, wrong_line)?
            };
        Some(Hint::FailingTest {
            number,
            tests: tests.len(),
            input: text::clipped(
                tests.get(number.checked_sub(1)?)?.trim_ascii_end(),
                SHOWN_BYTES,
            ),
        })
    }

    /// Runs the tests alone, in order, until their outputs reach the line. Both count from 1.
    fn test_that_prints(
        &self,
        worker: &mut dyn Worker,
        tests: &[Vec<u8>],
        line: usize,
    ) -> Option<usize> {
        let (start, mut printed) = (Instant::now(), 0);
        for (test, number) in tests.iter().zip(1..) {
            let alone = CaseData::of_input(Content::bytes(test));
            let attempt = self.perform(worker, alone, RunOverrides::default()).ok()?;
            if attempt.finding.verdict() != Verdict::Accepted {
                return None;
            }
            printed += lines(attempt.run.stdout.content())?;
            if printed >= line {
                return Some(number);
            } else if start.elapsed() > PATIENCE {
                return None;
            }
        }
        None
    }
}

fn whole(content: Content) -> Option<Vec<u8>> {
    let text = content.text_if(true).head(LARGEST_SPLIT + 1).ok()?;
    (text.len() <= LARGEST_SPLIT).then_some(text)
}

fn lines(content: Content) -> Option<usize> {
    Some(
        whole(content)?
            .split_inclusive(|&byte| byte == b'\n')
            .count(),
    )
}
