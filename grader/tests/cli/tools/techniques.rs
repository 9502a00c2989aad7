//! Each technique of the search finds a fault that random inputs would not.

use crate::support::{Outcome, Project, c_program};

/// `A.c` has `BUG` set, and `brute.c` does not.
fn folder(body: &str) -> Project {
    let folder = Project::empty();
    folder
        .write("A.c", c_program("int BUG = 1;", body))
        .write("brute.c", c_program("int BUG = 0;", body));
    folder
}

/// The times are so long that no machine is too slow.
fn found(folder: &Project, shape: &str, flags: &str) -> Outcome {
    let mut args = Vec::from_iter("stress A.c --seed 1 --time 20 --budget 600".split(' '));
    args.extend(flags.split(' ').chain(["--input", shape]));
    folder.judge(&args).exits(1)
}

fn technique(outcome: &Outcome) -> &str {
    outcome.json["failure"]["origin"]["technique"]
        .as_str()
        .unwrap()
}

#[test]
fn a_corner_has_each_number_at_a_bound_of_its_own() {
    let body = r#"long a, b, c; scanf("%ld %ld %ld", &a, &b, &c);
        if (BUG && a == 999999999 && b == 1 && c == 1000000000) abort(); printf("%ld\n", a);"#;
    let outcome = found(&folder(body), "a, b, c: 1..1e9", "--for 600");
    assert_eq!(outcome.json["failure"]["input"], "999999999 1 1000000000\n");
}

#[test]
fn a_sample_is_mutated_the_same_at_any_number_of_jobs() {
    let body = r#"char s[99]; scanf("%s", s); printf("%d\n", BUG && strstr(s, "quartz") && strlen(s) == 8);"#;
    let [alone, together] = ["-j1", "-j5"].map(|jobs| {
        let folder = folder(body);
        folder.write("A1.in", "quartzy\n").write("A1.out", "0\n");
        let flags = format!("--reference brute.c --runs 5000 {jobs}");
        found(&folder, r#"s[1..20]: "a-z""#, &flags)
    });
    assert_eq!(technique(&alone), "mutation");
    assert_eq!(alone.json["failure"], together.json["failure"]);
}

#[test]
fn bisection_finds_the_number_at_which_the_answer_changes() {
    let body =
        r#"long x; scanf("%ld", &x); printf("%d\n", x - BUG >= 31415926L * 10000000 + 5358979);"#;
    let outcome = found(
        &folder(body),
        "x: 1..1e15",
        "--reference brute.c --runs 5000",
    );
    assert_eq!(technique(&outcome), "bisection");
    assert_eq!(outcome.json["failure"]["input"], "314159265358979\n");
}

#[test]
fn a_word_that_a_source_spells_out_is_tried() {
    let body = r#"char s[99]; scanf("%s", s); printf("%d\n", BUG && !strcmp(s, "quartz"));"#;
    let outcome = found(
        &folder(body),
        r#"s[1..20]: "a-z""#,
        "--reference brute.c --runs 5000",
    );
    assert_eq!(technique(&outcome), "constant");
    assert_eq!(outcome.json["failure"]["input"], "quartz\n");
}

#[test]
fn a_sample_grows_by_whole_copies_with_names_of_their_own() {
    // Each pair of lines must have one name, and no other line may.
    let body = r#"static char s[999][9]; int n, pairs = 0; scanf("%d", &n);
        for (int i = 0; i < n; i++) scanf("%s", s[i]);
        for (int i = 1; i < n; i += 2) pairs += !strcmp(s[i], s[i - 1]) && (i < 2 || strcmp(s[i], s[i - 2]));
        if (BUG && pairs > 40) abort(); printf("%d\n", pairs);"#;
    let folder = folder(body);
    folder
        .write("A1.in", "2\nabc\nabc\n")
        .write("A1.out", "1\n");
    let outcome = found(
        &folder,
        r#"n: 1..999; n { s[3]: "a-z" }"#,
        "--reference brute.c --runs 5000",
    );
    assert_eq!(technique(&outcome), "grown");
}

#[test]
fn the_search_climbs_to_the_largest_answer() {
    let body = r#"int x, sum = 0;
        for (int i = 0; i < 54; i++) scanf("%d", &x), sum += i / 9 % 2 ? x : 99 - x;
        printf("%d\n", BUG && sum / 54 > 96 ? 0 : sum);"#;
    let shape = Vec::from_iter(('a'..='f').map(|name| format!("{name}[9]: 0..99"))).join("; ");
    let mut args =
        Vec::from_iter("stress A.c --seed 1 --time 20 --runs 3000 --budget 1ms".split(' '));
    args.extend(["--reference", "brute.c", "--input", &shape]);
    assert_eq!(technique(&folder(body).judge(&args).exits(1)), "magnitude");
}

#[test]
fn a_weighted_graph_makes_a_vertex_come_up_again_and_again() {
    // This is Dijkstra's algorithm with no check for a stale entry, and it counts its steps.
    let body = r#"static long from[2000], to[2000], weight[2000], best[1001], key[1 << 20], at[1 << 20];
        long n, m, queued = 1, steps = 0; scanf("%ld %ld", &n, &m); at[0] = 1;
        for (int e = 0; e < m; e++) scanf("%ld %ld %ld", from + e, to + e, weight + e);
        for (int v = 2; v <= n; v++) best[v] = 1L << 60;
        while (queued) {
            long least = 0;
            for (int i = 0; i < queued; i++) if (key[i] < key[least]) least = i;
            long u = at[least]; key[least] = key[--queued]; at[least] = at[queued];
            for (int e = 0; e < m; e++) if (from[e] == u && ++steps && best[u] + weight[e] < best[to[e]])
                key[queued] = best[to[e]] = best[u] + weight[e], at[queued++] = to[e];
        }
        if (steps > 50000) abort(); printf("%ld\n", best[n]);"#;
    let shape = "n: 1..1000, m: 1..2000; graph(n, m) directed connected multi, c: 1..1e9";
    found(&folder(body), shape, "--runs 1").says("--style relaxing");
}
