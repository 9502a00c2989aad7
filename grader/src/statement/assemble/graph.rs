//! Finds the block that lists a graph's edges, and what kind of graph that is.

use super::bounds::Range;
use crate::statement::claims::GraphTrait::{
    self, Acyclic, Connected, Directed, NoDoubles, NoLoops, Pairs, Reachable, Tree, Undirected,
};
use crate::statement::layout::{Item, Layout};
use crate::statement::math::Expr;

/// A block whose one line starts with two vertices.
pub struct Edges {
    pub block: usize,
    pub ends: [usize; 2],
    pub vertices: Expr,
    first_vertex: i128,
    is_ordered: bool,
    has_no_loops: bool,
    pub has_tree_size: bool,
}

pub fn edge_lists(layout: &Layout, ranges: &[Range]) -> Vec<Edges> {
    let of_row = |row: &crate::statement::layout::Row| {
        let ([form], &block) = (&row.forms[..], row.scope.last()?) else {
            return None;
        };
        let [Item::Field(first), Item::Field(second), ..] = form[..] else {
            return None;
        };
        let (from, to) = (&ranges[first], &ranges[second]);
        let first_vertex = from
            .low
            .as_ref()?
            .constant()
            .filter(|low| matches!(low, 0 | 1))?;
        let vertices = to.high.clone()?.plus(1 - first_vertex);
        let has_no_loops =
            to.low == Some(Expr::Field(first).plus(1)) || to.excluded == Some(Expr::Field(first));
        let is_ordered = to.low.as_ref()?.fields() == [first];
        let is_alone = layout
            .rows
            .iter()
            .filter(|other| other.scope.contains(&block))
            .count()
            == 1;
        let are_alike = (is_ordered || to.low == from.low)
            && (from.high == to.high || from.high == Some(to.high.clone()?.plus(-1)) && is_ordered);
        let are_single = [first, second]
            .iter()
            .all(|&end| layout.fields[end].count.is_none());
        let has_tree_size = layout.blocks[block].count == vertices.clone().plus(-1);
        (is_alone
            && are_alike
            && are_single
            && vertices.field().is_some()
            && !layout.blocks[block].is_tests)
            .then_some(Edges {
                block,
                ends: [first, second],
                vertices,
                first_vertex,
                is_ordered,
                has_no_loops,
                has_tree_size,
            })
    };
    layout.rows.iter().filter_map(of_row).collect()
}

impl Edges {
    /// The start of the shape's line, or none if a plain block says as much.
    pub fn written(
        &self,
        layout: &Layout,
        traits: &[GraphTrait],
        label: &impl Fn(usize) -> String,
    ) -> Option<String> {
        let has = |wanted| traits.contains(&wanted);
        let vertices = self.vertices.written(label);
        let is_directed = has(Directed) && !has(Undirected)
            || (!has(Undirected)
                && (has(Reachable)
                    || has(Pairs) && !has(NoLoops) && !has(Connected) && !has(Acyclic)));
        let is_tree = self.has_tree_size && (has(Tree) || has(Connected) && !is_directed);
        let has_no_loops = self.has_no_loops || has(NoLoops) || self.is_ordered;
        let mut words = vec![match is_tree {
            true => format!("tree({vertices})"),
            false => format!(
                "graph({vertices}, {})",
                layout.blocks[self.block].count.written(label)
            ),
        }];
        if !is_tree {
            [Connected, Reachable, NoLoops, NoDoubles, Acyclic]
                .into_iter()
                .find(|&wanted| has(wanted))?;
            let kinds = [
                (is_directed && !self.is_ordered, "directed"),
                (
                    has(Connected) || has(Reachable) && !is_directed,
                    "connected",
                ),
                (has(Reachable) && is_directed, "reachable"),
                (has(Acyclic), "acyclic"),
                (!has(NoDoubles), "multi"),
                (!has(NoDoubles) && has_no_loops, "loopless"),
                (has(NoDoubles) && !has_no_loops && !has(Acyclic), "loops"),
            ];
            words.extend(
                kinds
                    .into_iter()
                    .filter(|kind| kind.0)
                    .map(|kind| kind.1.to_owned()),
            );
        }
        words.extend(self.is_ordered.then(|| "ordered".to_owned()));
        words.extend((self.first_vertex == 0).then(|| "from 0".to_owned()));
        Some(words.join(" "))
    }
}
