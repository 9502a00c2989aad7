//! A layout from the samples alone, for a draft.

use super::observe::{Observed, observe, unread};
use super::{Field, Layout};
use crate::statement::math::{Expr, Name};

const MOST_STEPS: usize = 8;
const WIDEST_ROW: usize = 8;
/// Only so much of the samples is worth many tries.
const MOST_BYTES: usize = 20_000;
const SINGLE_NAMES: [&str; 8] = ["n", "m", "k", "q", "p", "r", "s", "w"];

pub fn guess(inputs: &[&str]) -> Option<Layout> {
    let inputs = Vec::from_iter(
        inputs
            .iter()
            .copied()
            .filter(|input| input.len() <= MOST_BYTES)
            .take(MOST_STEPS),
    );
    let mut with_tests = Layout::default();
    with_tests.add_row(&[])?;
    with_tests.add_field(Field {
        name: Name::plain("t"),
        ..Field::default()
    })?;
    let tests = with_tests.add_block(Expr::Field(0), true);
    grow(Layout::default(), &[], &inputs, true)
        .or_else(|| grow(with_tests, &[tests], &inputs, true))
        .or_else(|| grow(Layout::default(), &[], &inputs, false))
}

/// Adds the likeliest next lines until the samples are used up. `wants_lists` refuses a long run of single lines.
fn grow(mut layout: Layout, scope: &[usize], inputs: &[&str], wants_lists: bool) -> Option<Layout> {
    for _ in 0..MOST_STEPS {
        let widths = first_unread(&layout, inputs)?;
        let width = widths.into_iter().flatten().next()?;
        let singles = (scope.len()..layout.fields.len())
            .filter(|&field| layout.fields[field].count.is_none() && layout.scope(field) == scope);
        let counts = Vec::from_iter(
            singles.flat_map(|field| [Expr::Field(field), Expr::Field(field).plus(-1)]),
        );
        let lengths = || counts.iter().map(Some).chain([None]);
        let is_used = |count: &&Expr| {
            layout
                .blocks
                .iter()
                .any(|block| block.count.fields() == count.fields())
        };
        let fresh = Vec::from_iter(
            counts
                .iter()
                .filter(|count| !is_used(count))
                .chain(counts.iter().filter(is_used)),
        );
        // An array alone is likelier than a block, and a block than a line of single values.
        let arrays = counts.iter().map(|length| (None, Some(length)));
        let blocks = fresh
            .iter()
            .flat_map(|&lines| lengths().map(move |length| (Some(lines), length)));
        let candidates = arrays
            .chain(blocks)
            .chain([(None, None)])
            .filter_map(|(lines, length)| extended(&layout, scope, lines, length, width));
        let fitting =
            Vec::from_iter(candidates.filter(|next| first_unread(next, inputs).is_some()));
        if let Some(whole) = fitting.iter().find(|next| observe(next, inputs).is_some()) {
            return Some(whole.clone());
        }
        layout = fitting.into_iter().next()?;
        if wants_lists
            && layout
                .fields
                .iter()
                .filter(|field| field.count.is_none())
                .map(|field| field.row)
                .max()
                > Some(3)
        {
            return None;
        }
    }
    None
}

/// The number of words on the first line of each input that a layout does not reach, within the first test.
fn first_unread(layout: &Layout, inputs: &[&str]) -> Option<Vec<Option<usize>>> {
    let mut once = layout.clone();
    once.blocks
        .iter_mut()
        .filter(|block| block.is_tests)
        .for_each(|block| block.count = Expr::Number(1));
    let width = |input: &&str| {
        Some(
            unread(
                &once,
                input,
                &mut vec![Observed::default(); layout.fields.len()],
            )?
            .first()
            .map(Vec::len),
        )
    };
    inputs.iter().map(width).collect()
}

fn extended(
    layout: &Layout,
    scope: &[usize],
    lines: Option<&Expr>,
    length: Option<&Expr>,
    width: usize,
) -> Option<Layout> {
    let mut layout = layout.clone();
    let block = lines.map(|lines| layout.add_block(lines.clone(), false));
    layout.add_row(&[scope, block.as_slice()].concat())?;
    for _ in 0..if length.is_some() {
        1
    } else {
        Some(width).filter(|&width| width <= WIDEST_ROW)?
    } {
        let is_free = |name: &&&str| {
            block.is_none() && length.is_none() && layout.find(&Name::plain(name)).is_empty()
        };
        let name = Name::plain(SINGLE_NAMES.iter().find(is_free).unwrap_or(&""));
        layout.add_field(Field {
            name,
            count: length.cloned(),
            first_index: 1,
            ..Field::default()
        })?;
    }
    Some(layout)
}
