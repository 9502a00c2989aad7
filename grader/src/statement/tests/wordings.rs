//! The many ways in which prose says the same, and what must stay a doubt.

use super::*;

pub const KITES: &str =
    r"The first line contains an integer $n$ ($2 \le n \le 9$) — the number of kites.";
pub const CANALS: &str = r"The first line has two integers $n$ and $m$ ($2 \le n, m \le 9$).
    Each of the next $m$ lines contains two integers $u$ and $v$ ($1 \le u, v \le n$).";

#[test]
fn the_samples_settle_lengths_and_line_breaks() {
    for [rest, sample, shape] in [
        [
            r"The next $n$ lines contain the prices. Each price is between $1$ and $50$.",
            "2;7;8",
            "n { a: 1..50 }",
        ],
        [
            r"The second line contains the prices — integers $p_i$ ($1 \le p_i \le 50$).",
            "2;7 8",
            "p[n]: 1..50",
        ],
        [
            r"The next two lines contain strings $s$ and $t$ of length $n$, consisting of digits.",
            "3;012;045",
            r#"s[n]: "0-9"; t[n]: "0-9""#,
        ],
        [
            r"The next $n$ lines describe the sky: `o` means a kite, and `-` means air.",
            "2;o-;--",
            r#"n { s[n]: "o-" }"#,
        ],
        [
            r"The next $n$ lines describe the kites: each line contains two integers $w$ and $h$ ($1 \le w$, $h \le 5$).",
            "2;1 2;3 4",
            "n { w, h: 1..5 }",
        ],
        [
            r"Each of the next $n$ lines starts with an integer $k$ ($1 \le k \le 3$). Then $k$ integers $b_1, \dots, b_k$ follow ($0 \le b_j \le 5$).",
            "2;1 5;2 0 1",
            "n { k: 1..3, b[k]: 0..5 }",
        ],
        [
            r"The next $2n$ lines describe them. The first line of each pair contains an integer $k$ ($1 \le k \le 3$). The second line contains $k$ integers $b_i$ ($0 \le b_i \le 5$).",
            "2;1;5;2;0 1",
            "n { k: 1..3; b[k]: 0..5 }",
        ],
    ] {
        assert_complete(
            &prose(&format!("{KITES} {rest}"), sample),
            &format!("n: 2..9; {shape}"),
        );
    }
    let joined = drawn(r"$1 \le N, A_i \le 9$", r"N A_1 \dots A_N", "2;4 5");
    assert_complete(&joined, "N: 1..9; A[N]: 1..9");
}

#[test]
fn rules_on_an_array() {
    for [rule, shape] in [
        ["— the prices. All prices are different.", "1..50 distinct"],
        ["— the prices. No two prices are equal.", "1..50 distinct"],
        ["— the prices in ascending order.", "1..50 distinct sorted"],
        [
            r"($a_i \le a_{i+1}$) — the prices in ascending order.",
            "1..50 sorted",
        ],
        ["— the prices at each event.", "1..50"],
        [
            "— the prices. At least one $a_i$ is greater than $1$.",
            "1..50; where 1 <= count(1 < a[i])",
        ],
        ["— the prices. Kite $i$ costs $a_i$ coins.", "1..50"],
    ] {
        let input = format!(
            r"{KITES} The second line contains $n$ integers $a_1, \dots, a_n$ ($1 \le a_i \le 50$) {rule}"
        );
        assert_complete(&prose(&input, "2;1 2"), &format!("n: 2..9; a[n]: {shape}"));
    }
}

#[test]
fn rules_in_formulas() {
    for [constraints, format, sample, shape] in [
        [
            r"$1 \le N \le 9$;$(P_1, \dots, P_N)$ is a permutation of $(1, 2, \dots, N)$.",
            r"N;P_1 \dots P_N",
            "2;2 1",
            "N: 1..9; P[N]: permutation",
        ],
        [
            r"$1 \le N \le 9$;$0 = A_1 < \dots < A_N \le 50$",
            r"N;A_1 \dots A_N",
            "2;0 4",
            "N: 1..9; A[N]: 0..50 distinct sorted; where 0 == A[1]",
        ],
        [
            r"$1 \le A, B \le 9$;$A$ and $B$ are coprime.",
            "A B",
            "2 3",
            "A, B: 1..9; where gcd(A, B) == 1",
        ],
        [
            r"$1 \le N \le 9$;$1 \le a_i, b_i, c_i, d_i \le 9$;$a_i \le b_i, c_i \le d_i$",
            r"N;a_1 b_1 c_1 d_1;\vdots;a_N b_N c_N d_N",
            "1;1 2 3 4",
            "N: 1..9; N { a: 1..9, b: max(a, 1)..9, c: 1..9, d: max(c, 1)..9 }",
        ],
        [
            r"$1 \le N, K \le 9$;$S$ is a string of length $N$ consisting of the first $K$ lowercase letters.",
            "N K;S",
            "3 2;aba",
            r#"N, K: 1..9; S[N]: "a-z" first K"#,
        ],
    ] {
        assert_complete(&drawn(constraints, format, sample), shape);
    }
}

