//! Turns names into variables, and works out what each variable must meet for the rest of the
//! input to be possible.

use super::decimals::{Scaled, aligned, combined};
use super::expr::{Bounds, Expr, Id, Operator};
use super::mistake::Mistake;
use super::syntax::{Field, Graph, Item, Length, Line, Notation, Sum, TextRange};
use super::variables::{Rule, Use, Variable, Variables};

#[derive(Default)]
struct Resolver {
    table: Variables,
    /// The names that can be used here, innermost last.
    visible: Vec<Id>,
    /// The counts of the blocks around here, outermost first.
    counts: Vec<Expr>,
    /// For each variable, the counts of the blocks around it.
    counts_around: Vec<Vec<Expr>>,
    is_in_choice: bool,
}

pub fn resolve(lines: &mut [Line]) -> Result<Variables, Mistake> {
    let mut resolver = Resolver::default();
    resolver.lines(lines)?;
    resolver.table.link();
    Ok(resolver.table)
}

impl Resolver {
    fn lines(&mut self, lines: &mut [Line]) -> Result<(), Mistake> {
        let first = self.table.all.len();
        for line in lines {
            match line {
                Line::Items(forms) => {
                    let outer = self.visible.len();
                    self.is_in_choice = forms.len() > 1;
                    for form in forms {
                        self.items(form)?;
                        if self.is_in_choice {
                            self.visible.truncate(outer);
                        }
                    }
                    self.is_in_choice = false;
                }
                Line::Repeat(repeat) => {
                    self.length(&mut repeat.count, &repeat.place)?;
                    let body = &mut repeat.body;
                    repeat.position = self.block(&repeat.count, |resolver| resolver.lines(body))?;
                }
                Line::Graph(graph) => self.graph(graph)?,
                Line::Sum(sum) => self.sum(sum, first)?,
            }
        }
        Ok(())
    }

    /// Returns the variable that holds the position.
    fn block(
        &mut self,
        count: &Expr,
        body: impl FnOnce(&mut Self) -> Result<(), Mistake>,
    ) -> Result<Id, Mistake> {
        let outer = self.visible.len();
        let position = self.position(count);
        self.counts.push(count.clone());
        body(self)?;
        self.counts.pop();
        self.visible.truncate(outer);
        Ok(position)
    }

    fn items(&mut self, items: &mut [Item]) -> Result<(), Mistake> {
        items.iter_mut().try_for_each(|item| match item {
            Item::Field(field) => self.field(field),
            Item::Literal(_) => Ok(()),
        })
    }

    fn field(&mut self, field: &mut Field) -> Result<(), Mistake> {
        let place = field.place.clone();
        let mistake = |words: &str| Err(Mistake::new(place.start, words));
        let is_ordered = field.is_distinct || field.is_sorted;
        let count = match &mut field.length {
            None => {
                self.values(field, None)?;
                let purpose = match field.notation {
                    Notation::Number { places } => Use::Value { places },
                    _ => Use::NotANumber,
                };
                field.id = self.declare(&field.name, field.bounds.clone(), purpose);
                self.counts.last().filter(|_| !self.is_in_choice).cloned()
            }
            Some(Length::Given(count)) => {
                self.length(count, &place)?;
                let count = count.clone();
                field.id = self.declare("", Bounds::of_numbers(0, 0), Use::NotANumber);
                field.position =
                    self.block(&count, |resolver| resolver.values(field, Some(&count)))?;
                self.table.all[field.id].name.clone_from(&field.name);
                Some(count)
            }
            Some(Length::Free(bounds)) => {
                self.length(&mut bounds.low, &place)?;
                self.length(&mut bounds.high, &place)?;
                let bounds = bounds.clone();
                self.require_room(&bounds, &place)?;
                field.id = self.declare(&field.name, bounds, Use::Length);
                let count = Expr::Variable(field.id);
                field.position =
                    self.block(&count, |resolver| resolver.values(field, Some(&count)))?;
                Some(count)
            }
        };
        if let Some(other) = &mut field.excluded {
            if field.length.is_some()
                || is_ordered
                || field.notation != (Notation::Number { places: 0 })
            {
                return mistake("`!=` is for a single whole number");
            }
            let newest = self.visible.pop();
            self.whole(other, &place)?;
            self.visible.extend(newest);
            self.require(
                field.bounds.low.clone().plus(1),
                field.bounds.high.clone(),
                &place,
            )?;
        }
        if !is_ordered {
            return Ok(());
        }
        let Some(count) = count else {
            return mistake(
                "only a list, or a value on each line of a block, can be distinct or sorted",
            );
        };
        let changes = |id: &Id| {
            self.counts_around[*id].len() > self.counts.len() - usize::from(field.length.is_none())
        };
        if field.bounds.variables().iter().any(changes) {
            return mistake("values that are distinct or sorted must all have the same bounds");
        }
        let Bounds { low, high } = field.bounds.clone();
        match field.is_distinct && field.notation != Notation::Permutation {
            true => self.require(count, high.with(Operator::Subtract, low).plus(1), &place),
            false => Ok(()),
        }
    }

