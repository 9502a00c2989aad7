//! Reads the edges of a graph, and holds them to its kind.

use std::collections::HashSet;

use petgraph::algo::{connected_components, toposort};
use petgraph::graph::DiGraph;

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
            }
        }
        Ok(MatchedLine::Edges { vertices, edges })
    }
}
