//! Writes the shape that a layout and the facts about its fields make.

mod bounds;
mod field;
mod graph;

use std::ops::Range;

use super::claims::{Claim, Fact, GraphTrait};
use super::layout::{Item, Layout, Observed};
use super::math::{Expr, Function, Operator, Span};
use super::pattern::pattern;
use bounds::Rule;
use field::{Known, Written};

pub struct Assembled {
    pub text: String,
    /// The names of the fields that lack a bound.
    pub gaps: Vec<String>,
    /// The facts that the shape does not state.
    pub unmet: Vec<usize>,
    pub has_edges: bool,
    /// Where the shape allows less than the statement may.
    pub notes: Vec<String>,
}

/// A `where` or a `sum`, which stands `depth` blocks deep, after what holds `row`.
struct Placed {
    text: String,
    row: usize,
    depth: usize,
}

struct Writer<'a> {
    layout: &'a Layout,
    labels: Vec<String>,
    fields: Vec<Written>,
    rules: Vec<Placed>,
    /// For each block, the graph that takes its place.
    graphs: Vec<Option<String>>,
    are_distinct: Vec<bool>,
}

pub fn assemble(layout: &Layout, facts: &[Fact], observed: &[Observed]) -> Assembled {
    let traits = |field| {
        facts.iter().filter_map(move |fact| match &fact.claim {
            Claim::Has(other, known) if *other == field => Some(known),
            _ => None,
        })
    };
    let known = Vec::from_iter((0..layout.fields.len()).map(|id| Known {
        field: &layout.fields[id],
        traits: traits(id).collect(),
        observed: &observed[id],
    }));
    let text_fields = Vec::from_iter(known.iter().map(Known::is_written_as_text));
    let (mut rules, mut unmet) = (Vec::new(), Vec::new());
    for (fact, known) in facts.iter().enumerate() {
        match &known.claim {
            Claim::Rule(expr) if compares_text(expr, layout, &text_fields) => unmet.push(fact),
            Claim::Rule(expr) => rules.push(Rule {
                expr: expr.clone(),
                fact,
            }),
            _ => {}
        }
    }
    let bounds = bounds::solve(layout, &text_fields, rules);
    let labels = labels(layout, &text_fields);
    let label = |field: usize| {
        labels[field].clone()
            + if layout.fields[field].count.is_some() {
                "[i]"
            } else {
                ""
            }
    };
    let lines = |field: usize| {
        layout
            .list_block(field)
            .map(|block| &layout.blocks[block].count)
    };
    let fields = Vec::from_iter(
        known
            .iter()
            .enumerate()
            .map(|(id, known)| known.written(&bounds.ranges[id], lines(id), &label)),
    );
    let gaps = (0..fields.len())
        .filter(|&field| fields[field].has_gap)
        .map(|field| labels[field].clone())
        .collect();

    let mut writer = Writer {
        layout,
        labels: labels.clone(),
        fields,
        rules: Vec::new(),
        graphs: vec![None; layout.blocks.len()],
        are_distinct: vec![false; layout.blocks.len()],
    };
    let edge_lists = graph::edge_lists(layout, &bounds.ranges);
    unmet.extend(writer.add_graphs(&edge_lists, facts, &label));
    for rule in &bounds.rules {
        match place(layout, &rule.expr, &label) {
            Some(placed) if writer.rules.iter().any(|known| known.text == placed.text) => {}
            Some(placed) => writer.rules.push(placed),
            None => unmet.push(rule.fact),
        }
    }
    let text = writer.rows(0..layout.rows.len(), 0);
    let tieless = (writer.fields.iter().zip(&labels)).filter(|(field, _)| field.lacks_ties);
    let mut notes = Vec::from_iter(tieless.map(|(_, label)| {
        format!("{label} has no equal values, which may be more than the statement asks")
    }));
    let route = Claim::Graph(GraphTrait::Route);
    if text.contains("graph(") && facts.iter().any(|fact| fact.claim == route) {
        let note =
            "every vertex can be reached from the first, which is more than the statement asks";
        notes.push(note.to_owned());
    }
    Assembled {
        text,
        notes,
        gaps,
        unmet,
        has_edges: !edge_lists.is_empty(),
    }
}

/// Whether a rule takes a string for a number, and not for its length or its letters.
fn compares_text(expr: &Expr, layout: &Layout, text_fields: &[bool]) -> bool {
    let hidden = expr.replaced(&|part| (matches!(part, Expr::Call(Function::Abs | Function::Length | Function::Count | Function::CountInBlock, inner) if inner[0].field().is_some()) || matches!(part, Expr::Binary(Operator::Element, ..))).then_some(Expr::Number(0)));
    let is_digit_bound = matches!(expr, Expr::Binary(Operator::AtMost, left, right) if left.is_constant() || right.is_constant());
    hidden
        .fields()
        .into_iter()
        .any(|field| text_fields[field] && !(layout.fields[field].is_glued && is_digit_bound))
}

