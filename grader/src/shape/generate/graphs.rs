//! Makes the edges of trees and graphs. Vertices are from 0.

use foldhash::{HashSet, HashSetExt};

use crate::shape::style::{Random, Style};
use crate::shape::syntax::{Edge, GraphKind};

/// The counts must be possible for the kind.
pub fn edges(
    kind: GraphKind,
    vertices: usize,
    count: usize,
    style: Style,
    is_relabelled: bool,
    random: &mut Random,
) -> Vec<Edge> {
    let is_forest = kind.is_acyclic && !kind.is_directed;
    let spanned = match style {
        _ if kind.is_connected => vertices,
        Style::Uniform | Style::Dense if !is_forest => 0,
        _ => vertices.min(count + 1),
    };
    let mut edges = Vec::with_capacity(count);
    for child in 1..spanned {
        let parent = match style {
            Style::Path => child - 1,
            Style::Star => 0,
            Style::Binary => (child - 1) / 2,
            Style::Caterpillar => (child - 1) & !1,
            _ => random.below(child),
        };
        edges.push([parent, child]);
    }
    if is_forest && style == Style::Uniform && vertices <= 4 * count {
        // Part of a tree over all the vertices has more than one component.
        edges.extend((spanned.max(1)..vertices).map(|child| [random.below(child), child]));
        random.shuffle(&mut edges);
        edges.truncate(count);
    }
    if edges.len() < count {
        fill(
            &mut edges,
            kind,
            vertices,
            count,
            style == Style::Dense,
            random,
        );
    }
    // Labels for very many idle vertices would cost more than the input.
    if is_relabelled && vertices <= 4 * count + 64 && !(kind.is_reachable && kind.is_ordered) {
        let mut labels = Vec::from_iter(0..vertices);
        random.shuffle(&mut labels[usize::from(kind.is_reachable).min(vertices)..]);
        random.shuffle(&mut edges);
        for edge in &mut edges {
            *edge = edge.map(|end| labels[end]);
            if !kind.is_directed && random.coin() {
                edge.reverse();
            }
        }
    }
    edges
}

/// Many ever shorter ways lead from the first vertex to a hub, which has many edges. A search that
/// does not skip a vertex that it has finished goes through those edges once for each way.
/// Returns the edges with their weights. There may be fewer than `count`.
pub fn relaxing(kind: GraphKind, vertices: usize, count: usize) -> (Vec<Edge>, Vec<i128>) {
    let spare = if kind.is_connected {
        (count + 2).saturating_sub(vertices)
    } else {
        count
    };
    let ways = (vertices.saturating_sub(2) / 2).min(count / 3).min(spare);
    let hub = ways + 1;
    let inward = (1..hub).flat_map(|way| [([0, way], way), ([way, hub], 2 * (hub - way))]);
    let outward = (hub + 1..vertices).map(|leaf| ([hub, leaf], 1));
    (inward
        .chain(outward)
        .take(count)
        .map(|(edge, weight)| (edge, weight as i128)))
    .unzip()
}

/// Unless the graph may have cycles of directed edges, each edge leads to the higher vertex.
pub fn fill(
    edges: &mut Vec<Edge>,
    kind: GraphKind,
    vertices: usize,
    count: usize,
    is_dense: bool,
    random: &mut Random,
) {
    let goes_both_ways = kind.is_directed && !kind.is_acyclic;
    let pairs = |among: usize| {
        let pairs =
            among.saturating_mul(among.saturating_sub(1)) / if goes_both_ways { 1 } else { 2 };
        pairs.saturating_add(if kind.has_loops && !kind.has_doubles {
            among
        } else {
            0
        })
    };
    let among = match is_dense {
        true => (2..vertices)
            .find(|&among| pairs(among) >= count)
            .unwrap_or(vertices),
        false => vertices,
    };
    let mut seen = HashSet::with_capacity(if kind.has_doubles { 0 } else { count });
    if !kind.has_doubles {
        seen.extend(edges.iter().copied());
    }
    if !kind.has_doubles && pairs(among) <= 2 * count {
        let all = (0..among).flat_map(|from| (0..among).map(move |to| [from, to]));
        let is_new = |&[from, to]: &Edge| {
            (from < to || goes_both_ways && from > to || kind.has_loops && from == to)
                && !seen.contains(&[from, to])
        };
        let mut rest = Vec::from_iter(all.filter(is_new));
        random.shuffle(&mut rest);
        edges.extend(&rest[..count - edges.len()]);
    }
    while edges.len() < count {
        let mut edge = [random.below(among), random.below(among)];
        if !goes_both_ways {
            edge.sort_unstable();
        }
        if (kind.has_loops || edge[0] != edge[1]) && (kind.has_doubles || seen.insert(edge)) {
            edges.push(edge);
        }
    }
}
