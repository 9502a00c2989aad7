//! Reads the names that people and learning platforms give to files and folders.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::problem::beside::{SourceKind, without_variant};
use crate::problem::listing::{name_of, stem_of};
use crate::problem::markers::person_in;
use crate::problem::solutions::header;

/// Finds a task by its name, whatever the capitals, the accents and the signs between the words.
pub struct TaskNames<'a> {
    all: &'a [String],
    by_letters: HashMap<String, &'a str>,
}

impl<'a> TaskNames<'a> {
    pub fn new(all: &'a [String]) -> Self {
        let entry = |task: &'a String| (words(task).concat(), task.as_str());
        Self {
            all,
            by_letters: all.iter().map(entry).collect(),
        }
    }

    /// The task whose name is the whole of `name`.
    pub fn called(&self, name: &str) -> Option<&'a str> {
        let alike = self.by_letters.get(&words(name).concat())?;
        // `1-11` and `11-1` have the same letters.
        let same = self.all.iter().find(|task| task.eq_ignore_ascii_case(name));
        Some(same.map_or(alike, String::as_str))
    }

    /// The task that is named in `Problem A`, `sum (1)` or `boj2231`, unless several are. The words of the
    /// `author` count only if no others name a task, since a person may be called Max.
    pub fn mentioned_in(&self, name: &str, author: &str) -> Option<&'a str> {
        let (all, authors) = (
            words(without_variant(without_copy_number(name))),
            words(author),
        );
        let unsigned = all.strip_prefix(&*authors).or(all.strip_suffix(&*authors));
        let mut others = unsigned.unwrap_or(&all).to_vec();
        others.retain(|word| !authors.contains(word) || word.len() == 1);
        // `lab1_2` is for task 2, so a number is parted from its word only as a last resort.
        let parted = [&others, &all].map(|words| with_numbers_apart(words));
        [others, all]
            .iter()
            .chain(&parted)
            .find_map(|words| self.only_one_in(words))
    }

    fn only_one_in(&self, words: &[String]) -> Option<&'a str> {
        let (mut found, mut rest) = (BTreeSet::new(), words);
        while !rest.is_empty() {
            let task_in = |length| Some((*self.by_letters.get(&rest[..length].concat())?, length));
            let longest = (1..=rest.len()).rev().find_map(task_in);
            found.extend(longest.map(|(task, _)| task));
            rest = &rest[longest.map_or(1, |(_, length)| length)..];
        }
        found.pop_first().filter(|_| found.is_empty())
    }

    /// The task of a file in a person's folder. Where there is one task, `main` will do for its name.
    pub fn of_file(&self, file: &Path, home: &Path) -> Option<&'a str> {
        self.named_by(file, home).or_else(|| match self.all {
            [only] if SourceKind::of(&stem_of(file)) == SourceKind::Plain => Some(only.as_str()),
            _ => None,
        })
    }

    /// The task that a file's path or header names. The name of the person's folder is no clue.
    pub fn named_by(&self, file: &Path, home: &Path) -> Option<&'a str> {
        let folders = (file.ancestors().skip(1)).take_while(|folder| *folder != home);
        let clues = Vec::from_iter(folders.map(name_of).chain([stem_of(file)]));
        let author = person_in(&name_of(home)).to_owned();
        let exactly = |clue: &String| self.called(without_copy_number(clue));
        (clues.iter().find_map(exactly))
            .or_else(|| self.called(&header::task_name(file)?))
            .or_else(|| (clues.iter().rev()).find_map(|clue| self.mentioned_in(clue, &author)))
    }
}

/// In lower case and without accents. A capital starts a word, as in `ProblemA`.
pub fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_small) = (String::new(), false);
    for letter in name.nfkd().filter(|&letter| !is_combining_mark(letter)) {
        spaced.extend((follows_small && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
        follows_small = letter.is_lowercase();
    }
    let words = spaced.split(|letter: char| !letter.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

fn with_numbers_apart(words: &[String]) -> Vec<String> {
    let parts = |word: &String| {
        let letters = Vec::from_iter(word.chars());
        let runs = letters.chunk_by(|a, b| a.is_numeric() == b.is_numeric());
        Vec::from_iter(runs.map(String::from_iter))
    };
    words.iter().flat_map(parts).collect()
}

/// A browser saves a second `sum.cpp` as `sum (1).cpp`.
fn without_copy_number(name: &str) -> &str {
    let numbered = name
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once('('));
    let copy = numbered.filter(|(_, number)| number.parse::<u32>().is_ok());
    copy.map_or(name, |(original, _)| original.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_is_found_however_a_person_spells_it() {
        let tasks = ["1", "1-11", "11-1", "a", "cafe", "max", "sum", "two-sum"].map(String::from);
        let (tasks, home) = (TaskNames::new(&tasks), Path::new("/class/Max Born"));
        assert_eq!(tasks.mentioned_in("Le Van A_sum", "Le Van A"), Some("sum"));
        for (file, task) in [
            ("SUM.CPP", Some("sum")),
            ("sum (1).cpp", Some("sum")),
            ("1 (2).cpp", Some("1")),
            ("1-11.cpp", Some("1-11")),
            ("Cafe\u{301}.py", Some("cafe")),
            ("TwoSum.java", Some("two-sum")),
            ("two_sum_final.py", Some("two-sum")),
            ("ProblemA.java", Some("a")),
            ("max.c", Some("max")),
            ("Max_Born_sum.c", Some("sum")),
            ("Sum/src/Main.java", Some("sum")),
            ("bai1.py", Some("1")),
            ("lab1_sum.py", Some("sum")),
            ("sum_v1.py", Some("sum")),
            ("s2024sum_final.py", Some("sum")),
            ("max_v2.py", Some("max")),
            ("main.cpp", None),
            ("summer.cpp", None),
            ("cafe_or_sum.cpp", None),
        ] {
            assert_eq!(tasks.of_file(&home.join(file), home), task, "{file}");
        }
    }
}