    /// Resolves the bounds of each value.
    fn values(&mut self, field: &mut Field, length: Option<&Expr>) -> Result<(), Mistake> {
        let Field {
            bounds,
            notation,
            place,
            ..
        } = field;
        match notation {
            Notation::Number { places } => {
                let [low, high] = aligned([
                    self.scaled(&bounds.low, place)?,
                    self.scaled(&bounds.high, place)?,
                ]);
                *places = low.places;
                *bounds = Bounds {
                    low: low.expr,
                    high: high.expr,
                };
            }
            Notation::Permutation => {
                let count = length.or(self.counts.last()).ok_or_else(|| {
                    Mistake::new(place.start, "a permutation needs a length, as in `p[n]`")
                })?;
                bounds.high = count
                    .clone()
                    .with(Operator::Add, bounds.low.clone().plus(-1));
                return Ok(());
            }
            Notation::Words(_) | Notation::Letters(_) => return Ok(()),
        }
        let is_too_wide = |end: &Expr| matches!(*end, Expr::Number(number) if number < i64::MIN.into() || number > u64::MAX.into());
        if is_too_wide(&bounds.low) || is_too_wide(&bounds.high) {
            return Err(Mistake::new(
                place.start,
                "its bounds do not fit in 64 bits; a longer number is a word, as in `s[1..100]: \"0-9\"`",
            ));
        }
        for id in bounds.low.variables() {
            self.table.all[id].is_lower_end = true;
        }
        self.require_room(bounds, place)
    }

    fn graph(&mut self, graph: &mut Graph) -> Result<(), Mistake> {
        let place = &graph.place;
        self.length(&mut graph.vertices, place)?;
        self.length(&mut graph.edges, place)?;
        let (vertices, edges, kind) = (&graph.vertices, &graph.edges, graph.kind);
        if let Expr::Variable(id) = *edges {
            self.table.all[id].edges_of_tree = Some(vertices.clone().plus(-1));
        }
        self.require(edges.clone(), kind.most_edges(vertices.clone()), place)?;
        if kind.is_connected {
            self.require(vertices.clone().plus(-1), edges.clone(), place)?;
        }
        graph.position = self.block(edges, |resolver| resolver.items(&mut graph.rest))?;
        Ok(())
    }

    /// `first` is the first variable of the sum's block.
    fn sum(&mut self, sum: &mut Sum, first: Id) -> Result<(), Mistake> {
        self.whole(&mut sum.bound, &sum.place)?;
        // The terms lie in the blocks before the sum, whose names are otherwise out of reach.
        let outer = self.visible.len();
        let is_number = |id: &Id| self.table.all[*id].is_chosen();
        self.visible.extend(Vec::from_iter(
            (first..self.table.all.len()).filter(is_number),
        ));
        self.whole(&mut sum.term, &sum.place)?;
        self.visible.truncate(outer);
        let parts = sum.term.variables();
        let is_before =
            |&last: &Id| last >= first && sum.bound.variables().iter().all(|&id| id < last);
        let Some(last) = parts.iter().copied().max().filter(is_before) else {
            return Err(Mistake::new(
                sum.place.start,
                "a sum adds up a name from its own block, and its bound must come before that name",
            ));
        };
        sum.depth = self.counts.len();
        sum.total = self.declare("", Bounds::of_numbers(0, 0), Use::Position);
        let least = Expr::Number(sum.term.value(&self.table.least));
        let mut totals = vec![sum.term.clone()];
        for count in self.counts_around[last].iter().skip(sum.depth) {
            totals.push(count.clone().with(Operator::Multiply, least.clone()));
            if let Expr::Variable(id) = *count {
                // A sum of plain values may be over the lines of one test.
                let sums_lengths = parts
                    .iter()
                    .any(|&id| self.table.all[id].purpose == Use::Length);
                let counter = &mut self.table.all[id];
                counter.counts_tests |= sums_lengths || counter.name.starts_with(['t', 'T']);
            }
        }
        for small in totals {
            self.add_rule(
                Rule {
                    small,
                    large: sum.bound.clone(),
                    gives_way: true,
                },
                &sum.place,
            )?;
        }
        for id in parts {
            self.table.all[id].sums.push(sum.clone());
        }
        self.table.all[last].ends_terms.push(sum.clone());
        Ok(())
    }

