//! From the comparisons of a formula to rules about fields.

use super::{Claim, Claims, Trait};
use crate::statement::math::{self, Chain, Expr, Function, Name, Operator, Relation};

/// Makes each `a_1, …, a_n` of a list into one name.
pub fn collapsed(items: &[Expr]) -> Option<Vec<Expr>> {
    let base = |item: &Expr| match item {
        Expr::Tuple(parts) => parts
            .iter()
            .map(|part| Some(part.name()?.base.clone()))
            .collect(),
        _ => item.name().map(|name| vec![name.base.clone()]),
    };
    let mut items = items.to_vec();
    while let Some(dots) = items.iter().position(|item| *item == Expr::Dots) {
        let wanted = base(items.get(dots + 1)?)?;
        let is_alike = |item: &&Expr| base(item).as_ref() == Some(&wanted);
        let start = dots - items[..dots].iter().rev().take_while(is_alike).count();
        let end = dots + 1 + items[dots + 1..].iter().take_while(is_alike).count();
        let lasts = items[end - 1].names();
        let each = items[start].replaced(&|part| {
            let mut name = part.name()?.clone();
            let last = lasts.iter().find(|last| last.base == name.base)?;
            name.indices
                .iter_mut()
                .zip(&last.indices)
                .filter(|(first, last)| first != last)
                .for_each(|(first, _)| *first = Name::EVERY.to_owned());
            Some(Expr::Name(name))
        });
        (start < dots).then(|| items.splice(start..end, [each]).count())?;
    }
    Some(items)
}

fn comparison(left: Expr, relation: Relation, right: Expr) -> Option<Expr> {
    Some(match relation {
        Relation::Less => left.with(Operator::Less, right),
        Relation::AtMost => left.with(Operator::AtMost, right),
        Relation::Equal => left.with(Operator::Equal, right),
        Relation::Unequal => left.with(Operator::Unequal, right),
        Relation::AtLeast => right.with(Operator::AtMost, left),
        Relation::Greater => right.with(Operator::Less, left),
        Relation::Among => return None,
    })
}

