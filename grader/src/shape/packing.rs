//! Joins the tests of several inputs into one input, and takes them apart again.

use super::Shape;
use super::expr::{Expr, Id};
use super::read::FittedInput;
use super::syntax::{Item, Line};

/// The variables of a shape that is `t: …; t { … }`.
#[derive(Debug)]
pub struct Tests {
    pub count: Id,
    pub position: Id,
}

pub struct Packed {
    pub text: Vec<u8>,
    /// How many of the inputs went in, from the first.
    pub count: usize,
}

impl Tests {
    /// Only its name tells a count of tests from the length of a column.
    pub fn of(lines: &[Line]) -> Option<Self> {
        let [Line::Items { forms, .. }, Line::Repeat(repeat), rest @ ..] = lines else {
            return None;
        };
        let [Item::Field(count)] = &forms.first().filter(|_| forms.len() == 1)?[..] else {
            return None;
        };
        let is_rule = |line: &Line| matches!(line, Line::Sum(_) | Line::Where(..) | Line::Total(_));
        let are_tests = count.name.starts_with(['t', 'T'])
            && count.length.is_none()
            && repeat.count == Expr::Variable(count.id)
            && rest.iter().all(is_rule);
        are_tests.then_some(Self {
            count: count.id,
            position: repeat.position,
        })
    }
}

impl Shape {
    pub fn most_tests(&self) -> Option<u64> {
        let most = self
            .variables
            .nearest_possible(self.tests.as_ref()?.count, i128::MAX)?;
        most.try_into().ok()
    }

    /// Takes as many of the inputs as the count of tests and the sums allow.
    pub fn packed(&self, inputs: &[Vec<u8>]) -> Option<Packed> {
        self.tests.as_ref()?;
        let joined = |count: usize| {
            let (mut tests, mut body) = (0_u64, String::new());
            for input in &inputs[..count] {
                let (first, rest) = str::from_utf8(input).ok()?.trim_start().split_once('\n')?;
                tests = tests.checked_add(first.trim().parse().ok()?)?;
                body.extend([
                    rest,
                    if rest.is_empty() || rest.ends_with('\n') {
                        ""
                    } else {
                        "\n"
                    },
                ]);
            }
            let text = self
                .read(format!("{tests}\n{body}").into_bytes())
                .ok()?
                .text;
            Some(Packed { text, count })
        };
        let (mut best, mut too_many, mut count) = (None::<Packed>, inputs.len() + 1, inputs.len());
        while count > best.as_ref().map_or(0, |best| best.count) {
            match joined(count) {
                Some(packed) => best = Some(packed),
                None => too_many = count,
            }
            count = too_many.midpoint(best.as_ref().map_or(0, |best| best.count));
        }
        best
    }
}

impl FittedInput<'_> {
    /// Each test as an input of its own. The inputs end at the first that the shape does not allow.
    pub fn tests(&self) -> impl Iterator<Item = Vec<u8>> + '_ {
        let lines = Vec::from_iter(self.text.split_inclusive(|&byte| byte == b'\n'));
        let ends = self.test_starts.iter().skip(1).chain([&usize::MAX]);
        self.test_starts
            .iter()
            .zip(ends)
            .map_while(move |(&start, &end)| {
                let test = lines[start.min(lines.len())..end.min(lines.len())].concat();
                Some(self.shape.read([&b"1\n"[..], &test].concat()).ok()?.text)
            })
    }
}