    fn length(&mut self, expr: &mut Expr, place: &TextRange) -> Result<(), Mistake> {
        self.whole(expr, place)?;
        for id in expr.variables() {
            if self.table.all[id].is_chosen() {
                self.table.all[id].purpose = Use::Length;
            }
        }
        self.require(Expr::Number(0), expr.clone(), place)
    }

    fn whole(&self, expr: &mut Expr, place: &TextRange) -> Result<(), Mistake> {
        let scaled = self.scaled(expr, place)?;
        *expr = scaled.expr;
        match scaled.places {
            0 => Ok(()),
            _ => Err(Mistake::new(
                place.start,
                "a length or a sum must be a whole number",
            )),
        }
    }

    fn scaled(&self, expr: &Expr, place: &TextRange) -> Result<Scaled, Mistake> {
        Ok(match expr {
            &Expr::Decimal { scaled, places } => Scaled {
                expr: Expr::Number(scaled),
                places,
            },
            Expr::Name { text, at } => self.look_up(text, *at)?,
            Expr::Binary(operator, sides) => {
                let sides = [
                    self.scaled(&sides[0], place)?,
                    self.scaled(&sides[1], place)?,
                ];
                let words = "a real can only be added, or multiplied or divided by a whole number";
                combined(*operator, sides).ok_or_else(|| Mistake::new(place.start, words))?
            }
            Expr::Number(_) | Expr::Variable(_) => Scaled {
                expr: expr.clone(),
                places: 0,
            },
        })
    }

    /// A name of the user's own comes before the position, `i`.
    fn look_up(&self, name: &str, at: usize) -> Result<Scaled, Mistake> {
        let all = &self.table.all;
        let named = self.visible.iter().filter(|&&id| all[id].name == name);
        let Some(&id) = named.max_by_key(|&&id| all[id].purpose != Use::Position) else {
            let words = match all
                .iter()
                .any(|variable| variable.name == name && variable.is_chosen())
            {
                true => format!("`{name}` is known only inside its own block"),
                false if name == "i" => "a list takes its length, as in `a[n]`".to_owned(),
                false => format!("expected an earlier name, and there is no `{name}` before this"),
            };
            return Err(Mistake::new(at, words));
        };
        let places = match all[id].purpose {
            Use::NotANumber => {
                return Err(Mistake::new(
                    at,
                    format!(
                        "`{name}` is a list or a word, and no single number; a validator can state rules about it"
                    ),
                ));
            }
            Use::Value { places } => places,
            Use::Length | Use::Position => 0,
        };
        Ok(Scaled {
            expr: Expr::Variable(id),
            places,
        })
    }

    fn position(&mut self, count: &Expr) -> Id {
        let id = self.declare(
            "i",
            Bounds {
                low: Expr::Number(1),
                high: count.clone(),
            },
            Use::Position,
        );
        self.counts_around[id].push(count.clone());
        id
    }

    fn declare(&mut self, name: &str, bounds: Bounds, purpose: Use) -> Id {
        let id = self.table.add(Variable::new(name, bounds, purpose));
        self.table.all[id].depth = self.counts.len();
        self.counts_around.push(self.counts.clone());
        self.visible.push(id);
        id
    }

    fn require_room(&mut self, bounds: &Bounds, place: &TextRange) -> Result<(), Mistake> {
        let Bounds {
            low: small,
            high: large,
        } = bounds.clone();
        self.add_rule(
            Rule {
                small,
                large,
                gives_way: true,
            },
            place,
        )
    }

    fn require(&mut self, small: Expr, large: Expr, place: &TextRange) -> Result<(), Mistake> {
        self.add_rule(
            Rule {
                small,
                large,
                gives_way: false,
            },
            place,
        )
    }

    /// A rule belongs to the last of its variables to be chosen.
    fn add_rule(&mut self, rule: Rule, place: &TextRange) -> Result<(), Mistake> {
        let ids = rule.variables();
        let all = &mut self.table.all;
        match ids.iter().max() {
            None if !rule.holds(&[]) => {
                return Err(Mistake::new(place.start, "this can never be met"));
            }
            Some(&last) if ids.iter().all(|&id| all[id].is_chosen()) => all[last].rules.push(rule),
            _ => return Ok(()),
        }
        // Checking after each rule finds the rule that makes the shape impossible.
        self.table.link();
        match ids.iter().all(|&id| self.table.can_be_met(id)) {
            true => Ok(()),
            false => Err(Mistake::new(
                place.start,
                "this can never be met within the bounds before it",
            )),
        }
    }
}
