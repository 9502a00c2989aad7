//! Shapes that are read from statements, and kept.

use std::fs::File;

use crate::support::{Outcome, Project, c_program};

const PAGE: &str = "# Total

Time Limit: 3 sec / Memory Limit: 512 MB

## Constraints

- $1 \\le N \\le 100$
- $1 \\le A_i \\le 10^9$
MORE
## Input

The input has this format:

```
N
A_1 A_2 \\ldots A_N
```

## Output

Print the sum. ANY

```input1
2
3 4
```

```output1
7
```
";
pub const SHAPE: &str = "N: 1..100; A[N]: 1..1e9";
const PROMISE: &str = "It is guaranteed that the walrus can reach the pier";
const FEW: [&str; 4] = ["--runs", "30", "--seed", "1"];

pub fn total(kind: &str) -> String {
    let main = format!(
        r#"int n, x; {kind} sum = 0; scanf("%d", &n); while (n-- && scanf("%d", &x) == 1) sum += x; printf("%lld\n", (long long) sum);"#
    );
    c_program("", &main)
}

pub fn page(constraint: &str, output: &str) -> String {
    PAGE.replace("MORE", constraint).replace("ANY", output)
}

/// `A.c` overflows.
pub fn folder(page: &str) -> Project {
    let folder = Project::empty();
    folder
        .write("A.c", total("unsigned"))
        .write("fixed.c", total("long long"))
        .write("page.md", page);
    folder
}

pub fn stress(folder: &Project, args: &[&str]) -> Outcome {
    folder.run(&[&["stress"], args, &FEW].concat())
}

fn names(folder: &Project) -> Vec<String> {
    let entries = folder.root.read_dir().unwrap();
    let mut names =
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().display().to_string()));
    names.sort();
    names
}

#[test]
fn a_statement_and_a_reference_find_a_bug_in_a_folder_with_no_tests() {
    let folder = folder(&page("", ""));
    stress(
        &folder,
        &["A.c", "--statement", "page.md", "--reference", "fixed.c"],
    )
    .exits(1)
    .says(SHAPE)
    .says("A/A.c gets WA")
    .says("Saved as A_stress_")
    .omits("holds only if");
}

#[test]
fn a_pasted_statement_is_kept_with_its_limits_and_samples() {
    let folder = folder(&page("", ""));
    folder.write("A.c", total("long long"));
    let mut pasting = folder.command(&[&["stress", "A.c", "--statement", "-"][..], &FEW].concat());
    Outcome::of(pasting.stdin(File::open(folder.root.join("page.md")).unwrap()))
        .exits(0)
        .says("of 3 s")
        .says("in A.shape, and 1 sample beside it");
    assert_eq!(folder.read("A_sample_1.out"), "7\n");
    stress(&folder, &["A.c"])
        .exits(0)
        .says(SHAPE)
        .says("of 3 s")
        .says("of 512 MB");
    folder
        .run(&["A.c"])
        .exits(0)
        .says("1 test for A in A_sample_1.in (3 s, 512 MB)")
        .omits("not judged")
        .omits("A.shape");
}

#[test]
fn a_failure_under_doubts_is_qualified_and_not_saved_in_this_run_or_a_later_one() {
    let folder = folder(&page(&format!("- {PROMISE}\n"), ""));
    for first in [&["--statement", "page.md"][..], &[]] {
        stress(
            &folder,
            &[&["A.c", "--reference", "fixed.c"], first].concat(),
        )
        .exits(1)
        .says("holds only if")
        .says(PROMISE);
        assert!(!names(&folder).concat().contains("stress"));
    }
    let lines = folder.read("A.shape");
    let settled = lines.lines().filter(|line| !line.contains(PROMISE));
    folder.write("A.shape", Vec::from_iter(settled).join("\n"));
    stress(&folder, &["A.c", "--reference", "fixed.c"])
        .exits(1)
        .says("Saved as");
}

