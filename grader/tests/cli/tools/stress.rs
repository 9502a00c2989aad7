//! `grader stress`

use crate::support::{Outcome, Project, c_program, lacks};

const SETTINGS: &str = "[tasks.t]
generator = 'cases/t/gen.c'
validator = 'cases/t/valid.c'
reference = 'ref.c'
";

/// `next` reads a number in a range, `end` demands the end of the input, and both reject by `abort`.
const LIBRARY: &str = r#"
long next(long low, long high) { long x; if (scanf("%ld", &x) != 1 || x < low || x > high) abort(); return x; }
void end(void) { char c; if (scanf(" %c", &c) == 1) abort(); }
long any(long low, long high) { return low + random() % (high - low + 1); }
"#;

const ARRAY: &str = r#"printf("%d\n", size);
    for (int i = 0; i < size; i++) printf("%ld%c", any(1, 1000000000), i + 1 < size ? ' ' : '\n');"#;
/// Each task's one program is its validator, its reference and, with `BUG` set, its faulty variant.
const SUM: &str = r#"long sum = 0;
    for (long n = next(1, 1000); n--;) { long x = next(1, 1000000000); if (!BUG || x % 97) sum += x; }
    end(); printf("%ld\n", sum);"#;

fn generator(body: &str) -> String {
    let start = "srandom(atoi(argv[1])); int size = atoi(argv[2]);";
    c_program(LIBRARY, &format!("{start}\n{body}"))
}

fn program(body: &str, has_bug: bool) -> String {
    c_program(&format!("{LIBRARY}int BUG = {};", u8::from(has_bug)), body)
}

fn task(generates: &str, solves: &str) -> Project {
    let project = Project::empty();
    project
        .write("judge.toml", SETTINGS)
        .write("cases/t/gen.c", generator(generates))
        .write("cases/t/valid.c", program(solves, false))
        .write("solutions/t/ref.c", program(solves, false))
        .write("solutions/t/bug.c", program(solves, true));
    project
}

