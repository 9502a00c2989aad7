mod qualified;
mod settings;
mod wordings;

use std::time::Duration;

use super::*;
use crate::shape::Shape;

fn read(text: &str) -> Statement {
    Statement::read(text, &[]).unwrap()
}

fn reading(text: &str) -> Reading {
    read(text).shape.unwrap()
}

#[track_caller]
fn assert_complete(text: &str, shape: &str) {
    let reading = reading(text);
    assert_eq!(
        (reading.text.as_str(), &reading.doubts[..]),
        (shape, &[][..])
    );
}

/// A statement in Markdown whose format is drawn, with `;` between the lines of each part.
fn drawn(constraints: &str, format: &str, sample: &str) -> String {
    let constraints = String::from_iter(constraints.split(';').map(|line| format!("- {line}\n")));
    let [format, sample] = [format, sample].map(|text| text.replace(';', "\n"));
    format!(
        "## Constraints\n\n{constraints}\n## Input\n\nThe input has this format:\n\n```\n{format}\n```\n\n## Output\n\nPrint it.\n\n```input1\n{sample}\n```\n"
    )
}

fn prose(input: &str, sample: &str) -> String {
    format!(
        "Input\n{input}\nOutput\nPrint it.\nExample\nInput\n{}\nOutput\n1\n",
        sample.replace(';', "\n")
    )
}

#[test]
fn drawn_formats() {
    let cases = [
        [
            r"$1 \le K \le N \le 2 \times 10^5$;$|A_i| \le 10^9$",
            r"N K;A_1 A_2 \ldots A_N",
            "2 1;5 -5",
            "N: 1..2e5, K: 1..N; A[N]: -1e9..1e9",
        ],
        [
            r"$1 \le N \le 9$;$0 \le T_1 < T_2 < \dots < T_N \le 99$",
            r"N;T_1 \dots T_N",
            "2;1 2",
            "N: 1..9; T[N]: 0..99 distinct sorted",
        ],
        [
            r"$1 \le H, W \le 9$;$S_i$ is a string of length $W$ consisting of `#` and `.`.",
            r"H W;S_1;\vdots;S_H",
            "1 2;#.",
            r##"H, W: 1..9; H { S[W]: "#." }"##,
        ],
        [
            r"$2 \le N \le 9$;$1 \le u_i, v_i \le N$;The given graph is a tree.",
            r"N;u_1 v_1;\vdots;u_{N-1} v_{N-1}",
            "2;1 2",
            "N: 2..9; tree(N)",
        ],
        [
            r"$1 \le H, W \le 99$;$HW \le 99$",
            "H W",
            "2 3",
            "H, W: 1..99; where H*W <= 99",
        ],
        [
            r"$1 \le N \le 9$;$0 \le x_i, y_i \le 9$;$(x_i, y_i) \ne (x_j, y_j)$ if $i \ne j$.",
            r"N;x_1 y_1;\vdots;x_N y_N",
            "1;0 0",
            "N: 1..9; N { x, y: 0..9 } distinct",
        ],
        [
            r"$2 \le N \le 9$;$1 \le P_i < i$",
            r"N;P_2 \dots P_N",
            "3;1 2",
            "N: 2..9; P[N-1]: 1..i",
        ],
    ];
    for [constraints, format, sample, shape] in cases {
        assert_complete(&drawn(constraints, format, sample), shape);
    }
}

#[test]
fn formats_in_prose() {
    let tests = r"The first line contains an integer $t$ ($1 \le t \le 10^4$) — the number of test cases.
        The first line of each test case contains an integer $n$ ($1 \le n \le 10^5$).
        The second line contains $n$ distinct integers $a_1, a_2, \ldots, a_n$ ($0 \le a_i < 2^{30}$), the weights of the kites.
        It is guaranteed that the sum of $n$ over all test cases does not exceed $10^5$.";
    assert_complete(
        &prose(tests, "1;2;4 5"),
        "t: 1..1e4; t { n: 1..1e5; a[n]: 0..2^30-1 distinct }; sum n <= 1e5",
    );
    let roads = r"The first line has two integers $n$ and $m$ ($2 \le n \le 50$, $1 \le m \le 99$). Then there are $m$ lines describing the canals.
        Each line has two integers $a$ and $b$ ($1 \le a, b \le n$). The graph is simple and connected.";
    assert_complete(
        &prose(roads, "2 1;1 2"),
        "n: 2..50, m: 1..99; graph(n, m) connected",
    );
}

