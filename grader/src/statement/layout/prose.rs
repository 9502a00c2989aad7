//! An Input section in sentences: "The first line contains …", "Each of the next m lines …".

use super::items::{self, number};
use super::{Item, Layout, Remark, Role};
use crate::statement::math::{self, Expr, Word};
use crate::statement::page::Sentence;
use crate::statement::pattern::pattern;

#[derive(Default)]
struct Reader {
    layout: Layout,
    remarks: Vec<Remark>,
    sentence: usize,
    /// The block of tests, which lasts to the end.
    tests: Option<usize>,
    /// The field that counts the tests, until their block is opened.
    test_count: Option<usize>,
    /// The block that was named last.
    list: Option<usize>,
    /// Each repeat of that block has several lines.
    is_list_long: bool,
    has_blank_lines: bool,
}

pub fn read(sentences: &[Sentence]) -> Option<(Layout, Vec<Remark>)> {
    let mut reader = Reader::default();
    let second_clause = pattern!(
        r"(?:, and|,|;|and) ((?:the )?(?:second|third|fourth|next|following|last) (?:input |<count> )?lines? (?:contain|ha[sv]|consist|of|each))"
    );
    for (index, sentence) in sentences.iter().enumerate() {
        reader.sentence = index;
        for clause in second_clause.replace_all(&sentence.text, "\n$1").lines() {
            reader.clause(clause)?;
        }
    }
    let Reader {
        layout, remarks, ..
    } = reader;
    let is_filled = |block| layout.rows.iter().any(|row| row.scope.contains(&block));
    (!layout.fields.is_empty() && (0..layout.blocks.len()).all(is_filled))
        .then_some((layout, remarks))
}

/// The forms in `either "1 k u" or "2 a b"`.
pub fn quoted_forms(text: &str) -> Vec<Vec<Word>> {
    let forms = Vec::from_iter(
        pattern!("<c>|<f>")
            .find_iter(text)
            .filter_map(|quoted| form(quoted.as_str())),
    );
    let has_names = forms.iter().any(|form| form.len() > 1);
    if has_names && pattern!(r"\b(?:forms?|formats?|either)\b").is_match(text) {
        forms
    } else {
        Vec::new()
    }
}

fn form(quoted: &str) -> Option<Vec<Word>> {
    let text = quoted.trim_matches(crate::statement::pattern::MARKS);
    let (head, rest) = text.split_once(' ').unwrap_or((text, ""));
    pattern!(r"^(?:\d|[-+?!]|(?-i:[A-Z]+|[a-z]{3,}))$")
        .find(head)
        .filter(|_| quoted.starts_with('‹') || (!rest.is_empty() && head.parse::<u8>().is_ok()))?;
    let rest = math::words(&math::canonical(rest)).filter(|words| {
        words
            .iter()
            .all(|word| word.name().is_some_and(|name| name.base.len() < 4))
    })?;
    Some([vec![Word::Literal(head.to_owned())], rest].concat())
}