fn without(key: &str) -> String {
    let lines = SETTINGS.lines().filter(|line| !line.starts_with(key));
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// The times for searching and shrinking are so long that no machine is too slow for them.
fn stress(project: &Project, flags: &[&str]) -> Outcome {
    project.run(
        &[
            &[
                "stress", "t", "--seed", "1", "--budget", "600", "--for", "600",
            ],
            flags,
        ]
        .concat(),
    )
}

/// Removes the cases that `stress` has saved, which would otherwise fail first.
fn forget_findings(project: &Project) {
    for file in project.root.join("cases/t").read_dir().unwrap().flatten() {
        if file.file_name().to_string_lossy().starts_with("stress-") {
            std::fs::remove_file(file.path()).unwrap();
        }
    }
}

/// The input that `stress` printed.
#[track_caller]
fn shrunk(outcome: Outcome) -> String {
    let text = outcome.exits(1).text;
    let lines = text.lines().skip_while(|line| !line.starts_with("Input ("));
    let lines = lines.skip(1).map_while(|line| line.strip_prefix("| "));
    lines.flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn a_thousand_numbers_shrink_to_one_and_become_a_case() {
    let project = task(ARRAY, SUM);
    let found = stress(&project, &["--size", "1000"]).says("Output of ref.c:\n| 97\n");
    let rerun = found.stdout.lines().last().unwrap().to_owned();
    assert_eq!(shrunk(found.says("Output of bug.c:\n| 0\n")), "1\n97\n");
    let rerun = Vec::from_iter(rerun.split_whitespace().skip(1));
    project.judge(&rerun).exits(1).gives("bug.c", "WA", "97");

    // The saved case now fails first, and the same input comes from a generator that ignores SIZE.
    assert_eq!(
        shrunk(stress(&project, &[]).says("Input (case stress-")),
        "1\n97\n"
    );
    forget_findings(&project);
    project.write("cases/t/gen.c", generator(&format!("size = 1000; {ARRAY}")));
    assert_eq!(shrunk(stress(&project, &[])), "1\n97\n");
    assert_eq!(project.root.join("cases/t").read_dir().unwrap().count(), 4);
}

#[test]
fn the_generator_alone_shrinks_without_a_validator() {
    let project = task(ARRAY, SUM);
    project.write("judge.toml", without("validator"));
    let found = stress(&project, &["--size", "1e3"]).omits("cut down");
    assert!(shrunk(found).starts_with("1\n"));
}

#[test]
fn helpers_may_be_scripts() {
    if lacks("python3") {
        return;
    }
    let project = task(ARRAY, SUM);
    let generates = "import random, sys\nrandom.seed(int(sys.argv[1]))\nprint(1000)\n\
        print(*(random.randint(1, 10**9) for _ in range(1000)))";
    let validates = "n = int(input())\na = list(map(int, input().split()))\n\
        assert len(a) == n > 0 and min(a) > 0";
    let settings = SETTINGS.replace("gen.c", "gen.py");
    project
        .write("judge.toml", settings.replace("valid.c", "valid.py"))
        .write("cases/t/gen.py", generates)
        .write("cases/t/valid.py", validates);
    assert_eq!(shrunk(stress(&project, &[])), "1\n97\n");
}

#[test]
fn a_graph_shrinks_the_same_at_any_number_of_jobs() {
    let graph = r#"printf("60 100\n");
        for (int i = 0; i < 100; i++) { long u = any(1, 59); printf("%ld %ld\n", u, any(u + 1, 60)); }"#;
    let counts_distinct_edges = r#"static char seen[61][61];
        long n = next(1, 60), distinct = 0;
        for (long m = next(0, 100); m--;) { long u = next(1, n), v = next(u + 1, n); distinct += BUG || !seen[u][v]++; }
        end(); printf("%ld\n", distinct);"#;
    let project = task(graph, counts_distinct_edges);
    let alone = stress(&project, &["-j1"]);
    forget_findings(&project);
    let together = stress(&project, &["-j5"]);
    assert_eq!(alone.stdout, together.stdout);
    assert_eq!(shrunk(alone), "2 2\n1 2\n1 2\n");
}

#[test]
fn a_string_shrinks_within_one_of_several_tests() {
    let strings = r#"printf("20\n");
        for (int t = 0; t < 20; t++) {
            long n = any(1, 80); printf("%ld\n", n);
            while (n--) putchar(any('a', 'f'));
            puts("");
        }"#;
    let finds_a_word = r#"char s[100];
        for (long t = next(1, 20); t--;) {
            long n = next(1, 80);
            if (scanf("%99s", s) != 1 || strlen(s) != n) return 1;
            puts(!BUG && strstr(s, "cafe") ? "YES" : "NO");
        }
        end();"#;
    let project = task(strings, finds_a_word);
    assert_eq!(shrunk(stress(&project, &[])), "1\n4\ncafe\n");
}

#[test]
fn a_crash_stays_the_same_crash() {
    // Smaller inputs fail too, but in another way.
    let crashes = r#"long n = next(1, 1000);
        for (long i = 0; i < n; i++) next(1, 1000000000);
        end();
        if (BUG && n >= 3) raise(SIGFPE);
        puts("0"); return BUG;"#;
    let found = stress(&task(ARRAY, crashes), &["--size", "50"]).says("t/bug.c gets RE");
    assert_eq!(shrunk(found.says("SIGFPE")), "3\n1 1 1\n");
}

#[test]
fn a_tle_is_a_finding_unless_it_is_expected() {
    let spins = r#"long n = next(1, 9); end(); while (BUG && n >= 3) {} puts("0");"#;
    let project = task(r#"printf("%d\n", size);"#, spins);
    let flags = ["--size", "4", "--time", "200ms", "--runs", "1"];
    let found = stress(&project, &flags).says("t/bug.c gets TLE");
    assert_eq!(shrunk(found.says("--time 200ms")), "3\n");

    let expected = format!("{SETTINGS}expect = {{ 'bug.c' = 'TLE' }}");
    project.write("judge.toml", expected);
    stress(&project, &flags)
        .exits(0)
        .says("No failure in 1 input");
}

#[test]
fn the_tasks_checker_and_files_are_used() {
    // Any divisor but 1 will do. The faulty variant takes the least, and misses 7.
    let divides = r#"if (access("t.in", R_OK) == 0) freopen("t.in", "r", stdin), freopen("t.out", "w", stdout);
        long n = next(2, 1000), d = BUG ? 2 : n; end();
        while (n % d) d++;
        printf("%ld\n", BUG && d == 7 ? 1 : d);"#;
    let checks = r#"long n, d;
        fscanf(fopen(argv[1], "r"), "%ld", &n);
        if (fscanf(fopen(argv[3], "r"), "%ld", &d) != 1 || d < 2) return 3;
        return fscanf(fopen(argv[2], "r"), "%ld", &d) != 1 || d < 2 || n % d;"#;
    let project = task(r#"printf("%ld\n", any(2, 1000));"#, divides);
    let rules = "io = 'files'\nchecker = { program = 'cases/t/check.c', protocol = 'testlib' }";
    project
        .write("judge.toml", format!("{SETTINGS}{rules}"))
        .write("cases/t/check.c", c_program("", checks));
    assert_eq!(shrunk(stress(&project, &[])), "7\n");

    // The checker refuses the first peer's output as an answer, which is not the checker's fault.
    forget_findings(&project);
    project.write("judge.toml", without("reference") + rules);
    assert_eq!(shrunk(stress(&project, &[]).says("bug.c")), "7\n");

    project.write("cases/t/check.c", c_program("", "abort();"));
    stress(&project, &[]).exits(2).says("JE");
}

#[test]
fn with_no_reference_variants_disagree_and_no_case_is_saved() {
    let project = task(ARRAY, SUM);
    project.write("judge.toml", without("reference"));
    let found = stress(&project, &[]).says("ref.c and bug.c disagree");
    assert_eq!(shrunk(found), "1\n97\n");
    assert_eq!(project.read(".grader/outputs/t/stress.in"), "1\n97\n");
    assert_eq!(project.root.join("cases/t").read_dir().unwrap().count(), 2);
}

#[test]
fn a_pass_says_so_when_no_other_variant_gave_an_answer() {
    let project = task(ARRAY, SUM);
    project
        .write("judge.toml", without("reference"))
        .write("solutions/t/ref.c", c_program("", "return 1;"));
    project
        .run(&["stress", "t/bug.c", "--runs", "7"])
        .exits(0)
        .says("Answers were not checked on 7 inputs, since no other variant ran");
}

#[test]
fn a_broken_helper_is_never_a_finding() {
    let project = task(&format!("size = 1000; {ARRAY}"), SUM);
    let (generator, validator) = ("cases/t/gen.c", "cases/t/valid.c");
    let reference = "solutions/t/ref.c";
    let crashes_on_edits = "if (next(0, 1000) < 1000) raise(SIGSEGV);";
    for (path, body, complaint) in [
        (generator, "return 3;", "the generator exited with code 3"),
        (generator, "", "the generator printed nothing"),
        (generator, "oops", "gen.c does not compile"),
        (generator, r#"puts("0");"#, "the validator rejects"),
        (validator, "raise(SIGSEGV);", "the validator was killed"),
        (validator, crashes_on_edits, "on the edited input in"),
        (reference, "return 1;", "the reference, ref.c, got RE"),
        (reference, "oops", "t/ref.c does not compile"),
    ] {
        let sound = project.read(path);
        project.write(path, program(body, false));
        stress(&project, &[])
            .exits(2)
            .says(complaint)
            .omits("Saved");
        project.write(path, sound);
    }
    project.case("t/1", "1\n5\n", "6\n");
    stress(&project, &[])
        .exits(2)
        .says("is itself wrong on case 1");
    project.write("judge.toml", without("generator"));
    stress(&project, &[]).exits(2).says("needs a generator");
}

#[test]
fn a_generator_need_not_go_below_the_sizes_asked_for() {
    let project = task(&format!("if (size < 500) abort(); {ARRAY}"), SUM);
    assert_eq!(shrunk(stress(&project, &["--size", "500"])), "1\n97\n");

    project.write("cases/t/gen.c", generator(r#"puts("1\n5");"#));
    forget_findings(&project);
    let repeated = stress(&project, &["--runs", "3"]).exits(2);
    repeated.says("gave only 1 distinct input");
}

#[test]
fn an_interactive_task_is_stressed_through_its_interactor() {
    let project = Project::copy_of("docs/examples/interactive");
    let settings = "[tasks.guess]
interactor = { program = 'cases/guess/interact.c', protocol = 'kattis' }
generator = 'gen.c'
reference = 'bisect.c'";
    std::fs::remove_file(project.root.join("cases/guess/2.in")).unwrap();
    project
        .write("judge.toml", settings)
        .write("cases/guess/1.in", "3\n")
        .write("gen.c", generator(r#"printf("%d\n", size);"#));
    project
        .run(&["stress", "guess", "--seed=1", "--budget=600"])
        .exits(1)
        .says("guess/count.c gets WA: out of guesses")
        .says("| 8\n");
}
