//! Tells from names alone which source a file is a test of.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crate::problem::cases::{Half, Meaning, meaning, role_of};

/// What people call a solution in a folder that holds one problem.
const PLAIN_NAMES: [&str; 9] = [
    "main", "sol", "soln", "solution", "solve", "code", "program", "source", "submit",
];
/// What people call another attempt at it, alone or after its name.
const VARIANT_WORDS: [&str; 13] = [
    "alt",
    "bf",
    "brute",
    "bruteforce",
    "fast",
    "naive",
    "new",
    "old",
    "opt",
    "slow",
    "stupid",
    "tle",
    "wa",
];
/// What people call an attempt that is slow, and meant to be right.
const BRUTE_FORCE_WORDS: [&str; 7] = [
    "bf",
    "brute",
    "brute_force",
    "bruteforce",
    "naive",
    "slow",
    "stupid",
];
/// How the names of programs that solve nothing begin.
const TOOL_WORDS: [&str; 15] = [
    "build",
    "check",
    "checker",
    "debug",
    "gen",
    "generate",
    "generator",
    "grader",
    "interactor",
    "judge",
    "stress",
    "template",
    "test",
    "tester",
    "validator",
];
/// Words in a test's name that say nothing of whose it is.
const FILLERS: &str = "big case cases corner custom data edge ex example examples generated hand large max \
    min random sample samples small stress tc test testcase testcases testdata tests";
const SEPARATORS: [char; 4] = ['.', '_', '-', ' '];

/// What the name of a source, less its extension, says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    /// `main`, `brute`, `sol2`: a solution to whatever problem is at hand.
    Plain,
    /// `gen`, `checker`.
    Tool,
    /// Anything else is taken for the name of a problem.
    Problem,
}

impl SourceKind {
    pub fn of(stem: &str) -> Self {
        let stem = stem.to_lowercase();
        let mut words = stem
            .split(|c: char| !c.is_alphabetic())
            .filter(|word| !word.is_empty());
        let is_plain = |word: &str| PLAIN_NAMES.contains(&word) || VARIANT_WORDS.contains(&word);
        let Some(first) = words.next().filter(|word| stem.starts_with(word)) else {
            return Self::Problem;
        };
        // `new_year` and `check_sum` are problems.
        let is_known = |word: &str| is_plain(word) || TOOL_WORDS.contains(&word) || word == "v";
        match (
            words.all(is_known),
            is_plain(first),
            TOOL_WORDS.contains(&first),
        ) {
            (true, true, _) => Self::Plain,
            (true, _, true) => Self::Tool,
            _ => Self::Problem,
        }
    }
}

/// `A` of `A_brute`, `brute_A` and `A-v2`. `A2` and `A_hard` may be other problems, and so stay as they are.
pub fn without_variant(stem: &str) -> &str {
    let is_variant = |word: &str| {
        let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
        VARIANT_WORDS.contains(&&*letters.to_lowercase()) || letters == "v" && word != "v"
    };
    match stem.rsplit_once(SEPARATORS) {
        Some((base, word)) if !base.is_empty() && is_variant(word) => base,
        _ => (stem
            .strip_prefix("brute_")
            .filter(|base| !base.is_empty() && *base != "force"))
        .unwrap_or(stem),
    }
}

/// Whether a plain name, such as `brute`, says that there is a better solution beside it.
pub fn is_other_attempt(stem: &str) -> bool {
    VARIANT_WORDS.contains(&&*first_word(stem))
}

/// Whether `stem` names a brute force for the problem, as `brute` and `A_naive` may be for `A`.
pub fn is_brute_force_for(stem: &str, problem: &str) -> bool {
    let word = (stem
        .strip_prefix(problem)
        .and_then(|rest| rest.strip_prefix(SEPARATORS)))
    .or_else(|| stem.strip_suffix(problem)?.strip_suffix(SEPARATORS))
    .unwrap_or(stem);
    is_brute_force_word(word)
}

pub fn is_brute_force_word(word: &str) -> bool {
    BRUTE_FORCE_WORDS.contains(&&*word.to_lowercase())
}

/// Whether `stem` names a tool for the problem, as `A_gen` and `test_A` do for `A`.
pub fn is_tool_of(stem: &str, problem: &str) -> bool {
    let after = stem
        .strip_prefix(problem)
        .and_then(|rest| rest.strip_prefix(SEPARATORS));
    let before = stem
        .strip_suffix(problem)
        .and_then(|rest| rest.strip_suffix(SEPARATORS));
    after
        .or(before)
        .is_some_and(|word| TOOL_WORDS.contains(&word))
}

/// Whether the name is a contest's letter, such as `A`, `b` or `C2`.
pub fn is_letter(name: &str) -> bool {
    matches!(name.as_bytes(), [letter] | [letter, b'1'..=b'9'] if letter.is_ascii_alphabetic())
}

/// What a file or folder is to the source whose name its own begins with.
#[derive(Debug, PartialEq)]
pub enum Claim {
    /// Half of the case with this name.
    Case(String, Half),
    /// `A/`
    Whole,
    Zip,
    /// `a.yml`
    Suite,
    /// `A.testcases`
    Packed,
    /// It looks like a case, but may be another problem's: `A_hard.in`.
    Doubtful,
}

/// The names of the sources in one folder, less their extensions.
#[derive(Default)]
pub struct Stems(HashMap<String, BTreeSet<String>>);

impl Stems {
    pub fn add(&mut self, stem: &str) {
        let spellings = self.0.entry(stem.to_lowercase()).or_default();
        spellings.insert(stem.to_owned());
    }

