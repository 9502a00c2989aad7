//! Patterns over the names of solutions and cases.

/// The pattern is the name, a folder above it, or a glob that matches either.
pub fn covers(pattern: &str, name: &str) -> bool {
    let ends = name
        .match_indices('/')
        .map(|(end, _)| end)
        .chain([name.len()]);
    ends.map(|end| &name[..end])
        .any(|part| part == pattern || fast_glob::glob_match(pattern, part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_covers_whole_parts() {
        for pattern in [
            "clocks",
            "clocks/bfs-hash",
            "c*",
            "*/bfs-*",
            "clocks/{linear,bfs-hash}",
        ] {
            assert!(covers(pattern, "clocks/bfs-hash"), "{pattern}");
        }
        assert!(!covers("clock", "clocks/bfs-hash") && !covers("clocks/bfs", "clocks/bfs-hash"));
        assert!(covers("a[1]", "a[1]") && !covers("1", "10"));
    }
}