/// A name for each field, which differs from those of the others unless they are in other forms of its line.
fn labels(layout: &Layout, text_fields: &[bool]) -> Vec<String> {
    let mut labels: Vec<String> = Vec::new();
    for (id, field) in layout.fields.iter().enumerate() {
        let indices = if layout.scope(id).is_empty() && field.count.is_none() {
            field.name.indices.concat()
        } else {
            field.name.fixed().concat()
        };
        let mut name = (field.name.base.replace('\'', "2") + &indices)
            .replace(|character: char| !character.is_ascii_alphanumeric(), "");
        let is_taken = |name: &String| {
            let is_apart = |other: usize| {
                layout.fields[other].row == field.row && layout.fields[other].form != field.form
            };
            labels
                .iter()
                .enumerate()
                .any(|(other, label)| label == name && !is_apart(other))
        };
        if name.is_empty() {
            let is_free = |name: &String| {
                !is_taken(name) && layout.fields.iter().all(|other| other.name.base != *name)
            };
            name = if text_fields[id] { "stuvw" } else { "abcdxyz" }
                .chars()
                .map(String::from)
                .find(is_free)
                .unwrap_or("x".to_owned());
        }
        let numbered = (2..).map(|number| format!("{name}{number}"));
        labels.extend(
            [name.clone()]
                .into_iter()
                .chain(numbered)
                .find(|name| !is_taken(name)),
        );
    }
    labels
}

fn place(layout: &Layout, rule: &Expr, label: &impl Fn(usize) -> String) -> Option<Placed> {
    let last = rule.fields().into_iter().max()?;
    let (row, depth) = (layout.fields[last].row, layout.scope(last).len());
    if let Expr::Binary(sign @ (Operator::AtMost | Operator::Less), small, bound) = rule
        && let Expr::Call(Function::Sum(span), term) = &**small
        && let Some(summed) = term[0].fields().into_iter().max()
        && (layout.fields[summed].count.is_none()
            || *span == Span::AllTests && !layout.scope(summed).is_empty())
    {
        // A constant bounds the sum over all the tests, unless the sentence says otherwise.
        let is_in_test = *span == Span::OneTest && layout.scope(summed).len() > 1;
        let depth = bound
            .fields()
            .into_iter()
            .map(|field| layout.scope(field).len())
            .fold(usize::from(is_in_test), usize::max);
        let bound = (**bound).clone().plus(-i128::from(*sign == Operator::Less));
        let text = format!("sum {} <= {}", term[0].written(label), bound.written(label));
        return (depth < layout.scope(summed).len() && layout.fields[summed].count.is_none())
            .then_some(Placed {
                text,
                row: layout.fields[summed].row,
                depth,
            });
    }
    let summed = rule
        .parts()
        .into_iter()
        .filter(|part| matches!(part, Expr::Call(Function::Sum(_), _)))
        .flat_map(Expr::fields)
        .max();
    let is_over_block =
        summed.is_some_and(|field| layout.list_block(field).is_some() && field == last);
    let is_unclear = summed.is_some_and(|field| {
        layout.fields[field].count.is_some() == layout.list_block(field).is_some()
    });
    let is_counted_in_block = rule
        .parts()
        .iter()
        .any(|part| matches!(part, Expr::Call(Function::CountInBlock, _)))
        && layout.list_block(last).is_some();
    let text = format!("where {}", rule.written(label));
    (!layout.is_in_choice(last) && !is_unclear).then_some(Placed {
        text,
        row,
        depth: depth - usize::from(is_over_block || is_counted_in_block),
    })
}

