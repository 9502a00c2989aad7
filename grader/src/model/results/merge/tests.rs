use super::*;
use crate::model::results::{Shard, sample};

type Files = Vec<(PathBuf, Report)>;

/// Deals out each solution's cases in a shuffled order.
fn split(whole: &Report, count: usize) -> Files {
    let mut random = fastrand::Rng::with_seed(count as u64);
    let mut runs = Vec::new();
    for solution in &whole.solutions {
        let mut cases = solution.cases.clone();
        random.shuffle(&mut cases);
        runs.extend(cases.into_iter().map(|case| (solution, case)));
    }
    let shard = |index: usize| {
        let held = &runs[runs.len() * (index - 1) / count..runs.len() * index / count];
        let parts = held.chunk_by(|a, b| std::ptr::eq(a.0, b.0));
        let parts = parts.map(|part| SolutionResult {
            cases: part.iter().map(|(_, case)| case.clone()).collect(),
            ..part[0].0.clone()
        });
        let runs = held.len();
        let report = Report {
            shard: Some(Shard { index, count, runs }),
            solutions: parts.collect(),
            ..whole.clone()
        };
        (format!("{index}.json").into(), report)
    };
    (1..=count).map(shard).collect()
}

fn error_after(damage: impl FnOnce(&mut Files)) -> String {
    let mut files = split(&sample::realistic(), 3);
    damage(&mut files);
    merge(files).unwrap_err().to_string()
}

#[test]
fn any_number_of_shards_in_any_order_give_the_whole_run() {
    let mut whole = sample::realistic();
    whole.notices.push("said by every shard".into());
    for count in [1, 2, 3, 7, 100, 130] {
        let mut files = split(&whole, count);
        fastrand::Rng::with_seed(1).shuffle(&mut files);
        assert_eq!(merge(files).unwrap(), whole, "{count} shards");
    }
    assert_eq!(merge(vec![("a".into(), whole.clone())]).unwrap(), whole);
}

#[test]
fn the_merged_run_claims_only_what_holds_of_every_shard() {
    let mut files = split(&sample::realistic(), 3);
    files[1].1.complete = false;
    files[1].1.sandbox.retain(|layer| layer == "seccomp");
    files[1].1.baseline = Some(vec![sample::regression("clocks/linear")]);
    files[2].1.baseline = Some(vec![sample::regression("checker/mirror")]);
    files[2].1.machine.cpu = "another".into();
    files[1].1.solutions[0].limits.time_ms *= 2.0;
    let merged = merge(files).unwrap();
    assert!(!merged.complete);
    assert_eq!(merged.sandbox, ["seccomp"]);
    assert_eq!(merged.baseline.unwrap().len(), 2);
    assert!(merged.notices[0].contains("different processors"));
    let mut notes = merged.solutions.iter().flat_map(|s| &s.notes);
    assert!(notes.any(|note| note.to_string().contains("different limits")));
}

#[test]
fn a_bad_set_of_shards_is_refused_by_name() {
    let refuses = |damage: fn(&mut Files), start: &str| {
        let error = error_after(damage);
        assert!(error.starts_with(start), "{error}");
    };
    refuses(
        |files| drop(files.remove(1)),
        "missing shard 2/3: got only 1.json, 3.json",
    );
    refuses(
        |files| files.push(("copy.json".into(), files[1].1.clone())),
        "shard 2/3 is given twice, as 2.json and as copy.json",
    );
    refuses(
        |files| drop(files[2].1.solutions[0].cases.pop()),
        "3.json is truncated: it holds 33 of 34 runs",
    );
    refuses(|files| files[1].1.interrupted = true, "2.json is truncated");
    refuses(
        |files| files[2].1.plan_hash.push('0'),
        "mismatched shards: 1.json and 3.json",
    );
    refuses(
        |files| files[1] = split(&sample::realistic(), 4).remove(1),
        "mismatched shards: 1.json is one of 3, and 2.json one of 4",
    );
    refuses(
        |files| files[1].1.solutions[0].source_hash.push('0'),
        "mismatched shards: 1.json and 2.json judged different sources of clocks/",
    );
    refuses(
        |files| files[0].1.shard.as_mut().unwrap().index = 0,
        "1.json claims to be shard 0/3",
    );
    refuses(
        |files| files.iter_mut().for_each(|file| file.1.shard = None),
        "cannot merge 1.json, 2.json, 3.json: 1.json is not a shard",
    );
    refuses(Vec::clear, "no results");
}