impl Reader {
    fn clause(&mut self, text: &str) -> Option<()> {
        let head = pattern!("[—:]").split(text).next().unwrap_or(text);
        let many = pattern!(
            r"(<count>) (?:\( [^()]*\) )?(?:(?:more|following|subsequent|next|other|additional|further|input) )?(pairs of )?(?:lines?|rows) ",
            r"^(?:then |next |finally |after th(?:is|at) )?(?:, )?(<f>) (?:queries|edges|operations|descriptions) follow ",
        );
        let many = many
            .captures(head)
            .filter(|found| found.get(1).is_none_or(|count| count.as_str() != "one"));
        let lists_items = pattern!(
            r"\b(?:contain(?:s|ing)?|consists? of|has|described (?:by|as|with)|given (?:by|as)|represented by|line with) "
        );
        let single = pattern!(
            r"\b(?:first|second|third|fourth|fifth|sixth|next|following|last|only|single|final|one|<ith>) (?:and only |input |given |of )?(?:lines?|row) ",
            r"^(?:you are given|there are|following this is|input will begin with) ",
            r"^(?:the )?input (?:data |file )?(?:contains?|consists of|has|is|starts with|begins with) ",
            r"^(?:each|every|the|a) <tests> (?:contains|consists of|has|is (?:described|given|represented) (?:by|as|with)|begins with|starts with) ",
            r"^(?:then|after th(?:is|at)|next|finally) (?:, )?(?:there (?:is|are)|follows?) ",
        );
        let each = pattern!(
            r"^(?:(?:then|after th(?:is|at)) (?:, )?)?(?:in |on )?(?:each|every) (?:such |of (?:the |these |those )?(?:next |following )?)?(?:lines?|rows?|them|these|query|description) ",
            r"^(?:in |on )?(?:the )?<ith> (?:such |of (?:the |these |those )?(?:next |following )?)?(?:\( <f> \) )?(?:lines?|rows?|them|these|query) ",
        );
        if pattern!(r"(?:empty|blank) line").is_match(text)
            && pattern!("(?:before|preceded)").is_match(text)
            && self.tests.is_none()
        {
            self.has_blank_lines = true;
            return Some(());
        }
        if self.forms(text).is_some() {
            return Some(());
        }
        if let Some(found) = many {
            let (count, rest) = (found.get(1).or(found.get(3))?.as_str(), &text[found.get(0)?.end()..]);
            // "Each test case consists of two lines" only announces the sentences about them.
            let is_tally = number(count).is_some() && !pattern!(r"\b(?:next|following) ").is_match(head) && !pattern!(r"\b(?:each|both) ").is_match(rest);
            if is_tally {
                self.is_list_long |= self.is_list_empty();
            } else {
                let count = number(count).map(Expr::Number).or_else(|| self.layout.count(count))?;
                self.open_list(count, head)?;
                self.is_list_long = found.get(2).is_some();
                return self.row(text, rest, true);
            }
        } else if let Some(found) = each.find(text).filter(|found| self.is_waiting() || (self.list.is_some() && self.replaces_row(&text[found.end()..]))) {
            self.open_tests(head)?;
            return self.row(text, &text[found.end()..], true);
        } else if let Some(found) = single.find(head).filter(|found| pattern!(r"^(?:(?:the|then|in|on|way|following|starts|with|given|description|and|finally|next|after|this|that|for|each|every|<tests>|,|of|consists|contains|is|described|by|an?|input|there|it|followed) )*$").is_match(&head[..found.start()])) {
            let is_of_list = self.list.is_some() && pattern!(r"line of (?:each|the|a|every) (?:query|pair|description|group|block)").is_match(head);
            self.is_list_long |= is_of_list;
            let stays = is_of_list || (self.is_list_long && pattern!("first|second|third").is_match(found.as_str()));
            let rest = &text[found.end()..];
            if items::has_items(rest) {
                self.list = self.list.filter(|_| stays);
                self.open_tests(head)?;
                return self.row(text, rest, false);
            }
        }
        if let Some(found) = lists_items
            .find(head)
            .filter(|found| self.is_waiting() && items::has_items(&text[found.start()..]))
        {
            self.open_tests(head)?;
            return self.row(text, &text[found.start()..], true);
        }
        self.remark(text, Role::Sentence);
        Some(())
    }

    /// Whether a block has been announced, and nothing said of its lines yet.
    fn is_waiting(&self) -> bool {
        let is_empty = |block: &usize| {
            self.layout.rows.iter().all(|row| {
                !row.scope.contains(block)
                    || row.forms[0]
                        .iter()
                        .all(|item| matches!(item, Item::Literal(text) if text.is_empty()))
            })
        };
        self.test_count.is_some() || self.scope().last().is_some_and(is_empty)
    }

    /// In "m lines of two integers. The i-th line contains u and v", both sentences are about one line.
    fn replaces_row(&mut self, rest: &str) -> bool {
        let is_replaced = items::has_items(rest)
            && pattern!("contain|consist").is_match(rest)
            && self.layout.drop_nameless_row();
        self.remarks.iter_mut().for_each(|remark| {
            remark
                .topic
                .retain(|&field| field < self.layout.fields.len())
        });
        self.remarks
            .retain(|remark| remark.role != Role::Kind || !remark.topic.is_empty());
        is_replaced
    }

    fn remark(&mut self, text: &str, role: Role) {
        let topic = self
            .layout
            .fields_of_row(self.layout.rows.len().saturating_sub(1));
        self.remarks.push(Remark {
            sentence: self.sentence,
            text: text.to_owned(),
            topic,
            role,
        });
    }

    fn scope(&self) -> Vec<usize> {
        self.tests.into_iter().chain(self.list).collect()
    }

