//! Turns names into variables, and works out what each variable must meet for the rest of the
//! input to be possible.

mod decimals;
mod field;
mod names;
mod rules;

use super::expr::{Bounds, Expr, Id, Operator};
use super::mistake::Mistake;
use super::syntax::{Field, Graph, Item, Line, Sum, TextRange, Total};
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
    /// The positions of the blocks around here, outermost first.
    positions: Vec<Id>,
    is_in_choice: bool,
    /// The fields so far.
    fields: Vec<Field>,
    /// The runs of lines around here, outermost first.
    scopes: Vec<Scope>,
    /// Inside a total, the field whose name stands for each of its values.
    gathered: Option<Field>,
}

struct Scope {
    first_variable: Id,
    first_of_line: Id,
    depth: usize,
    totals: Vec<Total>,
}

pub fn resolve(lines: &mut Vec<Line>) -> Result<Variables, Mistake> {
    let mut resolver = Resolver::default();
    resolver.lines(lines)?;
    resolver.table.link();
    Ok(resolver.table)
}

impl Resolver {
    fn lines(&mut self, lines: &mut Vec<Line>) -> Result<(), Mistake> {
        let (first, scope) = (self.table.all.len(), self.scopes.len());
        self.scopes.push(Scope {
            first_variable: first,
            first_of_line: first,
            depth: self.counts.len(),
            totals: Vec::new(),
        });
        for mut line in std::mem::take(lines) {
            self.scopes[scope].first_of_line = self.table.all.len();
            let earlier_totals = self.scopes[scope].totals.len();
            self.line(&mut line, first)?;
            let totals = &self.scopes[scope].totals[earlier_totals..];
            lines.extend(totals.iter().cloned().map(Line::Total));
            lines.push(line);
        }
        self.scopes.pop();
        Ok(())
    }

    fn line(&mut self, line: &mut Line, first: Id) -> Result<(), Mistake> {
        match line {
            Line::Items { forms, choice } => {
                let outer = self.visible.len();
                self.is_in_choice = forms.len() > 1;
                if self.is_in_choice {
                    *choice = self.declare("", Bounds::of_numbers(0, 0), Use::Form);
                }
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
                if repeat.is_distinct {
                    self.require_variety(repeat)?;
                }
            }
            Line::Graph(graph) => self.graph(graph)?,
            Line::Sum(sum) => self.sum(sum, first)?,
            Line::Where(test, place) => self.rule(test, place)?,
            Line::Total(_) => {}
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
        self.positions.push(position);
        body(self)?;
        self.positions.pop();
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
            if matches!(self.table.all[id].purpose, Use::Value { .. }) {
                self.table.all[id].purpose = Use::Length;
            }
        }
        self.require(Expr::Number(0), expr.clone(), place)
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
        let has_elements = rule.small.has_elements() || rule.large.has_elements();
        match self.last_of(&ids) {
            None if !rule.holds(&self.table.least) => {
                Err(Mistake::new(place.start, "this can never be met"))
            }
            Some(last) if self.are_chosen(&ids) && !has_elements => {
                self.table.all[last].rules.push(rule);
                self.check_possible(&ids, place)
            }
            _ => Ok(()),
        }
    }

    fn last_of(&self, ids: &[Id]) -> Option<Id> {
        ids.iter().copied().max_by_key(|&id| self.table.turn(id))
    }

    fn are_chosen(&self, ids: &[Id]) -> bool {
        ids.iter().all(|&id| self.table.all[id].is_chosen())
    }

    /// Checking after each rule finds the rule that makes the shape impossible.
    fn check_possible(&mut self, ids: &[Id], place: &TextRange) -> Result<(), Mistake> {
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
