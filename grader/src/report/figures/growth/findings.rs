//! What a comparison at rising sizes comes to, in sentences. They hold users' text.

use crate::base::terms::Verdict;
use crate::base::text::thousands;
use crate::model::results::{Growth, Point, Report};

/// A lead counts only when it is this large, both as a ratio and in time.
const LEAD_RATIO: f64 = 1.4;
const LEAD_MS: f64 = 0.5;

/// Overtakings, then failures on hard inputs, then the answers that nothing checked, then the variants that did not run.
pub fn remarks(report: &Report, growths: &[Growth]) -> Vec<String> {
    let overtakings = growths
        .iter()
        .flat_map(|growth| overtakings(growth, growths));
    let unchecked = growths.iter().filter_map(|growth| {
        let first = growth.points.iter().find(|point| point.unchecked)?;
        let (name, size) = (&growth.name, thousands(first.size));
        Some(format!(
            "From size {size}, only {name} gave an answer, so it was not checked."
        ))
    });
    let absent = report
        .solutions
        .iter()
        .filter(|solution| solution.why_not_run.is_some());
    let absent =
        absent.map(|solution| format!("{} did not run: {}.", solution.name, solution.verdict));
    let hard = growths.iter().filter_map(|growth| {
        let (name, input) = (&growth.name, growth.hard_input.as_ref()?);
        Some(format!(
            "{name} passes random inputs, but not the hard one with {input}. Only random inputs were tried below the bound."
        ))
    });
    overtakings
        .chain(hard)
        .chain(unchecked)
        .chain(absent)
        .collect()
}

/// The sizes between which a lead changed hands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Crossing {
    behind_at: u64,
    ahead_at: u64,
}

fn overtakings(growth: &Growth, all: &[Growth]) -> Vec<String> {
    let passed = all
        .iter()
        .filter_map(|other| Some((crossing(growth, other)?, &*other.name)));
    let mut passed = Vec::from_iter(passed);
    passed.sort();
    let sentence = |group: &[(Crossing, &str)]| {
        let (crossing, others) = (group[0].0, list(group.iter().map(|&(_, name)| name)));
        let [from, to] = [crossing.behind_at, crossing.ahead_at].map(thousands);
        format!(
            "{} overtakes {others} between sizes {from} and {to}.",
            growth.name
        )
    };
    passed.chunk_by(|a, b| a.0 == b.0).map(sentence).collect()
}

/// Where `growth` comes from behind `other` to lead it for good.
fn crossing(growth: &Growth, other: &Growth) -> Option<Crossing> {
    let pairs = (growth.points.iter()).filter_map(|ours| Some((ours, other.at(ours.size)?)));
    let leads = |point, other| leads(point, other, growth.error_ms());
    let (behind, _) = pairs.clone().rfind(|(ours, theirs)| leads(theirs, ours))?;
    let mut later = pairs.filter(|(ours, _)| ours.size > behind.size);
    let (ahead, _) = later.find(|(ours, theirs)| leads(ours, theirs))?;
    Some(Crossing {
        behind_at: behind.size,
        ahead_at: ahead.size,
    })
}

fn leads(point: &Point, other: &Point, error_ms: f64) -> bool {
    let (at_most, at_least) = (point.cpu_ms + error_ms, other.cpu_ms - error_ms);
    point.verdict == Verdict::Accepted
        && matches!(other.verdict, Verdict::Accepted | Verdict::TimeLimit)
        && at_least > (at_most * LEAD_RATIO).max(at_most + LEAD_MS)
}

/// Which variants pass at the bound or, where the runs leave that open, at the largest size run.
pub fn closing(report: &Report, growths: &[Growth]) -> Option<String> {
    let largest = *Growth::sizes(growths).last()?;
    let is_disputed = |point: &&Point| point.disputed;
    let disputes = growths
        .iter()
        .filter_map(|growth| growth.points.iter().find(is_disputed));
    if let Some(size) = disputes.map(|point| point.size).min() {
        let parties = growths
            .iter()
            .filter(|growth| growth.at(size).is_some_and(|at| at.disputed));
        return Some(format!(
            "At size {}, {} disagree; --reference names the one to trust.",
            thousands(size),
            list(parties.map(|growth| &*growth.name))
        ));
    }
    let fails_by = |growth: &Growth, size| growth.first_failure().is_some_and(|at| at.size <= size);
    let is_settled = |&bound: &u64| {
        let passes = |growth: &Growth| growth.largest_passing >= Some(bound);
        growths.iter().any(passes) || growths.iter().all(|growth| fails_by(growth, bound))
    };
    let (size, place) = match report.growth_bound.filter(is_settled) {
        Some(bound) => (bound, format!("At the bound, size {}", thousands(bound))),
        None => (
            largest,
            format!("At size {}, the largest that was run", thousands(largest)),
        ),
    };
    let (mut passing, mut failing, mut open) = (Vec::new(), Vec::new(), Vec::new());
    for growth in growths {
        match growth {
            _ if growth.largest_passing >= Some(size) => passing.push(&*growth.name),
            _ if fails_by(growth, size) => failing.push(&*growth.name),
            _ => open.push(&*growth.name),
        }
    }
    let clauses = match passing.is_empty() && open.is_empty() {
        true => vec![Some("no variant passes".to_owned()), furthest(growths)],
        false => vec![
            clause(&passing, "passes", "pass"),
            clause(&failing, "does not pass", "do not pass"),
            clause(&open, "was not run there", "were not run there"),
        ],
    };
    let clauses = Vec::from_iter(clauses.into_iter().flatten()).join("; ");
    let beyond = report.growth_bound.filter(|&bound| bound > size);
    let beyond = beyond.map(|bound| format!(" The bound is {}.", thousands(bound)));
    Some(format!("{place}: {clauses}.{}", beyond.unwrap_or_default()))
}

fn furthest(growths: &[Growth]) -> Option<String> {
    let size = growths
        .iter()
        .filter_map(|growth| growth.largest_passing)
        .max()?;
    let leaders = growths
        .iter()
        .filter(|growth| growth.largest_passing == Some(size));
    let names = Vec::from_iter(leaders.map(|growth| &*growth.name));
    let who = clause(&names, "gets", "get")?;
    Some(format!("{who} furthest, to {}", thousands(size)))
}

fn clause(names: &[&str], singular: &str, plural: &str) -> Option<String> {
    let verb = if names.len() == 1 { singular } else { plural };
    (!names.is_empty()).then(|| format!("{} {verb}", list(names.iter().copied())))
}

fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    match Vec::from_iter(names).split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        Some((only, _)) => (*only).to_owned(),
        None => String::new(),
    }
}
