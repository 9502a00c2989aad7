//! Makes any edges into a graph of a given kind, and keeps as many as it can in their places.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::graphs::fill;
use crate::shape::style::Random;
use crate::shape::syntax::{Edge, GraphKind};

/// The counts must be possible for the kind.
pub fn rewired(
    kind: GraphKind,
    vertices: usize,
    count: usize,
    wished: &[Edge],
    random: &mut Random,
) -> Vec<Edge> {
    let is_within = |edge: &Edge| edge.iter().all(|&end| end < vertices);
    let wished = |index| wished.get(index).copied().filter(is_within);
    let mut slots = Vec::from_iter((0..count).map(wished));
    let goes_upwards = kind.is_directed && kind.is_acyclic;
    // Labels for very many idle vertices would cost more than the input.
    let order = (goes_upwards && !kind.is_ordered && vertices <= 4 * count + 64)
        .then(|| renumber_upwards(kind, vertices, &mut slots));
    let is_forest = kind.is_acyclic && !kind.is_directed;
    let (mut seen, mut parts) = (HashSet::default(), Parts::default());
    // The edges without which the graph would fall apart.
    let mut is_needed = vec![false; count];
    for (slot, is_needed) in slots.iter_mut().zip(&mut is_needed) {
        slot.take_if(|edge| {
            if goes_upwards {
                edge.sort_unstable();
            }
            *is_needed = (kind.is_connected || is_forest) && parts.join(*edge);
            edge[0] == edge[1] && !kind.has_loops
                || is_forest && !*is_needed
                || !kind.has_doubles && !seen.insert(kind.key(*edge))
        });
    }
    let links = match kind.is_reachable {
        true => links_from_first(vertices, &slots, &mut is_needed),
        false => {
            let empty = slots.iter().filter(|slot| slot.is_none()).count();
            let most = if kind.is_connected {
                count
            } else if is_forest {
                empty
            } else {
                0
            };
            let steps = (1..vertices).map(|vertex| [vertex - 1, vertex]);
            steps.filter(|&step| parts.join(step)).take(most).collect()
        }
    };
    let mut spare = Vec::from_iter((0..count).filter(|&index| !is_needed[index]));
    spare.sort_by_key(|&index| slots[index].is_some());
    for (index, link) in spare.into_iter().zip(links) {
        slots[index] = Some(link);
    }
    let mut all = Vec::from_iter(slots.iter().flatten().map(|&edge| kind.key(edge)));
    let kept = all.len();
    if kept < count {
        fill(&mut all, kind, vertices, count, false, random);
    }
    let mut added = all.into_iter().skip(kept);
    let label = |end: usize| order.as_ref().map_or(end, |order| order[end]);
    (slots
        .into_iter()
        .filter_map(|slot| slot.or_else(|| added.next())))
    .map(|edge| edge.map(label))
    .collect()
}

/// Renumbers the vertices so that the edges lead upwards, as far as cycles allow. Returns the old
/// number of each vertex.
fn renumber_upwards(kind: GraphKind, vertices: usize, slots: &mut [Option<Edge>]) -> Vec<usize> {
    let (mut targets, mut waits_for) = (vec![Vec::new(); vertices], vec![0_usize; vertices]);
    for &[from, to] in slots
        .iter()
        .flatten()
        .filter(|edge| !kind.is_reachable || edge[1] != 0)
    {
        targets[from].push(to);
        waits_for[to] += 1;
    }
    let mut waiting = BTreeSet::from_iter((0..vertices).map(|vertex| (waits_for[vertex], vertex)));
    let (mut order, mut ranks) = (Vec::new(), vec![0; vertices]);
    while let Some((_, vertex)) = waiting.pop_first() {
        ranks[vertex] = order.len();
        order.push(vertex);
        for &target in &targets[vertex] {
            if waiting.remove(&(waits_for[target], target)) {
                waits_for[target] -= 1;
                waiting.insert((waits_for[target], target));
            }
        }
    }
    (slots.iter_mut().flatten()).for_each(|edge| *edge = edge.map(|end| ranks[end]));
    order
}

/// The edges to add so that the first vertex reaches every other.
fn links_from_first(vertices: usize, slots: &[Option<Edge>], is_needed: &mut [bool]) -> Vec<Edge> {
    let mut leaving = vec![Vec::new(); vertices];
    for (index, slot) in slots.iter().enumerate() {
        if let &Some([from, to]) = slot {
            leaving[from].push((index, to));
        }
    }
    is_needed.fill(false);
    let (mut is_reached, mut links) = (vec![false; vertices], Vec::new());
    for root in 0..vertices {
        if std::mem::replace(&mut is_reached[root], true) {
            continue;
        }
        links.extend(root.checked_sub(1).map(|before| [before, root]));
        let mut open = vec![root];
        while let Some(vertex) = open.pop() {
            for &(index, to) in &leaving[vertex] {
                is_needed[index] = !std::mem::replace(&mut is_reached[to], true);
                open.extend(is_needed[index].then_some(to));
            }
        }
    }
    links
}

/// Disjoint sets that take no room for a vertex without edges, of which there may be very many.
#[derive(Default)]
struct Parts {
    parents: HashMap<usize, usize>,
}

impl Parts {
    /// Whether the ends were in different parts.
    fn join(&mut self, edge: Edge) -> bool {
        let [first, second] = edge.map(|end| self.root(end));
        if first != second {
            self.parents.insert(second, first);
        }
        first != second
    }

    fn root(&mut self, mut vertex: usize) -> usize {
        while let Some(&parent) = self.parents.get(&vertex) {
            let above = self.parents.get(&parent).copied().unwrap_or(parent);
            self.parents.insert(vertex, above);
            vertex = above;
        }
        vertex
    }
}
