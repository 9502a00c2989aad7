//! Finds the fields that a noun stands for, as in "all the costs are distinct".

use super::Claims;
use crate::statement::layout::Role;
use crate::statement::pattern::pattern;

impl Claims<'_> {
    /// The fields of the one list that the Input section describes with this noun.
    pub(super) fn called(&self, noun: &str) -> Option<Vec<usize>> {
        let lists = Vec::from_iter(
            (0..self.layout.fields.len()).filter(|&field| self.layout.is_list(field)),
        );
        if pattern!("^(?:grid|map|maze|field|board|table|line|row)s?$").is_match(noun) {
            return self.only_text().map(|field| vec![field]);
        }
        let described = self.described_as(noun)?;
        let mut rows = Vec::from_iter(
            described
                .iter()
                .filter(|field| lists.contains(field))
                .map(|&field| self.layout.fields[field].row),
        );
        // The noun may be found only where the list is counted, as in "the number of cards".
        if rows.is_empty() {
            rows.extend(lists.iter().map(|&field| self.layout.fields[field].row));
        }
        rows.dedup();
        let [row] = rows[..] else {
            return None;
        };
        let fields = self.layout.fields_of_row(row);
        let names = String::from_iter(
            fields
                .iter()
                .map(|&field| self.layout.fields[field].name.base.as_str()),
        );
        let is_place =
            pattern!("^(?:point|position|location|coordinate|cell|square)s?$").is_match(noun);
        // Of several fields on a line, a noun may mean any, unless it is a word for them all.
        match fields.len() {
            1 => Some(fields),
            2 | 3
                if is_place
                    && names.len() == fields.len()
                    && pattern!("^(?:xy|yx|xyz|rc)$").is_match(&names) =>
            {
                Some(fields)
            }
            2 if is_place && names.is_empty() => Some(fields),
            2 if pattern!("^(?:pair|segment|interval|range)s?$").is_match(noun) => Some(fields),
            // A weight is mostly called w.
            _ if !is_place && described.contains(&fields[0]) => {
                let is_initial = |field: &usize| {
                    noun.get(..1).is_some_and(|initial| {
                        initial.eq_ignore_ascii_case(&self.layout.fields[*field].name.base)
                    })
                };
                Some(Vec::from_iter(fields.into_iter().filter(is_initial)))
                    .filter(|fields| fields.len() == 1)
            }
            _ => None,
        }
    }

    /// The fields whose descriptions have this word, if the word is a noun that the section uses.
    pub(super) fn described_as(&self, noun: &str) -> Option<Vec<usize>> {
        let is_no_noun = pattern!(
            r"^(?:some|one|two|first|last|minim\w+|maxim\w+|no|not|any|other|least|most|answers?|results?|sums?|total|products?|differences?|distances?|degrees?|at|to|or|if|on|by|for)$"
        );
        (!is_no_noun.is_match(noun)).then_some(())?;
        let stem = |word: &str| {
            pattern!("(?:ies|y|e?s|e)$")
                .replace(&word.to_lowercase(), "")
                .into_owned()
        };
        let wanted = stem(noun);
        let mut uses = (self.remarks.iter())
            .filter(|remark| {
                remark.role != Role::Sentence
                    && remark.text.split(' ').any(|word| stem(word) == wanted)
            })
            .peekable();
        let is_general =
            pattern!("^(?:point|position|location|coordinate|cell|pair)s?$").is_match(noun);
        (uses.peek().is_some() || is_general)
            .then(|| uses.flat_map(|remark| remark.topic.clone()).collect())
    }

    pub(super) fn only_text(&self) -> Option<usize> {
        let mut texts = (0..self.layout.fields.len()).filter(|&field| self.is_text(field));
        texts.next().filter(|_| texts.next().is_none())
    }
}