#[test]
fn rules_on_a_graph() {
    for [rule, graph] in [
        [
            "One can get from any lock to any other by the canals.",
            "graph(n, m) connected multi",
        ],
        [
            "No two canals connect the same pair of locks.",
            "graph(n, m) loops",
        ],
        [
            "There are no self-loops or multiple edges, that is, the canals all differ.",
            "graph(n, m)",
        ],
    ] {
        assert_complete(
            &prose(&format!("{CANALS} {rule}"), "3 2;1 2;2 3"),
            &format!("n, m: 2..9; {graph}"),
        );
    }
}

#[test]
fn a_shape_that_is_narrower_than_its_statement_says_so() {
    let rule = "All canals are one-way. There is a route from lock $1$ to lock $n$.";
    let reading = reading(&prose(&format!("{CANALS} {rule}"), "3 2;1 2;2 3"));
    assert_eq!(
        reading.text,
        "n, m: 2..9; graph(n, m) directed reachable multi"
    );
    assert!(reading.is_complete() && reading.notes[0].contains("more than the statement asks"));
    let rising = format!(
        r"{KITES} The second line contains $n$ integers $a_i$ ($1 \le a_i \le 9$) in ascending order."
    );
    let notes = |sample| super::reading(&prose(&rising, sample)).notes;
    assert!(notes("2;1 2")[0].starts_with("a has no equal values"));
    assert!(notes("2;1 1").is_empty());
}

#[test]
fn what_no_shape_states_stays_a_doubt() {
    let array = format!(
        r"{KITES} The second line contains $n$ integers $a_i$ ($1 \le a_i \le n$) — the prices."
    );
    let parents =
        format!(r"{KITES} The second line contains $n-1$ integers $p_i$ ($1 \le p_i \le n$).");
    let places = format!(
        r"{KITES} Each of the next $n$ lines contains three integers $x$, $y$ and $w$ ($1 \le x, y, w \le 9$)."
    );
    for [story, input, rule, sample] in [
        [
            "No two kites have the same anchor",
            &places,
            "",
            "2;1 1 1;2 2 2",
        ],
        [
            "",
            CANALS,
            "The last lock can be reached by boat",
            "2 2;1 2;2 1",
        ],
        [
            "You are given a cactus of canals",
            CANALS,
            "",
            "2 2;1 2;2 1",
        ],
        [
            "There are kites at distinct points",
            &places,
            "",
            "2;1 1 1;2 2 2",
        ],
        [
            "The total price of the kites is correct",
            &array,
            "",
            "2;1 2",
        ],
        [
            "",
            &array,
            "The number of prices is at most 3 in any row",
            "2;1 2",
        ],
        ["", &array, "All differences are distinct", "2;1 2"],
        [
            "",
            &places,
            "No two kites have the same position",
            "2;1 1 1;2 2 2",
        ],
        [
            "",
            CANALS,
            "All canals are one-way. One can get from any lock to any other",
            "2 2;1 2;2 1",
        ],
        [
            "The locks are joined so that it is possible to travel by boat between any two of them",
            CANALS,
            "",
            "3 2;1 2;2 3",
        ],
        [
            "Ann drew a tree whose root is a kite",
            &parents,
            "",
            "3;1 1",
        ],
    ] {
        let reading = reading(&format!(
            "{story}\n{}",
            prose(&format!("{input} {rule}"), sample)
        ));
        let is_shown = |doubt: &Doubt| matches!(doubt, Doubt::Sentence(text) if format!("{story}{rule}").ends_with(text));
        assert!(
            reading.doubts.iter().any(is_shown),
            "{story}{rule}: {reading:?}"
        );
    }
}

#[test]
fn a_copied_output_whose_end_is_unsure_is_withheld() {
    for (copied, output) in [
        ("5\nExplanation: five kites fly.", Some("5\n")),
        ("5\n\nThe kites all fly.", Some("5\n")),
        ("YES\n\n..K.\n.K..", None),
        ("Ann wins\nBob wins", None),
        ("5\n2\n+\n3\n2+3", None),
        ("There is nothing to print.", None),
        ("Case 1: 3\nThe answer is 3\nThe answer is 4", None),
        ("3\nThe total is 3.\nThe total is 4.", None),
    ] {
        let text = format!(
            "Input\n{KITES}\nOutput\nPrint \"The total is x.\"\nSample Input\n2\nSample Output\n{copied}\n"
        );
        assert_eq!(read(&text).samples[0].output.as_deref(), output, "{copied}");
    }
}
