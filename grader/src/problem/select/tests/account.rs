//! In random folders, no test is passed over in silence.

use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::{Fixture, mentioned};
use crate::model::plan::Plan;

const FOLDERS: [&str; 4] = ["", "ride/", "r1/a/", "r1/"];
const SOURCES: &str = "A A2 A_v2 A_hard B a main brute sol1 sol2 ride ride2 gates 1 12 gen test";
const TEST_NAMES: &str = "A A1 A2 A_2 A_v2 A_hard B B1 C1 a main brute sol2 ride ride2 gates lamps 1 2 12 big \
    2_big max1 sample-1 gen test mine";
const PLACES: [&str; 10] = [
    "", "", "", "", "tests/", "tests/A/", "A/", "samples/", "data/", "more/x/",
];
/// An input and its answer. `@` is the test's name.
const LAYOUTS: [[&str; 2]; 6] = [
    ["@.in", "@.out"],
    ["@.in", "@.ans"],
    ["@.in.txt", "@.out.txt"],
    ["@_input0.txt", "@_output0.txt"],
    ["in/@.txt", "out/@.txt"],
    ["@.in.gz", "@.out.gz"],
];

fn pick<'a>(random: &mut Rng, words: &'a str) -> &'a str {
    random
        .choice(Vec::from_iter(words.split_whitespace()))
        .unwrap()
}

fn is_judged(plan: &Plan, input: &Path) -> bool {
    let mut cases = plan.tasks.iter().flat_map(|task| &task.cases);
    cases.any(|case| case.input == input)
}

fn is_mentioned(plan: &Plan, input: &Path) -> bool {
    let mentioned = mentioned(plan);
    input.ancestors().any(|place| mentioned.contains(place))
}

struct Planted {
    folder: &'static str,
    /// The part of the path below that folder.
    below: String,
    input: PathBuf,
}

#[test]
fn every_test_is_judged_mentioned_or_another_problems() {
    let (mut judged, mut only_mentioned) = (0, 0);
    for seed in 0..400 {
        let (mut random, fixture) = (Rng::with_seed(seed), Fixture::new(&[]));
        let folders = &FOLDERS[..random.usize(1..=FOLDERS.len())];
        let mut tests = Vec::new();
        for _ in 0..random.usize(1..8) {
            let (folder, place) = (
                *random.choice(folders).unwrap(),
                random.choice(PLACES).unwrap(),
            );
            let (name, layout) = (
                pick(&mut random, TEST_NAMES),
                random.choice(LAYOUTS).unwrap(),
            );
            let [input, answer] = layout.map(|half| format!("{place}{}", half.replace('@', name)));
            [&input, &answer]
                .iter()
                .for_each(|half| fixture.write(&format!("{folder}{half}"), "1\n"));
            let path = fixture.root.join(folder).join(&input);
            tests.push(Planted {
                folder,
                below: input,
                input: path,
            });
        }
        let mut sources = Vec::<(&str, String)>::new();
        let mut earlier = Vec::<Option<Plan>>::new();
        for _ in 0..random.usize(1..5) {
            let folder = *random.choice(folders).unwrap();
            let source = format!("{folder}{}.c", pick(&mut random, SOURCES));
            fixture.write(&source, "");
            sources.push((folder, source));
            // A run that is refused passes nothing, so only a plan can be silent.
            let plans = Vec::from_iter(
                sources
                    .iter()
                    .map(|(_, source)| fixture.plan(&[source]).ok()),
            );
            for (place, (folder, source)) in sources.iter().enumerate() {
                let Some(plan) = &plans[place] else { continue };
                for test in tests.iter().filter(|test| test.folder == *folder) {
                    let input = &test.input;
                    let story = format!(
                        "seed {seed}: {} for {source} of {sources:?}",
                        input.display()
                    );
                    judged += usize::from(is_judged(plan, input));
                    if is_judged(plan, input) || is_mentioned(plan, input) {
                        only_mentioned += usize::from(!is_judged(plan, input));
                        continue;
                    }
                    let before = earlier.get(place).and_then(Option::as_ref);
                    // Only a source with a name of its own can lose a test to a newcomer's name.
                    let stem = source[folder.len()..].trim_end_matches(".c");
                    let may_lose = !["main", "brute", "sol1", "sol2"].contains(&stem)
                        && !test.below.rsplit('/').next().unwrap().starts_with(stem);
                    assert!(
                        may_lose || !before.is_some_and(|plan| is_judged(plan, input)),
                        "hidden: {story}"
                    );
                    assert!(bears_other_name(test, source, &sources), "silent: {story}");
                }
            }
            earlier = plans;
        }
        let Some(whole) = fixture
            .plan(&[])
            .ok()
            .filter(|plan| plan.diagnostics.errors().count() == 0)
        else {
            continue;
        };
        for Planted { input, .. } in &tests {
            assert!(
                is_judged(&whole, input) || is_mentioned(&whole, input),
                "seed {seed}: {}",
                input.display()
            );
        }
    }
    assert!(
        judged > 200 && only_mentioned > 200,
        "{judged} and {only_mentioned}"
    );
}

/// A part of the test's path starts with a neighbouring source's name, or is another letter's.
fn bears_other_name(test: &Planted, source: &str, sources: &[(&str, String)]) -> bool {
    let stem = |source: &str| {
        source[test.folder.len()..]
            .trim_end_matches(".c")
            .to_lowercase()
    };
    let neighbours = sources
        .iter()
        .filter(|(folder, other)| *folder == test.folder && other != source);
    let neighbours = Vec::from_iter(neighbours.map(|(_, other)| stem(other)));
    test.below.to_lowercase().split('/').any(|part| {
        let start = part.split(['.', '_', '-']).next().unwrap();
        crate::problem::is_letter(start) && start != stem(source)
            || neighbours
                .iter()
                .any(|other| part.starts_with(other.split('_').next().unwrap()))
    })
}
