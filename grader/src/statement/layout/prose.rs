//! An Input section in sentences: "The first line contains …", "Each of the next m lines …".

use super::items::{self, number};
use super::wording::{clauses, form, quoted_forms};
use super::{Field, Item, Layout, Remark, Role};
use crate::statement::math::{Expr, Operator, Word};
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
    /// A later sentence speaks of a first line, so something of several lines repeats.
    has_first_line_ahead: bool,
    /// Any mention of a line makes a row. Only samples can show that such a reading is right.
    is_eager: bool,
}

pub fn read(sentences: &[Sentence], is_eager: bool) -> Option<(Layout, Vec<Remark>)> {
    let mut reader = Reader {
        is_eager,
        ..Reader::default()
    };
    let texts = Vec::from_iter(sentences.iter().map(|sentence| clauses(&sentence.text)));
    let last_first_line = texts
        .iter()
        .rposition(|text| pattern!("first line").is_match(text));
    for (index, text) in texts.iter().enumerate() {
        reader.sentence = index;
        reader.has_first_line_ahead = last_first_line > Some(index);
        text.lines().try_for_each(|clause| reader.clause(clause))?;
    }
    let Reader {
        layout, remarks, ..
    } = reader;
    let is_filled = |block| layout.rows.iter().any(|row| row.scope.contains(&block));
    (!layout.fields.is_empty() && (0..layout.blocks.len()).all(is_filled))
        .then_some((layout, remarks))
}

