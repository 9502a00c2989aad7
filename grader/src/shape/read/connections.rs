//! Finds the parts and cycles of a graph whose vertices are `0..vertices`.

use crate::shape::graphs::Edge;

/// Counts the parts that no edge joins, whatever the edges' directions.
pub fn parts(vertices: usize, edges: &[Edge]) -> usize {
    let mut leaders = Vec::from_iter(0..vertices);
    let mut parts = vertices;
    for edge in edges {
        let [from, to] = edge.map(|mut vertex| {
            // Each step halves the path for the next search.
            while leaders[vertex] != vertex {
                leaders[vertex] = leaders[leaders[vertex]];
                vertex = leaders[vertex];
            }
            vertex
        });
        leaders[from] = to;
        parts -= usize::from(from != to);
    }
    parts
}

/// Removes vertices that no edge enters while there are any. Only a cycle can keep some back.
pub fn has_directed_cycle(vertices: usize, edges: &[Edge]) -> bool {
    let (mut entering, mut onward) = (vec![0_usize; vertices], vec![Vec::new(); vertices]);
    for &[from, to] in edges {
        entering[to] += 1;
        onward[from].push(to);
    }
    let mut free = Vec::from_iter((0..vertices).filter(|&vertex| entering[vertex] == 0));
    while let Some(from) = free.pop() {
        for &to in &onward[from] {
            entering[to] -= 1;
            if entering[to] == 0 {
                free.push(to);
            }
        }
    }
    entering.iter().any(|&count| count > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_reachability_on_small_graphs() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (vertices, count) = (random.usize(1..7), random.usize(0..8));
            let edges =
                Vec::from_iter((0..count).map(|_| [(); 2].map(|()| random.usize(..vertices))));
            let has_cycle = (0..vertices).any(|own| reached(own, &edges).contains(&own));
            assert_eq!(has_directed_cycle(vertices, &edges), has_cycle, "{edges:?}");

            let both_ways = Vec::from_iter(edges.iter().flat_map(|&[a, b]| [[a, b], [b, a]]));
            let is_lowest = |own: &usize| reached(*own, &both_ways).iter().all(|to| to >= own);
            let expected = (0..vertices).filter(is_lowest).count();
            assert_eq!(parts(vertices, &edges), expected, "{edges:?}");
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
