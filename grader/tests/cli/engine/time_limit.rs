//! Time limits that are derived from a package's submissions.

use crate::support::{Project, SUM_C};

#[test]
fn only_a_stated_time_limit_is_scaled() {
    let project = Project::empty();
    project
        .write("problem.yaml", "")
        .write("data/secret/1.in", "5 2\n")
        .write("data/secret/1.ans", "7\n")
        .write("submissions/accepted/a.c", SUM_C);
    let limit_ms = |args: &[&str]| {
        let outcome = project.judge(args).exits(0);
        outcome.solution("accepted/a.c")["limits"]["time_ms"].clone()
    };
    // A limit is rounded up to whole seconds, and this program needs far less than one.
    assert_eq!(limit_ms(&["--time-scale", "7"]), 1000.0);
    assert_eq!(limit_ms(&["--time-scale", "7", "--time", "2s"]), 14000.0);
    project.write(".timelimit", "3");
    assert_eq!(limit_ms(&["--time-scale", "7"]), 21000.0);
}