#[test]
fn the_statement_supplies_only_what_the_task_lacks() {
    let folder = folder(&page("", ""));
    folder
        .write("B.c", total("long long"))
        .write("B1.in", "1\n5\n")
        .write("B1.out", "5\n");
    stress(&folder, &["B.c", "--statement", "page.md", "--time", "2s"])
        .exits(0)
        .says("of 2 s")
        .says("of 512 MB");
    assert!(!names(&folder).concat().contains("sample"));
}

#[test]
fn a_statement_outranks_a_kept_shape_and_its_samples_are_still_kept() {
    let folder = folder(&page("", ""));
    folder.write("A.shape", "x: 1..9\n");
    stress(&folder, &["A.c", "--statement", "page.md"])
        .exits(0)
        .says(SHAPE)
        .says("A.shape is left as it is");
    assert_eq!(folder.read("A.shape"), "x: 1..9\n");
    folder.run(&["A.c", "--case", "A_sample_1"]).exits(0);
}

#[test]
fn a_statement_replaces_the_kept_rules_and_its_draft_leaves_the_kept_shape() {
    let folder = folder(&page("", ""));
    folder
        .write("A.shape", format!("#: any_answer = true\n{SHAPE}\n"))
        .write(
            "draft.md",
            page("", "").replace("- $1 \\le A_i \\le 10^9$\n", ""),
        );
    for statement in ["page.md", "draft.md"] {
        stress(
            &folder,
            &["A.c", "--statement", statement, "--reference", "fixed.c"],
        )
        .exits(1)
        .says("gets WA");
    }
}

#[test]
fn a_pasted_statement_may_be_utf16() {
    let folder = folder("");
    for (padding, status, said) in [(0, 0, SHAPE), (1 << 20, 2, "2 MB")] {
        let text = format!("\u{feff}{}{}", page("", ""), " ".repeat(padding));
        let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        let file = folder.root.join("page.md");
        std::fs::write(&file, bytes).unwrap();
        let mut pasting = folder.command(&["gen", "--statement", "-"]);
        Outcome::of(pasting.stdin(File::open(file).unwrap()))
            .exits(status)
            .says(said);
    }
}

#[test]
fn another_problems_statement_is_refused_and_not_kept() {
    let folder = folder(&page("", ""));
    folder.write("A1.in", "abc\n").write("A1.out", "5\n");
    stress(&folder, &["A.c", "--statement", "page.md"]).exits(2);
    assert!(!folder.root.join("A.shape").exists());
}

#[test]
fn a_draft_is_kept_to_be_filled_in_and_keeps_no_sample_from_being_judged() {
    let folder = folder(&page("", "").replace("- $1 \\le A_i \\le 10^9$\n", ""));
    stress(&folder, &["A.c", "--statement", "page.md"])
        .exits(2)
        .says("mend it in A.shape");
    folder.run(&["A.c"]).exits(0);
    stress(&folder, &["A.c"])
        .exits(2)
        .says("A.shape")
        .says("fill in each `?`");
    let filled = folder
        .read("A.shape")
        .replace("?..?", "1..9")
        .replace('?', "1..9");
    folder.write("A.shape", filled);
    stress(&folder, &["A.c"]).exits(0).omits("may allow");
}

#[test]
fn the_samples_alone_give_a_draft() {
    let folder = folder("");
    folder.write("A1.in", "3\n1 2 4\n").write("A1.out", "7\n");
    stress(&folder, &["A.c"])
        .exits(2)
        .says("--statement FILE")
        .says("a draft from the cases");
}

#[test]
fn what_is_no_statement_is_refused_and_leaves_nothing_behind() {
    for (text, cause) in [
        ("a shopping list".to_owned(), "no statement"),
        ("%PDF-1.4".to_owned(), "must be text"),
        ("Input ".repeat(1 << 20), "2 MB"),
    ] {
        let folder = folder(&text);
        stress(&folder, &["A.c", "--statement", "page.md"])
            .exits(2)
            .says(cause);
        assert_eq!(names(&folder), ["A.c", "fixed.c", "page.md"]);
    }
}