impl Claims<'_> {
    pub(super) fn formula(&mut self, formula: &str) -> Option<()> {
        math::chains(formula)?
            .into_iter()
            .try_for_each(|chain| self.chain(chain))
    }

    /// `x ≠ y or …`, and `a_i = -1 or 1 ≤ a_i ≤ n`.
    pub(super) fn either(&mut self, formulas: &[&str]) -> Option<()> {
        let only = |formula: &&str| {
            <[Chain; 1]>::try_from(math::chains(formula)?)
                .ok()
                .map(|[chain]| chain)
        };
        let chains: Vec<Chain> = formulas.iter().map(only).collect::<Option<_>>()?;
        let (ranges, singles): (Vec<Chain>, Vec<Chain>) = chains
            .into_iter()
            .partition(|chain| chain.relations.len() > 1);
        let sides = |chain: &Chain| <[Expr; 2]>::try_from(chain.groups.concat()).ok();
        let pairs: Vec<[Expr; 2]> = singles.iter().map(sides).collect::<Option<_>>()?;
        let are_all = |relation| singles.iter().all(|chain| chain.relations[0] == relation);
        if let (Ok([range]), [[name, value]], true) = (
            <[Chain; 1]>::try_from(ranges),
            &pairs[..],
            are_all(Relation::Equal),
        ) {
            (range.groups[1] == [name.clone()]).then_some(())?;
            self.each_has(name.name()?, &Trait::Also(value.constant()?))?;
            return self.chain(range);
        }
        (singles.len() == formulas.len()).then_some(())?;
        if are_all(Relation::Unequal) {
            let [left, right] = [0, 1]
                .map(|side| Expr::Tuple(pairs.iter().map(|pair| pair[side].clone()).collect()));
            return self.compare(&left, Relation::Unequal, &right);
        }
        if let [[Expr::Name(name), _], ..] = &pairs[..]
            && are_all(Relation::Equal)
            && pairs
                .iter()
                .all(|[left, right]| left.name() == Some(name) && right.is_constant())
        {
            return self.compare(
                &pairs[0][0],
                Relation::Among,
                &Expr::Tuple(pairs.iter().map(|pair| pair[1].clone()).collect()),
            );
        }
        let rules = pairs
            .into_iter()
            .zip(&singles)
            .map(|([left, right], chain)| comparison(left, chain.relations[0], right));
        self.rule(
            &rules
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .reduce(|left, right| left.with(Operator::Or, right))?,
        )
    }

    fn chain(&mut self, mut chain: Chain) -> Option<()> {
        if let Some(dots) = chain.groups.iter().position(|group| *group == [Expr::Dots]) {
            let base = chain.groups.get(dots + 1)?.first()?.name()?.base.clone();
            let is_element = |group: &&Vec<Expr>| matches!(&group[..], [Expr::Name(name)] if name.base == base && !name.indices.is_empty());
            let start = dots
                - chain.groups[..dots]
                    .iter()
                    .rev()
                    .take_while(is_element)
                    .count();
            let end = dots
                + 1
                + chain.groups[dots + 1..]
                    .iter()
                    .take_while(is_element)
                    .count();
            let each = collapsed(&chain.groups[start..end].concat())?;
            // In `0 = a_1 < … < a_n = x`, the first and the last element are also the bounds.
            for at in [start.checked_sub(1), Some(end - 1)].into_iter().flatten() {
                if chain.relations.get(at) == Some(&Relation::Equal) {
                    let sides = [at, at + 1].map(|side| chain.groups[side].first().cloned());
                    let [Some(left), Some(right)] = sides else {
                        return None;
                    };
                    matches!(chain.relations[start], Relation::Less | Relation::AtMost)
                        .then_some(())?;
                    self.rule(&left.with(Operator::Equal, right))?;
                    chain.relations[at] = Relation::AtMost;
                }
            }
            let order = chain.relations.drain(start..end - 1).next()?;
            (!chain.relations.contains(&Relation::Equal)).then_some(())?;
            self.order(each.first()?.name()?, order)?;
            chain.groups.splice(start..end, [each]);
        }
        let groups: Vec<Vec<Expr>> = chain
            .groups
            .iter()
            .map(|group| collapsed(group))
            .collect::<Option<_>>()?;
        for (pair, &relation) in groups.windows(2).zip(&chain.relations) {
            for left in &pair[0] {
                pair[1]
                    .iter()
                    .try_for_each(|right| self.compare(left, relation, right))?;
            }
        }
        Some(())
    }

    pub(super) fn compare(&mut self, left: &Expr, relation: Relation, right: &Expr) -> Option<()> {
        let says_where = |index: &Expr, other: &Expr| {
            let is_unused = |name: &Name| {
                other
                    .names()
                    .iter()
                    .all(|other| !other.indices.contains(&name.base))
            };
            index
                .name()
                .is_some_and(|name| self.is_index(name) && is_unused(name))
        };
        if says_where(left, right) || says_where(right, left) {
            return Some(());
        }
        match (left, relation, right) {
            (Expr::Call(Function::Abs, _), Relation::Equal, Expr::Name(name))
                if self.is_unknown(name) =>
            {
                self.aliases.push((name.base.clone(), left.clone()));
                Some(())
            }
            (Expr::Name(name), Relation::Among, Expr::Tuple(values)) => {
                let values = values
                    .iter()
                    .map(|value| value.constant().map(|number| number.to_string()));
                self.each_has(name, &Trait::Among(values.collect::<Option<_>>()?))
            }
            (Expr::Name(first), _, Expr::Name(second))
                if first.base == second.base
                    && self.fields(first) != self.fields(second)
                    && self.step(first, second).is_some() =>
            {
                let is_forward = self.step(first, second)? > 0;
                let turned = [
                    (Relation::Less, Relation::Greater),
                    (Relation::AtMost, Relation::AtLeast),
                ]
                .into_iter()
                .flat_map(|(up, down)| [(up, down), (down, up)]);
                let relation = if is_forward {
                    relation
                } else {
                    turned
                        .into_iter()
                        .find(|pair| pair.0 == relation)
                        .map_or(relation, |pair| pair.1)
                };
                self.order(
                    &Name {
                        base: first.base.clone(),
                        indices: vec!["i".to_owned()],
                    },
                    relation,
                )
            }
            // `a_{i,j} ≠ a_{i,k}` is said of each row.
            (Expr::Name(first), Relation::Unequal, Expr::Name(second))
                if self.is_other_repeat(left, right)
                    && first.indices.len() == 2
                    && first.indices.first() == second.indices.first() =>
            {
                let indices = vec![first.indices[0].clone(), Name::EVERY.to_owned()];
                self.distinct(&[Expr::Name(Name {
                    indices,
                    ..first.clone()
                })])
            }
            (_, Relation::Unequal, _) if self.is_other_repeat(left, right) => {
                self.distinct(std::slice::from_ref(left))
            }
            (Expr::Tuple(firsts), Relation::Unequal, Expr::Tuple(seconds))
                if firsts.len() == seconds.len() =>
            {
                if firsts
                    .iter()
                    .all(|first| first.name().is_some_and(|name| self.is_index(name)))
                {
                    return Some(());
                }
                let reversed = Expr::Tuple(seconds.iter().rev().cloned().collect());
                if self.is_other_repeat(left, &reversed) {
                    return self.claim(Claim::Graph(super::GraphTrait::Undirected));
                }
                let parts = firsts
                    .iter()
                    .zip(seconds)
                    .map(|(first, second)| first.clone().with(Operator::Unequal, second.clone()));
                self.rule(&parts.reduce(|left, right| left.with(Operator::Or, right))?)
            }
            _ => self.rule(&comparison(left.clone(), relation, right.clone())?),
        }
    }

    /// How far the index of `second` is past that of `first`, as in `a_i` and `a_{i+1}`.
    fn step(&self, first: &Name, second: &Name) -> Option<i32> {
        let offset = |name: &Name| match &name.indices[..] {
            [index] => ["i-1", "i", "i+1"]
                .iter()
                .position(|known| known == index)
                .map(|at| at as i32),
            _ => None,
        };
        Some(offset(second)? - offset(first)?).filter(|step| step.abs() == 1)
    }

    /// Whether two sides differ only in their running indices, as `(a_i, b_i)` and `(a_j, b_j)` do.
    fn is_other_repeat(&self, left: &Expr, right: &Expr) -> bool {
        let (firsts, seconds) = (left.names(), right.names());
        let is_other = |(first, second): (&&Name, &&Name)| {
            first != second
                && !self.fields(first).is_empty()
                && self.fields(first) == self.fields(second)
        };
        matches!(left, Expr::Name(_) | Expr::Tuple(_))
            && firsts.len() == seconds.len()
            && !firsts.is_empty()
            && firsts.iter().zip(&seconds).all(is_other)
    }

    /// Each element stands in this relation to the next.
    pub(super) fn order(&mut self, name: &Name, relation: Relation) -> Option<()> {
        let fields = Some(self.fields(name)).filter(|fields| !fields.is_empty())?;
        fields
            .into_iter()
            .try_for_each(|field| self.order_of(field, relation))
    }

    pub(super) fn order_of(&mut self, field: usize, relation: Relation) -> Option<()> {
        if matches!(relation, Relation::Less | Relation::AtMost) {
            self.claim(Claim::Has(field, Trait::Sorted))?;
            return if relation == Relation::Less {
                self.claim(Claim::Has(field, Trait::Distinct))
            } else {
                Some(())
            };
        }
        let before = Expr::Field(field).with(Operator::Element, Expr::Position.plus(-1));
        self.claim(Claim::Rule(comparison(
            before,
            relation,
            Expr::Field(field),
        )?))
    }

    pub(super) fn distinct(&mut self, subjects: &[Expr]) -> Option<()> {
        let fields = Vec::from_iter(subjects.iter().flat_map(|subject| self.fields_in(subject)));
        let is_listed = |field: usize| self.layout.is_list(field);
        let names = Vec::from_iter(subjects.iter().flat_map(Expr::names));
        match (subjects, &fields[..]) {
            (_, []) => None,
            _ if subjects
                .iter()
                .any(|subject| matches!(subject, Expr::Binary(..) | Expr::Call(..))) =>
            {
                None
            }
            ([Expr::Tuple(parts)], _) if parts.len() == fields.len() => {
                self.claim(Claim::DistinctLines(fields))
            }
            ([_], &[field]) => {
                let is_array = self.layout.fields[field].count.is_some();
                let is_one_row = names.iter().all(|name| {
                    name.running().len() < 2
                        || name.indices.last().is_some_and(|last| last == Name::EVERY)
                            && name.indices[0] != Name::EVERY
                });
                match (is_array, self.is_text(field)) {
                    _ if !is_listed(field) || !is_one_row => None,
                    (false, true) => self.claim(Claim::DistinctLines(fields)),
                    _ => self.claim(Claim::Has(field, Trait::Distinct)),
                }
            }
            _ if fields.len() > 6
                || fields
                    .iter()
                    .any(|&field| is_listed(field) && (!self.layout.is_in_choice(field))) =>
            {
                None
            }
            _ => {
                let pairs = fields.iter().enumerate().flat_map(|(at, &first)| {
                    fields[at + 1..].iter().map(move |&second| (first, second))
                });
                Vec::from_iter(pairs)
                    .into_iter()
                    .try_for_each(|(first, second)| {
                        self.claim(Claim::Rule(
                            Expr::Field(first).with(Operator::Unequal, Expr::Field(second)),
                        ))
                    })
            }
        }
    }

    fn each_has(&mut self, name: &Name, wanted: &Trait) -> Option<()> {
        let fields = Some(self.fields(name)).filter(|fields| !fields.is_empty())?;
        fields
            .into_iter()
            .try_for_each(|field| self.claim(Claim::Has(field, wanted.clone())))
    }
}
