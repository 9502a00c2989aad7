//! problem.yaml, and whole packages.

use super::*;

#[test]
fn limits_have_the_formats_defaults() {
    let derived = |multiplier, step_seconds| {
        Some(DerivedTime {
            multiplier,
            step_seconds,
        })
    };
    let legacy = task("", &[]);
    assert_eq!(
        (legacy.limits.time, legacy.derived_time),
        (None, derived(5.0, 1.0))
    );
    assert_eq!(
        (legacy.limits.memory, legacy.limits.output),
        (Some(2048 * MIB), Some(8 * MIB))
    );
    let new = task(&format!("{NEW}limits: {{time_resolution: 0.5}}"), &[]);
    assert_eq!(new.derived_time, derived(2.0, 0.5));

    let ini = [(
        "domjudge-problem.ini",
        "name=a\r\n;timelimit=9\r\ntimelimit='2.5' ; s\r\n",
    )];
    let domjudge = task("problem_format_version: draft", &ini);
    assert_eq!(domjudge.limits.time, Some(Duration::from_millis(2500)));

    let file = [(".timelimit", "1.5\r\n")];
    assert_eq!(
        task("", &file).limits.time,
        Some(Duration::from_millis(1500))
    );
    let fixed = task(
        "\u{feff}limits:\r\n  time_limit: 3\r\n  memory: 64\r\n",
        &file,
    );
    assert_eq!(
        (fixed.limits.time, fixed.derived_time),
        (Some(Duration::from_secs(3)), None)
    );
    assert_eq!(fixed.limits.memory, Some(64 * MIB));
}

#[test]
fn what_cannot_be_judged_is_refused_by_name() {
    let (plain, group) = (("README", ""), |text| {
        ("data/secret/z/test_group.yaml", text)
    });
    let expects = |text| ("submissions/submissions.yaml", text);
    let twice = "output_validator_args: [float_tolerance, 1, float_absolute_tolerance, 1]";
    for (manifest, file, cause) in [
        (
            "type: [scoring, multi-pass]",
            plain,
            "needs an output validator",
        ),
        (
            "type: [submit-answer, interactive]",
            plain,
            "neither interactive nor multi-pass",
        ),
        (
            "type: multi-pass\nlimits: {validation_passes: 1}",
            plain,
            "2 or more",
        ),
        (
            "allow_file_writing: maybe",
            plain,
            "`maybe` is not supported",
        ),
        (
            "",
            ("domjudge-problem.ini", "timelimit = soon"),
            "a number of seconds",
        ),
        (
            "problem_format_version: 2099-01",
            plain,
            "`2099-01` is not supported",
        ),
        ("name: a\nlimits: [\nb: c: d", plain, "problem.yaml:3:"),
        (
            "limits: {memory: 1GB}",
            plain,
            "limits: memory: expected a number",
        ),
        ("limits: {time_limit: 0}", plain, "must be above 0"),
        ("validator_flags: fuzzy", plain, "no flag `fuzzy`"),
        ("validator_flags: float_tolerance", plain, "needs a number"),
        ("validation: custom", plain, "needs an output validator"),
        (
            NEW,
            ("output_validator/v.hs", ""),
            "haskell is not supported",
        ),
        (NEW, ("static_validator/v.py", ""), "static validation"),
        (NEW, group(twice), "already set"),
        (
            NEW,
            expects("accepted: {permitted: [OK]}"),
            "`OK` is not supported",
        ),
        (
            NEW,
            expects("accepted: {permited: [AC]}"),
            "permited: is neither",
        ),
        (NEW, expects("accepted: {score: 1}"), "is not scoring"),
        ("", ("data/secret/2.in", ""), "2.in has no .ans"),
        ("", group("grading: custom"), "custom graders"),
        ("", group("grader_flags: median"), "no flag `median`"),
        (NEW_SCORING, group(""), "needs a number of points"),
        (
            NEW_SCORING,
            group("max_score: 101"),
            "above the max_score of 100",
        ),
        (
            NEW_SCORING,
            group("max_score: 1\nrequire_pass: secret/z"),
            "an earlier group",
        ),
        (
            NEW_SCORING,
            expects("accepted: {secret/z: {score: 1}}"),
            "not a scored group",
        ),
    ] {
        let error = try_package(manifest, &[file, ("submissions/accepted/a.c", "")]).err();
        let error = error.map(|error| format!("{error:#}")).unwrap_or_default();
        assert!(error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn the_examples_in_the_manual_are_read_without_a_notice() {
    for name in ["kattis-legacy", "kattis-scoring"] {
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/examples");
        let package = package_at(&examples.join(name)).unwrap();
        assert_eq!(package.notices, [""; 0]);
        assert_eq!(package.task.solutions.len(), 3);
    }
}