    /// The sources that could claim a file or folder of this name. The first has the longest name and
    /// wins, so `A1.in` is not A's where there is an `A1.cpp`.
    pub fn claims(&self, name: &str, is_folder: bool) -> impl Iterator<Item = (&str, Claim)> {
        let cuts = (1..=name.len()).rev();
        cuts.filter_map(move |cut| {
            let (start, rest) = name.split_at_checked(cut)?;
            let spellings = self.0.get(&start.to_lowercase())?;
            let stem = spellings.get(start).or(spellings.first())?;
            // `test.cpp` owns `test_input0.txt`, but not `test1.in` or `test/`.
            let is_common = is_filler(start) || role_of(start).is_some();
            if is_common && !rest.starts_with("_input") && !rest.starts_with("_output") {
                return None;
            }
            let claim = match (is_folder, &*rest.to_lowercase()) {
                (true, "") => Claim::Whole,
                (true, _) | (false, "") => return None,
                (_, ".zip") => Claim::Zip,
                (_, ".yml") => Claim::Suite,
                (_, ".testcases") => Claim::Packed,
                _ if rest.starts_with(char::is_alphabetic) => return None,
                (_, rest) if rest.ends_with(".zip") => Claim::Doubtful,
                _ => claim_of_case(stem, rest)?,
            };
            Some((&**stem, claim))
        })
    }
}

/// Reads what follows a source's name. The name itself is kept from the grammar of cases, since a
/// title such as `In and Out` would confuse it.
fn claim_of_case(stem: &str, rest: &str) -> Option<Claim> {
    const STAND_IN: &str = "x";
    let extension = if rest.contains('.') { "" } else { ".txt" };
    match meaning(Path::new(&format!("{STAND_IN}{rest}{extension}"))) {
        Meaning::Case(name, half) | Meaning::Doubtful(name, half) => {
            let label = name.strip_prefix(STAND_IN)?;
            let is_digit = |character: char| character.is_ascii_digit();
            let splits_a_number = stem.ends_with(is_digit) && rest.starts_with(is_digit);
            Some(match is_anonymous(label) && !splits_a_number {
                true => Claim::Case(format!("{stem}{label}"), half),
                false => Claim::Doubtful,
            })
        }
        Meaning::Misnamed => Some(Claim::Doubtful),
        Meaning::Numbered(_) | Meaning::Other => None,
    }
}

/// Whether a case's name says nothing of whose it is: it has only fillers, and at most one number.
pub fn is_anonymous(name: &str) -> bool {
    let words = name.split(|character: char| !character.is_alphabetic());
    let numbers = name.split(|character: char| !character.is_ascii_digit());
    words.filter(|word| !word.is_empty()).all(is_filler)
        && numbers.filter(|number| !number.is_empty()).count() <= 1
}

pub fn is_anonymous_case(file_name: &str) -> bool {
    matches!(meaning(Path::new(file_name)), Meaning::Case(name, _) if is_anonymous(&name))
}

/// The letters that a name starts with, in lower case: `gates` of `Gates_2.in`.
pub fn first_word(name: &str) -> String {
    let mut words = name.split(|character: char| !character.is_alphabetic());
    words.next().unwrap_or_default().to_lowercase()
}

fn is_filler(word: &str) -> bool {
    let is_it = |filler| word.eq_ignore_ascii_case(filler);
    FILLERS.split(' ').any(is_it)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owner(stems: &[&str], name: &str) -> String {
        let mut all = Stems::default();
        stems.iter().for_each(|stem| all.add(stem));
        match all.claims(name, false).next() {
            Some((stem, Claim::Case(case, half))) => format!("{stem}: {case} {half:?}"),
            Some((stem, claim)) => format!("{stem}: {claim:?}"),
            None => "nobody".to_owned(),
        }
    }

    #[test]
    fn a_test_is_its_own_sources_and_no_others() {
        let stems = ["A", "A1", "B", "Answer", "C. In and Out", "7", "test", "é"];
        for (name, expected) in [
            ("A.in", "A: A Input"),
            ("a2.OUT", "A: A2 Answer"),
            ("A.2.in.txt", "A: A.2 Input"),
            ("A_sample_2.ans", "A: A_sample_2 Answer"),
            ("A.out2", "A: A.2 Answer"),
            ("A1.in", "A1: A1 Input"),
            ("A1_input0.txt", "A1: A1_0 Input"),
            ("A12.in", "A1: Doubtful"),
            ("B2_input0.txt", "B: Doubtful"),
            ("B_hard.in", "B: Doubtful"),
            ("Answer_input0.txt", "Answer: Answer_0 Input"),
            (
                "C. In and Out_output3.txt",
                "C. In and Out: C. In and Out_3 Answer",
            ),
            ("70.in", "7: Doubtful"),
            ("É1.in", "é: é1 Input"),
            ("B.zip", "B: Zip"),
            ("Bin.txt", "nobody"),
            ("AB.in", "nobody"),
            ("A.cpp", "nobody"),
            ("test1.in", "nobody"),
        ] {
            assert_eq!(owner(&stems, name), expected, "{name}");
        }
    }

    #[test]
    fn a_name_tells_a_solution_from_a_tool_and_a_problem() {
        for (stem, sort) in [
            ("Main", SourceKind::Plain),
            ("sol2_brute", SourceKind::Plain),
            ("gen", SourceKind::Tool),
            ("new_year", SourceKind::Problem),
            ("check_sum", SourceKind::Problem),
            ("4main", SourceKind::Problem),
        ] {
            assert_eq!(SourceKind::of(stem), sort, "{stem}");
        }
        let bases = ["A_brute", "brute_A", "A-v2", "A_2", "A_hard"].map(without_variant);
        assert_eq!(bases, ["A", "A", "A", "A_2", "A_hard"]);
    }
}
