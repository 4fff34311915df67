//! Extends a chain by a list of conditions: each run of clauses by joins, and the rest by nodes of their own.

use std::{
    iter::{self, Peekable},
    ops::Range,
};

use super::{
    AlphaId, Column, DescentKind, ELEMENT_WIDTH, Input, Leaf, Node, NodeId, Planner, Witness, Work,
    bar::allow_bars,
    caption,
    chain::{Chain, Context, Counter},
    clause::{Clause, Item, Kind, Pattern, Sense, Start, items},
    cut::cut,
    layout::{Layout, column, left},
};
use crate::check::{Op, Step, Term, TypeId, hash_of};

/// Clauses in a row, placed after those of a chain.
pub struct Run<'r, 'a> {
    pub clauses: &'r [Clause<'a>],
    pub context: Context<'r>,
    pub layout: Layout,
    pub columns: Vec<Option<TypeId>>,
    /// For each clause and for the end, how many columns come before it.
    pub widths: Vec<usize>,
    /// For each clause, what it and those before it mean.
    pub prefixes: Vec<u64>,
}

/// The rule whose matches the rows of the last join are.
#[derive(Clone, Copy, Hash)]
pub struct Ending {
    pub rule: u32,
    /// Whether they have to be matches as soon as they are made, so that the join can have no check.
    pub is_unchecked: bool,
}

impl<'r, 'a> Run<'r, 'a> {
    pub fn new(chain: &Chain, clauses: &'r [Clause<'a>], context: Context<'r>) -> Self {
        let (layout, columns, clauses) = (chain.layout.clone(), chain.columns.clone(), clauses);
        let mut run = Self { clauses, context, layout, widths: vec![columns.len()], columns, prefixes: Vec::new() };
        let mut prefix = hash_of(&(context.class, chain.input));
        for clause in clauses {
            if let Some(pattern) = clause.added() {
                run.layout.set(pattern.id, column(run.columns.len()));
                run.columns.push(pattern.results.is_none().then_some(pattern.ty));
            }
            prefix = hash_of(&(prefix, clause.meaning(context.body, &run.layout)));
            run.widths.push(run.columns.len());
            run.prefixes.push(prefix);
        }
        run
    }
}

/// Takes the clauses that some items begin with.
pub fn leading<'a>(items: &mut Peekable<impl Iterator<Item = Item<'a>>>) -> Vec<Clause<'a>> {
    let flat = iter::from_fn(|| items.next_if(|item| matches!(item, Item::Flat(_))));
    flat.filter_map(|item| if let Item::Flat(clause) = item { Some(clause) } else { None }).collect()
}