impl Reader {
    fn clause(&mut self, text: &str) -> Option<()> {
        let head = pattern!("[—:]").split(text).next().unwrap_or(text);
        let many = pattern!(
            r"(<count>) (?:\( [^()]*\) )?(?:(?:more|following|subsequent|next|other|additional|further|input) )?(pairs of )?(?:lines?|rows) ",
            r"^(?:then |next |finally |after th(?:is|at) )?(?:, )?(<f>) (?:queries|edges|operations|descriptions) follow ",
        );
        let many = many.captures(head).filter(|found| {
            found
                .get(1)
                .is_none_or(|count| number(count.as_str()) != Some(1))
        });
        let lists_items = pattern!(
            r"\b(?:contain(?:s|ing)?|consists? of|has|includes|(?:begins|starts) with|described (?:by|as|with)|given (?:by|as)|represented by|line with) "
        );
        let single = pattern!(
            r"\b(?:first|second|third|fourth|fifth|sixth|next|following|last|only|single|final|one|<ith>) (?:and only |input |given |of )?(?:lines?|row) ",
            r"^(?:you are given|there are|following this is|input will begin with) ",
            r"^(?:the )?input (?:data |file )?(?:contains?|consists? of|has|is|starts with|begins with) ",
            r"^(?:(?:the )?(?:description|input) (?:of|for) )?(?:each|every|the|a) (?:<ith> )?<tests> (?:description )?(?:contains|consists? of|has|is|begins with|starts with) ",
            r"^(?:then|after th(?:is|at)|next|finally) (?:, )?(?:there (?:is|are)|follows?) ",
        );
        let each = pattern!(
            r"^(?:(?:then|after th(?:is|at)) (?:, )?)?(?:in |on )?(?:each|every) (?:such |of (?:the |these |those )?(?:next |following )?)?(?:lines?|rows?|them|these|query|description) ",
            r"^both (?:lines|of them) ",
            r"^(?:in |on )?(?:the )?<ith> (?:such |of (?:the |these |those )?(?:next |following )?)?(?:\( <f> \) )?(?:lines?|rows?|them|these|query) ",
        );
        if pattern!(r"(?:empty|blank) (?:line|string)|first line of each <tests> is empty")
            .is_match(text)
            && pattern!("before|preceded|is empty").is_match(text)
            && self.tests.is_none()
        {
            self.has_blank_lines = true;
            return Some(());
        }
        if self.forms(text).is_some() {
            return Some(());
        }
        if self.is_eager && many.is_none() && self.continues_line(head) {
            let remarks = items::read(&mut self.layout, text, None, self.sentence)?;
            self.remarks.extend(remarks);
            return Some(());
        }
        if let Some(found) = many {
            let (count, rest) = (found.get(1).or(found.get(3))?.as_str(), &text[found.get(0)?.end()..]);
            // "Each test case consists of two lines" only announces the sentences about them.
            let is_announcement = number(count).is_some() && (self.has_first_line_ahead || !self.is_eager) && !pattern!(r"\b(?:next|following) ").is_match(head) && !pattern!(r"\b(?:each|both) ").is_match(rest);
            if is_announcement {
                self.is_list_long |= self.is_list_empty();
            } else {
                let count = number(count).map(Expr::Number).or_else(|| self.layout.count(count))?;
                if let (Expr::Binary(Operator::Times, lines, repeats), true) = (&count, self.has_first_line_ahead)
                    && lines.is_constant()
                {
                    return self.open_groups((**repeats).clone(), head, rest);
                }
                self.open_list(count, head)?;
                self.is_list_long = found.get(2).is_some();
                return self.row(text, rest, true);
            }
        } else if let Some(found) = each.find(text).filter(|found| self.is_waiting() || (self.list.is_some() && self.replaces_row(&text[found.end()..]))) {
            self.open_tests(head)?;
            return self.row(text, &text[found.end()..], true);
        } else if let Some(found) = single.find(head).filter(|found| self.is_eager || pattern!(r"^(?:(?:the|then|in|on|way|following|starts|with|given|description|and|finally|next|after|this|that|for|each|every|<tests>|,|of|consists|contains|is|described|by|an?|input|there|it|followed) )*$").is_match(&head[..found.start()])) {
            let is_of_list = self.list.is_some() && pattern!(r"line of (?:each|the|a|every) (?:query|pair|description|group|block)").is_match(head);
            self.is_list_long |= is_of_list;
            let stays = is_of_list || (self.is_list_long && pattern!("first|second|third").is_match(found.as_str()));
            let rest = &text[found.end()..];
            let is_filled = self.is_eager && found.as_str().contains("line") && pattern!("^(?:<w> ){0,5}(?:contain|consist|has|describ)").is_match(rest);
            if items::has_items(rest) || is_filled {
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
        if self.is_eager
            && (self.layout.rows.is_empty() || self.is_waiting())
            && items::has_items(text)
            && text.contains(['≤', '<'])
        {
            self.open_tests(head)?;
            return self.row(text, text, true);
        }
        self.remark(text, Role::Sentence);
        Some(())
    }

    /// Whether a sentence such as "Then k integers follow" goes on with the line that ends with `k`.
    fn continues_line(&self, head: &str) -> bool {
        let list = pattern!(
            r"^(?:(?:then|after|that|this|it|is|followed|by|follows?|the|next|following|there|are|,) )+(<f>) (?:<w> ){0,2}(?:integers|numbers) "
        );
        let count = list
            .captures(head)
            .and_then(|found| self.layout.count(&found[1])?.field());
        count.is_some_and(|count| count + 1 == self.layout.fields.len())
            && !pattern!(r"\blines?\b").is_match(head)
    }

    /// "The next 2t lines" are t groups of lines, which the sentences after this one describe.
    fn open_groups(&mut self, count: Expr, head: &str, rest: &str) -> Option<()> {
        if self.layout.fields.len() == 1 && self.layout.blocks.is_empty() {
            self.test_count = Some(0);
        } else {
            self.open_list(count, head)?;
            self.is_list_long = true;
        }
        self.remark(rest, Role::Description);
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
            && pattern!("contain|consist|^has |^(?:begins|starts) with").is_match(rest)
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
        if !items::has_items(rest) {
            // In "the ratings — integers r_1, …, r_n", the items come second.
            if let Some((about, items)) = rest
                .split_once(['—', ':'])
                .filter(|(_, items)| self.is_eager && items::has_items(items))
            {
                self.row(text, items.trim_start(), is_repeated)?;
                self.remark(about, Role::Description);
                return Some(());
            }
            if self.is_eager && !(self.has_first_line_ahead && self.is_waiting()) {
                self.layout.add_row(&self.scope())?;
                self.layout.add_field(Field {
                    is_vague: true,
                    first_index: 1,
                    ..Field::default()
                })?;
            }
            self.remark(rest, Role::Description);
            return Some(());
        }
        self.layout.add_row(&self.scope())?;
        let lines = self.list.filter(|_| {
            is_repeated && !pattern!(r"\b(?:each|matrix|table|grid)\b|<ith>").is_match(text)
        });
        let lines = lines.map(|list| self.layout.blocks[list].count.clone());
        let remarks = items::read(&mut self.layout, rest, lines.as_ref(), self.sentence)?;
        self.remarks.extend(remarks);
        let counts_tests =
            pattern!(r"(?:number|amount|count) (?:of )?(?:the |input )?(?:sub-)?<tests>\b")
                .is_match(text);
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
