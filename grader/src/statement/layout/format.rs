//! A format that is drawn line by line, with dots for what repeats, as AtCoder's are.

use super::{Layout, Remark, Role, differing_index};
use crate::statement::math::{Expr, Name, Word, words};
use crate::statement::page::Sentence;
use crate::statement::pattern::pattern;

type Drawn = Vec<Word>;

/// The most lines that one repeat of a block may have.
const LONGEST_REPEAT: usize = 4;
const MOST_LINES: usize = 200;

pub fn read(sentences: &[Sentence]) -> Option<(Layout, Vec<Remark>)> {
    let start = sentences
        .iter()
        .position(|sentence| sentence.format.is_some())?;
    sentences[..start].iter().find(|sentence| {
        pattern!(r"\bformats?\b|as follows|from standard input").is_match(&sentence.text)
    })?;
    let (mut parts, mut remarks) = (vec![Vec::new()], Vec::new());
    for (index, sentence) in sentences.iter().enumerate() {
        if let Some(line) = &sentence.format {
            parts.last_mut()?.push(split_indices(words(line)?));
            continue;
        }
        parts.push(Vec::new());
        parts
            .last_mut()?
            .extend(super::wording::quoted_forms(&sentence.text));
        remarks.push(Remark {
            sentence: index,
            text: sentence.text.clone(),
            topic: Vec::new(),
            role: Role::Description,
        });
    }
    parts.retain(|lines| !lines.is_empty());
    let (outer, inner) = parts.split_first()?;
    let mut reader = Reader {
        layout: Layout::default(),
        inner: inner.concat(),
    };
    (outer.len() + reader.inner.len() <= MOST_LINES).then_some(())?;
    reader.lines(outer, &[])?;
    // With no line that stands for a test, the tests simply follow their number.
    if !reader.inner.is_empty() {
        let count = Expr::Field(reader.layout.fields.len().checked_sub(1)?);
        reader.inner_block(count, &[], true)?;
    }
    Some((reader.layout, remarks))
}

struct Reader {
    layout: Layout,
    /// The lines that say what a test or a query looks like, until they are used.
    inner: Vec<Drawn>,
}

impl Reader {
    fn lines(&mut self, lines: &[Drawn], scope: &[usize]) -> Option<()> {
        let mut lines = lines.to_vec();
        lines.dedup_by(|second, first| is_dots(first) && is_dots(second));
        let mut rest = &lines[..];
        while !rest.is_empty() {
            let dots = rest.iter().position(|line| is_dots(line));
            let Some(dots) = dots else {
                return rest
                    .iter()
                    .try_for_each(|line| self.layout.add_forms(scope, std::slice::from_ref(line)));
            };
            let (before, after) = (&rest[..dots], &rest[dots + 1..]);
            let are_alike = |first: &[Drawn], second: &[Drawn]| {
                first.iter().map(bases).eq(second.iter().map(bases))
            };
            let length = (1..=LONGEST_REPEAT.min(dots).min(after.len()))
                .find(|&length| are_alike(&before[dots - length..], &after[..length]))?;
            let is_repeat =
                |lines: &&[Drawn]| lines.len() == length && are_alike(lines, &after[..length]);
            let mut start = dots - length;
            while start >= length
                && is_repeat(&&before[start - length..start])
                && is_next(&before[start - length], &before[start])
            {
                start -= length;
            }
            let mut end = length;
            while after
                .get(end..end + length)
                .filter(is_repeat)
                .is_some_and(|next| !starts_block(&next[0]))
            {
                end += length;
            }
            self.lines(&before[..start], scope)?;
            self.block(
                &before[start..start + length],
                &after[end - length..end],
                scope,
            )?;
            rest = &after[end..];
        }
        Some(())
    }