#[test]
fn a_statements_text_stays_text() {
    let folder = folder(&page(
        "- It is guaranteed that \x1b[2J the walrus naps.\n",
        "",
    ));
    folder
        .run(&["gen", "A.c", "--statement", "page.md"])
        .exits(0)
        .says("walrus")
        .omits("\x1b");
    assert!(!folder.read("A.shape").contains('\x1b'));
}

#[test]
fn gen_and_compare_take_a_statement() {
    let folder = folder(&page("", ""));
    let made = folder
        .command(&["gen", "--statement", "page.md", "--size", "max"])
        .output()
        .unwrap();
    assert!(made.stdout.starts_with(b"100\n"));
    assert_eq!(names(&folder), ["A.c", "fixed.c", "page.md"]);
    folder.write("A.c", total("long long"));
    folder
        .run(&[
            "compare",
            "A.c",
            "fixed.c",
            "--statement",
            "page.md",
            "--size",
            "5,10",
            "--budget",
            "1s",
        ])
        .exits(0)
        .says(SHAPE);
}

#[test]
fn a_package_gives_its_own_statement_and_nothing_is_written_in_it() {
    let package = Project::empty();
    package
        .write("problem.yaml", "name: Total\n")
        .write("problem_statement/problem.en.md", page("", ""))
        .write("data/secret/1.in", "1\n5\n")
        .write("data/secret/1.ans", "5\n")
        .write("submissions/accepted/a.c", total("long long"));
    let before = names(&package);
    stress(&package, &["submissions/accepted/a.c", "--time", "2s"])
        .exits(0)
        .says(SHAPE)
        .omits("Kept");
    assert_eq!(names(&package), before);
}

#[test]
fn a_typed_shape_is_kept_and_never_replaced_and_a_flag_outranks_it() {
    let folder = folder("");
    let small = "n: 1..9; a[n]: 1..9";
    stress(&folder, &["A.c", "--input", small, "--narrow"])
        .exits(0)
        .omits("Kept");
    stress(&folder, &["A.c", "--input", small])
        .exits(0)
        .says("Kept the shape in A.shape");
    stress(
        &folder,
        &["A.c", "--input", SHAPE, "--reference", "fixed.c"],
    )
    .exits(1)
    .says("A.shape is left as it is");
    assert_eq!(folder.read("A.shape"), format!("{small}\n"));
    folder.write("A.shape", "#: tiem = 2s\n");
    folder
        .run(&["A.c"])
        .exits(2)
        .says("A.shape: line 1: there is no rule `tiem`");
}

#[test]
fn a_statements_dialogue_is_no_case_for_an_interactor() {
    let project = Project::empty();
    let interactor = r#"int n, guess; fscanf(fopen(argv[1], "r"), "%d", &n); printf("%d\n", n); fflush(stdout); return scanf(" ! %d", &guess) != 1 || guess != n;"#;
    project
        .write(
            "judge.toml",
            "contest = true\n[tasks.A]\ninteractive = true\n",
        )
        .case("A/sample-1", "5\n\nyes\n", "? 1\n\n! 5\n")
        .write(
            "A.c",
            c_program("", r#"int n; scanf("%d", &n); printf("! %d\n", n);"#),
        )
        .write(
            "inter.c",
            format!("#include <stdio.h>\nint main(int argc, char **argv) {{ {interactor} }}"),
        );
    project
        .run(&["A.c", "--interactor", "inter.c"])
        .exits(2)
        .says("A has no test")
        .says("dialogue");
    stress(
        &project,
        &["A.c", "--interactor", "inter.c", "--input", "n: 1..9"],
    )
    .exits(0);
}