impl Planner<'_> {
    pub(super) fn extend<'a>(
        &mut self,
        chain: &mut Chain,
        steps: impl IntoIterator<Item = &'a Step>,
        context: Context<'_>,
        ending: Option<Ending>,
    ) {
        let start = if chain.input.is_none() { Start::Nothing } else { Start::Rows };
        let (mut items, mut clauses) = (items(steps, start, context).into_iter().peekable(), Vec::new());
        loop {
            clauses.extend(leading(&mut items));
            if context.may_bar {
                allow_bars(&mut clauses, &self.sharing, context);
            }
            let next = items.next();
            self.run(chain, &clauses, context, ending.filter(|_| next.is_none()));
            clauses = match next {
                Some(Item::For(step, elements, tests)) => vec![self.unroll(chain, (step, elements, tests), context)],
                Some(Item::Nested(nested, filters)) => self.nested(chain, &nested, &filters, context),
                Some(Item::Flat(_)) | None => return,
            };
        }
    }

    /// The memory of a chain's matches. With no condition it has the one empty row.
    pub(super) fn input(&mut self, chain: &Chain, context: Context<'_>) -> Input {
        chain.input.unwrap_or_else(|| Input::Tokens(self.node(&Run::new(chain, &[], context), 0..0, None, None)))
    }

    fn unroll<'a>(
        &mut self,
        chain: &mut Chain,
        (step, elements, tests): (&'a Step, &Term, &[Term]),
        context: Context<'_>,
    ) -> Clause<'a> {
        let (input, list) =
            (self.input(chain, context), self.leaves.leaf(Leaf::Elements(chain.layout.place(elements))));
        let node = Node {
            inputs: vec![input],
            work: Work::Unroll(list),
            caption: caption::of_steps(&[step]),
            ..Node::default()
        };
        let (rows, at) =
            (Input::Tokens(self.shared(hash_of(&(context.class, input, list)), |_| node)), chain.columns.len());
        chain.input = Some(rows);
        chain.count_from(rows);
        chain.columns.extend([None; ELEMENT_WIDTH]);
        chain.layout.set(step.id, Op::Offset(at as u32).of([left()]));
        chain.add_part(step.id, at, Column::Element);
        Clause { kind: Kind::Filters(vec![tests.to_vec()]), stages: vec![Some(step)] }
    }

    /// The node that has a meaning, which is planned if there is none.
    pub(super) fn shared(&mut self, meaning: u64, plan: impl FnOnce(&mut Self) -> Node) -> NodeId {
        self.known.nodes.get(&meaning).copied().unwrap_or_else(|| {
            let node = plan(self);
            let id = self.push(node);
            self.known.nodes.insert(meaning, id);
            id
        })
    }

    fn node(&mut self, run: &Run<'_, '_>, clauses: Range<usize>, parent: Option<Input>, rule: Option<u32>) -> NodeId {
        self.shared(hash_of(&(run.context.class, &run.prefixes[clauses.clone()], parent, rule)), |planner| {
            let alternative = planner.stored(run, clauses.clone());
            Node { alternative, rule, ..planner.join(run, clauses, parent) }
        })
    }

    pub(super) fn run(
        &mut self,
        chain: &mut Chain,
        clauses: &[Clause<'_>],
        context: Context<'_>,
        ending: Option<Ending>,
    ) {
        let run = Run::new(chain, clauses, context);
        let needs_no_join =
            |clause: &Clause<'_>| clause.tests().concat().is_empty() && matches!(clause.kind, Kind::Filters(_));
        match (clauses, chain.input, ending) {
            ([only @ Clause { kind: Kind::Pattern(pattern), .. }], None, None) => {
                chain.input = Some(Input::Alpha(self.alpha(pattern, context)));
                self.note(chain, &run, (0, only), (0, None));
            }
            (_, _, None) if clauses.iter().all(needs_no_join) => {
                clauses.iter().enumerate().for_each(|clause| self.note(chain, &run, clause, (0, None)));
            }
            _ => {
                let joins = cut(&run, chain.input, &self.sharing, ending);
                for (at, range) in joins.iter().enumerate() {
                    let rule = ending.filter(|_| at + 1 == joins.len()).map(|ending| ending.rule);
                    let (node, mut probes) = (self.node(&run, range.clone(), chain.input, rule), 0..);
                    for at in range.clone() {
                        let is_probed =
                            matches!(clauses[at].kind, Kind::Pattern(_)) && (at > 0 || chain.input.is_some());
                        self.note(chain, &run, (at, &clauses[at]), (node, is_probed.then(|| probes.next()).flatten()));
                    }
                    chain.input = Some(Input::Tokens(node));
                }
            }
        }
        (chain.layout, chain.columns) = (run.layout, run.columns);
    }

    /// Notes what a clause of a node adds to a match, and how it is counted. A pattern has a probe unless it leads.
    fn note(
        &mut self,
        chain: &mut Chain,
        run: &Run<'_, '_>,
        (at, clause): (usize, &Clause<'_>),
        (node, probe): (NodeId, Option<u32>),
    ) {
        let (first, tests) = match &clause.kind {
            Kind::Filters(tests) => (DescentKind::Filter, &tests[..]),
            Kind::Negation(..) | Kind::Timer(..) => (DescentKind::Check(node), &[][..]),
            Kind::Pattern(pattern) => match (self.alpha(pattern, run.context), probe) {
                (alpha, None) => from_alpha(alpha, pattern),
                (_, Some(probe)) if !pattern.is_probed_later => (DescentKind::Search(node, probe), clause.tests()),
                (alpha, Some(_)) => (DescentKind::Entries(Input::Alpha(alpha)), clause.tests()),
            },
        };
        self.counters(first, tests, &clause.stages, &run.layout).into_iter().for_each(|counter| chain.count(counter));
        if let Kind::Negation(pattern, _) = &clause.kind {
            // A node that is shared has its alpha memory already, which this rule may show to more code.
            self.alpha(pattern, run.context);
        }
        let witness = matches!(clause.kind, Kind::Negation(_, Sense::Any));
        if let [Some(step)] = clause.stages[..]
            && clause.is_check()
        {
            chain.add_part(step.id, 0, Column::Holds(step.source.text.clone(), witness.then_some(Witness::Fact(node))));
        }
        let Some(pattern) = clause.added().filter(|pattern| pattern.results.is_none()) else { return };
        let alpha = self.alpha(pattern, run.context);
        chain.add_part(pattern.id, run.widths[at], Column::Fact { ty: pattern.ty, alpha });
        if let Some((steps, bridge)) = &pattern.waited {
            let ((first, tests), stages) =
                (from_alpha(alpha, pattern), Vec::from_iter(steps.iter().copied().map(Some)));
            let successors = steps[1..].iter().map(|step| step.id).chain([*bridge]);
            let counters = self.counters(first, tests, &stages, &Layout::of(pattern.id)).into_iter().zip(successors);
            chain.count_apart(counters.map(|(counter, until)| Counter { until: Some(until), ..counter }).collect());
        }
    }

    fn counters(
        &mut self,
        first: DescentKind,
        tests: &[Vec<Term>],
        stages: &[Option<&Step>],
        layout: &Layout,
    ) -> Vec<Counter> {
        let kinds = iter::once(first).chain(iter::repeat(DescentKind::Filter));
        let counter = |(at, (kind, step))| {
            Counter::new(kind, self.leaves.test(tests.get(at).into_iter().flatten(), layout), step)
        };
        kinds.zip(stages.iter().copied()).enumerate().map(counter).collect()
    }
}

/// How to count the facts of a pattern whose alpha memory makes all its tests.
fn from_alpha<'p>(alpha: AlphaId, pattern: &'p Pattern<'_>) -> (DescentKind, &'p [Vec<Term>]) {
    match pattern.alpha[1..].iter().all(Vec::is_empty) {
        true => (DescentKind::Entries(Input::Alpha(alpha)), &[]),
        false => (DescentKind::Facts(alpha), &pattern.alpha),
    }
}