#[test]
fn a_page_gives_its_settings_and_samples() {
    let statement = read(
        r#"<div>time limit per test</div>1.5 seconds<div>memory limit per test</div>64 megabytes<p>Kites fly.</p>
        <div>Input</div><p>The only line contains an integer <span class="tex-span"><i>n</i></span>
        (<span class="tex-span">1 &le; <i>n</i> &le; 10<sup>9</sup></span>).</p>
        <div>Output</div><p>Print YES or NO in any case, and a height. If there are several answers, print any of them.
        Its absolute or relative error may not exceed $$$10^{-6}$$$.</p>
        <div>Example</div><div>Input</div><pre>7</pre><div>Output</div><pre>YES<br>0.5</pre>"#,
    );
    assert_eq!(statement.judge, Some(Judge::Codeforces));
    assert_eq!(
        (statement.limits.time, statement.limits.memory),
        (Some(Duration::from_millis(1500)), Some(64 << 20))
    );
    assert_eq!(
        statement.samples,
        [Sample {
            input: "7\n".into(),
            output: Some("YES\n0.5\n".into())
        }]
    );
    assert_eq!(
        statement.tolerance,
        Some(Tolerance {
            absolute: Some(1e-6),
            relative: Some(1e-6)
        })
    );
    assert!(statement.ignores_case && statement.has_many_answers && !statement.is_interactive);
    assert_eq!(statement.shape.unwrap().text, "n: 1..1e9");
}

#[test]
fn a_table_of_samples_is_read_and_its_copy_gives_none() {
    let samples =
        |rest: &str| read(&format!("<h2>Input</h2><p>x</p><h2>Output</h2>{rest}")).samples;
    let table = "<table><tr><th>Sample Input 1</th><th>Sample Output 1</th></tr>\
        <tr><td><pre>3\n\n4\n</pre></td><td><pre>6\n</pre></td></tr></table>";
    let sample = Sample {
        input: "3\n\n4\n".into(),
        output: Some("6\n".into()),
    };
    assert_eq!(samples(table), [sample]);
    assert_eq!(samples(&table.replace("6\n", "")), []);
    for gap in ["\t", "\n"] {
        let copy = format!("Input\nx\nOutput\nx\nSample Input 1{gap}Sample Output 1\n3\n6\n");
        assert_eq!(read(&copy).samples, []);
    }
}

#[test]
fn any_space_is_a_space() {
    let page = "<p>Time limit:_3_s</p><p>Memory_limit:_64 MB</p><h1>Input</h1><p>An integer.</p>\
        <h1>Sample_Input 1</h1><pre>3_4</pre><h1>Sample_Output 1</h1><pre>3</pre>";
    for space in ["&nbsp;", "\u{a0}", "\u{202f}", "&thinsp;"] {
        let statement = read(&page.replace('_', space));
        assert_eq!(statement.limits.time, Some(Duration::from_secs(3)));
        assert_eq!(statement.limits.memory, Some(64 << 20));
        assert_eq!(statement.samples[0].input, "3 4\n");
    }
}

/// Each mark that is never closed would be searched from, to the end of the text.
#[test]
fn an_entity_makes_no_mark() {
    for page in [
        "<p>&lsaquo;a &#x27e6;b</p>",
        "## Input\n&lsaquo;a &#x27e6;b",
    ] {
        let mut lines = Page::read(page).lines;
        assert_eq!(lines.pop().unwrap().text, "'a 'b");
    }
}

#[test]
fn bounds_in_the_story_and_names_of_files() {
    let statement = read(
        "A farmer has $N$ goats ($1 \\leq N \\leq 100$).\nINPUT FORMAT (file goats.in):\nThe first line of input contains $N$.\n\
        OUTPUT FORMAT (file goats.out):\nPrint it.\nSAMPLE INPUT:\n3\nSAMPLE OUTPUT:\n6\nThe goats have six horns.\n",
    );
    assert_eq!(statement.judge, Some(Judge::Usaco));
    assert_eq!(
        statement.files,
        Some(Files {
            input: "goats.in".into(),
            output: "goats.out".into()
        })
    );
    assert_eq!(statement.samples[0].output.as_deref(), Some("6\n"));
    assert_eq!(statement.shape.unwrap().text, "N: 1..100");
}

