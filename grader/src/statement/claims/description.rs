//! Reads the words that say what items stand for, which may hold a rule in passing.

use super::{Claim, Claims, GraphTrait, signs};
use crate::statement::math;
use crate::statement::pattern::pattern;

/// At how many places a description is tried for the end of a rule.
const MOST_PAUSES: usize = 4;

impl Claims<'_> {
    pub(super) fn description(&mut self, text: &str) -> bool {
        let text = text.trim_start_matches(", ");
        let is_count = pattern!("^(?:the )?(?:length|size|number|amount) of").is_match(text);
        let is_about_text = self.topic.iter().any(|&field| self.is_text(field)) && !is_count;
        let may_list_values = pattern!(r"^(?:<f> |each |both |all |in the range )").is_match(text)
            && (!text.contains('=') || text.contains("⟧ or ⟦"));
        if is_about_text
            || may_list_values
            || signs::is_restrictive(text)
            || text.contains("absolute")
        {
            // Words that only explain may follow the rule.
            let pauses = pattern!(r"\b(?:that|for|and which) |, ")
                .find_iter(text)
                .map(|pause| pause.start());
            let ends = Vec::from_iter(pauses.take(MOST_PAUSES).chain([text.len()]));
            let is_plain = |rest: &str| {
                !signs::is_restrictive(rest)
                    && !pattern!(
                        r"<c>|⟦[^⟧]*\d|\b(?:or|not?|letters?|digits?|characters?|symbols?|length)\b"
                    )
                    .is_match(rest)
            };
            if ends
                .into_iter()
                .rev()
                .any(|end| end > 0 && is_plain(&text[end..]) && self.attempt(&text[..end], true))
            {
                return true;
            }
        }
        if is_about_text
            && pattern!(r"^(?:, )?(?:of|consist|each|contain|with|that)").is_match(text)
        {
            self.clause(text, true);
        }
        let text = self.without_bounds(text);
        // Bounds that stand before other words hold by themselves.
        let bounds = pattern!(r"^(?:⟦[^⟧]*[≤<][^⟧]*⟧ (?:, )?)+")
            .find(&text)
            .map_or("", |bounds| bounds.as_str());
        if !bounds.is_empty() && bounds.len() < text.len() && bounds.ends_with(", ") {
            self.attempt(bounds, false);
        }
        // "At most r parcels" says what the r of this line means.
        let text = pattern!(
            r"(?:at most|at least|exactly|no more than|more than) (⟦[a-z](?:_\w)?⟧) (<w>) "
        )
        .replace_all(&text, |found: &regex_lite::Captures| {
            let fields = math::expression(&found[1])
                .map(|name| self.fields_in(&name))
                .unwrap_or_default();
            let is_meaning = fields.iter().any(|field| self.topic.contains(field))
                && !pattern!("^(?:of|and|or|in|for|characters|letters|digits)$")
                    .is_match(&found[2]);
            found[if is_meaning { 2 } else { 0 }].to_owned() + " "
        });
        let is_of_single_values = self.topic.iter().all(|&field| !self.layout.is_list(field));
        // "The number of even elements" says nothing of that number.
        (is_count
            && is_of_single_values
            && !self.topic.is_empty()
            && !pattern!(r"guarantee|\b(?:is|are)\b|[≤<≥>≠?]").is_match(&text))
            || !signs::is_restrictive(&text)
            || signs::is_explanation(&text)
            || self.permission(&text)
            || self.rule_in_passing(&text).is_some()
    }

    /// Reads the one rule in a description such as "the heights of the trees in ascending order".
    fn rule_in_passing(&mut self, text: &str) -> Option<()> {
        let rule = pattern!(
            r"(?:(?:given|sorted|listed) )?in (?:the |an? )?(?:strictly )?(?:non-)?(?:increasing|decreasing|ascending) order $",
            r"^(?:the )?(?:(?:elements|contents) of )?(?:the |a )?(?:(?:given|initial|first|second) )?(permutation )(?:<f> )?(?:itself )?$",
            r"(connect(?:s|ing) two (?:different|distinct) <w> )",
        )
        .captures(text)?;
        (!signs::is_restrictive(&text.replace(&rule[0], ""))).then_some(())?;
        if rule.get(2).is_some() {
            return self.claim(Claim::Graph(GraphTrait::NoLoops));
        }
        let words = rule.get(1).or(rule.get(0))?.as_str();
        (self.topic.len() == 1 && self.attempt(words, true)).then_some(())
    }
}
