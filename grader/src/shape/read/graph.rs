//! Reads the edges of a graph, and holds them to its kind.

use std::collections::HashSet;

use petgraph::algo::{connected_components, toposort};
use petgraph::graph::DiGraph;
use petgraph::visit::{Bfs, Walker};

use super::{EdgeRow, MatchedLine, Read, Reader};
use crate::shape::expr::Span;
use crate::shape::syntax::Graph;

impl<'a> Reader<'a, '_> {
    pub(super) fn graph(&mut self, graph: &'a Graph) -> Read<MatchedLine> {
        let (kind, place) = (graph.kind, &graph.place);
        let vertices = graph.vertices.value(&self.values);
        let labels = Span {
            low: kind.first_vertex,
            high: kind.first_vertex + vertices - 1,
        };
        let count = self.count(graph.edges.value(&self.values), place)?;
        let mut seen = HashSet::new();
        let edges = self.block(graph.position, count, |reader| {
            let mut ends = [0; 2];
            for end in &mut ends {
                let word = reader.peek();
                let label = word
                    .and_then(|word| word.parse().ok())
                    .filter(|&label| labels.contains(label));
                let fault = || {
                    reader.misfit(format!(
                        "expected a vertex of {} from {} to {}, found {}",
                        reader.rule(place),
                        labels.low,
                        labels.high,
                        reader.found(word)
                    ))
                };
                *end = (label.ok_or_else(fault)? - labels.low) as usize;
                reader.used += 1;
            }
            if ends[0] == ends[1] && !kind.has_loops {
                return Err(reader.breaks("a loop".into(), place));
            } else if kind.is_ordered && ends[0] > ends[1] {
                return Err(reader.breaks("a higher vertex first".into(), place));
            } else if !kind.has_doubles && !seen.insert(kind.key(ends)) {
                return Err(reader.breaks("a double edge".into(), place));
            }
            let first_cell = reader.cells.len();
            reader
                .items(&graph.rest)
                .map(|()| EdgeRow { ends, first_cell })
        })?;
        let vertices = usize::try_from(vertices).unwrap_or_default();
        if kind.is_connected || kind.is_acyclic {
            // Only the vertices that have edges go into the graph, since there may be very many more.
            let mut used = Vec::from_iter(edges.iter().flat_map(|edge| edge.ends));
            used.sort_unstable();
            used.dedup();
            let number = |end| used.partition_point(|&vertex| vertex < end) as u32;
            let numbered = edges
                .iter()
                .map(|edge| (number(edge.ends[0]), number(edge.ends[1])));
            let network = DiGraph::<(), ()>::from_edges(numbered);
            let components = connected_components(&network) + (vertices - used.len());
            let has_cycle = || match kind.is_directed {
                // Unlike `is_cyclic_directed`, this does not recurse, so a long path is safe.
                true => toposort(&network, None).is_err(),
                false => count + components > vertices,
            };
            if kind.is_connected && components > 1 {
                return Err(self.breaks(format!("a graph in {components} parts"), place));
            } else if kind.is_acyclic && has_cycle() {
                return Err(self.breaks("a cycle".into(), place));
            } else if kind.is_reachable && vertices > 1 {
                let reached = Bfs::new(&network, 0.into()).iter(&network).count();
                if reached < vertices {
                    return Err(self.breaks(
                        format!("a first vertex that reaches {reached} of {vertices}"),
                        place,
                    ));
                }
            }
        }
        Ok(MatchedLine::Edges { vertices, edges })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::shape::Shape;
    use crate::shape::syntax::Edge;

    #[test]
    fn parts_and_cycles_agree_with_reachability_on_small_graphs() {
        let [acyclic, connected, reachable] = ["acyclic", "connected", "reachable"].map(|kind| {
            Shape::parse(&format!(
                "n: 1..6, m: 0..7; graph(n, m) directed {kind} from 0"
            ))
            .unwrap()
        });
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (vertices, count) = (random.usize(1..7), random.usize(0..8));
            let drawn = (0..count).map(|_| [(); 2].map(|()| random.usize(..vertices)));
            let edges = Vec::from_iter(BTreeSet::from_iter(drawn.filter(|[from, to]| from != to)));
            let lines = String::from_iter(edges.iter().map(|[from, to]| format!("{from} {to}\n")));
            let input = format!("{vertices} {}\n{lines}", edges.len());
            let fits = |shape: &Shape| shape.read(input.clone().into_bytes()).is_ok();

            let has_cycle = (0..vertices).any(|vertex| reached(vertex, &edges).contains(&vertex));
            assert_eq!(fits(&acyclic), !has_cycle, "{input}");
            let is_rooted = (1..vertices).all(|vertex| reached(0, &edges).contains(&vertex));
            assert_eq!(fits(&reachable), is_rooted, "{input}");
            let both_ways = Vec::from_iter(edges.iter().flat_map(|&[a, b]| [[a, b], [b, a]]));
            let is_whole = (1..vertices).all(|vertex| reached(0, &both_ways).contains(&vertex));
            assert_eq!(fits(&connected), is_whole, "{input}");
        }
    }

    /// The ends of the walks that take one edge or more.
    fn reached(start: usize, edges: &[Edge]) -> Vec<usize> {
        let mut ends = Vec::new();
        while let Some(&[_, to]) = (edges.iter())
            .find(|[from, to]| (*from == start || ends.contains(from)) && !ends.contains(to))
        {
            ends.push(to);
        }
        ends
    }
}
