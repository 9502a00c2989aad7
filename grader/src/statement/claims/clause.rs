//! Reads a sentence phrase by phrase: first what it is about, then what it says of that.

use regex_lite::Captures;

use super::compare::collapsed;
use super::phrases::{self, Phrase};
use super::{Claim, Claims, Trait, signs};
use crate::statement::math::{self, Expr, Function, Name, Operator, Relation, Span};
use crate::statement::pattern::{MARKS, pattern};

/// A longer sentence is left to a person.
const LONGEST: usize = 1000;
pub const ALPHABET: usize = 26;

#[derive(Default)]
pub struct Clause {
    pub subjects: Vec<Expr>,
    /// The subject is over, and formulas are now values.
    pub has_verb: bool,
    /// The topic may stand in for a subject that the sentence does not name.
    pub is_about_topic: bool,
    pub is_of_length: bool,
    pub is_of_letters: bool,
    pub is_absolute: bool,
    pub is_of_lines: bool,
    pub span: Span,
    pub is_of_amount: bool,
    pub is_of_each: bool,
    /// How many times the clause has said "the sum of".
    pub sums: usize,
    pub values: Vec<String>,
    /// How many of the values are used, where the input says so.
    pub first_letters: Option<Expr>,
}

impl Claims<'_> {
    pub(super) fn clause(&mut self, text: &str, is_about_topic: bool) -> Option<()> {
        (text.len() <= LONGEST).then_some(())?;
        // Copied text has lost the marks around its literals.
        let bare = pattern!(
            r"(=⟧ |(?:exactly|at least|at most) <count> (?:occurrences? of )?|character of <f> is (?:not )?)(?-i:⟦(\d)⟧|([A-Zb-z#.@*|?])) "
        );
        let text = &bare.replace_all(text, "$1‹$2$3› ");
        // "c = `a` or c = `b`" lists the values of `c`.
        let equality = pattern!(r"(or )?⟦([^⟧≤<=]*)=⟧ ‹");
        let first = equality.captures(text).map(|first| first[2].to_owned());
        let text = equality.replace_all(text, |found: &Captures| match found.get(1) {
            Some(_) if first.as_deref() == Some(&found[2]) => "or ‹".to_owned(),
            joint => format!(
                "{}⟦{}⟧ is ‹",
                joint.map_or("", |joint| joint.as_str()),
                &found[2]
            ),
        });
        let is_absolute = pattern!("absolute value").is_match(&text);
        let mut clause = Clause {
            is_about_topic,
            is_absolute,
            ..Clause::default()
        };
        let mut rest = text.trim_start();
        let before = self.facts.len();
        while !rest.is_empty() {
            // A restatement only says again what has been claimed.
            if let Some(length) =
                signs::restatement_length(rest).filter(|_| self.facts.len() > before)
            {
                self.finish(&mut clause)?;
                self.attempt(
                    rest[..length]
                        .trim_start_matches(['(', ',', ' '])
                        .trim_end_matches(") "),
                    false,
                );
                rest = &rest[length..];
                continue;
            }
            let Some(used) = self.step_in(&mut clause, rest) else {
                self.finish(&mut clause);
                return None;
            };
            rest = rest[used..].trim_start();
        }
        self.finish(&mut clause)
    }

    /// Reads one phrase, and returns its length.
    fn step_in(&mut self, clause: &mut Clause, text: &str) -> Option<usize> {
        if let Some(used) = self.comparisons(text) {
            return used;
        }
        let phrase = phrases::first(text);
        let holds_values = matches!(
            phrase,
            Some((
                Phrase::Range
                    | Phrase::Between
                    | Phrase::LengthIs
                    | Phrase::Class(_)
                    | Phrase::Compare(_)
                    | Phrase::Lines
                    | Phrase::FirstLetters,
                _
            ))
        );
        if let Some(used) = (!holds_values).then(|| self.value(clause, text)).flatten() {
            return Some(used);
        }
        let Some((phrase, found)) = phrase else {
            let Some(formula) = pattern!("^<f> ").find(text) else {
                return self.noun(clause, text);
            };
            self.operand(clause, formula.as_str(), &text[formula.end()..])?;
            return Some(formula.end());
        };
        let used = found
            .name("next")
            .map_or(found[0].len(), |next| next.start());
        self.phrase(clause, phrase, &found, &text[used..])?;
        Some(used)
    }

    /// Reads a subject in words, such as "costs" or "weights of the stones".
    fn noun(&mut self, clause: &mut Clause, text: &str) -> Option<usize> {
        (!clause.has_verb && clause.subjects.is_empty() && !clause.is_of_amount).then_some(())?;
        let found = pattern!(
            r"^(?:(<w>) )??(<w>) (?:(?:of|in) (?:the |all |each |this )*<w> )??(?P<next><f> |(?:is|are|has|have|consists?|contains?|do|does|will|lie|only|over) )"
        )
        .captures(text)?;
        let next = found.name("next")?;
        if let Some(adjective) = found.get(1) {
            self.described_as(adjective.as_str())?;
        }
        if next.as_str().starts_with('⟦') {
            return self
                .described_as(&found[2])
                .filter(|_| {
                    found
                        .get(2)
                        .is_some_and(|noun| noun.end() + 1 == next.start())
                })
                .map(|_| next.start());
        }
        let text_field = || {
            self.only_text()
                .filter(|_| clause.is_of_length)
                .map(|field| vec![field])
        };
        let fields = self.called(&found[2]).or_else(text_field)?;
        // "The length of the text" may be that of all its words together.
        let is_whole = clause.is_of_length
            && clause.sums == 0
            && !clause.is_of_each
            && !found[2].ends_with('s');
        (!is_whole || !self.layout.is_list(fields[0])).then_some(())?;
        clause.is_of_lines = fields.len() > 1;
        clause.subjects = fields.into_iter().map(Expr::Field).collect();
        Some(next.start())
    }

    /// Reads comparisons if the text starts with any, and gives their length if they were understood.
    fn comparisons(&mut self, text: &str) -> Option<Option<usize>> {
        let found = pattern!(r"^(?:\( )?(?:⟦[^⟧]*[≤<≥>≠=∈][^⟧]*⟧ (?:or |, |; |and )?)+(?:\) )?")
            .find(text)?
            .as_str();
        let found = pattern!(r"(?:, |; |and )$").replace(found, "");
        let formulas = Vec::from_iter(
            pattern!("<f>")
                .find_iter(&found)
                .map(|formula| formula.as_str()),
        );
        let is_conditional = pattern!(r"^(?:, )?(?:or|if|when|unless|otherwise|means|for (?:some|at least|each <f> such that ⟦[^01]))\b").is_match(&text[found.len()..])
            && !pattern!(r"^(?:, )?(?:if|when) (?:⟦i[≠<]j|⟦\(i,j|provided)").is_match(&text[found.len()..]);
        let is_conditional =
            is_conditional || (found.contains('=') && text[found.len()..].starts_with([':', '—']));
        let read = match found.contains("⟧ or ") {
            _ if is_conditional || found.ends_with("or ") => None,
            true => self.either(&formulas),
            // Each formula is read, even after one that is not understood.
            false => (formulas
                .iter()
                .filter(|formula| self.formula(formula).is_none())
                .count()
                == 0)
                .then_some(()),
        };
        Some(read.map(|()| found.len()))
    }

    /// Reads one item of a list such as "`.`, `#` or `S`".
    fn value(&mut self, clause: &mut Clause, text: &str) -> Option<usize> {
        if !clause.has_verb && !clause.is_about_topic || clause.is_of_length || clause.sums > 0 {
            return None;
        }
        if let Some(joint) = pattern!(r"^(?:and / or|or) ")
            .find(text)
            .filter(|_| !clause.values.is_empty())
        {
            return Some(joint.end());
        }
        // In copied text, a bare sign or capital word is a literal too.
        let item = pattern!(r"^(?:(?:<w> ){1,2}\( (<c>|[.#*]) \) |(<c>|<f>|(?-i:[A-Z][A-Za-z]*|[b-z])|[^\w ,:;()—⟦‹\x22'{}]) (?:\( (?:<w> |⟦\d+⟧ |⟦i⟧ ){1,8}\) )?)").captures(text)?;
        let token = item.get(1).or(item.get(2))?.as_str();
        let inner = token.trim_matches(MARKS);
        let values = if token.starts_with('⟦') {
            Vec::from_iter(inner.split(','))
        } else {
            vec![inner]
        };
        let is_value = |value: &&str| {
            pattern!(r"^(?:-?\d+|[a-z]|[^\w])$").is_match(value)
                && (clause.is_of_letters || self.layout.find(&Name::plain(value)).is_empty())
        };
        let is_subject = pattern!(r"^(?:is|are|has|consists?) ").is_match(&text[item[0].len()..])
            || (clause.subjects.is_empty() && !clause.is_about_topic && self.topic.is_empty());
        let is_word = !token.starts_with(MARKS)
            && (pattern!("^(?:the|each|all|it|english|latin)$").is_match(token)
                || (token.len() > 1 && !clause.has_verb));
        (!is_word
            && !is_subject
            && !inner.contains(' ')
            && !inner.is_empty()
            && (!token.starts_with('⟦') || values.iter().all(is_value)))
        .then_some(())?;
        clause.values.extend(values.into_iter().map(str::to_owned));
        Some(item[0].len())
    }

    /// A formula that compares nothing is a subject, or the length of one.
    fn operand(&mut self, clause: &mut Clause, formula: &str, after: &str) -> Option<()> {
        let mut items = collapsed(&math::list(formula)?)?;
        if let [Expr::Tuple(parts)] = &items[..]
            && parts.contains(&Expr::Dots)
        {
            items = collapsed(parts)?;
        }
        let items = Vec::from_iter(
            items
                .iter()
                .map(|item| item.replaced(&|part| self.alias(part.name()?))),
        );
        let is_known = items
            .iter()
            .all(|item| !self.fields_in(&self.layout.with_products(item)).is_empty());
        let has_subject = clause.has_verb && !clause.subjects.is_empty()
            || clause.is_about_topic
                && clause.subjects.is_empty()
                && !pattern!("^(?:is|are|does) ").is_match(after);
        if clause.is_of_length && has_subject && clause.sums == 0 {
            return self.length_is(clause, &math::expression(formula)?);
        }
        if clause.sums > 0 && has_subject && after.is_empty() {
            return self.bound(clause, Relation::Equal, &math::expression(formula)?, false);
        }
        if clause.has_verb && !clause.subjects.is_empty() {
            pattern!("^(?:and <f> )?(?:is|are|has|consists?|does) ").find(after)?;
            self.finish(clause)?;
        }
        clause.has_verb = false;
        is_known.then(|| clause.subjects.extend(items))
    }

    /// Claims the values that the clause has listed, and starts a new clause.
    pub(super) fn finish(&mut self, clause: &mut Clause) -> Option<()> {
        let next = Clause {
            is_absolute: clause.is_absolute,
            ..Clause::default()
        };
        let mut ended = std::mem::replace(clause, next);
        match ended.values.len() {
            0 => Some(()),
            // "S contains `a`" lists no alphabet.
            1 => None,
            listed => {
                let values = Trait::Among(std::mem::take(&mut ended.values));
                if let Some(count) = ended.first_letters.take() {
                    (listed == ALPHABET).then_some(())?;
                    self.all_have(&mut ended, &Trait::First(count))?;
                }
                if ended.subjects.is_empty() && self.topic.len() > 1 {
                    self.text_subjects(&mut ended)?;
                }
                self.all_have(&mut ended, &values)
            }
        }
    }

    pub(super) fn subjects(&self, clause: &mut Clause) -> Option<Vec<Expr>> {
        if clause.subjects.is_empty() {
            clause.subjects = self.topic.iter().copied().map(Expr::Field).collect();
        }
        clause.has_verb = true;
        Some(clause.subjects.clone()).filter(|subjects| !subjects.is_empty())
    }

    pub(super) fn subject_fields(&self, clause: &mut Clause) -> Option<Vec<usize>> {
        let subjects = self.subjects(clause)?;
        let are_plain = subjects
            .iter()
            .all(|subject| matches!(subject, Expr::Name(_) | Expr::Field(_)));
        (are_plain && clause.sums == 0).then(|| {
            subjects
                .iter()
                .flat_map(|subject| self.fields_in(subject))
                .collect()
        })
    }

    /// The subjects, which must be strings. Of a topic, only the strings count.
    pub(super) fn text_subjects(&mut self, clause: &mut Clause) -> Option<Vec<usize>> {
        if clause.subjects.is_empty() && self.topic.iter().any(|&field| self.is_text(field)) {
            clause.subjects = self
                .topic
                .iter()
                .filter(|&&field| self.is_text(field))
                .map(|&field| Expr::Field(field))
                .collect();
        }
        let fields = Vec::from_iter(
            self.subjects(clause)?
                .iter()
                .flat_map(|subject| self.fields_in(subject)),
        );
        let is_numbers =
            |field: usize| self.layout.fields[field].count.is_some() && !self.is_text(field);
        for field in Vec::from_iter(fields.iter().copied().filter(|&field| !is_numbers(field))) {
            self.claim(Claim::Has(field, Trait::Text))?;
        }
        Some(fields)
    }

    pub(super) fn all_have(&mut self, clause: &mut Clause, wanted: &Trait) -> Option<()> {
        self.subject_fields(clause)?
            .into_iter()
            .try_for_each(|field| self.claim(Claim::Has(field, wanted.clone())))
    }

    /// What a bound is put on: the subjects, their lengths, or the sums of either.
    pub(super) fn terms(&mut self, clause: &mut Clause, is_length: bool) -> Option<Vec<Expr>> {
        let mut terms = match is_length || clause.is_of_length {
            true => self
                .text_subjects(clause)?
                .into_iter()
                .map(length)
                .collect(),
            false if clause.is_absolute => self
                .subjects(clause)?
                .into_iter()
                .map(|subject| Expr::Call(Function::Abs, vec![subject]))
                .collect(),
            false => self.subjects(clause)?,
        };
        if clause.sums > 0 {
            // "The sum of n and m" may be one sum or two.
            (terms.len() == clause.sums).then_some(())?;
            terms = terms
                .into_iter()
                .map(|term| Expr::Call(Function::Sum(clause.span), vec![term]))
                .collect();
        }
        Some(terms)
    }

    pub(super) fn bound(
        &mut self,
        clause: &mut Clause,
        relation: Relation,
        bound: &Expr,
        is_length: bool,
    ) -> Option<()> {
        self.terms(clause, is_length)?
            .iter()
            .try_for_each(|term| self.compare(term, relation, bound))
    }

    pub(super) fn length_is(&mut self, clause: &mut Clause, value: &Expr) -> Option<()> {
        let fields = self.text_subjects(clause)?;
        clause.is_of_length = false;
        if let Some(name) = value.name().filter(|name| self.is_unknown(name)) {
            self.aliases
                .push((name.base.clone(), length(*fields.first()?)));
        }
        fields
            .into_iter()
            .try_for_each(|field| self.rule(&length(field).with(Operator::Equal, value.clone())))
    }
}

pub fn length(field: usize) -> Expr {
    Expr::Call(Function::Length, vec![Expr::Field(field)])
}