    /// `first` and `last` are the lines of the first and the last repeat.
    fn block(&mut self, first: &[Drawn], last: &[Drawn], scope: &[usize]) -> Option<()> {
        let [from, to] = [first, last].map(|lines| lines[0].iter().find_map(Word::name));
        let (from, to) = (from?, to?);
        let at = differing_index(from, to)?;
        let (count, first_index) = self.layout.span(&from.indices[at], &to.indices[at])?;
        if from.base.len() > 3 && first.concat().len() == 1 {
            return self.inner_block(count, scope, pattern!("case|test").is_match(&from.base));
        }
        let block = self.layout.add_block(count, false);
        self.layout.blocks[block].first_index = first_index;
        let (old, scope) = (&to.indices[at], [scope, &[block]].concat());
        for line in last {
            let line = Vec::from_iter(line.iter().map(|word| with_running_index(word, at, old)));
            // In a triangle the last line is as long as the block, and the first is not.
            let is_triangle = !first.concat().contains(&Word::Dots) && line.contains(&Word::Dots);
            (!is_triangle).then_some(())?;
            self.layout.add_forms(&scope, &[line])?;
        }
        Some(())
    }

    fn inner_block(&mut self, count: Expr, scope: &[usize], is_tests: bool) -> Option<()> {
        let inner = Some(std::mem::take(&mut self.inner)).filter(|lines| !lines.is_empty())?;
        let are_forms = inner
            .iter()
            .all(|line| matches!(line.first(), Some(Word::Literal(_))));
        let scope = [
            scope,
            &[self.layout.add_block(count, is_tests && !are_forms)],
        ]
        .concat();
        if are_forms {
            self.layout.add_forms(&scope, &inner)
        } else {
            self.lines(&inner, &scope)
        }
    }
}

fn is_dots(line: &[Word]) -> bool {
    line == [Word::Dots]
}

fn bases(line: &Drawn) -> Vec<&str> {
    let mut bases = Vec::from_iter(
        line.iter()
            .filter_map(Word::name)
            .map(|name| name.base.as_str()),
    );
    bases.dedup();
    bases
}

/// Whether `second` is the repeat that comes right after `first`.
fn is_next(first: &Drawn, second: &Drawn) -> bool {
    let [first, second] = [first, second].map(|line| line.iter().find_map(Word::name));
    first.zip(second).is_some_and(|(first, second)| {
        differing_index(first, second).is_some_and(|at| first.indices[at].parse::<u8>().is_ok())
    })
}

fn starts_block(line: &Drawn) -> bool {
    line.iter()
        .find_map(Word::name)
        .is_some_and(|name| name.indices.iter().all(|index| index.parse::<u8>().is_ok()))
}

/// Puts `i` where a name of the last repeat has that repeat's number, also in `A_{N,K_N}`.
fn with_running_index(word: &Word, at: usize, last: &str) -> Word {
    let mut word = word.clone();
    if let Word::Name { name, .. } = &mut word {
        for (place, index) in name.indices.iter_mut().enumerate() {
            *index = if place == at && index == last {
                "i".to_owned()
            } else {
                index.replace(&format!("_{last}"), "_i")
            };
        }
    }
    word
}

/// Older statements write `A_{H1} … A_{HW}`, with no comma between the indices.
fn split_indices(mut line: Drawn) -> Drawn {
    let is_joined =
        |name: &&Name| matches!(&name.indices[..], [index] if pattern!(r"^\w1$").is_match(index));
    let firsts = line.iter().filter_map(Word::name).filter(|name| {
        line.iter()
            .filter_map(Word::name)
            .find(|first| first.base == name.base)
            == Some(name)
    });
    let joined = Vec::from_iter(firsts.filter(is_joined).map(|name| name.base.clone()));
    for word in &mut line {
        if let Word::Name { name, .. } = word
            && joined.contains(&name.base)
            && let Some((row, column)) = name
                .indices
                .first()
                .and_then(|index| index.split_at_checked(1))
        {
            name.indices = vec![row.to_owned(), column.to_owned()];
        }
    }
    line
}