#[test]
fn latex_is_checked_on_the_samples_of_its_package() {
    let text = "\\problemname{Kites}\n% A comment.\n\\section*{Input}\nThe input consists of a single\ninteger $k$ ($1 \\le k \\le 1\\,000$).\n\\section*{Output}\nPrint it.";
    assert_eq!(reading(text).doubts, [Doubt::NoSamples]);
    let checked = Statement::read(text, &["5\n"]).unwrap().shape.unwrap();
    assert!(checked.is_complete());
    assert_eq!(checked.text, "k: 1..1000");
}

#[test]
fn formulas_copied_from_katex() {
    let input =
        "The only line has an integer \n𝑛\nn.\nConstraints\n1\n≤\n𝑛\n≤\n10\n5\n1≤n≤10 \n5\n ";
    assert_complete(&prose(input, "7"), "n: 1..1e5");
    let spaced = input
        .replace("\n≤\n10", "\n\u{a0}\n≤\n10")
        .replace("n≤10", "n\u{a0}≤10");
    assert_complete(&prose(&spaced, "7"), "n: 1..1e5");
}

#[test]
fn a_lost_exponent_is_never_restored_in_silence() {
    let flat = |bound: &str, sample| {
        reading(&prose(
            &format!("The only line contains an integer n\n (1≤n≤{bound}\n)."),
            sample,
        ))
    };
    let usual = flat("2⋅105", "7");
    assert_eq!(
        (usual.text.as_str(), usual.is_complete()),
        ("n: 1..2e5", true)
    );
    assert_eq!(usual.notes, ["105 is read as 10^5"]);
    assert_eq!(
        flat("220", "7").doubts,
        [Doubt::TwoReadings {
            written: "220".into(),
            read: "2^20".into()
        }]
    );
    assert!(flat("220", "999").is_complete());
}

#[test]
fn what_is_not_understood_is_a_doubt() {
    let text = drawn(r"$1 \le N \le 9$;The kites never touch.", "N", "3");
    let reading = reading(&format!("It is guaranteed that some kite flies.\n\n{text}"));
    let sentences = [
        "The kites never touch",
        "It is guaranteed that some kite flies",
    ];
    assert_eq!(
        reading.doubts,
        sentences.map(|sentence| Doubt::Sentence(sentence.into()))
    );
    assert!(!reading.is_draft());
}

#[test]
fn a_sample_outside_the_bounds_is_a_doubt() {
    assert!(!reading(&drawn(r"$1 \le N \le 9$", "N", "10")).is_complete());
}

#[test]
fn a_draft_must_be_filled_in() {
    let draft = Reading::from_samples(&["3\n5 6 7\n", "2\n9 9\n"]).unwrap();
    assert_eq!(draft.text, "n: ?..?; a[n]: ?..?");
    assert!(draft.is_draft());
    let error = Shape::parse(&draft.text).unwrap_err().to_string();
    assert!(error.contains("fill in each `?`"), "{error}");
}

#[test]
fn a_dialogue_is_no_sample() {
    let statement = read(&format!(
        "This is an interactive problem.\n{}",
        prose("Read an integer.", "5")
    ));
    assert!(statement.is_interactive && statement.samples.is_empty() && statement.shape.is_none());
}

#[test]
fn what_is_no_statement_is_refused() {
    let refusal = |text: &str| Statement::read(text, &[]).unwrap_err().to_string();
    assert!(refusal("int main() {}").contains("no section headed \"Input\""));
    assert!(refusal("%PDF-1.7").contains("must be text"));
    assert!(refusal(&"a ".repeat(100_000)).contains("100 KB"));
    assert!(refusal(&"a".repeat(LARGEST_STATEMENT + 1)).contains("2 MB"));
}

#[test]
fn a_doubt_is_safe_to_print() {
    let reading = reading(&drawn(
        "$1 \\le N \\le 9$;Kites \u{1b}[2J never land.",
        "N",
        "3",
    ));
    assert!(matches!(&reading.doubts[..], [Doubt::Sentence(text)] if !text.contains('\u{1b}')));
}
