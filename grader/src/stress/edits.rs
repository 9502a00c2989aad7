//! Ways to make an input smaller, knowing only that it is lines of tokens.
//!
//! Most edits give an invalid input. The task's validator sorts them out.

use std::ops::Range;

/// How many earlier numbers are tried as the count of what is dropped.
const MOST_COUNTS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Input(Vec<Vec<String>>);

/// A line and a token in it.
type Place = (usize, usize);

#[derive(Clone, Debug)]
pub struct Edit {
    change: Change,
    /// A number to lower by as many as the change drops.
    count: Option<Place>,
    /// How many of what the number counts are dropped, when that is not the change's own length.
    records: Option<usize>,
}

#[derive(Clone, Debug)]
enum Change {
    Lines(Range<usize>),
    /// The same tokens from each of several lines, as in parallel arrays or a matrix.
    Tokens(Range<usize>, Range<usize>),
    /// Rows and the matching columns of a square matrix that starts at this line.
    Square(usize, Range<usize>),
    /// The same characters from one token of each of several lines, as in a string or a grid.
    Characters(Range<usize>, usize, Range<usize>),
    Number(Place, i128),
}

impl Input {
    pub fn parse(text: &str) -> Self {
        Self(
            text.lines()
                .map(|line| {
                    line.split(' ')
                        .filter(|token| !token.is_empty())
                        .map(str::to_owned)
                        .collect()
                })
                .collect(),
        )
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|line| line.join(" ") + "\n").collect()
    }

    /// The edits that drop one of `parts` equal parts of something. `None` once fewer parts have
    /// already split everything into single items.
    pub fn drops(&self, parts: usize) -> Option<Vec<Edit>> {
        let mut edits = Vec::new();
        let mut is_fine_enough = true;
        let mut add =
            |length: usize, counts: Vec<Place>, change: &dyn Fn(Range<usize>) -> Change| {
                is_fine_enough &= parts / 2 >= length.max(1);
                let step = length.div_ceil(parts).max(1);
                for start in (0..length).step_by(step).filter(|_| parts / 2 < length) {
                    let choices = counts.iter().copied().map(Some).chain([None]);
                    edits.extend(choices.map(|count| Edit {
                        change: change(start..length.min(start + step)),
                        count,
                        records: None,
                    }));
                }
            };
        for block in self.blocks() {
            let (first, rows, width) = (block.start, block.len(), self.0[block.start].len());
            // A tree has one edge fewer than its count.
            let row_counts = self.counts((first, 0), |number| number == rows || number == rows + 1);
            if rows == width && rows > 1 {
                add(rows, row_counts.clone(), &|range| {
                    Change::Square(first, range)
                });
            }
            add(rows, row_counts, &|range| {
                Change::Lines(first + range.start..first + range.end)
            });
            if rows > 1 {
                add(
                    width,
                    self.counts((first, 0), |number| number == width),
                    &|range| Change::Tokens(block.clone(), range),
                );
            }
            let length = self.0[first].first().map_or(0, String::len);
            if rows > 1
                && width == 1
                && self.0[block.clone()]
                    .iter()
                    .all(|line| line[0].len() == length)
            {
                add(
                    length,
                    self.counts((first, 0), |number| number == length),
                    &|range| Change::Characters(block.clone(), 0, range),
                );
            }
        }
        for (line, tokens) in self.0.iter().enumerate() {
            let width = tokens.len();
            let mut counts = self.counts((line, 0), |number| number == width);
            counts.extend((self.number((line, 0)) == Some(width as i128 - 1)).then_some((line, 0)));
            if width > 2 || !counts.is_empty() {
                add(width, counts, &|range| {
                    Change::Tokens(line..line + 1, range)
                });
            }
            for (token, word) in tokens
                .iter()
                .enumerate()
                .filter(|(_, word)| word.is_ascii())
            {
                let counts =
                    self.counts((line, token), |number| number == word.len() && number > 1);
                if self.number((line, token)).is_none() || width == 1 && !counts.is_empty() {
                    add(word.len(), counts, &|range| {
                        Change::Characters(line..line + 1, token, range)
                    });
                }
            }
        }
        edits.extend(self.whole_records(parts));
        (!is_fine_enough || !edits.is_empty()).then_some(edits)
    }

    /// The edits that bring one number nearer to zero, boldest first.
    pub fn lowerings(&self, place: Place) -> Vec<Edit> {
        let Some(number) = self.number(place) else {
            return Vec::new();
        };
        let divisors = [10, 7, 5, 3, 2].into_iter().map(|divisor| number / divisor);
        let steps = (2..127)
            .map(|shift| number / (1 << shift))
            .take_while(|&step| step != 0)
            .chain([number.signum()]);
        let mut values: Vec<_> = [0, 1]
            .into_iter()
            .chain(divisors)
            .chain(steps.map(|step| number - step))
            .collect();
        values.retain(|value| value.unsigned_abs() < number.unsigned_abs());
        values.dedup();
        values
            .into_iter()
            .map(|value| Edit {
                change: Change::Number(place, value),
                count: None,
                records: None,
            })
            .collect()
    }

    pub fn places(&self) -> Vec<Place> {
        self.0
            .iter()
            .enumerate()
            .flat_map(|(line, tokens)| (0..tokens.len()).map(move |token| (line, token)))
            .collect()
    }

    pub fn with(&self, edit: &Edit) -> Self {
        let mut lines = self.0.clone();
        let dropped = match &edit.change {
            Change::Lines(range)
            | Change::Tokens(_, range)
            | Change::Square(_, range)
            | Change::Characters(_, _, range) => range.len(),
            Change::Number(..) => 0,
        };
        if let Some((place, number)) = edit
            .count
            .and_then(|place| Some((place, self.number(place)?)))
        {
            lines[place.0][place.1] =
                (number - edit.records.unwrap_or(dropped) as i128).to_string();
        }
        match edit.change.clone() {
            Change::Lines(range) => _ = lines.drain(range),
            Change::Tokens(rows, range) => lines[rows]
                .iter_mut()
                .for_each(|line| _ = line.drain(range.clone())),
            Change::Square(first, range) => {
                let side = lines[first].len();
                lines[first..first + side]
                    .iter_mut()
                    .for_each(|line| _ = line.drain(range.clone()));
                lines.drain(first + range.start..first + range.end);
            }
            Change::Characters(rows, token, range) => {
                for word in lines[rows]
                    .iter_mut()
                    .map(|line| &mut line[token])
                    .filter(|word| word.is_ascii())
                {
                    word.drain(range.clone());
                }
            }
            Change::Number((line, token), value) => lines[line][token] = value.to_string(),
        }
        Self(lines)
    }

    /// Drops whole records, where a number on the first line counts the rest in records of equal
    /// height, as in an input of several tests.
    fn whole_records(&self, parts: usize) -> Vec<Edit> {
        let body = self.0.len().saturating_sub(1);
        let mut edits = Vec::new();
        for place in self.counts((1.min(body), 0), |number| {
            number > 1 && body.is_multiple_of(number)
        }) {
            let records = self.number(place).unwrap_or(1) as usize;
            let (height, step) = (body / records, records.div_ceil(parts));
            for start in (0..records).step_by(step).filter(|_| parts / 2 < records) {
                let end = records.min(start + step);
                let change = Change::Lines(1 + start * height..1 + end * height);
                edits.push(Edit {
                    change,
                    count: Some(place),
                    records: Some(end - start),
                });
            }
        }
        edits
    }

    /// Runs of lines with equally many tokens. A run's first line may be its heading, so each
    /// longer run is also given without it.
    fn blocks(&self) -> Vec<Range<usize>> {
        let (mut blocks, mut start) = (Vec::new(), 0);
        for run in self.0.chunk_by(|a, b| a.len() == b.len()) {
            let end = start + run.len();
            blocks.extend((run.len() > 1).then_some(start + 1..end));
            blocks.push(start..end);
            start = end;
        }
        blocks
    }

    /// Numbers shortly before `place`, or at the top, that could be a count.
    fn counts(&self, (line, token): Place, fits: impl Fn(usize) -> bool) -> Vec<Place> {
        let mut lines: Vec<_> = (line.saturating_sub(2)..=line)
            .rev()
            .chain([0])
            .filter(|&near| near < self.0.len())
            .collect();
        lines.dedup();
        let before = |near: usize| {
            (0..self.0[near]
                .len()
                .min(if near == line { token } else { usize::MAX })
                .min(8))
                .map(move |at| (near, at))
        };
        let is_count = |place: &Place| {
            self.number(*place)
                .and_then(|number| usize::try_from(number).ok())
                .is_some_and(&fits)
        };
        lines
            .into_iter()
            .flat_map(before)
            .filter(is_count)
            .take(MOST_COUNTS)
            .collect()
    }

    fn number(&self, (line, token): Place) -> Option<i128> {
        self.0.get(line)?.get(token)?.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offers(from: &str, to: &str) -> bool {
        let input = Input::parse(from);
        let edits = [2, 4, 8]
            .into_iter()
            .filter_map(|parts| input.drops(parts))
            .flatten();
        edits
            .map(|edit| input.with(&edit).text())
            .any(|text| text == to)
    }

    #[test]
    fn a_count_follows_what_it_describes() {
        assert!(offers("4 9\n5 6 7 8\n", "2 9\n7 8\n"), "an array");
        assert!(offers("3 5 6 7\n", "2 5 6\n"), "a count on the same line");
        assert!(offers("3\n10\n20\n30\n", "2\n10\n30\n"), "one to a line");
        assert!(offers("9 2\n1 2\n3 4\n", "9 1\n3 4\n"), "edges");
        assert!(
            offers("3\n1 2 3\n4 5 6\n", "2\n1 3\n4 6\n"),
            "parallel arrays"
        );
        assert!(offers("2\n1 2\n3 4\n", "1\n4\n"), "a square matrix");
        assert!(offers("4\nabcd\n", "2\ncd\n"), "a string");
        assert!(offers("2\n1\n7\n2\n8 9\n", "1\n2\n8 9\n"), "several tests");
    }

    #[test]
    fn numbers_move_toward_zero() {
        let input = Input::parse("-970 x\n");
        let lowered: Vec<_> = input
            .lowerings((0, 0))
            .iter()
            .map(|edit| input.with(edit).text())
            .collect();
        assert!(
            ["0 x\n", "-97 x\n", "-969 x\n"]
                .iter()
                .all(|text| lowered.contains(&text.to_string()))
        );
        assert!(input.lowerings((0, 1)).is_empty());
    }
}
