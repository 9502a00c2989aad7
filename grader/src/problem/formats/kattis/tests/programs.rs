//! Submissions, validators and what is expected of them.

use super::*;

#[test]
fn validators_are_used_when_the_version_says_so() {
    let files = [
        ("output_validators/v/v.cc", ""),
        ("output_validators/README.md", ""),
    ];
    let used = |manifest| {
        let task = task(manifest, &files);
        (task.checkers().len(), task.interactor().is_some())
    };
    assert_eq!(used(""), (0, false));
    assert_eq!(used("validation: custom"), (1, false));
    assert_eq!(used("validation: custom interactive"), (0, true));
    assert_eq!(used("problem_format_version: 2023-07-draft"), (1, false));
    assert_eq!(
        used(&format!("{NEW}type: [pass-fail, interactive]")),
        (0, true)
    );
}

#[test]
fn submissions_are_files_bundles_or_skipped() {
    let files = [
        ("submissions/accepted/a.cpp", ""),
        ("submissions/accepted/b.py", ""),
        ("submissions/accepted/old.py", "#!/usr/bin/env python2\n"),
        ("submissions/accepted/c.hs", ""),
        ("submissions/accepted/d.c", ""),
        ("submissions/accepted/e/e.cpp", ""),
        ("submissions/accepted/e/lib/e.h", ""),
        ("include/python3/__main__.py", ""),
    ];
    let task = task(
        &format!("{NEW}languages: [cpp, python2, python3, haskell]"),
        &files,
    );
    let skipped = task
        .solutions
        .iter()
        .filter(|solution| solution.skip.is_some());
    let skipped: Vec<_> = skipped.map(|solution| &solution.name).collect();
    assert_eq!(
        skipped,
        ["accepted/c.hs", "accepted/d.c", "accepted/old.py"]
    );
    assert!(matches!(
        solution(&task, "accepted/a.cpp").source,
        Source::File(_)
    ));
    for (name, language, entry, places) in [
        (
            "accepted/b.py",
            "python",
            Some("__main__.py"),
            ["__main__.py", "b.py"],
        ),
        ("accepted/e", "cpp", None, ["e.cpp", "lib/e.h"]),
    ] {
        let Source::Bundle(bundle) = &solution(&task, name).source else {
            panic!("{name} is not a bundle");
        };
        assert_eq!(
            (bundle.language.as_deref(), bundle.entry.as_deref()),
            (Some(language), entry)
        );
        assert!(
            bundle
                .files
                .iter()
                .map(|(place, _)| place)
                .eq(places.map(Path::new))
        );
    }
}

#[test]
fn folders_mean_different_things_in_the_two_versions() {
    let names = [
        "accepted/a.c",
        "run_time_error/a.c",
        "time_limit_exceeded/a.c",
        "unusual/a.c",
    ];
    let paths = names.map(|name| format!("submissions/{name}"));
    let files = paths.each_ref().map(|path| (path.as_str(), ""));
    let bounds = |task: &Task| {
        task.solutions
            .iter()
            .map(|s| s.sets_time_limit)
            .collect::<Vec<_>>()
    };
    let (legacy, new) = (task("", &files), task(NEW, &files));
    assert_eq!(bounds(&legacy), [true, false, false]);
    assert_eq!(bounds(&new), [true, true, false, false]);

    let slow = |task: &Task| solution(task, names[2]).expectation.rules[0].clone();
    assert_eq!(slow(&legacy).overall, Some(Overall::Suffices));
    assert_eq!(
        slow(&legacy).permitted,
        [Accepted, WrongAnswer, TimeLimit, OutputLimit]
    );
    assert_eq!(slow(&new).overall, None);
    assert_eq!(slow(&new).permitted, [Accepted, TimeLimit, OutputLimit]);
    let crashes = solution(&new, names[1]).expectation.verdicts();
    assert_eq!(crashes, [RuntimeError, MemoryLimit, OutputLimit]);
}

#[test]
fn submissions_yaml_replaces_or_adds_rules() {
    let yaml = "
wrong_answer: {permitted: [AC, WA, TLE]}
wrong_answer/{a, b}.c:
  score: [10, 20]
  message: odd
  secret/z: {permitted: [AC]}
gone/*: {authors: Someone}
";
    let files = [
        ("submissions/submissions.yaml", yaml),
        ("submissions/wrong_answer/b.c", ""),
    ];
    let package = try_package(NEW_SCORING, &files).unwrap();
    let solution = &package.task.solutions[0];
    let [folder, by_name, group] = &solution.expectation.rules[..] else {
        panic!("{solution:?}");
    };
    assert!(folder.permitted.contains(&TimeLimit));
    let bounds = |case| solution.expectation.bounds_time_limit_on(case);
    assert!(bounds("secret/z/1") && !bounds("sample/1"));
    assert_eq!(folder.required, [WrongAnswer, OutputLimit]);
    assert_eq!(
        (by_name.score, by_name.message.as_deref()),
        (Some((10.0, 20.0)), Some("odd"))
    );
    assert_eq!(
        (group.cases.as_deref(), &group.permitted[..]),
        (Some("secret/z"), &[Accepted][..])
    );
    assert!(matches!(&package.notices[..], [notice] if notice.contains("gone/*: matches no")));
}

#[test]
fn a_tie_between_languages_goes_as_in_problemtools() {
    for (names, meant) in [(["a.py", "v.cpp"], "cpp"), (["a.java", "v.py"], "python")] {
        let paths = names.map(|name| format!("output_validator/{name}"));
        let task = task(NEW, &paths.each_ref().map(|path| (path.as_str(), "")));
        let source = &task.checkers()[0].source;
        assert!(
            matches!(source, Source::Bundle(bundle) if bundle.language.as_deref() == Some(meant))
        );
    }
}