impl Writer<'_> {
    /// Returns the facts about graphs and distinct lines that no block can take.
    fn add_graphs(
        &mut self,
        edge_lists: &[graph::Edges],
        facts: &[Fact],
        label: &impl Fn(usize) -> String,
    ) -> Vec<usize> {
        let mut unmet = Vec::new();
        let mut traits = vec![Vec::new(); edge_lists.len()];
        let is_said = |wanted| facts.iter().any(|fact| fact.claim == Claim::Graph(wanted));
        // Parents that all come before their children make a tree.
        let has_parents = self
            .fields
            .iter()
            .any(|field| pattern!(r"\.\.i(?:-1)?$").is_match(&field.values));
        for (fact, known) in facts.iter().enumerate() {
            match &known.claim {
                Claim::Graph(GraphTrait::Tree) => {
                    let trees = Vec::from_iter(
                        (0..traits.len()).filter(|&list| edge_lists[list].has_tree_size),
                    );
                    unmet.extend((trees.is_empty() && !has_parents).then_some(fact));
                    trees
                        .into_iter()
                        .for_each(|list| traits[list].push(GraphTrait::Tree));
                }
                Claim::Graph(GraphTrait::Mutual)
                    if is_said(GraphTrait::Directed) && !is_said(GraphTrait::Undirected) =>
                {
                    unmet.push(fact)
                }
                Claim::Graph(GraphTrait::Reachable)
                    if is_said(GraphTrait::Directed) && is_said(GraphTrait::Undirected) =>
                {
                    unmet.push(fact)
                }
                Claim::Graph(wanted) => match traits.first_mut() {
                    Some(first) => first.push(*wanted),
                    None => unmet.extend(
                        (!matches!(wanted, GraphTrait::Directed | GraphTrait::Undirected))
                            .then_some(fact),
                    ),
                },
                Claim::DistinctLines(fields) => {
                    let block = self.layout.list_block(fields[0]);
                    let all = Vec::from_iter((0..self.layout.fields.len()).filter(|&field| {
                        block.is_some_and(|block| self.layout.scope(field).contains(&block))
                    }));
                    let list = edge_lists.iter().position(|list| list.ends == fields[..]);
                    match (list, block) {
                        (Some(list), _) if list == 0 || all != *fields => {
                            traits[list].extend([GraphTrait::NoDoubles, GraphTrait::Pairs])
                        }
                        (_, Some(block)) if all == *fields => self.are_distinct[block] = true,
                        _ => unmet.push(fact),
                    }
                }
                Claim::Rule(_) | Claim::Has(..) => {}
            }
        }
        for (list, traits) in edge_lists.iter().zip(traits) {
            self.graphs[list.block] = list.written(self.layout, &traits, label);
        }
        unmet
    }

    fn rows(&self, rows: Range<usize>, depth: usize) -> String {
        let (layout, mut row, mut parts) = (self.layout, rows.start, Vec::new());
        while row < rows.end {
            let block = layout.rows[row].scope.get(depth);
            let end = (row + 1..rows.end)
                .find(|&other| block.is_none() || layout.rows[other].scope.get(depth) != block)
                .unwrap_or(rows.end);
            let forms = &layout.rows[row].forms;
            parts.push(match block.map(|&block| (block, &self.graphs[block])) {
                None => Vec::from_iter(forms.iter().map(|form| self.items(form))).join(" | "),
                Some((_, Some(graph))) => {
                    let lost = self
                        .rules
                        .iter()
                        .filter(|rule| rule.row == row && rule.depth > depth)
                        .map(|rule| format!("; {}", rule.text));
                    [graph.clone(), self.items(&forms[0][2..])]
                        .join(", ")
                        .trim_end_matches(", ")
                        .to_owned()
                        + &String::from_iter(lost)
                }
                Some((block, None)) => {
                    let count = layout.blocks[block]
                        .count
                        .written(&|field| self.labels[field].clone());
                    format!(
                        "{count} {{ {} }}{}",
                        self.rows(row..end, depth + 1),
                        if self.are_distinct[block] {
                            " distinct"
                        } else {
                            ""
                        }
                    )
                }
            });
            parts.extend(
                self.rules
                    .iter()
                    .filter(|rule| rule.depth == depth && (row..end).contains(&rule.row))
                    .map(|rule| rule.text.clone()),
            );
            row = end;
        }
        parts.join("; ")
    }

    fn items(&self, items: &[Item]) -> String {
        let values = |item: Option<&Item>| {
            if let Some(Item::Field(field)) = item {
                Some(&self.fields[*field].values)
            } else {
                None
            }
        };
        let written = items.iter().enumerate().map(|(at, item)| match item {
            Item::Literal(text) if text.parse::<i64>().is_ok() => text.clone(),
            Item::Literal(text) => format!("\"{text}\""),
            Item::Field(field) => {
                let written = &self.fields[*field];
                let is_shared =
                    !written.has_gap && values(items.get(at + 1)) == Some(&written.values);
                format!(
                    "{}{}{}",
                    self.labels[*field],
                    written.length,
                    if is_shared {
                        String::new()
                    } else {
                        format!(": {}", written.values)
                    }
                )
            }
        });
        Vec::from_iter(written).join(", ")
    }
}