    fn is_list_empty(&self) -> bool {
        self.list.is_some_and(|list| {
            self.layout
                .rows
                .last()
                .is_none_or(|row| !row.scope.contains(&list))
        })
    }

    /// Opens the block of tests, if this is the first line after their number.
    fn open_tests(&mut self, head: &str) -> Option<()> {
        let is_repeated = self.layout.fields.len() == 1
            && self.layout.blocks.is_empty()
            && pattern!(r"first line|(?:each|the|every) (?:<tests>|query) ").is_match(head);
        if let Some(count) = self.test_count.take().or(is_repeated.then_some(0)) {
            self.tests = Some(self.layout.add_block(Expr::Field(count), true));
            if self.has_blank_lines {
                self.layout
                    .add_forms(&self.scope(), &[vec![Word::Literal(String::new())]])?;
            }
        }
        Some(())
    }

    fn open_list(&mut self, count: Expr, head: &str) -> Option<()> {
        let is_named_again = self.is_list_empty()
            && self
                .list
                .is_some_and(|list| self.layout.blocks[list].count == count);
        let is_of_tests = self
            .test_count
            .is_some_and(|tests| count.fields() == [tests]);
        if is_of_tests {
            self.open_tests(head)?;
        } else if !is_named_again
            && self
                .tests
                .is_none_or(|tests| self.layout.blocks[tests].count.fields() != count.fields())
        {
            if self.test_count.is_some() {
                self.open_tests(head)?;
            }
            self.list = Some(self.layout.add_block(count, false));
        }
        Some(())
    }

    /// Reads the items in `rest`, which is the end of `text`. A list may leave them to the next sentence.
    fn row(&mut self, text: &str, rest: &str, is_repeated: bool) -> Option<()> {
        if self.forms(rest).is_some() {
            return Some(());
        }
        if self.list.is_some()
            && pattern!(r"^(?:that )?describ\w+ the (?:patterns|strings|words) $").is_match(rest)
        {
            return self.row(text, "a string ", is_repeated);
        }
        if !items::has_items(rest) {
            self.remark(rest, Role::Description);
            return Some(());
        }
        self.layout.add_row(&self.scope())?;
        let lines = self.list.filter(|_| {
            is_repeated && !pattern!(r"\b(?:each|<ith>|matrix|table|grid)\b|<ith>").is_match(text)
        });
        let lines = lines.map(|list| self.layout.blocks[list].count.clone());
        let remarks = items::read(&mut self.layout, rest, lines.as_ref(), self.sentence)?;
        self.remarks.extend(remarks);
        let counts_tests =
            pattern!(r"(?:number|amount|count) (?:of )?(?:the |input )?<tests>\b").is_match(text);
        if self.layout.fields.len() == 1 && self.layout.blocks.is_empty() && counts_tests {
            self.test_count = Some(0);
        }
        Some(())
    }

    /// Reads the forms of a query, which come all in one sentence or one at the start of each.
    fn forms(&mut self, text: &str) -> Option<()> {
        let list = self.list?;
        let opening = pattern!(r"^(?:(?:<c>|<f>) (?:, )?)+")
            .find(text)
            .map_or("", |found| found.as_str());
        let joined = opening
            .replace(crate::statement::pattern::MARKS, "")
            .replace(" , ", " ");
        let leading = form(&format!("‹{}›", joined.trim()))
            .filter(|_| pattern!(r"^(?:[—:(]|$)").is_match(&text[opening.len()..]));
        let (forms, rest) = match leading {
            Some(form) => (vec![form], &text[opening.len()..]),
            None => (
                Some(quoted_forms(text)).filter(|forms| forms.len() > 1 && self.is_list_empty())?,
                text,
            ),
        };
        let first = self.layout.fields.len();
        if self.is_list_empty() {
            self.layout.add_forms(&self.scope(), &forms)?;
        } else {
            let row = self.layout.rows.last_mut().filter(|row| {
                row.scope.last() == Some(&list)
                    && matches!(row.forms[0].first(), Some(Item::Literal(_)))
            })?;
            row.forms.push(Vec::new());
            self.layout.add_words(&forms[0])?;
        }
        let topic = (first..self.layout.fields.len()).collect();
        self.remarks.push(Remark {
            sentence: self.sentence,
            text: rest.to_owned(),
            topic,
            role: Role::Description,
        });
        Some(())
    }
}
