//! Lets the samples settle what prose leaves open: the length of an array, and where lines break.

use super::{Item, Layout, Row, observe};
use crate::statement::math::Expr;

/// The layout as it is, or else with the one change that makes the samples fit.
pub fn fitted(layout: Layout, samples: &[&str]) -> Option<Layout> {
    let fits = |layout: &Layout| observe(layout, samples).is_some();
    if fits(&layout) {
        return Some(layout);
    }
    let fields = 0..layout.fields.len();
    let vague = Vec::from_iter(
        fields
            .clone()
            .filter(|&field| layout.fields[field].is_vague),
    );
    let arrays = fields.filter(|&field| layout.fields[field].count.is_some());
    let groups = arrays
        .map(|field| vec![field])
        .filter(|group| *group != vague);
    let mut changed = Vec::from_iter(
        groups
            .chain([vague.clone()])
            .flat_map(|group| with_lengths(&layout, &group)),
    );
    for (row, Row { forms, .. }) in layout.rows.iter().enumerate() {
        let [items] = &forms[..] else { continue };
        // Copied text does not show whether a space or a line break is between two formulas.
        changed.extend((1..items.len()).map(|at| broken(layout.clone(), row, at)));
        changed.extend(one_to_a_line(&layout, row, items));
    }
    changed.retain(fits);
    changed.pop().filter(|_| changed.is_empty())
}

/// The layouts in which these fields are single values, or arrays as long as an earlier number.
fn with_lengths(layout: &Layout, fields: &[usize]) -> Vec<Layout> {
    let is_number = |other: &usize| {
        layout.fields[*other].count.is_none()
            && fields.iter().all(|&field| layout.is_visible(*other, field))
    };
    let numbers = (0..fields.first().copied().unwrap_or(0)).filter(is_number);
    let with_length = |length: Option<Expr>| {
        let mut layout = layout.clone();
        for &field in fields {
            layout.fields[field].count.clone_from(&length);
            layout.fields[field].is_glued &= length.is_some();
        }
        layout
    };
    numbers
        .map(|number| Some(Expr::Field(number)))
        .chain([None])
        .map(with_length)
        .collect()
}

/// The layout in which each value of a row has a line to itself, unless one break does that.
fn one_to_a_line(layout: &Layout, row: usize, items: &[Item]) -> Option<Layout> {
    let mut layout = layout.clone();
    if let [Item::Field(array)] = *items {
        layout.list_block(array).is_none().then_some(())?;
        let count = layout.fields[array].count.take()?;
        let block = layout.add_block(count, false);
        layout.blocks[block].first_index = layout.fields[array].first_index;
        layout.rows[row].scope.push(block);
        return Some(layout);
    }
    // "The next two lines hold s and t" is no block of two lines.
    let is_of_items =
        |block: &mut usize| layout.blocks[*block].count == Expr::Number(items.len() as i128);
    let is_unrolled = layout.rows[row].scope.pop_if(is_of_items).is_some();
    (is_unrolled || items.len() > 2)
        .then(|| (1..items.len()).rfold(layout, |layout, at| broken(layout, row, at)))
}

/// The layout with a line break before this item of a row.
fn broken(mut layout: Layout, row: usize, at: usize) -> Layout {
    let rest = layout.rows[row].forms[0].split_off(at);
    for (id, field) in layout.fields.iter_mut().enumerate() {
        let is_moved = rest
            .iter()
            .any(|item| matches!(item, Item::Field(moved) if *moved == id));
        field.row += usize::from(field.row > row || is_moved);
    }
    let scope = layout.rows[row].scope.clone();
    layout.rows.insert(
        row + 1,
        Row {
            scope,
            forms: vec![rest],
        },
    );
    layout
}
